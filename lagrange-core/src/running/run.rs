//! A run in progress, and how it takes one step.

use super::ledger::Ledger;
use super::lyapunov::Tangent;
use super::motion::outside;
use super::pace::{MOST_STEPS, Pace};
use super::rank::Rank;
use super::segment::Segment;
use super::stiffness::STIFFNESS_INTERVAL;
use super::watch::Watch;
use super::{Event, Motion, Simulation};
use crate::dynamics::{Dynamics, largest};
use crate::methods::{Step, Stepper, Tolerance, first_length};
use crate::{Error, Method, Result, State, short};
use std::fmt;

/// Bytes of a motion that is kept whole.
const MOST_KEPT: usize = 1 << 30;

/// A run in progress, from [`Simulation::run`]. It keeps only its last step, so it needs no more memory as it goes on.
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
pub struct Run<'a> {
    pub(super) dynamics: Dynamics<'a>,
    pub(super) time: f64,
    pub(super) state: Vec<f64>,
    /// The length that the next step will try.
    pub(super) length: f64,
    pub(super) step: Step,
    pub(super) segment: Option<Segment>,
    stepper: Box<dyn Stepper>,
    pub(super) method: Method,
    pub(super) automatic: bool,
    pub(super) tolerance: Tolerance,
    /// The largest entry of the state so far, while that is small enough to tighten the tolerance.
    pub(super) smallness: Option<f64>,
    max_step: f64,
    pub(super) watch: Watch,
    pub(super) ledger: Option<Ledger>,
    pub(super) tangent: Option<Tangent>,
    pub(super) events: Vec<Event>,
    pub(super) stopped: bool,
    failure: Option<Error>,
    pub(super) steps: u64,
    pub(super) residual: f64,
    pub(super) rank: Rank,
    /// The time and the count of steps at which stiffness was last looked for.
    pub(super) looked_at: (f64, u64),
    pace: Pace,
}

pub fn check_end(time: f64, until: f64) -> Result<()> {
    if until >= time && until.is_finite() {
        return Ok(());
    }
    Err(Error::input(format!("the end of a run must be a finite time, and not before t = {}", short(time, 9))))
}

impl<'a> Run<'a> {
    pub(super) fn new(simulation: &Simulation<'a>, mut dynamics: Dynamics<'a>) -> Result<Self> {
        simulation.check_step()?;
        let (mut tolerance, mut smallness) = (simulation.tolerances(), simulation.absolute.is_none().then_some(0.0));
        tolerance.follow(&mut smallness, dynamics.state());
        let tangent = simulation.lyapunov.then(|| Tangent::new(&mut dynamics, simulation.method)).transpose()?;
        let method = if tangent.is_some() || simulation.explicit_first {
            Method::Dop853
        } else {
            simulation.method.first(&mut dynamics, tolerance.relative)
        };
        let (time, state) = (dynamics.time(), dynamics.state().to_vec());
        let mut run = Run {
            length: if method == Method::Gauss {
                f64::INFINITY
            } else {
                first_length(&mut dynamics, &state, &tolerance)
            },
            step: Step { time, length: 0.0, from: state.clone(), to: state.clone(), continues: false },
            segment: None,
            stepper: method.stepper(&mut dynamics, tolerance.relative)?,
            automatic: simulation.method == Method::Auto && tangent.is_none(),
            max_step: simulation.max_step,
            watch: Watch::new(&mut dynamics, method == Method::Gauss),
            ledger: simulation.keeps_all.then(|| Ledger::new(&mut dynamics)),
            rank: Rank::new(&mut dynamics),
            events: Vec::new(),
            stopped: false,
            failure: None,
            steps: 0,
            residual: 0.0,
            looked_at: (time, 0),
            pace: Pace::new(&dynamics, method),
            tangent,
            tolerance,
            smallness,
            method,
            dynamics,
            time,
            state,
        };
        run.impact_at_start()?;
        Ok(run)
    }

    /// The time that the run has reached.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The state that the run has reached.
    pub fn state(&self) -> State {
        self.dynamics.snapshot_at(self.time, &self.state)
    }

