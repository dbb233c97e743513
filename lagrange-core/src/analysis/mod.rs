//! Questions about a system: its `equilibrium`, its `stability` and `modes`, how to `linearize` it, whether it matches a
//! derivation by hand (`verify`), whether the `claims` about its motion hold, and what its `scene` shows.

mod claims;
mod equilibrium;
mod linearize;
mod modes;
mod scene;
mod stability;
mod verify;

pub use claims::check_motion_claims;
pub use linearize::{Linearization, linearize};
pub use modes::{Modes, modes};
pub use scene::scene;
pub use verify::{Verification, verify};
