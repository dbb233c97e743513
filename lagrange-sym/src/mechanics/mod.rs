//! Lagrange's equations: `equations` derives them as M q̈ = f + Aᵀλ, `regimes` rewrites them for friction that sticks,
//! and `statics` solves them at rest.

mod equations;
mod regimes;
pub mod statics;

pub use equations::Equations;
