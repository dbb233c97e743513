//! Takes a run through a place where its constraints lose rank for an instant, as when a linkage lies flat.
//!
//! Branches of the motion cross there. Stages off the constraints feel the other one, and a projection may land on it.
//! So steps close in by halves, and then one Taylor series, which has no stages, leaps as far beyond the place as it
//! starts before it. Where the place is only nearly singular the series does not converge, and the steps go on.

use super::Integrator;
use crate::dynamics::{Dynamics, RowMode};
use crate::fault::{Fault, Result};
use crate::methods::{Segment, Taylor};
use crate::scale::{LOST_RANK, WEAK_RANK};

/// Follows the smallest pivot of the active rows, which falls with the square of the distance from such a place.
#[derive(Clone, Copy)]
pub struct RankMonitor {
    usual: f64,
    latest: f64,
    /// The time until it vanishes, if it goes on falling as it does.
    time_left: f64,
}

impl RankMonitor {
    pub fn new(dynamics: &mut Dynamics) -> RankMonitor {
        let pivot = if dynamics.layout().rows > 0 { dynamics.projection().smallest_pivot() } else { 1.0 };
        RankMonitor { usual: pivot, latest: pivot, time_left: f64::INFINITY }
    }

    pub fn usual(&self) -> f64 {
        self.usual
    }

    /// Below this pivot, steps are left to the run itself, and not to lanes.
    pub fn careful_below(&self) -> f64 {
        2.0 * WEAK_RANK * self.usual
    }

    pub fn needs_care(&self) -> bool {
        self.latest < self.careful_below()
    }

    /// After steps that it has not seen.
    pub fn catch_up(&mut self, dynamics: &mut Dynamics) {
        self.latest = RankMonitor::new(dynamics).latest;
    }

    fn note(&mut self, pivot: f64, elapsed: f64) {
        let fall = self.latest.sqrt() - pivot.sqrt();
        self.time_left = if fall > 0.0 { elapsed * pivot.sqrt() / fall } else { f64::INFINITY };
        // What is usual follows a mechanism that settles in a poorly conditioned place, but only slowly.
        (self.latest, self.usual) = (pivot, pivot.max(0.998 * self.usual));
    }
}

impl Integrator<'_> {
    /// Looks at the step's end, and chooses other active rows where that helps.
    pub(super) fn rushes_into_lost_rank(&mut self) -> bool {
        let (dynamics, step, rank) = (&mut self.at.dynamics, &self.control.step, &mut self.control.rank);
        dynamics.place(step.time + step.length, &step.to);
        let mut pivot = dynamics.projection().smallest_pivot();
        let is_weak = |pivot: f64| !(pivot > WEAK_RANK * rank.usual);
        if is_weak(pivot) && dynamics.mode().has_redundant_rows() {
            let (mode, count) =
                (dynamics.mode().clone(), |dynamics: &Dynamics| dynamics.mode().rows_that_are(RowMode::Active).len());
            let active = count(dynamics);
            dynamics.choose_active(active);
            let other = dynamics.projection().smallest_pivot();
            if other > 2.0 * pivot && count(dynamics) == active {
                pivot = other;
            } else {
                dynamics.set_mode(&mode);
            }
        }
        // Inputs from a closure allow no series, so an ordinary step must cross.
        let allowed = if dynamics.has_control() { 1e-4 } else { 0.25 };
        let rushes = is_weak(pivot) && !(pivot > allowed * rank.latest) && rank.latest > LOST_RANK * rank.usual;
        if !rushes {
            rank.note(pivot, step.length);
        }
        rushes
    }

    /// Whether the next step was taken as a leap.
    pub(super) fn cross_singularity(&mut self, until: f64) -> Result<bool> {
        let (RankMonitor { usual, latest, time_left }, at, step) =
            (self.control.rank, &mut self.at, &mut self.control.step);
        if latest >= WEAK_RANK * usual || !(time_left < 2.0 * (until - at.time)) {
            return Ok(false);
        }
        (step.length, step.continues) = ((at.time + 2.0 * time_left) - at.time, false);
        // Near such a place the rows pass rounding from each coordinate to all others.
        let scale = at.scale.evened(at.dynamics.layout(), at.dynamics.mode().units());
        // Each term doubles the rounding in the one before, so the closer the place, the shorter the series must be.
        let converging = [1e-8, 1e-6, 1e-4].into_iter().find_map(|coarseness| {
            let mut series = Taylor::for_leaps(&at.dynamics, coarseness).ok()?;
            series.attempt(&mut at.dynamics, step, &scale).is_accepted.then_some(series)
        });
        let Some(series) = converging else {
            let cause =
                "the constraints all but lose their rank here, and it is unclear on which branch the motion goes on";
            let is_lost = latest < 10.0 * LOST_RANK * usual && !at.dynamics.has_control();
            return if is_lost { Err(Fault::failed(cause)) } else { Ok(false) };
        };
        let (end, length) = (at.time + step.length, step.length);
        at.dynamics.place(end, &step.to);
        let beyond = at.dynamics.projection().smallest_pivot();
        if !(beyond > 0.1 * latest) {
            return Ok(false);
        }
        let polynomial = series.polynomial(at.dynamics.layout(), step);
        self.control.segment = Some(Segment::new(&mut at.dynamics, step, polynomial, usual));
        let stands = self.strain() <= 1.0 && {
            self.control.rank.note(beyond, f64::INFINITY);
            self.accept(end.min(until), end == until, end > until)?.is_ok()
        };
        (self.control.segment, self.control.length) = (self.control.segment.take().filter(|_| stands), length / 8.0);
        Ok(stands)
    }
}
