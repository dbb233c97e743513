//! An error as plain data.

use crate::Error;

/// One cause of an error, with its place in a model's text if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ErrorRecord {
    /// The cause alone.
    pub message: String,
    /// The file, or a word for where else the text came from.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub file: Option<String>,
    /// Counts from 1.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub line: Option<usize>,
    /// Counts characters from 1.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub column: Option<usize>,
}

/// The fields that an [`Error`] adds to a command's JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Errors {
    /// The first.
    pub error: ErrorRecord,
    /// All, in the order of the text.
    pub errors: Vec<ErrorRecord>,
}

impl Errors {
    /// Those of this error.
    pub fn of(error: &Error) -> Errors {
        let record = |error: &Error| ErrorRecord {
            message: error.message().into(),
            file: error.location().map(|place| place.file),
            line: error.location().map(|place| place.line),
            column: error.location().map(|place| place.column),
        };
        Errors { error: record(error), errors: error.all().iter().map(record).collect() }
    }
}
