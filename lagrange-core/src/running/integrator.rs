//! A run in progress: its parts, what can be asked of it, and what can be changed between its steps.

use super::balance::EnergyBalance;
use super::control::StepControl;
use super::events::EventLog;
use super::lyapunov::{Lyapunov, Tangent};
use super::measures::Measures;
use super::settings::{Cancel, Settings, check_end};
use super::variations::Variations;
use crate::dynamics::{Dynamics, State, StateVector};
use crate::fault::{Fault, Result};
use crate::guards::Guards;
use crate::methods::{Method, Segment};
use crate::scale::Scale;
use crate::start::{Start, start};
use lagrange_tape::short;
use nalgebra::DMatrix;

/// Where a run is. The mode is that of its `dynamics`, whose frame serves for trials.
#[derive(Clone)]
pub(super) struct Position<'a> {
    pub dynamics: Dynamics<'a>,
    pub time: f64,
    pub state: StateVector,
    pub scale: Scale,
    pub is_stopped: bool,
    pub failure: Option<Fault>,
}

#[derive(Clone)]
pub(super) struct Observers<'a> {
    pub events: EventLog,
    pub balance: Option<EnergyBalance>,
    pub tangent: Option<Box<Tangent>>,
    pub variations: Option<Box<Variations>>,
    pub measures: Option<Box<Measures>>,
    /// The largest gap of a held constraint.
    pub residual: f64,
    pub cancel: Option<Cancel<'a>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub steps: u64,
    pub rejected: u64,
    pub evaluations: u64,
    pub(super) transitions: u64,
    /// Transitions that have followed each other without time passing.
    pub(super) stalls: usize,
    /// The event that last set values, and when.
    pub(super) last_action: Option<(usize, f64)>,
}

#[derive(Clone)]
pub struct Integrator<'a> {
    pub(super) at: Position<'a>,
    pub(super) control: StepControl,
    pub(super) guards: Option<Box<Guards>>,
    pub(super) observers: Observers<'a>,
    pub(super) counts: Counts,
}

/// What a run has measured so far.
#[derive(Clone, Debug)]
pub struct Figures {
    pub counts: Counts,
    pub method: Method,
    pub energy_drift: Option<f64>,
    pub exchanged_energy: Option<f64>,
    pub constraint_residual: f64,
    pub lyapunov: Option<Lyapunov>,
    pub measures: Vec<f64>,
    pub sensitivities: Vec<super::Sensitivity>,
    pub warnings: Vec<String>,
}

impl Observers<'_> {
    #[inline(always)]
    pub fn follow_steps(&self) -> bool {
        self.balance.is_some() || self.tangent.is_some() || self.variations.is_some() || self.measures.is_some()
    }
}

impl Position<'_> {
    /// Puts the run's own time and state into the frame.
    pub fn return_to(&mut self) {
        self.dynamics.place(self.time, &self.state);
    }

    /// Takes the frame's time and state as the run's.
    pub fn commit(&mut self) {
        self.time = self.dynamics.frame().time();
        self.state.copy_from_slice(self.dynamics.frame().state());
        self.scale.grow(&self.state);
    }
}

impl<'a> Integrator<'a> {
    pub fn new(settings: &Settings<'a>) -> Result<Self> {
        Integrator::beginning_with(settings, settings.method)
    }

    /// The automatic method can be made to begin with DOP853, as lanes need.
    pub(super) fn beginning_with(settings: &Settings<'a>, first: Method) -> Result<Self> {
        let (mut dynamics, failure) = settings.started_or_jammed()?;
        settings.check_step()?;
        let (time, state) = (dynamics.frame().time(), dynamics.frame().state().to_vec());
        let scale = Scale::new(&state, settings.tolerance, settings.absolute.as_deref());
        let tangent = settings
            .lyapunov
            .then(|| Tangent::new(&mut dynamics, settings.method, &scale).map(Box::new))
            .transpose()?;
        let (named, first) =
            if settings.lyapunov { (Method::Dop853, Method::Dop853) } else { (settings.method, first) };
        let mut run = Integrator {
            control: StepControl::new(&mut dynamics, named, first, settings)?,
            guards: Guards::new(&mut dynamics, &scale),
            observers: Observers {
                events: EventLog::new(settings.keeps_events),
                balance: settings.balances_energy.then(|| EnergyBalance::new(&mut dynamics)),
                tangent,
                variations: (!settings.varied.is_empty()).then(|| settings.variations(&dynamics)).transpose()?,
                measures: Measures::new(&mut dynamics, settings.tolerance),
                residual: 0.0,
                cancel: settings.cancel.clone(),
            },
            counts: Counts::default(),
            at: Position { dynamics, time, state, scale, is_stopped: false, failure },
        };
        if run.sense() < 0.0 && run.at.dynamics.layout().kinks > 0 {
            run.check_past()?;
        }
        if run.at.dynamics.layout().frictions == 0 {
            run.impact_at_start()?;
        } else if run.at.failure.is_none() {
            match run.resume(&[]).and_then(|()| run.impact_at_start()) {
                Err(fault) if fault.is_refusal() => return Err(fault),
                Err(fault) => drop(run.fail(fault)),
                Ok(()) => {}
            }
        }
        Ok(run)
    }

