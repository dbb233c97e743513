//! Keeps a run from taking steps that are blindly long, or endlessly short.

use crate::dynamics::Dynamics;
use crate::{Error, Instance, Method, Result, short};
use lagrange_tape::{Binary, Op, Quantity};

pub const MOST_STEPS: u64 = 200_000_000;
const WINDOW: u64 = 20_000;
/// Where a model may have a smooth bump, a run takes at least this many steps.
const FEWEST_STEPS: f64 = 200.0;

pub struct Pace {
    start: f64,
    has_bumps: bool,
    has_stops: bool,
    /// The time and the count of steps at the start of this window.
    window: (f64, u64),
    /// The longest time that a window has covered.
    best: f64,
}

/// A high power can be flat to the last digit and then rise. No estimate of the error foresees that, and unlike for
/// `exp`, no argument is watched.
pub fn has_bumps(instance: &Instance) -> bool {
    let bump = |op: &Op| matches!(op, Op::Binary(Binary::Pow, ..));
    let watched = (!instance.description().events.is_empty()).then_some(Quantity::Watched);
    [Quantity::Accelerations]
        .into_iter()
        .chain(watched)
        .any(|quantity| instance.program.compiled.tape(quantity).body.ops.iter().any(bump))
}

pub fn longest_step(has_bumps: bool, start: f64, until: f64) -> f64 {
    if has_bumps { ((until - start) / FEWEST_STEPS).max(1e-12 * start.abs()) } else { f64::INFINITY }
}

impl Pace {
    pub fn new(dynamics: &Dynamics, method: Method) -> Pace {
        let (start, has_stops) = (dynamics.time(), dynamics.description().events.iter().any(|event| event.stops));
        let has_bumps = method != Method::Gauss && (dynamics.control.is_some() || has_bumps(&dynamics.instance));
        Pace { start, has_bumps, has_stops, window: (start, 0), best: 0.0 }
    }

    pub fn longest_step(&self, until: f64) -> f64 {
        longest_step(self.has_bumps, self.start, until)
    }

    /// Refuses to go on where the steps of late would never reach the end. A stop may come sooner, so with one they must
    /// also have collapsed.
    pub fn check(&mut self, time: f64, steps: u64, until: f64) -> Result<()> {
        if steps < self.window.1 + WINDOW {
            return Ok(());
        }
        let (then, steps_then) = std::mem::replace(&mut self.window, (time, steps));
        let mean = (time - then) / (steps - steps_then) as f64;
        self.best = self.best.max(mean);
        if until - time > mean * MOST_STEPS as f64 && (!self.has_stops || mean < 1e-3 * self.best) {
            return Err(Error::failed(format!(
                "at steps of {} it would pass the limit of {MOST_STEPS} steps; it may chatter or stick, as under dry friction, or be far too long",
                short(mean, 2)
            )));
        }
        Ok(())
    }
}
