use lagrange_tape::Place;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The model, a value or an option is at fault.
    BadInput,
    /// The input was in order, but the work could not be done.
    Failed,
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Fault {
    kind: FaultKind,
    message: String,
    place: Option<Box<Place>>,
}

impl Fault {
    pub fn input(message: impl Into<String>) -> Fault {
        Fault { kind: FaultKind::BadInput, message: message.into(), place: None }
    }

    pub fn failed(message: impl Into<String>) -> Fault {
        Fault { kind: FaultKind::Failed, ..Fault::input(message) }
    }

    pub fn cancelled() -> Fault {
        Fault { kind: FaultKind::Cancelled, ..Fault::input("the run was cancelled") }
    }

    pub fn at(self, place: &Place) -> Fault {
        Fault { place: Some(Box::new(place.clone())), ..self }
    }

    /// The same cause, as the end of work that had begun.
    pub fn during(self, circumstances: &str) -> Fault {
        Fault { kind: FaultKind::Failed, message: format!("{circumstances}: {}", self.message), ..self }
    }

    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn place(&self) -> Option<&Place> {
        self.place.as_deref()
    }
}
