//! Finds verdicts.

mod centre;
mod judge;
mod near;
mod newton;
mod proof;
mod refute;
mod sampler;
mod sieve;
mod survey;

pub use judge::Judge;
pub use sieve::{Sieve, agrees, ordinary_point};
