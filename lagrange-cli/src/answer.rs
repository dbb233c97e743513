//! What a command gives back, for programs and for people.

use lagrange_tape::{Description, short};
use lagrangian::{Error, Matrix, State};
use serde_json::{Value, json};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

pub struct Answer {
    json: Value,
    text: String,
    /// Goes to standard error, and into the JSON.
    pub error: Option<Error>,
    /// False where a claim is not confirmed, which is a result and no error.
    pub confirmed: bool,
}

/// What is printed of an answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Json,
    /// A file's content goes to standard output, which leaves no room for a summary.
    Nothing,
}

/// A message on standard error. If that is closed, there is nowhere to say so.
pub fn say(message: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{message}").ok();
}

pub fn say_error(error: &Error) {
    say(error.all().iter().map(|error| format!("error: {error}")).collect::<Vec<_>>().join("\n\n"));
}

fn error_json(error: &Error) -> Value {
    match error.location() {
        Some(at) => json!({ "message": error.message(), "file": at.file, "line": at.line, "column": at.column }),
        None => json!({ "message": error.message() }),
    }
}

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Says a warning now, and keeps it for the JSON.
pub fn warn(warning: impl std::fmt::Display) {
    say(format_args!("warning: {warning}"));
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).push(warning.to_string());
}

impl Answer {
    pub fn new(json: Value, text: String) -> Answer {
        Answer { json, text, error: None, confirmed: true }
    }

    pub fn refused(error: Error) -> Answer {
        Answer::new(json!({}), String::new()).with_error(Some(error))
    }

    pub fn with_error(self, error: Option<Error>) -> Answer {
        Answer { error, ..self }
    }

    /// For a command whose result is these files.
    pub fn written(paths: &[&std::path::Path]) -> Answer {
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        Answer::new(json!({ "files": names }), format!("wrote {}\n", names.join(" and ")))
    }

    pub fn with_field(mut self, name: &str, value: impl Into<Value>) -> Answer {
        self.json[name] = value.into();
        self
    }

    pub fn deliver(mut self, form: Form) -> ExitCode {
        self.json["warnings"] = json!(*WARNINGS.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(error) = &self.error {
            self.json["error"] = error_json(error);
            self.json["errors"] = error.all().iter().map(error_json).collect();
        }
        let shown = match form {
            Form::Text => self.text,
            Form::Json => format!("{}\n", self.json),
            Form::Nothing => String::new(),
        };
        let printed = std::io::stdout().write_all(shown.as_bytes()).and_then(|()| std::io::stdout().flush());
        // A reader that has seen enough, such as `head`, is no failure.
        let unprinted = printed.err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe);
        let error = self.error.or(unprinted.map(|cause| Error::failed(format!("cannot write the result: {cause}"))));
        error.iter().for_each(say_error);
        ExitCode::from(error.map_or(u8::from(!self.confirmed), |error| if error.is_bad_input() { 2 } else { 1 }))
    }
}

pub fn multiplier_names(description: &Description) -> Vec<String> {
    (1..=description.rows.len()).map(|k| format!("lambda{k}")).collect()
}

pub fn by_name(names: &[String], values: &[f64]) -> Value {
    names.iter().cloned().zip(values.iter().map(|value| value + 0.0)).collect()
}

pub fn state_json(description: &Description, state: &State) -> Value {
    by_name(&description.state_columns(), state.values())
}

pub fn matrix_json(matrix: &Matrix) -> Value {
    matrix.iter_rows().map(|row| json!(row)).collect()
}

pub fn number(value: f64) -> String {
    short(value, 9)
}

/// Rows of cells in aligned columns: the first to the left, and numbers to the right.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let cells = |j: usize| rows.iter().filter_map(move |row| row.get(j));
    let widths: Vec<usize> =
        (0..columns).map(|j| cells(j).map(|cell| cell.chars().count()).max().unwrap_or(0)).collect();
    let numeric: Vec<bool> = (0..columns)
        .map(|j| j > 0 && cells(j).skip(1).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok()))
        .collect();
    let cell = |(j, cell): (usize, &String)| {
        if numeric[j] { format!("{cell:>0$}", widths[j]) } else { format!("{cell:<0$}", widths[j]) }
    };
    rows.iter()
        .map(|row| format!("{}\n", row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end()))
        .collect()
}

/// The coordinates and first-order states with their rates, then the multipliers, the outputs and the energy.
pub fn state_text(description: &Description, state: &State) -> String {
    let header =
        [format!("t = {}", number(state.time())), "value".into(), "velocity".into(), "acceleration".into()].into();
    let coordinate = |(i, name): (usize, &String)| {
        vec![name.clone(), number(state.q()[i]), number(state.v()[i]), number(state.accelerations()[i])]
    };
    let first_order = |(i, name): (usize, &String)| vec![name.clone(), number(state.z()[i]), number(state.rates()[i])];
    let others = multiplier_names(description)
        .into_iter()
        .zip(state.multipliers())
        .chain(description.outputs.iter().cloned().zip(state.outputs()));
    let others =
        others.map(|(name, &value)| vec![name, number(value)]).chain([vec!["energy".into(), number(state.energy())]]);
    aligned(
        &[header]
            .into_iter()
            .chain(description.coordinates.iter().enumerate().map(coordinate))
            .chain(description.states.iter().enumerate().map(first_order))
            .chain(others)
            .collect::<Vec<_>>(),
    )
}

pub fn warn_of_redundancy(state: &State) {
    if state.has_redundant_constraints() {
        warn("some constraints are redundant, so the multipliers are not unique; these are the least-norm ones");
    }
}
