//! Questions about a system: its `equilibrium`, also at `rest` with further aims, its `stability` and `modes`, how to
//! `linearize` it and its `response`, whether it matches a derivation by hand (`verify`), whether the `claims` about its
//! motion hold, and what its `scene` shows. An `orbit` is found by `shooting`, and judged by its `floquet` multipliers.
//! `continuation` follows equilibria and orbits alike, and `symmetry` tells what leaves the equations the same.

mod claims;
mod continuation;
mod equilibrium;
mod floquet;
mod linearize;
mod modes;
mod orbit;
mod response;
mod rest;
mod scene;
mod shooting;
mod stability;
mod symmetry;
mod verify;

pub use claims::check_motion_claims;
pub use continuation::{Family, Followed, Verdict, check_values, follow};
pub use linearize::{Linearization, linearize};
pub use modes::Modes;
pub use orbit::{Orbit, Shooting};
pub use rest::{Aims, Resting};
pub use scene::scene;
pub use verify::{Verification, verify};
