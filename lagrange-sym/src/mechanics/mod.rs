//! Lagrange's equations: `equations` derives them as M q̈ = f + Aᵀλ.

mod equations;

pub use equations::Equations;
