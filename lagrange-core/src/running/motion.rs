//! What a run leaves behind.

use super::segment::Segment;
use crate::dynamics::Dynamics;
use crate::{Error, Method, Result, State, short};
use std::fmt;

/// What kind of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The function of an `event` changed its sign.
    Crossing,
    /// The function of a `stop` did, which ended the run.
    Stop,
    /// A one-sided constraint let go.
    Release,
    /// A one-sided constraint was hit.
    Impact,
}

/// Something that happened during a run.
#[derive(Clone, Debug)]
pub struct Event {
    pub(super) name: String,
    pub(super) kind: EventKind,
    pub(super) state: State,
}

impl Event {
    /// The name of the event, the stop or the constraint.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What kind of thing happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// When it happened.
    pub fn time(&self) -> f64 {
        self.state.time()
    }

    /// The state at that time; for an impact, the one after it.
    pub fn state(&self) -> &State {
        &self.state
    }
}

/// The result of a run. It owns its data, and can be sampled at any time that it covers.
#[derive(Clone)]
pub struct Motion {
    /// Never empty.
    pub(super) states: Vec<State>,
    pub(super) segments: Vec<Segment>,
    pub(super) events: Vec<Event>,
    pub(super) steps: u64,
    pub(super) method: Method,
    pub(super) energy_drift: Option<f64>,
    pub(super) constraint_residual: f64,
    pub(super) lyapunov: Option<f64>,
}

impl Motion {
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
        if !(first..=last).contains(&time) {
            return Err(outside(time, first, last));
        }
        if time == last {
            return Ok(self.last().clone());
        }
        let mut dynamics = Dynamics::new(self.last().instance.clone());
        self.segments[self.segments.partition_point(|segment| segment.time <= time) - 1].restore(&mut dynamics, time);
        Ok(dynamics.snapshot())
    }

    /// The events, in the order of their times. A stop comes last.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many steps were accepted.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The method that took the last step.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The largest gap between the energy's change and the work done, over the larger of 1 and the largest |energy|.
    /// A run that keeps only its end does not measure it.
    pub fn energy_drift(&self) -> Option<f64> {
        self.energy_drift
    }

    /// The largest gap of a held constraint at the ends of the steps.
    pub fn constraint_residual(&self) -> f64 {
        self.constraint_residual
    }

    /// The largest Lyapunov exponent, for a run that [followed](crate::Simulation::lyapunov) it.
    pub fn lyapunov(&self) -> Option<f64> {
        self.lyapunov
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
            .field("steps", &self.steps)
            .field("events", &self.events.len())
            .finish()
    }
}
