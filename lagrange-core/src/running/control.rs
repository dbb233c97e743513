//! Chooses each step's length, and tries it until it stands.

use super::Integrator;
use super::budget::StepBudget;
use super::floors::Floors;
use super::integrator::Position;
use super::rank::RankMonitor;
use super::rounding::Rounding;
use super::settings::Settings;
use super::stiffness::{LOOK_INTERVAL, Look};
use crate::contact::{jam, jamming};
use crate::dynamics::{Digits, Dynamics};
use crate::fault::{Fault, Result};
use crate::methods::{Method, Segment, Step, Stepper};
use crate::scale::{LEAST, ROUNDING, SHORTEST_GUARDED, largest};

/// After so many rejections in a row, the cause is looked for.
pub const TROUBLE: u32 = 4;

#[derive(Clone)]
pub struct StepControl {
    /// The method that the user asked for.
    pub named: Method,
    /// When another method first had to take its place, and what it could not follow.
    pub swapped: Option<(f64, &'static str)>,
    pub stepper: Stepper,
    /// The length that the next step will try. It is not a number before the first.
    pub length: f64,
    pub max_step: f64,
    pub step: Step,
    pub segment: Option<Segment>,
    /// The end of a fixed step that was too long for the guards, and is being taken in controlled parts.
    pub parts_until: f64,
    /// When the steps last shrank to nothing.
    stalled_at: f64,
    pub budget: StepBudget,
    pub rank: RankMonitor,
    pub rounding: Rounding,
    pub floors: Floors,
    pub last_look: Look,
}

impl StepControl {
    pub fn new(dynamics: &mut Dynamics, named: Method, first: Method, settings: &Settings) -> Result<StepControl> {
        let (time, state) = (dynamics.frame().time(), dynamics.frame().state());
        Ok(StepControl {
            step: Step { time, from: state.into(), to: state.into(), ..Step::default() },
            named,
            swapped: None,
            stepper: Stepper::new(first, dynamics, settings.tolerance)?,
            length: f64::NAN,
            max_step: settings.max_step,
            segment: None,
            parts_until: f64::NEG_INFINITY,
            stalled_at: f64::NAN,
            budget: StepBudget::new(dynamics),
            rank: RankMonitor::new(dynamics),
            rounding: Rounding::default(),
            floors: Floors::new(dynamics.frame()),
            last_look: Look { time, ..Look::default() },
        })
    }

    pub fn segment(&mut self, dynamics: &mut Dynamics) -> &Segment {
        self.segment.get_or_insert_with(|| {
            let polynomial = self.stepper.polynomial(dynamics, &self.step);
            Segment::new(dynamics, &self.step, polynomial, self.rank.usual())
        })
    }

    pub fn switch_to(&mut self, method: Method, at: &mut Position) -> Result<()> {
        (self.stepper, self.step.continues) = (Stepper::new(method, &mut at.dynamics, at.scale.tolerance())?, false);
        Ok(())
    }

    /// Lets DOP853 take over until the next transition.
    pub fn give_way(&mut self, obstacle: &'static str, at: &mut Position) -> Result<()> {
        self.swapped = self.swapped.or((self.named != Method::Auto).then_some((at.time, obstacle)));
        self.switch_to(Method::Dop853, at)
    }

    /// Forgets the last step, after a change from outside.
    pub fn begin_again(&mut self, at: &mut Position) -> Result<()> {
        (self.segment, self.step.time) = (None, at.time);
        self.switch_to(self.stepper.method(), at)
    }

    pub fn choose_first_length(&mut self, at: &mut Position, until: f64) {
        at.return_to();
        at.dynamics.accelerate();
        self.length = match self.stepper.method() {
            Method::Gauss => f64::INFINITY,
            method => method.first_length(at.dynamics.frame(), &at.scale, until - at.time),
        };
    }

    /// Without an estimate of its error, a fixed step must resolve the sharp terms far better.
    fn strain_limit(&self) -> f64 {
        if self.stepper.method() == Method::Gauss && !self.step.is_controlled { 0.05 } else { 1.0 }
    }

