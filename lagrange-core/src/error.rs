//! The one error type.

use crate::{Motion, Verification};
use lagrange_tape::Place;
use std::fmt;

/// Why a model could not be read, evaluated or run. Its message says the cause and, where it has one, shows the place.
#[derive(Clone)]
pub struct Error(Box<Inner>);

#[derive(Clone)]
struct Inner {
    message: String,
    bad_input: bool,
    place: Option<Place>,
    motion: Option<Motion>,
    verification: Option<Verification>,
}

/// A place in a model's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, or a word for where else the text came from.
    pub file: String,
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
}

impl Error {
    /// The model, a value or an option is at fault.
    #[doc(hidden)]
    pub fn input(message: impl Into<String>) -> Error {
        Error(Box::new(Inner {
            message: message.into(),
            bad_input: true,
            place: None,
            motion: None,
            verification: None,
        }))
    }

    /// The input was in order, but the work could not be done.
    #[doc(hidden)]
    pub fn failed(message: impl Into<String>) -> Error {
        let mut error = Error::input(message);
        error.0.bad_input = false;
        error
    }

    #[doc(hidden)]
    pub fn at(mut self, place: &Place) -> Error {
        self.0.place = Some(place.clone());
        self
    }

    pub(crate) fn with_motion(mut self, motion: Motion) -> Error {
        self.0.motion = Some(motion);
        self
    }

    pub(crate) fn with_verification(mut self, verification: Verification) -> Error {
        self.0.verification = Some(verification);
        self
    }

    /// The same cause, as the end of a run that had begun.
    pub(crate) fn during(mut self, circumstances: &str) -> Error {
        self.0.message = format!("{circumstances}: {}", self.0.message);
        self.0.bad_input = false;
        self
    }

    /// The cause, without the lines that show the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the model's text the cause lies, if it lies there.
    pub fn location(&self) -> Option<Location> {
        self.0.place.as_ref().map(|place| Location { file: place.file.clone(), line: place.line, column: place.column })
    }

    /// Whether the model, a value or an option is at fault, rather than a run or a check having failed.
    pub fn is_bad_input(&self) -> bool {
        self.0.bad_input
    }

    /// For a run that could not go on, the motion so far.
    pub fn motion(&self) -> Option<&Motion> {
        self.0.motion.as_ref()
    }

    /// For a failed [`verify`](crate::System::verify), the worst disagreement.
    pub fn verification(&self) -> Option<&Verification> {
        self.0.verification.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.0.place.iter().try_for_each(|place| write!(f, "\n{place}"))
    }
}

/// The same as `Display`, so that an error returned from `main` is readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
