//! Expressions for readers: `trees` turns nodes into syntax trees, `notation` writes a tree as plain text or LaTeX, and
//! `sheet` lays out a derivation.

mod notation;
mod sheet;
mod trees;

pub use notation::{Notation, latex_name};
pub use sheet::{Format, Line, Part, Sheet};
pub use trees::{Draft, HOLE, Side, Trees};
