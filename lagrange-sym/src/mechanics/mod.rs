//! Lagrange's equations: `equations` derives them as M q̈ = f + Aᵀλ, `closed` solves small systems in closed form, and
//! `worked` writes them out for a reader.

mod closed;
mod equations;
mod worked;

pub use closed::{Simplifier, isolate, length};
pub use equations::Derived;
pub use worked::Detail;
