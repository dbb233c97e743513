//! Questions about a system: its `linear`ization, `equilibrium` and `modes`, whether it matches a derivation by hand (`verify`),
//! whether the `claims` about its motion hold, and what its `scene` shows.

mod claims;
mod equilibrium;
mod linear;
mod modes;
mod scene;
mod spectrum;
mod verify;

pub use claims::check_motion_claims;
pub use linear::{Linearization, linearize};
pub use modes::{Modes, modes};
pub use scene::scene;
pub use spectrum::null_space;
pub use verify::{Verification, verify};
