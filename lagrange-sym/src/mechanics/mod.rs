//! Lagrange's equations: `equations` derives them as M q̈ = f + Aᵀλ, and `statics` solves them at rest.

mod equations;
pub mod statics;

pub use equations::Equations;