    /// Makes the next try this long, where the guards have refused a step.
    fn shorten(&mut self, length: f64) {
        if self.stepper.method() == Method::Gauss && !self.step.is_controlled {
            self.parts_until = self.step.time + self.step.length;
        }
        (self.segment, self.length) = (None, length);
    }
}

impl Integrator<'_> {
    #[inline]
    pub(super) fn advance(&mut self, until: f64) -> Result<()> {
        self.observers.events.check_room()?;
        self.control.budget.check(self.at.time, self.counts.steps, until)?;
        if self.control.length.is_nan() {
            self.control.choose_first_length(&mut self.at, until);
        }
        if self.counts.steps >= self.control.last_look.steps + LOOK_INTERVAL {
            self.look_around()?;
        }
        if self.at.scale.any_fade(&self.at.state, self.at.dynamics.layout().n) > 0.0 {
            self.follow_decay();
        }
        let (control, at) = (&mut self.control, &mut self.at);
        (control.segment, control.step.time) = (None, at.time);
        control.step.from.copy_from_slice(&at.state);
        if !(at.dynamics.mode().holds_any() && self.cross_singularity(until)?) {
            self.try_steps(until)?;
        }
        self.counts.steps += 1;
        Ok(())
    }

    #[inline]
    fn try_steps(&mut self, until: f64) -> Result<()> {
        let (mut rejections, mut shortest) = (0, None);
        loop {
            let (control, at) = (&mut self.control, &mut self.at);
            control.step.is_controlled = at.time < control.parts_until;
            let goal = if control.step.is_controlled { until.min(control.parts_until) } else { until };
            let blind = if at.dynamics.has_control() && control.named != Method::Gauss {
                control.budget.longest_blind_step(until)
            } else {
                f64::INFINITY
            };
            let max_step = control.max_step.min(blind);
            let wanted = control.length.min(max_step);
            let reaches = goal - at.time <= (1.01 * wanted).min(max_step * (1.0 + 1e-9));
            let end = if reaches { goal } else { at.time + wanted };
            if !(end < LEAST.recip() && (reaches || wanted > 2.0 * ROUNDING * at.time.abs() + LEAST)) {
                self.recover(end, until)?;
                continue;
            }
            control.step.length = end - at.time;
            control.floors.apply(&mut at.scale, at.dynamics.layout(), control.step.length);
            let noisy =
                control.rounding.loosened(&at.scale, &control.stepper, at.dynamics.layout(), control.step.length);
            let attempt =
                control.stepper.attempt(&mut at.dynamics, &mut control.step, noisy.as_ref().unwrap_or(&at.scale));
            // A step that was cut short to reach the end says little about the next one.
            let arrives = attempt.is_accepted && reaches && control.step.length == end - at.time;
            control.length = if arrives { attempt.next_length.max(wanted) } else { attempt.next_length };
            // A shorter step has no less noise.
            if attempt.is_accepted && noisy.is_some() {
                control.length = control.length.max(control.step.length);
            }
            control.step.continues = false;
            self.counts.evaluations += attempt.evaluations;
            let end = if arrives { goal } else { at.time + control.step.length };
            if attempt.is_accepted && self.stands(end, end == until, &mut shortest)? {
                return Ok(());
            }
            self.counts.rejected += 1;
            self.control.floors.note_stillness(&self.at.scale, self.at.dynamics.layout().n, self.at.time);
            if !attempt.is_accepted {
                rejections += 1;
                self.after_rejection(rejections);
            }
        }
    }

    /// Holds a step that its method has accepted against the constraints and the guards, and takes it if they agree.
    /// `shortest` is the least length that the guards may ask for.
    #[inline]
    fn stands(&mut self, end: f64, is_last: bool, shortest: &mut Option<f64>) -> Result<bool> {
        let (control, at) = (&mut self.control, &mut self.at);
        if self.guards.is_none()
            && !self.observers.follow_steps()
            && at.dynamics.layout().rows == 0
            && at.dynamics.mode().digits() == Digits::Plain
            && !control.rounding.is_noisy()
        {
            at.state.copy_from_slice(&control.step.to);
            at.scale.grow(&at.state);
            (at.time, control.step.continues) = (end, true);
            return Ok(true);
        }
        if at.dynamics.mode().holds_any() && self.rushes_into_lost_rank() {
            self.control.length = self.control.step.length / 2.0;
            return Ok(false);
        }
        let elapsed = self.at.time.abs().max(self.control.budget.start().abs());
        let shortest = *shortest.get_or_insert(SHORTEST_GUARDED * elapsed.max(self.control.step.length));
        let strain = self.strain();
        if strain > self.control.strain_limit() && self.control.step.length > 2.0 * shortest {
            let length = self.resolved_length(shortest);
            self.control.shorten(length);
            return Ok(false);
        }
        if self.control.stepper.method() != Method::Gauss || self.control.step.is_controlled {
            // Where noise sets the tolerance, shorter steps keep the method's own error well below that.
            let aim = if self.control.rounding.is_noisy() { 0.25 } else { 0.9 };
            let growth = if strain > 1.0 { 2.0 } else { aim / strain };
            self.control.length =
                self.control.length.min(self.control.step.length * growth).max(shortest.min(self.control.length));
        }
        if let Err(fraction) = self.accept(end, is_last, false)? {
            self.control.shorten(self.control.step.length * fraction.clamp(1e-3, 0.5));
            return Ok(false);
        }
        if self.control.step.is_controlled && self.at.time >= self.control.parts_until {
            self.control.length = f64::INFINITY;
        }
        self.after_step(strain);
        Ok(true)
    }