    /// Whether a `stop` has ended the run.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// The state at a time within the last step.
    pub fn sample(&mut self, time: f64) -> Result<State> {
        if time == self.time {
            self.dynamics.place(self.time, &self.state);
            return Ok(self.dynamics.detailed_snapshot());
        }
        if self.failure.is_some() || !(self.step.time..self.time).contains(&time) {
            return Err(outside(time, self.step.time, self.time));
        }
        Ok(self.look_back(time, Dynamics::detailed_snapshot))
    }

    /// Takes one step, but not past `until`. False if there was none to take, as that time or a `stop` is reached.
    pub fn step(&mut self, until: f64) -> Result<bool> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.check_end(until)?;
        if self.is_over(until) {
            return Ok(false);
        }
        let advanced = self.advance(until);
        self.tolerance.follow(&mut self.smallness, &self.state);
        advanced.map(|()| true).map_err(|cause| {
            self.dynamics.place(self.time, &self.state);
            let failure = cause.during(&format!(
                "the run cannot go on at t = {}, where {}",
                short(self.time, 9),
                self.dynamics.describe(6)
            ));
            self.failure.insert(failure).clone()
        })
    }

    pub(super) fn is_over(&self, until: f64) -> bool {
        self.stopped || self.time == until || self.failure.is_some()
    }

    #[doc(hidden)]
    pub fn check_end(&self, until: f64) -> Result<()> {
        check_end(self.time, until)
    }

    /// Goes on until this time or a `stop`, and gives the motion from where the run was, with the events that have not
    /// been taken yet. It can be called again.
    pub fn until(&mut self, time: f64) -> Result<Motion> {
        self.check_end(time)?;
        let (mut states, mut segments, keeps_all) = (Vec::new(), Vec::new(), self.ledger.is_some());
        let outcome = loop {
            if keeps_all {
                states.push(self.state());
            }
            if segments.len() * (300 + 200 * self.state.len()) > MOST_KEPT {
                break Err(Error::failed(
                    "the motion passes the limit of 1 GiB; keep only its end, or take the run step by step",
                ));
            }
            match self.step(time) {
                Ok(true) if keeps_all => segments.push(self.segment().clone()),
                Ok(true) => {}
                other => break other,
            }
        };
        let mut motion = self.summary();
        if keeps_all {
            (motion.states, motion.segments) = (states, segments);
        }
        match outcome {
            Ok(_) => Ok(motion),
            Err(error) => Err(error.with_motion(motion)),
        }
    }

    /// The state reached, the run's figures so far, and the events that have not been taken yet.
    pub fn summary(&mut self) -> Motion {
        Motion {
            states: vec![self.state()],
            segments: Vec::new(),
            events: self.take_events(),
            steps: self.steps,
            method: self.method,
            energy_drift: self.ledger.as_ref().map(Ledger::drift),
            constraint_residual: self.residual,
            lyapunov: self.tangent.as_ref().map(Tangent::exponent),
        }
    }

    /// The events since they were last taken.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Holds the inputs at these values from now on, as a sampled controller does. This replaces a closure. An input
    /// that was given a law of feedback keeps it, and its value here is added.
    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        if self.steps > 0 && self.failure.is_none() {
            self.segment();
        }
        self.dynamics.place(self.time, &self.state);
        self.dynamics.set_inputs(inputs)?;
        self.ledger.iter_mut().for_each(|ledger| ledger.jump(&mut self.dynamics));
        self.watch.restart(&mut self.dynamics);
        self.step.continues = false;
        Ok(())
    }

    /// The last step's polynomial, which is made only when it is needed.
    pub(super) fn segment(&mut self) -> &Segment {
        self.segment.get_or_insert_with(|| {
            let polynomial = self.stepper.polynomial(&mut self.dynamics, &self.step);
            Segment::new(&mut self.dynamics, &self.step, polynomial, self.rank.usual)
        })
    }

    /// Lends the last step's segment together with the rest of the run.
    pub(super) fn with_segment<R>(&mut self, work: impl FnOnce(&mut Self, &Segment) -> R) -> R {
        self.segment();
        let segment = self.segment.take().expect("the segment was just made");
        let result = work(self, &segment);
        self.segment = Some(segment);
        result
    }

    /// Looks at a time within the last step, and leaves the mode as it was.
    pub(super) fn look_back<R>(&mut self, time: f64, look: impl FnOnce(&mut Dynamics<'a>) -> R) -> R {
        self.with_segment(|run, segment| {
            let dynamics = &mut run.dynamics;
            let now = (dynamics.frame.clone(), dynamics.stuck.clone(), dynamics.pivoting);
            segment.restore(dynamics, time);
            let result = look(dynamics);
            (dynamics.frame, dynamics.stuck, dynamics.pivoting) = now;
            result
        })
    }

    pub(super) fn switch_to(&mut self, method: Method) -> Result<()> {
        (self.stepper, self.method) = (method.stepper(&mut self.dynamics, self.tolerance.relative)?, method);
        self.step.continues = false;
        Ok(())
    }

    fn advance(&mut self, until: f64) -> Result<()> {
        if self.steps >= MOST_STEPS || self.events.len() >= super::transitions::MOST_EVENTS {
            let what = if self.steps >= MOST_STEPS {
                format!("{MOST_STEPS} steps")
            } else {
                format!("{} events", self.events.len())
            };
            return Err(Error::failed(format!("it has reached the limit of {what}")));
        }
        if self.steps >= self.looked_at.1 + STIFFNESS_INTERVAL {
            self.look_for_stiffness()?;
        }
        self.pace.check(self.time, self.steps, until)?;
        let max_step = self.max_step.min(self.pace.longest_step(until));
        (self.segment, self.step.time) = (None, self.time);
        self.step.from.copy_from_slice(&self.state);
        if self.leap(until)? {
            self.steps += 1;
            return Ok(());
        }
        loop {
            let wanted = self.length.min(max_step);
            let reaches = until - self.time <= (1.01 * wanted).min(max_step * (1.0 + 1e-9));
            if !reaches && wanted <= 8.0 * f64::EPSILON * self.time.abs() + 1e-200 {
                self.recover()?;
                continue;
            }
            self.step.length = if reaches { until } else { self.time + wanted } - self.time;
            let tried = self.step.length;
            let (accepted, next) = self.stepper.attempt(&mut self.dynamics, &mut self.step, &self.tolerance);
            // A step that was cut short to reach the end says little about the next one.
            let arrives = accepted && reaches && self.step.length == tried;
            (self.length, self.step.continues) = (if arrives { next.max(wanted) } else { next }, false);
            if !accepted {
                continue;
            }
            if self.dynamics.layout.rows > 0 && self.rushes_into_lost_rank() {
                self.length = self.step.length / 2.0;
                continue;
            }
            let end = if arrives { until } else { self.time + self.step.length };
            if self.watch.is_idle() && self.ledger.is_none() && self.tangent.is_none() && self.dynamics.layout.rows == 0
            {
                self.state.copy_from_slice(&self.step.to);
                (self.time, self.step.continues) = (end, true);
                self.steps += 1;
                return Ok(());
            }
            self.watch.closing = arrives;
            if self.conclude(end, false)? {
                self.steps += 1;
                return Ok(());
            }
            (self.segment, self.length) = (None, self.step.length / 64.0);
        }
    }

    /// The steps have shrunk to nothing: tries what else there is, or says why.
    fn recover(&mut self) -> Result<()> {
        let was_pivoting = self.dynamics.pivoting;
        self.dynamics.place(self.time, &self.state);
        self.dynamics.accelerate_carefully()?;
        if self.automatic && self.method == Method::Taylor {
            self.switch_to(Method::Dop853)?;
        } else if was_pivoting || !self.dynamics.pivoting {
            return Err(Error::failed(match self.method {
                _ if self.max_step < self.length => "the largest step is too short to advance the time",
                Method::Gauss => "the symplectic method does not converge; try a shorter step",
                Method::Taylor if was_pivoting => {
                    "Taylor's method cannot pivot, as this mass matrix needs; try another"
                }
                Method::Taylor => "Taylor's series do not converge here; try another method",
                _ if largest(&self.state) > 1e10 => "the motion runs off to infinity",
                _ => "the step has shrunk to nothing: the equations are singular or undefined just ahead",
            }));
        }
        self.length = first_length(&mut self.dynamics, &self.state, &self.tolerance);
        Ok(())
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Run").field("time", &self.time).field("steps", &self.steps).finish_non_exhaustive()
    }
}
