//! The page that a student gets back.

use super::report::page;
use super::{Host, typeset};
use crate::markup::{escaped, prose};
use lagrangian::{Answer, Mark, MarkedLine, Marks};

/// A whole page with a sheet's marks and its own lines. It has nothing of the problem but the questions' names.
pub fn feedback(marks: &Marks) -> String {
    let right = marks.answers.iter().filter(|answer| answer.mark == Mark::Right).count();
    let lead = format!("{right} of {} answers {} right", marks.answers.len(), if right == 1 { "is" } else { "are" });
    let rows: String = marks.answers.iter().map(row).collect();
    let warning = |warning: &String| Host::Report.note(&format!("Warning: {}", prose(warning)));
    let mut body = format!("<h2>Answers</h2>\n<table>{rows}</table>\n");
    body.extend(marks.warnings.iter().map(warning));
    if !marks.lines.is_empty() {
        body += "<h2>Your lines</h2>\n";
    }
    body.extend(marks.lines.iter().map(|own| line(own, marks.first_slip == Some(own.line))));
    page(&marks.sheet, &lead, &body)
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
    let place =
        answer.line.map_or("no line gives it from the state and the parameters".into(), |line| format!("line {line}"));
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