    /// Screens the step with the guards, and gives the strain of its sharp terms.
    pub(super) fn strain(&mut self) -> f64 {
        let (Some(guards), control, dynamics) = (&mut self.guards, &mut self.control, &mut self.at.dynamics) else {
            return 0.0;
        };
        if control.stepper.method() != Method::Dop853 || dynamics.has_control() {
            control.segment(dynamics);
        }
        let (StepControl { stepper, step, segment, .. }, layout) = (&*control, dynamics.layout());
        let rough = guards.screen(dynamics, |bounds| match segment {
            Some(segment) => segment.enclose_all(bounds),
            None => stepper.enclose(layout, step, bounds),
        });
        if rough <= 0.5 * control.strain_limit() {
            return rough;
        }
        let segment = control.segment(dynamics);
        guards.strain(dynamics, segment, 1.0)
    }

    /// About the longest part of the step that resolves the sharp terms.
    fn resolved_length(&mut self, shortest: f64) -> f64 {
        let (dynamics, length) = (&mut self.at.dynamics, self.control.step.length);
        let segment = self.control.segment(dynamics);
        let mut fits =
            |fraction: f64| self.guards.as_mut().is_none_or(|guards| guards.strain(dynamics, segment, fraction) <= 0.9);
        let (mut good, mut bad) = (0.5, 1.0);
        while good * length > shortest && !fits(good) {
            (good, bad) = (good / 4.0, good);
        }
        for _ in 0..4 {
            let middle = good.midpoint(bad);
            if fits(middle) { good = middle } else { bad = middle }
        }
        (good * length).max(shortest)
    }

    /// The steps have shrunk to nothing, or the time has run out of numbers: tries what else there is, or says why.
    #[cold]
    fn recover(&mut self, end: f64, until: f64) -> Result<()> {
        if end >= LEAST.recip() {
            return Err(Fault::failed("the time has run to infinity, and no stop has been reached"));
        }
        let is_first_try = std::mem::replace(&mut self.control.stalled_at, self.at.time) != self.at.time;
        if is_first_try && (self.pass_birth() || self.turn_to_noise()) {
            return Ok(());
        }
        if self.pass_last_kinks()? {
            self.control.choose_first_length(&mut self.at, until);
            return Ok(());
        }
        let is_on_kink = self.at.dynamics.layout().kinks > 0 && !self.kinks_at_zero().is_empty();
        let (is_sharp, control, at) = (self.is_sharp(), &mut self.control, &mut self.at);
        let (method, pivoted) = (control.stepper.method(), at.dynamics.mode().pivots());
        at.return_to();
        at.dynamics.accelerate_carefully()?;
        if method == Method::Gauss && is_sharp && !control.step.is_controlled && control.length == 0.0 {
            control.shorten(control.step.length / 4.0);
            return Ok(());
        }
        if method == Method::Taylor && (control.named == Method::Auto || is_on_kink) {
            control.give_way("a branch that has no series where it begins", at)?;
        } else if pivoted || !at.dynamics.mode().pivots() {
            if let Some(friction) = jamming(&mut at.dynamics) {
                return Err(jam(&at.dynamics, friction));
            }
            // Something grows far faster than anything did on the way here.
            let velocities = at.dynamics.layout().velocities();
            let has_exploded =
                at.state.iter().zip(at.dynamics.frame().state_rates()).enumerate().any(|(entry, (value, rate))| {
                    !velocities.contains(&entry)
                        && value * rate > 0.0
                        && (value / rate) < 1e-9 * (at.time - control.budget.start())
                });
            return Err(Fault::failed(match method {
                _ if control.max_step < control.length => "the largest step is too short to advance the time",
                Method::Gauss => "the symplectic method does not converge; try a shorter step",
                Method::Taylor if pivoted => "Taylor's method cannot pivot, as this mass matrix needs; try another",
                Method::Taylor => "Taylor's series do not converge here; try another method",
                _ if has_exploded || !largest(&at.state).is_finite() => "the motion runs off to infinity",
                _ => "the step has shrunk to nothing: the equations are singular or undefined just ahead",
            }));
        }
        control.choose_first_length(at, until);
        Ok(())
    }
}
