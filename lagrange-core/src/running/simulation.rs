//! The settings of a run.

use super::{Motion, Run, Variation};
use crate::dynamics::{Control, Dynamics, check_lengths};
use crate::methods::Tolerance;
use crate::start::Start;
use crate::{Error, Instance, Linearization, Method, Modes, Result, State};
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
    pub(super) instance: Instance,
    start: Start,
    /// The inputs that are held at other values than their defaults.
    inputs: Vec<(usize, f64)>,
    time: Option<f64>,
    relative: f64,
    pub(super) absolute: Option<Vec<f64>>,
    pub(super) max_step: f64,
    pub(super) method: Method,
    control: Option<Control<'a>>,
    pub(super) keeps_all: bool,
    pub(super) lyapunov: bool,
    /// Whether the automatic method must begin with DOP853, as lanes do.
    pub(super) explicit_first: bool,
    mistake: Option<Error>,
}

impl<'a> Simulation<'a> {
    pub(crate) fn new(instance: Instance) -> Self {
        Simulation {
            instance,
            start: Start::default(),
            inputs: Vec::new(),
            time: None,
            relative: 1e-10,
            absolute: None,
            max_step: f64::INFINITY,
            method: Method::Auto,
            control: None,
            keeps_all: true,
            lyapunov: false,
            explicit_first: false,
            mistake: None,
        }
    }

    fn checked(mut self, result: Result<()>) -> Self {
        self.mistake = self.mistake.or(result.err());
        self
    }

    fn require(self, holds: bool, message: &str) -> Self {
        if holds { self } else { self.checked(Err(Error::input(message))) }
    }

    /// Starts from these coordinates and velocities, in the model's order, in place of its `initial`. They must meet
    /// the constraints.
    pub fn start(mut self, q: &[f64], v: &[f64]) -> Self {
        (self.start.whole, self.start.is_guess) = ([q, v].concat(), false);
        let lengths = check_lengths(self.instance.program.layout.n, [q.len(), v.len()]);
        self.checked(lengths)
    }

    /// Starts from the state on the constraints that is nearest to these coordinates and velocities.
    pub fn start_near(self, q: &[f64], v: &[f64]) -> Self {
        let mut simulation = self.start(q, v);
        simulation.start.is_guess = true;
        simulation
    }

    /// Changes a parameter, holds an input at a value, or replaces one entry of the start, such as `"theta"` or
    /// `"dot(theta)"`. Names are the ASCII ones. What the start leaves open is solved for again.
    pub fn with(mut self, name: &str, value: f64) -> Self {
        let description = self.instance.description();
        let among = |names: &[String]| names.iter().position(|other| other == name);
        if let Some(i) = among(&description.parameters) {
            Arc::make_mut(&mut self.instance.parameters)[i] = value;
        } else if let Some(i) = among(&description.inputs) {
            self.inputs.push((i, value));
            return self.require(value.is_finite(), "an input must be a finite number");
        } else if let Some(entry) = description.state_entry(name) {
            self.start.entries.push((entry, value));
        } else {
            let names = [&description.coordinates, &description.parameters, &description.inputs].into_iter().flatten();
            let names = names.take(30).map(String::as_str).collect::<Vec<_>>().join(", ");
            let message =
                format!("`{name}` is not a coordinate, a velocity, a parameter or an input; the model has {names}");
            return self.checked(Err(Error::input(message)));
        }
        self
    }

    /// Starts at this time. The default is 0.
    pub fn start_time(mut self, time: f64) -> Self {
        self.time = Some(time);
        self.require(time.is_finite(), "the start time must be a finite number")
    }

    /// Goes on from the time, coordinates and velocities of a state, such as the last of a motion.
    pub fn start_from(self, state: &State) -> Self {
        let alike = self.instance.description().coordinates == state.instance.description().coordinates;
        self.require(alike, "this state is of a system with other coordinates")
            .start(state.q(), state.v())
            .start_time(state.time())
    }

