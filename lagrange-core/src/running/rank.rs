//! Takes a run through a place where its constraints lose rank for an instant, as when a linkage lies flat.
//!
//! Branches of the motion cross there. Stages off the constraints feel the other one, and a projection may land on it.
//! So steps close in by halves, and then one Taylor series, which has no stages, leaps as far beyond the place as it
//! starts before it. Where the place is only nearly singular the series does not converge, and the steps go on.

use super::Run;
use super::segment::Segment;
use crate::dynamics::{ACTIVE, Dynamics, REDUNDANT};
use crate::methods::{Stepper, Taylor};
use crate::{Error, Result};

/// Below this share of their usual strength, the active rows may be about to lose their rank.
pub const WEAK: f64 = 0.1;
/// Below this share, they have.
pub const LOST: f64 = 1e-7;

/// The strength of the active rows, which falls with the square of the distance from such a place.
pub struct Rank {
    pub usual: f64,
    pub strength: f64,
    /// The time until it vanishes, if it goes on falling as it does.
    time_left: f64,
}

impl Rank {
    pub fn new(dynamics: &mut Dynamics) -> Rank {
        let strength = if dynamics.layout.rows > 0 { dynamics.strength() } else { 1.0 };
        Rank { usual: strength, strength, time_left: f64::INFINITY }
    }

    fn note(&mut self, strength: f64, elapsed: f64) {
        let fall = self.strength.sqrt() - strength.sqrt();
        self.time_left = if fall > 0.0 { elapsed * strength.sqrt() / fall } else { f64::INFINITY };
        // What is usual follows a mechanism that settles in a poorly conditioned place, but only slowly.
        (self.strength, self.usual) = (strength, strength.max(0.998 * self.usual));
    }
}

impl Run<'_> {
    /// Looks at the step's end, and chooses other active rows where that helps.
    pub(super) fn rushes_into_lost_rank(&mut self) -> bool {
        let dynamics = &mut self.dynamics;
        dynamics.place(self.time + self.step.length, &self.step.to);
        let (mut strength, masks) = (dynamics.strength(), dynamics.masks().to_vec());
        let is_weak = |strength: f64| !(strength > WEAK * self.rank.usual);
        if is_weak(strength) && masks.contains(&REDUNDANT) {
            let count = dynamics.rows(|mask| mask == ACTIVE).len();
            dynamics.choose_active(count);
            let (other, layout) = (dynamics.strength(), dynamics.layout);
            if other > 2.0 * strength && dynamics.rows(|mask| mask == ACTIVE).len() == count {
                strength = other;
            } else {
                dynamics.frame[layout.masks()].copy_from_slice(&masks);
            }
        }
        // Inputs from a closure allow no series, so an ordinary step must cross.
        let allowed = if dynamics.control.is_some() { 1e-4 } else { 0.25 };
        let rushes = is_weak(strength)
            && !(strength > allowed * self.rank.strength)
            && self.rank.strength > LOST * self.rank.usual;
        if !rushes {
            self.rank.note(strength, self.step.length);
        }
        rushes
    }

    /// Whether the next step was taken as a leap.
    pub(super) fn leap(&mut self, until: f64) -> Result<bool> {
        let Rank { usual, strength, time_left } = self.rank;
        if strength >= WEAK * usual || !(time_left < 2.0 * (until - self.time)) {
            return Ok(false);
        }
        (self.step.length, self.step.continues) = ((self.time + 2.0 * time_left) - self.time, false);
        // Each term doubles the rounding in the one before, so the closer the place, the shorter the series must be.
        let converging = [1e-8, 1e-6, 1e-4].into_iter().find_map(|coarseness| {
            let mut series = Taylor::for_leaps(&self.dynamics, coarseness).ok()?;
            series.attempt(&mut self.dynamics, &mut self.step, &self.tolerance).0.then_some(series)
        });
        let Some(mut series) = converging else {
            let cause =
                "the constraints all but lose their rank here, and it is unclear on which branch the motion goes on";
            return if strength < 10.0 * LOST * usual && self.dynamics.control.is_none() {
                Err(Error::failed(cause))
            } else {
                Ok(false)
            };
        };
        let (end, length) = (self.time + self.step.length, self.step.length);
        self.dynamics.place(end, &self.step.to);
        let beyond = self.dynamics.strength();
        if !(beyond > 0.1 * strength) {
            return Ok(false);
        }
        let polynomial = series.polynomial(&mut self.dynamics, &self.step);
        self.segment = Some(Segment::new(&mut self.dynamics, &self.step, polynomial, usual));
        self.rank.note(beyond, f64::INFINITY);
        let concluded = self.conclude(end.min(until), end > until)?;
        (self.segment, self.length) = (self.segment.take().filter(|_| concluded), length / 8.0);
        Ok(concluded)
    }
}
