//! Expressions for readers: `trees` turns nodes into syntax trees, and `sheet` lays out a derivation.

mod sheet;
mod trees;

pub use crate::syntax::{Notation, latex_name};
pub use sheet::{Format, Line, Part, Sheet};
pub use trees::{Draft, Side, Trees};
