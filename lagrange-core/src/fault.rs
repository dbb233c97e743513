use lagrange_tape::Place;

pub type Result<T> = std::result::Result<T, Fault>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model, a value or a setting is at fault.
    BadInput,
    /// The input was in order, but the work could not be done.
    Failed,
    /// A claim is wrong or undecided, or a derivation by hand disagrees.
    Unconfirmed,
    /// The input, or a run, passes a stated limit.
    Limit,
    /// The caller ended the work.
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Fault {
    kind: ErrorKind,
    /// Whether the input was refused before any work. A limit may be met either way.
    is_refusal: bool,
    message: String,
    place: Option<Box<Place>>,
}

impl Fault {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Fault {
        Fault { kind, is_refusal: kind == ErrorKind::BadInput, message: message.into(), place: None }
    }

    pub fn input(message: impl Into<String>) -> Fault {
        Fault::new(ErrorKind::BadInput, message)
    }

    pub fn too_large(message: impl Into<String>) -> Fault {
        Fault { kind: ErrorKind::Limit, ..Fault::input(message) }
    }

    pub fn failed(message: impl Into<String>) -> Fault {
        Fault::new(ErrorKind::Failed, message)
    }

    pub fn cancelled() -> Fault {
        Fault::new(ErrorKind::Cancelled, "the run was cancelled")
    }

    /// What was built without text has its places on line 0, and they are not shown.
    pub fn at(self, place: &Place) -> Fault {
        Fault { place: (place.line > 0).then(|| Box::new(place.clone())), ..self }
    }

    /// The same cause, as the end of work that had begun.
    pub fn during(self, circumstances: &str) -> Fault {
        let kind = if self.kind == ErrorKind::BadInput { ErrorKind::Failed } else { self.kind };
        Fault { kind, is_refusal: false, message: format!("{circumstances}: {}", self.message), ..self }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn is_refusal(&self) -> bool {
        self.is_refusal
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn place(&self) -> Option<&Place> {
        self.place.as_deref()
    }
}
