//! Reports, animations and plots.

mod common;

use common::{has, json, lagrange, shell};
use std::fs::{read, read_to_string, write};

#[test]
fn a_model_s_text_stays_text() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "<img src=x onerror=alert(1)>.lag");
    write(folder.path().join(name), "# </script><script>alert(1)</script>\nT = dot(x)^2, V = x^2, initial { x = 1 }")
        .unwrap();
    json(folder.path(), &["report", name, "--out", "r.html"]);
    json(folder.path(), &["plot", name, "-y", "x # </text><script>", "--out", "p.svg"]);
    let (page, plot) =
        (read_to_string(folder.path().join("r.html")).unwrap(), read_to_string(folder.path().join("p.svg")).unwrap());
    assert!(page.contains("&lt;/script&gt;") && !page.contains("<script>alert") && !page.contains("<img"));
    assert!(plot.contains("&lt;script&gt;") && !plot.contains("<script"));
}

#[test]
fn a_model_that_cannot_run_or_fails_still_gets_its_report() {
    let folder = tempfile::tempdir().unwrap();
    for (model, status, words) in [
        ("functions { f }, T = dot(x)^2, V = f(x)", 0, "no motion"),
        ("T = dot(x)^2, V = -x^4, initial { x = 1 }", 1, "motion so far"),
    ] {
        assert_eq!(lagrange(folder.path(), &["report", "-e", model, "--out", "r.html"]).status.code(), Some(status));
        let page = read_to_string(folder.path().join("r.html")).unwrap();
        assert!(page.contains(words) && page.contains("<math"));
    }
}

#[test]
fn a_gif_loops_and_moves() {
    let folder = tempfile::tempdir().unwrap();
    for model in ["cone", "bicycle"] {
        json(
            folder.path(),
            &["animate", model, "--at", "dot(phi)=1", "--until", "1", "--seconds", "0.4", "--out", "a.gif"],
        );
        let bytes = read(folder.path().join("a.gif")).unwrap();
        let mut decoder = gif::Decoder::new(&bytes[..]).unwrap();
        let changes: Vec<bool> = std::iter::from_fn(|| {
            decoder.read_next_frame().unwrap().map(|frame| frame.buffer.iter().any(|&index| index != 255))
        })
        .collect();
        assert_eq!((changes, decoder.repeat()), (vec![true; 11], gif::Repeat::Infinite));
    }
}

#[test]
fn the_report_plays_in_a_browser() {
    if !has("Chromium", "chromium --version") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["report", "hoop", "--out", "r.html"]);
    let page = read_to_string(folder.path().join("r.html")).unwrap();
    assert!(page.len() < 1_000_000);
    write(
        folder.path().join("r.html"),
        page.replacen("<head>", &format!("<head><script>{}</script>", include_str!("programs/drive.js")), 1),
    )
    .unwrap();
    let quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let as_root = "$(test $(id -u) = 0 && echo --no-sandbox)";
    let dom = shell(
        folder.path(),
        &format!(
            "chromium --headless {quiet} {as_root} --user-data-dir=profile --virtual-time-budget=9000 --dump-dom file://$PWD/r.html"
        ),
    );
    let found = dom.split("<title>").nth(1).unwrap().split('<').next().unwrap();
    assert_eq!(found, "plays pauses scene-moves cursor-moves errors:0 requests:0");
}
