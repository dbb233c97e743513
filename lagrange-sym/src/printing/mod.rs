//! Expressions for readers: `trees` turns nodes into syntax trees, `worked` chooses the lines of a derivation, and `sheet`
//! lays them out.

mod sheet;
mod trees;
mod worked;

pub use crate::syntax::{Notation, Writer, latex_name};
pub use sheet::{Format, Line, Part, Worked};
pub use trees::Trees;
pub use worked::{Detail, Simplified};
