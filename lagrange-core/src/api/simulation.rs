//! The settings of a run.

use super::{Error, Motion, Result, Run, Variation};
use crate::analysis::Aims;
use crate::backend::Instance;
use crate::dynamics::{State, check_lengths};
use crate::fault::{self, Fault};
use crate::methods::Method;
use crate::running::{Integrator, Settings, ensemble};
use std::fmt;
use std::sync::Arc;

/// The settings of a run, from [`System::simulate`](crate::System::simulate). A setting that is wrong is reported when
/// the run begins.
///
/// ```
/// use lagrangian::{System, lagrangian};
///
/// let fall = lagrangian! { params { g = 9.81 }, T = dot(y)^2/2, V = g*y, stop ground: y = 0 };
/// let motion = fall.simulate().with("y", 4.0).with("g", 2.0).tolerance(1e-12).until(10.0)?;
/// assert!((motion.last().time() - 2.0).abs() < 1e-10);
/// assert!((motion.sample(1.0)?.q()[0] - 3.0).abs() < 1e-10);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a simulation does nothing until it is run"]
pub struct Simulation<'a> {
    settings: Settings<'a>,
    keeps_all: bool,
    /// Whether the drift was asked for, so that keeping only the end does not turn it off.
    wants_drift: bool,
    pub(super) aims: Aims,
    mistake: Option<Fault>,
}

/// `v` may have the first-order states after the velocities.
pub(super) fn set_start(settings: &mut Settings, q: &[f64], v: &[f64]) -> fault::Result<()> {
    let layout = settings.instance.layout();
    check_lengths(
        layout.n,
        "coordinates",
        [q.len(), if v.len() == layout.n + layout.states { layout.n } else { v.len() }],
    )?;
    (settings.start.leading, settings.start.is_guess) = ([q, v].concat(), false);
    Ok(())
}

impl<'a> Simulation<'a> {
    pub(super) fn new(instance: Instance) -> Self {
        Simulation {
            settings: Settings::new(instance),
            keeps_all: true,
            wants_drift: false,
            aims: Aims::default(),
            mistake: None,
        }
    }

    fn changed(mut self, change: impl FnOnce(&mut Settings<'a>) -> fault::Result<()>) -> Self {
        let result = change(&mut self.settings);
        self.mistake = self.mistake.or(result.err());
        self
    }

    pub(super) fn require(self, holds: bool, message: &str) -> Self {
        self.changed(|_| if holds { Ok(()) } else { Err(Fault::input(message)) })
    }

    pub(super) fn checked(&self) -> fault::Result<&Settings<'a>> {
        self.mistake.clone().map_or(Ok(&self.settings), Err)
    }

    /// Starts from these coordinates and velocities, in the model's order, in place of its `initial`. They must meet
    /// the constraints. First-order states follow the velocities, or else start as in `initial`.
    pub fn start(self, q: &[f64], v: &[f64]) -> Self {
        self.changed(|settings| set_start(settings, q, v))
    }

    /// Starts from the state on the constraints that is nearest to these coordinates and velocities.
    pub fn start_near(self, q: &[f64], v: &[f64]) -> Self {
        let mut simulation = self.start(q, v);
        simulation.settings.start.is_guess = true;
        simulation
    }

    /// Changes a parameter, holds an input at a value, or replaces one entry of the start, such as `"theta"` or
    /// `"dot(theta)"`. Names are the ASCII ones. What the start leaves open is solved for again.
    pub fn with(self, name: &str, value: f64) -> Self {
        self.changed(|settings| settings.set(name, value))
    }

    /// Starts at this time. The default is 0.
    pub fn start_time(mut self, time: f64) -> Self {
        self.settings.time = Some(time);
        self.require(time.is_finite(), "the start time must be a finite number")
    }

    /// Goes on from the time and the values of a state, such as the last of a motion.
    pub fn start_from(self, state: &State) -> Self {
        let state = state.as_start();
        let (own, other) = (self.settings.instance.description(), state.instance().description());
        let alike = own.coordinates == other.coordinates && own.states == other.states;
        self.require(alike, "this state is of a system with other coordinates")
            .start(state.q(), &state.values()[state.q().len()..])
            .start_time(state.time())
    }

