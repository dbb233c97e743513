//! The page that a student gets back.

use super::report::page;
use super::{Host, typeset};
use crate::markup::{escaped, prose};
use lagrangian::{Answer, Mark, MarkedLine, Marks};
use std::path::Path;

const WHAT_COUNTS: &str = "An answer is a displayed equation that gives one value of the quantity from the coordinates, \
    the velocities and the parameters alone. An equation within the text, or one that is unread, is none.";

/// A whole page with a sheet's marks and its own lines. It has nothing of the problem but the questions' names.
pub fn feedback(marks: &Marks) -> String {
    let counted = |mark: Mark| {
        let count = marks.answers.iter().filter(|answer| answer.mark == mark).count();
        (count > 0).then(|| format!("{count} {mark}"))
    };
    let lead = [Mark::Right, Mark::Follows, Mark::Wrong, Mark::Undecided, Mark::Missing].map(counted);
    let lead = lead.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let rows: String = marks.answers.iter().map(row).collect();
    let warning = |warning: &String| Host::Report.note(&format!("Warning: {}", prose(warning)));
    let mut body = format!("<h2>Answers</h2>\n<table>{rows}</table>\n");
    if marks.answers.iter().any(|answer| answer.mark == Mark::Missing) {
        body += &Host::Report.note(WHAT_COUNTS);
    }
    body.extend(marks.warnings.iter().map(warning));
    if !marks.lines.is_empty() {
        body += "<h2>Your lines</h2>\n";
    }
    body.extend(marks.lines.iter().map(|own| line(own, marks.first_slip == Some(own.line))));
    // The folders are the teacher's.
    let name = Path::new(&marks.sheet).file_name().unwrap_or_default();
    page(&name.to_string_lossy(), &lead, &body)
}

fn class(mark: Mark) -> &'static str {
    match mark {
        Mark::Right => "proved",
        Mark::Follows => "consequent",
        _ => "wrong",
    }
}

fn word(mark: Mark) -> String {
    format!("<strong class=\"{}\">{mark}</strong>", class(mark))
}

fn row(answer: &Answer) -> String {
    let place = answer.line.map_or(String::new(), |line| format!("line {line}"));
    format!("<tr><th scope=\"row\">{}</th><td>{} {place}</td></tr>", escaped(&answer.question), word(answer.mark))
}

fn line(line: &MarkedLine, is_first_slip: bool) -> String {
    let remark = match (line.mark, &line.reason) {
        (_, Some(reason)) => format!(": {}", prose(reason)),
        (Mark::Follows, _) => ": it would be right if your energies were".into(),
        (Mark::Wrong, _) if is_first_slip => ": this is the first slip".into(),
        _ => String::new(),
    };
    let shown = typeset::equation(&line.latex, &line.written, Host::Report);
    let note = Host::Report.note(&format!("{} line {}{remark}", word(line.mark), line.line));
    format!("<div class=\"claim {}-claim\">{shown}{note}</div>\n", class(line.mark))
}
