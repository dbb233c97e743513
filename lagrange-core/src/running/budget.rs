//! Keeps a run from taking steps without end.

use crate::dynamics::Dynamics;
use crate::fault::{ErrorKind, Fault, Result};
use crate::scale::MET;
use lagrange_tape::short;

const MOST_STEPS: u64 = 200_000_000;
const WINDOW: u64 = 20_000;
/// Impacts that come thick and fast say nothing of the steps after them, so they get this many.
const LONGEST_BURST: u64 = 10_000_000;
/// A closure cannot be bounded, so a run with one takes at least this many steps.
const FEWEST_STEPS: f64 = 200.0;

#[derive(Clone)]
pub struct StepBudget {
    start: f64,
    has_stops: bool,
    /// The time and the count of steps at the start of this window.
    window: (f64, u64),
    /// The mean step of the last window, and the longest of any.
    latest: f64,
    best: f64,
    /// Of this window.
    impacts: u64,
}

impl StepBudget {
    pub fn new(dynamics: &Dynamics) -> StepBudget {
        let (start, has_stops) =
            (dynamics.frame().time(), dynamics.description().events.iter().any(|event| event.stops));
        StepBudget { start, has_stops, window: (start, 0), latest: 0.0, best: 0.0, impacts: 0 }
    }

    pub fn start(&self) -> f64 {
        self.start
    }

    /// For a run with inputs from a closure.
    pub fn longest_blind_step(&self, until: f64) -> f64 {
        ((until - self.start) / FEWEST_STEPS).max(MET * self.start.abs())
    }

    pub fn note_impact(&mut self) {
        self.impacts += 1;
    }

    /// Refuses to go on where the steps of late would never reach the end, and do not grow. A stop may come sooner, so with
    /// one they must also have collapsed.
    #[inline]
    pub fn check(&mut self, time: f64, steps: u64, until: f64) -> Result<()> {
        if steps < self.window.1 + WINDOW {
            return Ok(());
        }
        let (then, steps_then) = std::mem::replace(&mut self.window, (time, steps));
        let mean = (time - then) / (steps - steps_then) as f64;
        let is_growing = mean > 1.1 * std::mem::replace(&mut self.latest, mean);
        let is_burst = 4 * std::mem::take(&mut self.impacts) > WINDOW && steps < LONGEST_BURST;
        self.best = self.best.max(mean);
        if steps >= MOST_STEPS {
            return Err(Fault::new(ErrorKind::Limit, format!("it has reached the limit of {MOST_STEPS} steps")));
        }
        if !is_growing
            && !is_burst
            && until - time > mean * MOST_STEPS as f64
            && (!self.has_stops || mean < 1e-3 * self.best)
        {
            return Err(Fault::new(
                ErrorKind::Limit,
                format!(
                    "at steps of {} it would pass the limit of {MOST_STEPS} steps; it may chatter or stick, as under dry friction, or be far too long",
                    short(mean, 2)
                ),
            ));
        }
        Ok(())
    }
}
