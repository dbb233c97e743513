//! From a model's text to its equations, verdicts, tapes and generated files, with a folder for each stage:
//!
//! ```text
//! text ─ syntax ─▶ tree ─ model ─▶ names resolved ─ mechanics ─▶ equations ─┬─ compiling ─▶ tapes ─ codegen ─▶ files
//!                                                                           ├─ claims ─▶ verdicts
//!                                                                           └─ printing ─▶ text and LaTeX
//! ```
//!
//! All stages after the first work on the one graph of `algebra`. `starting` completes a start for claims and `codegen`.
//!
//! This crate is internal and changes without notice. The stable entrance is the crate `lagrangian`.

pub mod algebra;
pub mod builtin;
pub mod claims;
pub mod codegen;
pub mod compiling;
pub mod limits;
pub mod mechanics;
pub mod model;
pub mod printing;
mod source;
mod starting;
pub mod syntax;

pub use mechanics::Derived;
pub use model::Settings;
pub use source::{Diagnostic, DiagnosticKind, Result, Sources, Span, suggestion};
pub use syntax::Origin;