    /// The error allowed in one step, both relative and absolute: from 1e-16 to 0.1. The default is 1e-10.
    ///
    /// While the whole state has stayed below 1e-3, the absolute part shrinks with it, down to 1e-19.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.relative = tolerance;
        self.require((1e-16..=0.1).contains(&tolerance), "the tolerance must lie between 1e-16 and 0.1")
    }

    /// An absolute tolerance for each coordinate and its velocity, for those that are far from 1 in size.
    pub fn absolute_tolerance(mut self, tolerances: &[f64]) -> Self {
        self.absolute = Some([tolerances, tolerances].concat());
        let lengths = check_lengths(self.instance.program.layout.n, [tolerances.len()]);
        self.checked(lengths)
            .require(tolerances.iter().all(|&tolerance| tolerance > 0.0), "an absolute tolerance must be positive")
    }

    /// The largest step. For [`Method::Gauss`] this is the fixed step.
    pub fn max_step(mut self, step: f64) -> Self {
        self.max_step = step;
        self.require(step > 0.0, "the largest step must be positive")
    }

    /// The method of integration.
    pub fn method(mut self, method: Method) -> Self {
        self.method = method;
        self
    }

    /// Takes the inputs from a closure, which is given `t`, `q` and `v` and writes them into its last argument,
    /// where it finds their defaults.
    ///
    /// It is called at trial states and out of order, so it should be a smooth function of its arguments. For a sampled
    /// controller, use [`Run::set_inputs`].
    pub fn inputs(mut self, control: impl Fn(f64, &[f64], &[f64], &mut [f64]) + Send + Sync + 'a) -> Self {
        self.control = Some(Arc::new(control));
        let has_inputs = self.instance.program.layout.inputs > 0;
        self.require(has_inputs, "the model has no `inputs`")
    }

    /// Keeps only the last state and the events, and does not measure the energy's drift. This is the fastest way to run.
    pub fn end_only(mut self) -> Self {
        self.keeps_all = false;
        self
    }

    /// Also follows the tangent equations, for the largest Lyapunov exponent. That takes the method DOP853, and
    /// no one-sided constraints or inputs from a closure.
    pub fn lyapunov(mut self) -> Self {
        self.lyapunov = true;
        self
    }

    pub(super) fn tolerances(&self) -> Tolerance {
        let everywhere = || vec![self.relative; 2 * self.instance.program.layout.n];
        Tolerance { relative: self.relative, absolute: self.absolute.clone().unwrap_or_else(everywhere) }
    }

    pub(super) fn begins(&self) -> f64 {
        self.time.unwrap_or(self.instance.description().start_time)
    }

    /// A frame at the start's time, with nothing solved yet.
    fn prepared(&self) -> Result<Dynamics<'a>> {
        self.mistake.clone().map_or(Ok(()), Err)?;
        let mut dynamics = Dynamics::new(self.instance.clone());
        dynamics.frame[dynamics.layout.time()] = self.begins();
        self.inputs.iter().for_each(|&(i, value)| dynamics.frame[dynamics.layout.inputs().start + i] = value);
        dynamics.control = self.control.clone();
        Ok(dynamics)
    }

    pub(super) fn check_step(&self) -> Result<()> {
        let lacks_step = self.method == Method::Gauss && self.max_step == f64::INFINITY;
        if lacks_step {
            Err(Error::input("the symplectic method has a fixed step: give it as the largest step"))
        } else {
            Ok(())
        }
    }

    /// Refuses what would fail every run of an ensemble alike.
    #[doc(hidden)]
    pub fn check_settings(&self, variation: &Variation, until: f64) -> Result<()> {
        let mut dynamics = variation.apply(self.clone()).prepared()?;
        dynamics.instance.check()?;
        self.check_step()?;
        self.method.stepper(&mut dynamics, self.relative)?;
        super::run::check_end(dynamics.time(), until)
    }

    pub(crate) fn started(&self) -> Result<Dynamics<'a>> {
        let mut dynamics = self.prepared()?;
        dynamics.start(&self.start)?;
        Ok(dynamics)
    }

    /// The start, completed from the constraints.
    pub fn initial_state(&self) -> Result<State> {
        Ok(self.started()?.snapshot())
    }

    /// Begins a run that is then taken on step by step.
    pub fn run(&self) -> Result<Run<'a>> {
        Run::new(self, self.started()?)
    }

    /// Runs until this time, or until a `stop`. If the run cannot go on, the error has the motion so far.
    pub fn until(&self, time: f64) -> Result<Motion> {
        self.run()?.until(time)
    }

    /// Runs each variation until this time, on SIMD lanes and all cores, and keeps its end and its events.
    ///
    /// A run's result does not depend on the others or on the number of threads, which are those of rayon's pool.
    pub fn ensemble(&self, variations: &[Variation], time: f64) -> Vec<Result<Motion>> {
        super::ensemble::run(&self.clone().end_only(), variations, time)
    }

    /// A closure has no derivatives, and to leave its feedback out would pass an unstable loop as stable.
    fn started_for_derivatives(&self) -> Result<Dynamics<'a>> {
        let message = "inputs from a closure cannot be linearized; write their law in the model, or leave the closure out for the open loop";
        self.clone().require(self.control.is_none(), message).started()
    }

    /// The Jacobians at the start, which need not be an equilibrium.
    pub fn linearize(&self) -> Result<Linearization> {
        crate::analysis::linearize(&mut self.started_for_derivatives()?)
    }

    /// The equilibrium nearest the start, and the small oscillations about it.
    pub fn modes(&self) -> Result<Modes> {
        crate::analysis::modes(self.started_for_derivatives()?)
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("system", &self.instance)
            .field("method", &self.method)
            .field("tolerance", &self.relative)
            .finish_non_exhaustive()
    }
}
