//! `check` and `report` on documents, and `mark` on a class.

mod common;

use common::{json, lagrange, root, text};
use serde_json::Value;
use std::fs::{read_to_string, write};
use std::path::{Path, PathBuf};

fn reference() -> PathBuf {
    root().join("lagrange-cli/tests/reference/documents")
}

fn verdicts(claims: &Value, document: &Path) -> Vec<String> {
    let one = |claim: &Value| {
        let file = claim["file"].as_str().map_or(document, Path::new).file_name().unwrap().display();
        format!("{file}:{} {}", claim["line"], claim["verdict"]).replace("proved", "holds").replace("agrees", "holds")
    };
    claims["claims"].as_array().unwrap().iter().map(one).collect()
}

fn check_folder(folder: &Path, options: &[&str]) -> usize {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_document = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "tex" || ending == "md");
    let documents: Vec<PathBuf> =
        files.filter(|path| is_document(path) && path.with_extension("json").exists()).collect();
    for document in &documents {
        let output = lagrange(&root(), &[&["check", document.to_str().unwrap(), "--json"], options].concat());
        let expected = serde_json::from_str(&read_to_string(document.with_extension("json")).unwrap()).unwrap();
        let (got, expected) =
            (verdicts(&serde_json::from_slice(&output.stdout).unwrap(), document), verdicts(&expected, document));
        assert_eq!(got, expected);
        assert_eq!(output.status.success(), expected.iter().all(|verdict| verdict.contains("holds")));
    }
    documents.len()
}

#[test]
fn lecture_notes_get_their_verdicts() {
    assert_eq!(check_folder(&reference(), &[]), 4);
    let problem = reference().join("class/problem.lag");
    assert_eq!(check_folder(&reference().join("class/sheets"), &["--model", problem.to_str().unwrap()]), 2);
}

#[test]
fn a_class_gets_its_marks_and_pages() {
    let (class, folder) = (reference().join("class"), tempfile::tempdir().unwrap());
    let expected = read_to_string(class.join("marks.csv")).unwrap();
    let sheets: Vec<&str> = expected.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect();
    let [out, pages] = ["marks.csv", "pages"].map(|name| folder.path().join(name).display().to_string());
    json(
        &class.join("sheets"),
        &[&["mark", "../problem.lag", "--out", &out, "--feedback", &pages], &sheets[..]].concat(),
    );
    assert_eq!(read_to_string(&out).unwrap(), expected);
    let page = |sheet: &str| read_to_string(format!("{pages}/{sheet}.html")).unwrap();
    assert!(page("no_spring.md").contains("follows") && !page("no_spring.md").contains(['κ']));
    assert!(page("stray_markup.tex").contains("&lt;blink&gt;oops") && !page("stray_markup.tex").contains("<blink"));
}

const PROBLEM: &str = "T = dot(x)^2/2, V = 17*x^2, question motion: ddot(x)";

#[test]
fn a_sheet_s_name_stays_text_and_it_reads_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("problem.lag"), PROBLEM).unwrap();
    write(folder.path().join("good.tex"), r"\[ \ddot x = -34x \]").unwrap();
    write(folder.path().join("=1+1;@a.tex"), r"\input{good}").unwrap();
    write(folder.path().join("<b>.lag"), "include \"problem.lag\"\ninclude \"good.tex\"").unwrap();
    write(folder.path().join("huge.md"), "x".repeat(3 << 20)).unwrap();
    let sheets = ["good.tex", "=1+1;@a.tex", "<b>.lag", "huge.md"];
    json(folder.path(), &[&["mark", "problem.lag", "--out", "marks.csv", "--feedback", "."], &sheets[..]].concat());
    assert_eq!(
        read_to_string(folder.path().join("marks.csv")).unwrap(),
        "sheet,motion,first_slip\ngood.tex,right,\n'=1+1;'@a.tex,missing,1\n<b>.lag,missing,\nhuge.md,missing,1\n"
    );
    let page = read_to_string(folder.path().join("<b>.lag.html")).unwrap();
    assert!(!page.contains("<b>") && page.contains("&lt;b&gt;.lag"));
}

#[test]
fn no_output_replaces_a_sheet_or_another_page() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("problem.lag"), PROBLEM).unwrap();
    for student in ["one", "two"] {
        std::fs::create_dir(folder.path().join(student)).unwrap();
        write(folder.path().join(student).join("sheet.csv"), "ddot(x) = -34*x").unwrap();
    }
    let mark = ["mark", "problem.lag", "one/sheet.csv", "two/sheet.csv"];
    assert_eq!(lagrange(folder.path(), &[&mark[..], &["--out", "two/sheet.csv"]].concat()).status.code(), Some(2));
    let answer = json(folder.path(), &[&mark[..], &["--feedback", "pages"]].concat());
    assert_eq!(answer["files"], serde_json::json!(["pages/one_sheet.csv.html", "pages/two_sheet.csv.html"]));
    assert_eq!(answer["sheets"][1]["answers"][0]["mark"], "right");
    assert!(read_to_string(folder.path().join("pages/one_sheet.csv.html")).unwrap().contains("<h1>sheet.csv</h1>"));
}

#[test]
fn a_document_s_report_has_its_verdicts() {
    let folder = tempfile::tempdir().unwrap();
    let notes = "$$L = \\dot x^2 - x^2$$\n$$\\ddot x = -x$$\n$$\\ddot x = x$$\n$$x = \\oops<script>$$";
    write(folder.path().join("notes.md"), notes).unwrap();
    json(folder.path(), &["report", "notes.md", "--out", "notes.html"]);
    let page = read_to_string(folder.path().join("notes.html")).unwrap();
    assert!(page.contains("1 proved, 1 wrong, 1 unread") && page.contains("line 4") && !page.contains("<script>"));
    let run = lagrange(folder.path(), &["simulate", "notes.md"]);
    assert!(run.status.code() == Some(2) && text(&run).contains("is a document"));
}
