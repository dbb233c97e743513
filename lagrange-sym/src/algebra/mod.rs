//! Expressions and what can be done with them.
//!
//! `graph` holds them as `node`s, `arithmetic` builds them without expanding, `traversal` walks them and `calculus`
//! differentiates them. `values` evaluates them in any precision.
//! `normal` expands them into polynomials (`poly`) under a budget, and `tidy` writes those as short expressions again.

mod arithmetic;
mod calculus;
mod graph;
mod node;
mod normal;
mod number;
mod poly;
mod tidy;
mod traversal;
mod values;

pub use calculus::Sparse;
pub use graph::Graph;
pub use node::{Fun, Id, Node, Symbol, Uses};
pub use normal::{Ring, Style};
pub use number::{Big, Number};
pub use poly::{Monomial, Poly};
pub use values::Values;