    pub fn time(&self) -> f64 {
        self.at.time
    }

    /// 1, or −1 for a run into the past. Its times are then the negatives of the model's, except in its states.
    pub fn sense(&self) -> f64 {
        self.at.dynamics.sense()
    }

    pub fn transitions(&self) -> u64 {
        self.counts.transitions
    }

    pub fn steps(&self) -> u64 {
        self.counts.steps
    }

    /// At the run's time and state.
    pub fn dynamics(&mut self) -> &mut Dynamics<'a> {
        self.at.return_to();
        &mut self.at.dynamics
    }

    /// From now on follows what becomes of changes of the state in these directions, where its entries have these sizes.
    pub fn vary(&mut self, directions: &DMatrix<f64>, units: &[f64]) {
        self.observers.variations = Some(Variations::new(&self.at.dynamics, directions, units));
    }

    pub fn variations(&self) -> Option<DMatrix<f64>> {
        self.observers.variations.as_ref().map(|variations| variations.matrix())
    }

    pub fn state(&self) -> State {
        self.at.dynamics.state_at(self.at.time, &self.at.state)
    }

    pub fn is_stopped(&self) -> bool {
        self.at.is_stopped
    }

    pub fn events(&mut self) -> &mut EventLog {
        &mut self.observers.events
    }

    pub(super) fn is_over(&self, until: f64) -> bool {
        self.at.is_stopped || self.at.time == until || self.at.failure.is_some()
    }

    pub fn check_end(&self, until: f64) -> Result<()> {
        check_end(self.at.dynamics.instance(), self.at.time, until)
    }

    /// Takes one step, but not past `until`. False if there was none to take.
    #[inline]
    pub fn step(&mut self, until: f64) -> Result<bool> {
        if let Some(failure) = &self.at.failure {
            return Err(failure.clone());
        }
        self.check_end(until)?;
        if self.is_over(until) {
            return Ok(false);
        }
        if self.observers.cancel.as_ref().is_some_and(|cancel| cancel()) {
            return Err(Fault::cancelled());
        }
        self.advance(until).map(|()| true).map_err(|cause| self.fail(cause))
    }

    #[cold]
    fn fail(&mut self, cause: Fault) -> Fault {
        self.at.return_to();
        let t = self.at.dynamics.description().time();
        let circumstances = format!(
            "the run cannot go on at {t} = {}, where {}",
            short(self.sense() * self.at.time + 0.0, 9),
            self.at.dynamics.describe()
        );
        self.at.failure.insert(cause.during(&circumstances)).clone()
    }

    /// Goes on until this time, a stop or a fault.
    pub fn finish(&mut self, until: f64) -> Result<()> {
        while self.step(until)? {}
        Ok(())
    }

    /// The state at a time within the last step, or else when that step began.
    pub fn sample(&mut self, time: f64) -> std::result::Result<State, f64> {
        if time == self.at.time {
            self.at.return_to();
            return Ok(self.at.dynamics.detailed_state());
        }
        if self.at.failure.is_some() || !(self.control.step.time..self.at.time).contains(&time) {
            return Err(self.control.step.time);
        }
        Ok(self.look_back(time, Dynamics::detailed_state))
    }

    /// The last step's polynomial, which is made only when it is needed.
    pub fn segment(&mut self) -> &Segment {
        self.control.segment(&mut self.at.dynamics)
    }

    /// Looks at a time within the last step, and leaves the mode as it was.
    pub(super) fn look_back<R>(&mut self, time: f64, look: impl FnOnce(&mut Dynamics<'a>) -> R) -> R {
        let dynamics = &mut self.at.dynamics;
        let (segment, now, instance) =
            (self.control.segment(dynamics), dynamics.snapshot(), dynamics.instance().clone());
        segment.restore(dynamics, time);
        let result = look(dynamics);
        if !dynamics.instance().is_same(&instance) {
            dynamics.set_instance(instance);
        }
        dynamics.restore(&now);
        result
    }

    pub fn figures(&mut self) -> Figures {
        let measures = self.observers.measures.as_ref().map_or(Vec::new(), |measures| {
            self.at.return_to();
            measures.values(&mut self.at.dynamics)
        });
        let sensitivities = self.sensitivities();
        let (method, drift) =
            (self.control.stepper.method(), self.observers.balance.as_ref().map(EnergyBalance::drift));
        let lyapunov = self.observers.tangent.as_ref().map(|tangent| tangent.estimate());
        // Far more than all steps were allowed. A fixed step allows nothing, so there the limit is what a plot would show.
        let allowed = if self.control.named == Method::Gauss {
            1.0
        } else {
            1e3 * self.at.scale.tolerance() * self.counts.steps as f64
        };
        let drifts = drift.filter(|&drift| drift > allowed.clamp(1e-6, 1e-2)).map(|drift| {
            format!(
                "the energy drifts by {} of what is exchanged, so this result is not to be trusted; lower the tolerance or the largest step",
                short(drift, 2)
            )
        });
        let wavers =
            lyapunov.filter(|estimate| !estimate.has_converged).map(|Lyapunov { exponent, uncertainty, .. }| {
                format!(
                    "the Lyapunov exponent {} ± {} did not converge; run for longer",
                    short(exponent, 3),
                    short(uncertainty, 2)
                )
            });
        let swapped = self.control.swapped.map(|(time, obstacle)| {
            format!(
                "{} cannot follow {obstacle}, as from {} = {}, so dop853 took those steps",
                self.control.named.name(),
                self.at.dynamics.description().time(),
                short(self.sense() * time, 6)
            )
        });
        let inexact = self.observers.measures.iter().flat_map(|measures| measures.warnings(&self.at.dynamics));
        let warnings = [drifts, wavers, swapped].into_iter().flatten().chain(inexact).collect();
        Figures {
            counts: self.counts,
            method,
            energy_drift: drift,
            exchanged_energy: self.observers.balance.as_ref().map(EnergyBalance::exchanged),
            constraint_residual: self.observers.residual,
            lyapunov,
            measures,
            sensitivities,
            warnings,
        }
    }

    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        if self.control.step.time < self.at.time && self.at.failure.is_none() {
            self.segment();
        }
        self.at.return_to();
        self.observers.balance.iter_mut().for_each(|balance| balance.settle(&mut self.at.dynamics, 0.0, 0.0));
        self.at.dynamics.set_inputs(inputs)?;
        self.observers.variations.iter_mut().for_each(|variations| variations.hold_inputs());
        self.observers.balance.iter_mut().for_each(|balance| balance.jump(&mut self.at.dynamics));
        self.guards.iter_mut().for_each(|guards| guards.restart(&mut self.at.dynamics, &self.at.scale, &[]));
        self.control.step.continues = false;
        Ok(())
    }

    /// Lets `change` set parameters, inputs and the state, and goes on from there as from a start. What it leaves open moves
    /// as little as the constraints demand. After a fault, the run is as it was.
    pub fn change(&mut self, change: impl FnOnce(&mut Settings) -> Result<()>) -> Result<()> {
        if self.sense() < 0.0 || self.observers.variations.is_some() {
            return Err(Fault::input(
                "a run into the past or with sensitivities cannot be changed; begin another from its state",
            ));
        }
        let mut settings = Settings::new(self.at.dynamics.instance().clone());
        settings.start = Start { leading: self.at.state.clone(), is_guess: true, entries: Vec::new() };
        change(&mut settings)?;
        let mut changed = self.clone();
        let Integrator { at, control, guards, observers, .. } = &mut changed;
        at.return_to();
        observers.balance.iter_mut().for_each(|balance| balance.settle(&mut at.dynamics, 0.0, 0.0));
        at.dynamics.set_instance(settings.instance);
        settings.inputs.iter().for_each(|&(i, value)| at.dynamics.frame_mut().inputs_mut()[i] = value);
        start(&mut at.dynamics, &settings.start, Some(&at.scale))?;
        (at.is_stopped, at.failure) = (false, None);
        guards.iter_mut().for_each(|guards| guards.follow_parameters(&at.dynamics));
        observers.tangent.iter_mut().for_each(|tangent| tangent.follow_parameters(&at.dynamics));
        control.begin_again(at)?;
        changed.resume(&[])?;
        changed.impact_at_start()?;
        *self = changed;
        Ok(())
    }
}
