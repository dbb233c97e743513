//! A file for each command.

pub mod check;
pub mod codegen;
pub mod derive;
pub mod eval;
pub mod examples;
pub mod linear;
pub mod simulate;
pub mod sweep;
