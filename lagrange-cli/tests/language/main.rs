//! The rules of the model language, with a module for each section. Expected values are closed forms.

#[path = "../common/mod.rs"]
mod common;

mod bounds;
mod claims;
mod doubts;
mod expressions;
mod families;
mod findings;
mod hamiltonians;
mod independent;
mod meanings;
mod mends;
mod notations;
mod runs;
mod solutions;
mod statements;
mod states;
mod switches;
mod verdicts;

use fancy_regex::Regex;
use serde_json::{Value, json};

struct Answer {
    status: Option<i32>,
    json: Value,
    stderr: String,
}

/// Runs `command`, whose words are separated by spaces, on the text of a model.
fn ask(command: &str, model: &str) -> Answer {
    let arguments: Vec<&str> = command.split(' ').chain(["--json", "-e", model]).collect();
    let output = common::lagrange(&common::root(), &arguments);
    Answer {
        status: output.status.code(),
        json: serde_json::from_slice(&output.stdout).unwrap_or_default(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

/// Whether `got` has all that `want` has. Numbers agree to 1e-8 × (1 + |want|), and a string is a
/// pattern that must match the whole.
fn fits(got: &Value, want: &Value) -> bool {
    match (got, want) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, want)| fits(&got[key], want)),
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| fits(got, want))
        }
        (Value::Number(_), Value::Number(_)) => {
            let (got, want) = (got.as_f64().unwrap(), want.as_f64().unwrap());
            (got - want).abs() <= 1e-8 * (1.0 + want.abs())
        }
        (Value::String(got), Value::String(want)) => {
            Regex::new(&format!("(?s)^(?:{want})$")).unwrap().is_match(got).unwrap()
        }
        _ => got == want,
    }
}

/// Runs `command` on `base` followed by each row's text, and reports every row with another status or answer.
#[track_caller]
fn table(command: &str, base: &str, rows: impl IntoIterator<Item = (String, i32, Value)>) {
    let mut failures = String::new();
    for (text, status, want) in rows {
        let got = ask(command, &format!("{base}\n{text}"));
        if got.status != Some(status) || !fits(&got.json, &want) {
            failures += &format!("\n{text}\n  want {status}: {want}\n  got {:?}: {}", got.status, got.json);
        }
    }
    assert!(failures.is_empty(), "{command} on `{base}`:{failures}");
}

#[track_caller]
fn gives(command: &str, base: &str, rows: &[(&str, Value)]) {
    table(command, base, rows.iter().map(|(text, want)| (text.to_string(), 0, want.clone())));
}

/// The acceleration of `x` at the start.
#[track_caller]
fn accelerates(base: &str, rows: &[(&str, f64)]) {
    table(
        "eval",
        base,
        rows.iter().map(|(text, want)| (text.to_string(), 0, json!({ "accelerations": { "x": want } }))),
    );
}

/// The value of each expression at the start.
#[track_caller]
fn values(base: &str, rows: &[(&str, f64)]) {
    let row =
        |(text, want): &(&str, f64)| (format!("output value = {text}"), 0, json!({ "outputs": { "value": want } }));
    table("eval", base, rows.iter().map(row));
}

/// Each text is bad input, with a message in which the pattern occurs.
#[track_caller]
fn refuses(command: &str, base: &str, rows: &[(&str, &str)]) {
    let error = |pattern| json!({ "error": { "message": format!(".*(?:{pattern}).*") } });
    table(command, base, rows.iter().map(|(text, pattern)| (text.to_string(), 2, error(pattern))));
}

/// Each claim is `wrong` or `undecided`, or holds and needs `nothing`, `constraints` or `motion`.
#[track_caller]
fn judges(base: &str, rows: &[(&str, &str)]) {
    let row = |(claim, outcome): &(&str, &str)| {
        let fails = matches!(*outcome, "wrong" | "undecided");
        let want = if fails { json!({ "verdict": outcome }) } else { json!({ "needs": outcome }) };
        (format!("expect {claim}"), i32::from(fails), json!({ "claims": [want] }))
    };
    table("check", base, rows.iter().map(row));
}
