//! `lagrangian._native`, which the Python package wraps. It converts, and computes nothing.
//!
//! `model` has a method for each call of the library, which takes its `settings` from Python and is done while `waiting`
//! for Ctrl-C. A `motion` and a `sweep` give arrays, a `field` serves SciPy's solvers, and `errors` become exceptions.
//! `studies` finds equilibria and periodic motions, `records` fits, `symbolic` builds a model from expressions,
//! and `documents` checks notes and marks sheets.

mod documents;
mod errors;
mod field;
mod model;
mod motion;
mod records;
mod settings;
mod studies;
mod sweep;
mod symbolic;
mod waiting;

use pyo3::prelude::*;

/// Runs the command `lagrange`, and gives its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| lagrange_cli::run(arguments))
}

/// Each built-in model's name and title.
#[pyfunction]
fn examples() -> Vec<(&'static str, &'static str)> {
    lagrangian::examples().map(|example| (example.name, example.title)).collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        documents::{check_document, mark},
        examples,
        field::Field,
        main,
        model::Model,
        motion::Motion,
        records::{fit, import_urdf, with_inputs},
        studies::{modes, orbit, png, response},
        sweep::sweep_warnings,
        symbolic::{Builder, Expression},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