    /// The error allowed in one step, relative to the size of each entry of the state: from 1e-16 to
    /// 0.1. The default is 1e-10.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = tolerance;
        self.require((1e-16..=0.1).contains(&tolerance), "the tolerance must lie between 1e-16 and 0.1")
    }

    /// An absolute tolerance for each coordinate and its velocity, then for each first-order state. It takes the place
    /// of their sizes.
    pub fn absolute_tolerance(self, tolerances: &[f64]) -> Self {
        let layout = self.settings.instance.layout();
        let things = if layout.states > 0 { "coordinates and first-order states" } else { "coordinates" };
        self.changed(|settings| {
            check_lengths(layout.n + layout.states, things, [tolerances.len()])?;
            settings.absolute = Some([&tolerances[..layout.n], tolerances].concat());
            Ok(())
        })
        .require(tolerances.iter().all(|&tolerance| tolerance > 0.0), "an absolute tolerance must be positive")
    }

    /// The largest step. For [`Method::Gauss`] this is the fixed step.
    pub fn max_step(mut self, step: f64) -> Self {
        self.settings.max_step = step;
        self.require(step > 0.0, "the largest step must be positive")
    }

    /// The method of integration.
    pub fn method(mut self, method: Method) -> Self {
        self.settings.method = method;
        self
    }

    /// Takes the inputs from a closure, which is given `t`, `q` and `v` and writes them into its last argument,
    /// where it finds their defaults. First-order states follow the velocities in `v`.
    ///
    /// It is called at trial states and out of order, so it should be a smooth function of its arguments. For a sampled
    /// controller, use [`Run::set_inputs`].
    pub fn inputs(mut self, control: impl Fn(f64, &[f64], &[f64], &mut [f64]) + Send + Sync + 'a) -> Self {
        self.settings.control = Some(Arc::new(control));
        let has_inputs = self.settings.instance.layout().inputs > 0;
        self.require(has_inputs, "the model has no `inputs`")
    }

    /// Keeps only the last state and the events, and does not measure the energy's drift. This is the fastest way to run.
    pub fn end_only(mut self) -> Self {
        (self.keeps_all, self.settings.balances_energy) = (false, self.wants_drift);
        self
    }

    /// Measures the energy's drift even where only the end is kept, as in an [`ensemble`](Simulation::ensemble).
    pub fn measure_drift(mut self) -> Self {
        (self.wants_drift, self.settings.balances_energy) = (true, true);
        self
    }

    /// Keeps no events but a stop, so that there may be any number of them.
    pub fn stops_only(mut self) -> Self {
        self.settings.keeps_events = false;
        self
    }

    /// Ends each run with an error that [is cancelled](Error::is_cancelled) once this closure gives true. It is asked
    /// between steps, from any thread.
    pub fn cancel_when(mut self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        self.settings.cancel = Some(Arc::new(is_cancelled));
        self
    }

    /// Also follows the tangent equations, for the largest Lyapunov exponent. That takes the method DOP853, and
    /// no one-sided constraints or inputs from a closure.
    pub fn lyapunov(mut self) -> Self {
        self.settings.lyapunov = true;
        self
    }

    #[doc(hidden)]
    pub fn instance(&self) -> &Instance {
        &self.settings.instance
    }

    /// Refuses what would fail every run of an ensemble alike.
    #[doc(hidden)]
    pub fn check_settings(&self, variation: &Variation, until: f64) -> Result<()> {
        let mut settings = self.checked()?.clone();
        settings.head_for(until)?;
        variation.apply(&mut settings)?;
        Ok(settings.check(until)?)
    }

    /// The start, completed from the constraints.
    pub fn initial_state(&self) -> Result<State> {
        let mut dynamics = self.checked()?.started()?;
        dynamics.review_digits();
        Ok(dynamics.state())
    }

    /// Makes a run find how it depends on this parameter, input or entry of the start: the change that [`with`](Simulation::with)
    /// would cause, through events, impacts, friction and the time of a `stop`. See [`Motion::sensitivities`].
    pub fn sensitivity(self, name: &str) -> Self {
        self.changed(|settings| {
            settings.clone().set(name, 0.0)?;
            settings.varied.extend((!settings.varied.iter().any(|known| known == name)).then(|| name.into()));
            Ok(())
        })
    }

    /// Makes a [`run`](Simulation::run) go backwards if this time lies before the start. It then takes no friction, no
    /// event that sets values, and no impact that loses all its speed.
    pub fn towards(self, time: f64) -> Self {
        self.changed(|settings| settings.head_for(time))
    }

    /// Begins a run that is then taken on step by step.
    pub fn run(&self) -> Result<Run<'a>> {
        Ok(Run::new(Integrator::new(self.checked()?)?, self.keeps_all))
    }

    /// Runs until this time, or until a `stop`; with a `stop`, the time may be infinite. For a time before the start, it
    /// runs backwards. If the run cannot go on, the error has the motion so far.
    pub fn until(&self, time: f64) -> Result<Motion> {
        if time < self.settings.start_time() || self.settings.reversed.is_some() {
            self.clone().towards(time).run()?
        } else {
            self.run()?
        }
        .until(time)
    }

    /// Runs each variation until this time, on SIMD lanes and all cores, and keeps its end and its events.
    ///
    /// A run's result does not depend on the others or on the number of threads, which are those of rayon's pool.
    pub fn ensemble(&self, variations: &[Variation], time: f64) -> Vec<Result<Motion>> {
        let own = self.clone().end_only().towards(time);
        let vary =
            |index: usize, settings: &mut Settings| own.checked().and_then(|_| variations[index].apply(settings));
        ensemble(&own.settings, variations.len(), vary, time, |outcome| {
            let (mut run, ended) = outcome?;
            let events = run.events().take();
            let motion = Motion::of(&mut run, events);
            match ended {
                Ok(()) => Ok(motion),
                Err(fault) => Err(Error::from(fault).with_motion(motion)),
            }
        })
    }
}

impl std::str::FromStr for Method {
    type Err = Error;
    fn from_str(name: &str) -> Result<Method> {
        Ok(Method::named(name)?)
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Settings { instance, method, tolerance, .. } = &self.settings;
        f.debug_struct("Simulation")
            .field("system", instance)
            .field("method", method)
            .field("tolerance", tolerance)
            .finish_non_exhaustive()
    }
}
