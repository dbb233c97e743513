//! From equations to tapes.
//!
//! `solving` builds candidates for the accelerations, by sparse LU and by `eliminate` (on the graph, without
//! forming M), and keeps the cheapest. `quantities` says what each tape computes, `switches` which sides it takes from the mode,
//! and `description` what goes with them. `lower` and `hyperbolic` turn nodes
//! into steps, which `builder` numbers and fuses. `rows` is the linear algebra of generated code and starts.
//! `shared` freezes the equations, and gives each tape a copy of its own.

mod builder;
mod description;
mod eliminate;
mod hyperbolic;
mod lower;
mod quantities;
mod rows;
mod shared;
mod solving;
mod switches;

pub use lower::lower;
pub(crate) use quantities::Compiler;
pub use rows::{independent, projected, row_product};
pub use shared::SharedCompiler;
pub use switches::Switches;
