//! Questions about a system: its `linear`ization and `modes`, whether it matches a derivation by hand (`verify`), and
//! whether the `claims` about its motion hold.

mod claims;
mod linear;
mod modes;
mod spectrum;
mod verify;

pub use claims::{MotionVerdict, check_motion_claims};
pub use linear::{Linearization, linearize};
pub use modes::{Modes, modes};
pub use spectrum::null_space;
pub use verify::{Verification, verify};
