//! A run in progress.

use super::motion::outside;
use super::simulation::set_start;
use super::{Error, Motion, Result};
use crate::dynamics::State;
use crate::fault::ErrorKind;
use crate::methods::Segment;
use crate::running::{Event, Integrator};
use std::fmt;

/// Bytes of a motion that is kept whole.
const MOST_KEPT: usize = 1 << 30;

/// A run in progress, from [`Simulation::run`](crate::Simulation::run). It keeps only its last step, so it needs no more memory as it goes on.
/// A clone goes on by itself from the same place, as a controller needs to look ahead.
///
/// ```
/// use lagrangian::{System, lagrangian};
///
/// let cart = lagrangian! { inputs { u }, T = dot(x)^2/2, force x = u };
/// let mut run = cart.simulate().run()?;
/// for frame in 1..=60 {
///     run.set_inputs(&[2.0])?;
///     run.until(f64::from(frame) / 60.0)?;
/// }
/// assert!((run.state().q()[0] - 1.0).abs() < 1e-9);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone)]
pub struct Run<'a> {
    integrator: Integrator<'a>,
    keeps_all: bool,
}

/// The steps of a motion that is kept whole.
#[derive(Default)]
struct Kept {
    states: Vec<State>,
    segments: Vec<Segment>,
}

impl Kept {
    fn add_state(&mut self, run: &Run) -> Result<()> {
        if !run.keeps_all {
            return Ok(());
        }
        self.states.push(run.state());
        if self.segments.len() * (500 + 200 * self.states[0].values().len()) > MOST_KEPT {
            let message = "the motion passes the limit of 1 GiB; keep only its end, or some of its times";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(integrator: Integrator<'a>, keeps_all: bool) -> Self {
        Run { integrator, keeps_all }
    }

    /// The time that the run has reached.
    pub fn time(&self) -> f64 {
        self.integrator.sense() * self.integrator.time() + 0.0
    }

    /// The state that the run has reached.
    pub fn state(&self) -> State {
        self.integrator.state()
    }

    /// The [sensitivities](Motion::sensitivities) at the time reached.
    pub fn sensitivities(&mut self) -> Vec<(String, Vec<f64>)> {
        self.integrator.sensitivities()
    }

    /// Whether a `stop` has ended the run.
    pub fn is_stopped(&self) -> bool {
        self.integrator.is_stopped()
    }

    /// The state at a time within the last step.
    pub fn sample(&mut self, time: f64) -> Result<State> {
        let sense = self.integrator.sense();
        self.integrator.sample(sense * time).map_err(|first| outside(time, sense * first, self.time()))
    }

    /// Takes one step, but not past `until`. False if there was none to take, as that time or a `stop` is reached.
    pub fn step(&mut self, until: f64) -> Result<bool> {
        Ok(self.integrator.step(self.integrator.sense() * until)?)
    }

    /// Refuses a time that the run cannot go to: one that is past, or an infinite one without a `stop`.
    pub fn check_end(&self, until: f64) -> Result<()> {
        Ok(self.integrator.check_end(self.integrator.sense() * until)?)
    }

    /// Goes on until this time or a `stop`; with a `stop`, the time may be infinite. It can be called again.
    ///
    /// Gives the motion from where the run was, with the events that have been neither taken nor in such a motion before.
    /// They remain for [`take_events`](Run::take_events).
    pub fn until(&mut self, time: f64) -> Result<Motion> {
        self.follow(time, |_| Ok(()))
    }

    /// As [`until`](Run::until), and calls `after_step` after each step. An error of it ends the run there.
    pub fn follow(&mut self, time: f64, mut after_step: impl FnMut(&mut Run<'a>) -> Result<()>) -> Result<Motion> {
        self.check_end(time)?;
        let mut kept = Kept::default();
        let mut go_on = || {
            kept.add_state(self)?;
            while self.step(time)? {
                kept.segments.extend(self.keeps_all.then(|| self.integrator.segment().clone()));
                kept.add_state(self)?;
                after_step(self)?;
            }
            Ok(())
        };
        let ended: Result<()> = go_on();
        // A step may have been taken before what follows it failed.
        if ended.is_err() && kept.states.last().is_some_and(|last| last.time() != self.time()) {
            kept.segments.push(self.integrator.segment().clone());
            kept.states.push(self.state());
        }
        let events = self.integrator.events().show();
        let mut motion = Motion::of(&mut self.integrator, events);
        if self.keeps_all {
            (motion.states, motion.segments) = (kept.states, kept.segments);
        }
        match ended {
            Ok(()) => Ok(motion),
            Err(error) => Err(error.with_motion(motion)),
        }
    }

    /// The state reached, the run's figures so far, and the events that have not been taken yet, which remain.
    pub fn summary(&mut self) -> Motion {
        let events = self.integrator.events().all().into();
        Motion::of(&mut self.integrator, events)
    }

    /// The events since they were last taken.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.integrator.events().take()
    }

    /// Holds the inputs at these values from now on, as a sampled controller does. This replaces a closure. An input
    /// that was given a law of feedback keeps it, and its value here is added.
    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        Ok(self.integrator.set_inputs(inputs)?)
    }

    /// Changes a parameter, an input or one entry of the state from now on, by the names of
    /// [`Simulation::with`](crate::Simulation::with). The rest of the state moves as little as the constraints demand.
    ///
    /// A run that has stopped or failed can go on after that. If the change is refused, the run is as it was.
    pub fn set(&mut self, name: &str, value: f64) -> Result<()> {
        Ok(self.integrator.change(|settings| settings.set(name, value))?)
    }

    /// Goes on from these coordinates and velocities, which must meet the constraints, as after [`set`](Run::set).
    /// First-order states follow the velocities, or else keep their values.
    pub fn set_state(&mut self, q: &[f64], v: &[f64]) -> Result<()> {
        Ok(self.integrator.change(|settings| {
            let before = settings.start.leading.clone();
            set_start(settings, q, v)?;
            settings.start.leading.extend(&before[q.len() + v.len()..]);
            Ok(())
        })?)
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Run")
            .field("time", &self.time())
            .field("steps", &self.integrator.steps())
            .finish_non_exhaustive()
    }
}
