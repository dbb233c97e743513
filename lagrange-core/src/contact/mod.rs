//! Contacts, friction and kinks that stick. `laws` says what each row may do, and `complementarity` finds the choices that
//! fit: in `settling` for accelerations, and in an `impact` for impulses. `friction` and `kinks` give their laws, and
//! `decided` makes a mode of a solution.

mod complementarity;
mod decided;
mod friction;
mod impact;
mod kinks;
mod laws;
mod settling;

pub use friction::{begins_in_plane, changed_frictions, chatter, is_on_the_verge, jam, jamming, negative_bound};
pub use impact::{Impact, impact};
pub use settling::{Occasion, settle, settle_anew};

use crate::dynamics::{Dynamics, Gaps};
use crate::fault::Fault;
use crate::scale::{HALF_DIGITS, MET, Scale};
use complementarity::Failure;
use lagrange_tape::Level;
use laws::Law;

/// The gaps, with the sizes that decisions about one-sided rows and slips need.
pub struct Contacts {
    gaps: Gaps,
    sizes: Gaps,
    /// A slip within this share of its size may have stopped.
    stopping: f64,
}

impl Contacts {
    pub fn new(dynamics: &mut Dynamics, scale: &Scale) -> Contacts {
        let stopping = (10.0 * scale.tolerance()).clamp(MET, HALF_DIGITS);
        Contacts { gaps: dynamics.gaps(), sizes: dynamics.gap_sizes(scale), stopping }
    }

    pub fn gaps(&self) -> &Gaps {
        &self.gaps
    }

    pub fn size(&self, level: Level, row: usize) -> f64 {
        self.sizes.at(level, row)
    }

    fn resting_rate(&self, row: usize) -> f64 {
        MET * self.size(Level::Velocity, row)
    }

    pub fn approaches(&self, row: usize) -> bool {
        self.gaps.rate(row) < -self.resting_rate(row)
    }

    pub fn leaves(&self, row: usize) -> bool {
        self.gaps.rate(row) > self.resting_rate(row)
    }

    /// The one-sided rows that are on their boundary, or will be within this time.
    pub fn touching(&self, dynamics: &Dynamics, within: f64) -> Vec<usize> {
        let touches = |&row: &usize| {
            let reach = MET * self.size(Level::Position, row) + within * (-self.gaps.rate(row)).max(0.0);
            dynamics.mode().is_held(row) || self.gaps.gap(row) <= reach
        };
        dynamics.one_sided().into_iter().filter(touches).collect()
    }

    /// Those of them that do not move off it.
    pub fn resting(&self, dynamics: &Dynamics) -> Vec<usize> {
        let rests = |&row: &usize| dynamics.mode().is_held(row) || !self.leaves(row);
        self.touching(dynamics, 0.0).into_iter().filter(rests).collect()
    }
}

/// Why a problem with these laws has no solution.
fn explained(dynamics: &Dynamics, laws: &[Law], failure: Failure) -> Fault {
    let broken = match failure {
        Failure::Unsolvable(cause) => return dynamics.unsolvable(cause),
        Failure::NoSolution(broken) => broken,
    };
    let is_broken = |row: usize| {
        broken
            .iter()
            .any(|&k| matches!(laws[k], Law::Contact { row: own, .. } | Law::Signed { row: own } if own == row))
    };
    let frictions = laws.iter().enumerate().filter_map(|(k, law)| {
        let Law::Friction(friction) = law else { return None };
        let is_involved = broken.contains(&k) || friction.bound.factors.iter().any(|factor| is_broken(factor.0));
        (friction.rows.start < dynamics.layout().rows).then_some((!is_involved, friction.rows.start))
    });
    match frictions.min() {
        Some((_, row)) => jam(dynamics, dynamics.description().friction_of(row)),
        None => Fault::failed("no forces of the one-sided constraints fit this state"),
    }
}
