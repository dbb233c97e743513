//! What a command gives back, for programs and for people.

use lagrangian::{Error, Errors};
use serde_json::{Value, json};
use std::io::{ErrorKind, Write};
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

    /// For a result of the library, which is its own JSON.
    pub fn of(result: &impl serde::Serialize, text: String) -> Answer {
        Answer::new(json!(result), text)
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

    pub fn deliver(mut self, form: Form) -> u8 {
        self.json["warnings"] = json!(*WARNINGS.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(Errors { error, errors, .. }) = self.error.as_ref().map(Errors::of) {
            (self.json["error"], self.json["errors"]) = (json!(error), json!(errors));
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
        error.map_or(u8::from(!self.confirmed), |error| if error.is_bad_input() { 2 } else { 1 })
    }
}
