//! Carries out a [`lagrange_tape::StartPlan`], for generated code and for claims `near` a state.
//!
//! `choices` writes each of the plan's choices as nodes: Newton's step, and how far the conditions are missed. `nearest`
//! iterates on their values. It is also the very text that generated Rust runs, and the C and Python follow it.

mod choices;
pub mod nearest;

#[cfg(feature = "codegen")]
pub use choices::Arguments;
pub use choices::{Choice, choices};

type Real = f64;
