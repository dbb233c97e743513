//! What the commands make of a picture's warnings and failure. The pictures' own crate tests what they show.

mod common;

use common::{lagrange, text};

#[test]
fn an_incomplete_picture_is_written_and_explained() {
    let runs_off = "T = dot(x)^2, V = -x^4, initial { x = 1 }";
    for (command, model, file, status, words) in [
        ("report", "functions { f }, T = dot(x)^2, V = f(x)", "r.html", 0, "warning: the report has no motion"),
        ("report", runs_off, "r.html", 1, "infinity"),
        ("plot", runs_off, "p.png", 1, "infinity"),
        ("animate", runs_off, "a.gif", 1, "This model has no scene"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output = lagrange(folder.path(), &[command, "-e", model, "--out", file]);
        assert!(output.status.code() == Some(status) && text(&output).contains(words), "{}", text(&output));
        assert!(folder.path().join(file).is_file());
    }
}
