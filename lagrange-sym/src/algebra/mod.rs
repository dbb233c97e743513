//! Expressions and what can be done with them.
//!
//! `graph` holds them as `node`s, `arithmetic` builds them without expanding, `traversal` and `parts` walk them and `calculus`
//! differentiates them, also through `branches`. `frames` keeps rotations and what they carry. `values` evaluates them in any kind of `number`, such as a `ball`.
//! `normal` expands them into polynomials (`poly`) under a budget, and `tidy` writes those as short expressions again.
//! `closed` finds short closed forms with them, `jumps` proves with them that a switch is continuous, and `factor` solves sparse systems as nodes.

mod arithmetic;
mod ball;
mod branches;
mod calculus;
mod closed;
mod factor;
mod frames;
mod graph;
mod jumps;
mod node;
mod normal;
mod number;
mod parts;
mod poly;
mod tidy;
mod traversal;
mod values;

pub use arithmetic::integer_power;
pub use ball::{Ball, subtract};
pub use calculus::Sparse;
pub use closed::{Simplifier, determinant, isolate, length, transposed};
pub use factor::{Factors, Order, bordered, relative};
pub use frames::{Triple, Turning};
pub use graph::{Graph, magnitude_of};
pub use node::{Edge, Fun, Id, Node, Stair, Symbol, Uses};
pub use normal::{Ring, Style};
pub use number::{Bounds, Number};
pub use poly::{Monomial, Poly};
pub use values::Values;
