//! From steps to motions.
//!
//! A `simulation` sets up a `run`, which takes one step at a time. Where the model has events, kinks or contacts, `watch`
//! finds their crossings on the step's `segment` and `transitions` acts on them. A `motion` keeps the segments, `ledger`
//! accounts for the energy, and `lyapunov` follows a tangent. An `ensemble` takes the uneventful steps of many runs on
//! SIMD lanes.

mod ensemble;
mod ledger;
mod lyapunov;
mod motion;
mod pace;
mod rank;
mod run;
mod segment;
mod simulation;
mod transitions;
mod watch;

pub use ensemble::Variation;
pub use motion::{Event, EventKind, Motion};
pub use run::Run;
pub use simulation::Simulation;
