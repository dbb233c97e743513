//! The library's errors as the package's exceptions.

use lagrangian::{Error, ErrorKind};
use pyo3::prelude::*;

/// An instance of the class in `lagrangian.errors` that suits the error's kind.
pub fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let class = match error.kind() {
        ErrorKind::BadInput => "ModelError",
        ErrorKind::Limit => "LimitError",
        _ => "RunError",
    };
    let part = |error: &Error| {
        (error.message().to_owned(), error.location().map(|place| (place.file, place.line, place.column)))
    };
    let parts: Vec<_> = error.all().iter().map(part).collect();
    py.import("lagrangian.errors")?.getattr(class)?.call1((error.to_string(), parts))
}

pub fn raised(py: Python, error: &Error) -> PyErr {
    exception(py, error).map_or_else(|failure| failure, PyErr::from_value)
}
