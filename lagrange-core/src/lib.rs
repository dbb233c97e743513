//! The numerics: everything that is done with a model once it is tapes. Nothing here is symbolic.
//!
//! A `program` holds the tapes, and a `kernel` runs one: as the macro's Rust, as machine code from the `jit`, or in the
//! interpreter. `dynamics` evaluates a model at a state, with the help of `saddle` and `contact` for the rare, dense
//! work, and `start` finds the first state. `methods` take steps, `running` makes motions of them, and `analysis`
//! linearizes and verifies.
//!
//! This crate is internal and changes without notice. The stable entrance is the crate `lagrangian`.

mod analysis;
mod contact;
mod dynamics;
mod error;
mod evaluator;
mod impact;
#[cfg(all(feature = "jit", target_arch = "x86_64"))]
mod jit;
mod kernel;
mod matrix;
mod methods;
mod program;
mod roots;
mod running;
mod saddle;
mod simd;
mod start;
mod state;
mod system;

pub use analysis::{Linearization, Modes, Verification, check_motion_claims, scene};
pub use error::{Error, Location};
pub use evaluator::Evaluator;
use lagrange_tape::short;
pub use matrix::Matrix;
pub use methods::Method;
pub use program::{Instance, Native, NativeFn, Program};
pub use running::{Event, EventKind, Motion, Run, Simulation, Variation};
pub use simd::{Lanes, Packed};
pub use state::State;
pub use system::{Sealed, System};

type Result<T> = std::result::Result<T, Error>;
