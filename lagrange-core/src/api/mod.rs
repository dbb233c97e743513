//! A `system` gives an `evaluator` or a `simulation`. That begins a `run`, which leaves a `motion` or an `error`.
//! A `study` asks it about equilibria and periodic motions.

mod error;
mod evaluator;
mod motion;
mod run;
mod simulation;
mod study;
mod system;
mod variation;

pub use error::{Error, Location};
pub use evaluator::Evaluator;
pub use motion::Motion;
pub use run::Run;
pub use simulation::Simulation;
pub use study::{Branch, Waypoint};
pub use system::{Sealed, System};
pub use variation::Variation;

type Result<T> = std::result::Result<T, Error>;
