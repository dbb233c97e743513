//! A file for each command.

pub mod animate;
pub mod check;
pub mod codegen;
pub mod derive;
pub mod eval;
pub mod examples;
pub mod fit;
pub mod import;
pub mod linear;
pub mod mark;
pub mod orbit;
pub mod plot;
pub mod report;
pub mod simulate;
pub mod sweep;
