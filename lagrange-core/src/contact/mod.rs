//! `complementarity` finds which of the touching rows push, for accelerations and for the impulses of an `impact`.

mod complementarity;
mod impact;

pub use impact::impact;

use crate::dynamics::{Dynamics, Gaps};
use crate::fault::Result;
use crate::scale::{MET, Scale, largest};
use complementarity::Problem;
use lagrange_tape::Level;
use nalgebra::DMatrix;

/// The gaps, with the sizes that decisions about one-sided rows need.
pub struct Contacts {
    gaps: Gaps,
    sizes: Gaps,
}

impl Contacts {
    pub fn new(dynamics: &mut Dynamics, scale: &Scale) -> Contacts {
        Contacts { gaps: dynamics.gaps(), sizes: dynamics.gap_sizes(scale) }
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

    fn stays(&self, row: usize) -> bool {
        self.gaps.rate(row) <= self.resting_rate(row)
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
}

/// Holds the two-sided rows, and the touching ones that neither move off their boundary nor are pulled off it.
pub fn settle(dynamics: &mut Dynamics, scale: &Scale) -> Result<()> {
    dynamics.hold(&[]);
    if dynamics.one_sided().is_empty() {
        return Ok(());
    }
    let contacts = Contacts::new(dynamics, scale);
    let resting: Vec<usize> = contacts.touching(dynamics, 0.0).into_iter().filter(|&row| contacts.stays(row)).collect();
    hold_pressing(dynamics, &resting)
}

/// Holds those of these rows that press on their boundary, or at least do not leave it.
pub fn hold_pressing(dynamics: &mut Dynamics, candidates: &[usize]) -> Result<()> {
    if candidates.is_empty() {
        dynamics.hold(&[]);
        return Ok(());
    }
    let (n, saddle) = (dynamics.layout().n, dynamics.saddle());
    let problem = Problem { saddle: &saddle, right: saddle.right(), candidates, bound: &[], rounding: &|_| 0.0 };
    let (solution, mut held) = problem.solve(dynamics)?;
    dynamics.hold(&held);
    if dynamics.mode().has_redundant_rows() {
        // Where the least-norm forces of redundant contacts would pull, those that are not needed are let go.
        let own = &solution.as_slice()[n..];
        let shared = dynamics.shared_multipliers(DMatrix::from_column_slice(own.len(), 1, own));
        let forces: Vec<f64> =
            dynamics.gradients_in_units().row_iter().zip(&shared).map(|(row, x)| row.norm() * x).collect();
        if held.iter().any(|&row| forces[row] < -MET * largest(&forces)) {
            held.retain(|&row| own[row] != 0.0);
            dynamics.hold(&held);
        }
    }
    Ok(())
}
