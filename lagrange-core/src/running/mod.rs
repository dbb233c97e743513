//! From steps to motions.
//!
//! A `simulation` sets up a `run`, which takes one step at a time. `watch` follows the model's events, kinks and contacts,
//! `search` finds their crossings on the step's `segment` by `chebyshev` fits, and `transitions` acts on them. A `motion`
//! keeps the segments, `ledger` accounts for the energy, and `lyapunov` follows a tangent. `pace`, `stiffness` and `rank`
//! adapt the steps. An `ensemble` shares out many runs, and a `crew` of SIMD lanes takes their uneventful steps.

mod chebyshev;
mod crew;
mod ensemble;
mod ledger;
mod lyapunov;
mod motion;
mod pace;
mod rank;
mod run;
mod search;
mod segment;
mod simulation;
mod stiffness;
mod transitions;
mod watch;

pub use ensemble::Variation;
pub use motion::{Event, EventKind, Motion};
pub use run::Run;
pub use simulation::Simulation;
