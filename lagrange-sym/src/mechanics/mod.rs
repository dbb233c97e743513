//! Lagrange's equations: `equations` derives them as M q̈ = f + Aᵀλ, with the forces of `inertia`. `regimes` rewrites them
//! for friction that sticks, and `statics` solves them at rest.

mod equations;
mod inertia;
mod regimes;
pub mod statics;

pub use equations::Equations;
