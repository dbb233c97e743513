//! What a run leaves behind.

use super::{Error, Result};
use crate::dynamics::{Dynamics, State};
use crate::methods::{Method, Segment};
use crate::running::{Event, Figures, Integrator, Lyapunov};
use lagrange_tape::short;
use std::fmt;

/// The result of a run. It owns its data, and can be sampled at any time that it covers.
#[derive(Clone)]
pub struct Motion {
    /// Never empty.
    pub(super) states: Vec<State>,
    pub(super) segments: Vec<Segment>,
    events: Vec<Event>,
    figures: Figures,
    /// 1, or −1 for a run into the past.
    sense: f64,
}

impl Motion {
    /// The state that a run has reached, and its figures.
    pub(super) fn of(run: &mut Integrator, events: Vec<Event>) -> Motion {
        Motion { states: vec![run.state()], segments: Vec::new(), events, figures: run.figures(), sense: run.sense() }
    }

    /// The start and the end of each step, or the last state alone for a run that keeps only that.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The state at the end.
    pub fn last(&self) -> &State {
        &self.states[self.states.len() - 1]
    }

    /// The state at any time from the first to the last. At an impact, it is the one after it.
    pub fn sample(&self, time: f64) -> Result<State> {
        let (first, last) = (self.states[0].time(), self.last().time());
        if !(first.min(last)..=first.max(last)).contains(&time) {
            return Err(outside(time, first, last));
        }
        if time == last {
            return Ok(self.last().clone());
        }
        let mut dynamics = Dynamics::new(self.last().instance().clone());
        let time = self.sense * time;
        self.segments[self.segments.partition_point(|segment| segment.start() <= time) - 1]
            .restore(&mut dynamics, time);
        Ok(dynamics.state())
    }

    /// The events, in the order of their times. A stop comes last.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The model's [`measures`](crate::System::measures) of the run since its start, in their order. One whose condition
    /// never held is not a number.
    pub fn measures(&self) -> &[f64] {
        &self.figures.measures
    }

    /// Each name that [`sensitivity`](crate::Simulation::sensitivity) was given, with the derivatives by it of the last time,
    /// the last state's values and its outputs.
    pub fn sensitivities(&self) -> &[(String, Vec<f64>)] {
        &self.figures.sensitivities
    }

    /// One of those, by its ASCII name.
    pub fn measure(&self, name: &str) -> Option<f64> {
        let position = self.last().instance().description().measures.iter().position(|own| own.name == name);
        position.map(|position| self.measures()[position])
    }

    /// How many steps were accepted.
    pub fn steps(&self) -> u64 {
        self.figures.counts.steps
    }

    /// How many steps were tried and thrown away, for their error or for what they might have missed.
    pub fn rejected_steps(&self) -> u64 {
        self.figures.counts.rejected
    }

    /// How often the method evaluated the equations of motion, or their series.
    pub fn evaluations(&self) -> u64 {
        self.figures.counts.evaluations
    }

    /// The method that took the last step.
    pub fn method(&self) -> Method {
        self.figures.method
    }

    /// The largest gap between the energy's change and the work done, over the most energy that was exchanged: the
    /// largest work, or the largest kinetic energy up to twice its mean.
    ///
    /// A run that keeps only its end does not measure it, unless it is
    /// [asked to](crate::Simulation::measure_drift).
    pub fn energy_drift(&self) -> Option<f64> {
        self.figures.energy_drift
    }

    /// What [`energy_drift`](Motion::energy_drift) is relative to.
    pub fn exchanged_energy(&self) -> Option<f64> {
        self.figures.exchanged_energy
    }

    /// The largest gap of a held constraint at the ends of the steps.
    pub fn constraint_residual(&self) -> f64 {
        self.figures.constraint_residual
    }

    /// The largest Lyapunov exponent, for a run that [followed](crate::Simulation::lyapunov) it.
    pub fn lyapunov(&self) -> Option<f64> {
        self.figures.lyapunov.map(|estimate| estimate.exponent)
    }

    /// The same with its uncertainty.
    pub fn lyapunov_estimate(&self) -> Option<Lyapunov> {
        self.figures.lyapunov
    }

    /// Why the result may not be what was asked for: the energy drifts, the Lyapunov exponent has not converged, or the
    /// method that was named could not take every step.
    pub fn warnings(&self) -> &[String] {
        &self.figures.warnings
    }
}

pub fn outside(time: f64, first: f64, last: f64) -> Error {
    Error::input(format!(
        "t = {} lies outside what is kept, from t = {} to {}",
        short(time, 9),
        short(first, 9),
        short(last, 9)
    ))
}

impl fmt::Debug for Motion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Motion")
            .field("last", self.last())
            .field("steps", &self.steps())
            .field("events", &self.events.len())
            .finish()
    }
}
