//! From a system's kinetic and potential energy to its motion. lagrange derives the Euler–Lagrange equations, with
//! multipliers for constraints, compiles them, integrates them, and checks them against a derivation done by hand.
//!
//! [`lagrangian!`] does the derivation while your crate compiles. As an expression, it takes its parameters from the
//! variables in scope:
//!
//! ```
//! use lagrangian::{System, lagrangian};
//!
//! let (m, l, g) = (1.0, 1.0, 9.81);
//! let pendulum = lagrangian! { T = m/2 * l^2 * dot(phi)^2, V = -m*g*l*cos(phi) };
//! let motion = pendulum.simulate().start(&[1.0], &[0.0]).tolerance(1e-10).until(10.0)?;
//! let (q, v) = (motion.last().q(), motion.last().v());
//! assert!((v[0] * v[0] / 2.0 - g * (q[0].cos() - 1f64.cos())).abs() < 1e-7);
//! # Ok::<(), lagrangian::Error>(())
//! ```
//!
//! As an item, it makes a struct with a field for each parameter. A wrong claim does not compile:
//!
//! ```
//! use lagrangian::{System, lagrangian};
//!
//! lagrangian! {
//!     /// A particle on top of a hoop.
//!     pub struct Hoop;
//!     coords { r, theta }
//!     params { m = 1, R = 1, g = 9.81 }
//!     T = m/2 * (dot(r)^2 + r^2*dot(theta)^2),
//!     V = m*g*r*cos(theta),
//!     constraint hoop: r >= R,
//!     initial { theta = 0.1 }
//!     expect ddot(theta) = g/R*sin(theta),
//! }
//! let motion = Hoop { R: 2.0, ..Default::default() }.simulate().until(2.0)?;
//! let leaves = motion.events()[0].state();
//! assert!((leaves.q()[1].cos() - 2.0 / 3.0 * 0.1f64.cos()).abs() < 1e-8);
//! # Ok::<(), lagrangian::Error>(())
//! ```
//!
//! A `Model` is read at run time, in the same language, and has the same methods, which are those of [`System`].
//!
//! # Features
//!
//! - `model` (default): `Model` and code generation. The macro does not need it.
//! - `jit`: compiles a `Model` to machine code on x86-64, which makes it about as fast as the macro's.
#![warn(missing_docs)]

#[cfg(feature = "model")]
mod codegen;
#[cfg(feature = "model")]
mod model;

#[cfg(feature = "model")]
pub use codegen::{Codegen, Generated, Language};
pub use lagrange_core::{
    Error, Evaluator, Event, EventKind, Linearization, Location, Matrix, Method, Modes, Motion, Run, Simulation, State,
    System, Variation, Verification,
};
pub use lagrange_macros::lagrangian;
#[cfg(feature = "model")]
pub use model::Model;

/// What the macro's code and the command line need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use lagrange_core::{Instance, Lanes, Native, Packed, Program, Sealed};
    pub use lagrange_tape::{Binary, Compiled, Real, Unary};

    macro_rules! examples {
        ($($name:literal)*) => { &[$(($name, include_str!(concat!("../examples/models/", $name, ".lag")))),*] };
    }

    /// The built-in examples, by name.
    pub const EXAMPLES: &[(&str, &str)] = examples!(
        "simple_pendulum" "double_pendulum" "spring_pendulum" "cone" "hoop" "bead" "atwood" "cylinder" "cart_double_pendulum"
        "cart_pole" "chain" "four_bar" "top" "bouncing_ball" "bicycle" "henon_heiles"
    );
}

/// Runs the manual's examples as doc tests.
#[cfg(all(doctest, feature = "model"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/library.md"))]
struct Manual;
