//! From a model's text to its equations, verdicts, tapes and generated files, with a folder for each stage:
//!
//! ```text
//! text ─ syntax ─▶ tree ─ resolving ─▶ mechanism ─ mechanics ─▶ equations ─┬─ compiling ─▶ tapes ─ codegen ─▶ files
//!                                                                          ├─ claims ─▶ verdicts
//!                                                                          └─ printing ─▶ text and LaTeX
//! ```
//!
//! All stages after the first work on the one graph of `algebra`. `starting` completes a start for claims and `codegen`.
//! `documents` makes trees of lecture notes, and `reviewing` gives the verdicts back to their lines.
//! A module imports only from those above it in the list below, and a test holds that order.
//!
//! This crate is internal and changes without notice. The stable entrance is the crate `lagrangian`.

pub mod limits;

mod source;

pub mod builtin;

mod tables;

pub mod syntax;

#[cfg(feature = "documents")]
pub mod documents;

pub mod algebra;

pub mod mechanism;

pub mod resolving;

pub mod mechanics;

pub mod printing;

pub mod compiling;

mod starting;

pub mod claims;

#[cfg(feature = "documents")]
pub mod reviewing;

#[cfg(feature = "codegen")]
pub mod codegen;

pub use mechanics::Equations;
pub use resolving::{Naming, Settings};
pub use source::{Diagnostic, DiagnosticKind, Result, Sources, Span, closest, suggestion};
pub use syntax::Origin;
