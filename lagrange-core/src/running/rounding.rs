//! An entry's own size is not always a fair measure of its error. It may have none yet, or be nothing but the rounding of
//! forces that cancel, or its formula may need more digits. Steps that keep failing are the sign of all three, so the
//! cost of looking is paid only then.

use super::Integrator;
use super::control::TROUBLE;
use crate::dynamics::Digits;
use crate::methods::Stepper;
use crate::scale::{FAINT, ROUNDING, Scale, largest, largest_in_units};
use lagrange_tape::{Interval, Layout, Level, Quantity, Random};

#[derive(Clone, Default)]
pub struct Rounding {
    /// Samples of what rounding does to the accelerations and first-order rates, while that passes the tolerance.
    noise: Vec<Vec<f64>>,
    /// The coordinates that had never moved when steps first failed, and each coordinate's unit of equal inertia.
    faint: Option<(Vec<usize>, Vec<f64>)>,
    longest_step: f64,
    troubles: u32,
}

impl Rounding {
    #[inline]
    pub fn is_noisy(&self) -> bool {
        !self.noise.is_empty()
    }

    fn has_faint_coordinates(&self) -> bool {
        self.faint.as_ref().is_some_and(|faint| !faint.0.is_empty())
    }

    /// The scale for a step of this length, if noise sets its floors.
    #[inline]
    pub fn loosened(&self, scale: &Scale, stepper: &Stepper, layout: Layout, length: f64) -> Option<Scale> {
        let mut loosened = self.is_noisy().then(|| scale.clone())?;
        for errors in self.noise.iter().map(|sample| stepper.response(layout.n, sample.clone(), length)) {
            errors.iter().enumerate().for_each(|(entry, error)| loosened.raise_floor(entry, error.abs()));
        }
        Some(loosened)
    }
}

impl Integrator<'_> {
    fn is_sharp(&self) -> bool {
        self.guards.as_ref().is_some_and(|guards| guards.has_sharp_terms())
    }

    /// `rejections` counts those in a row.
    #[cold]
    pub(super) fn after_rejection(&mut self, rejections: u32) {
        let has_overflowed = self.is_sharp() && !largest(&self.control.step.to).is_finite();
        if has_overflowed && self.at.dynamics.mode().digits() == Digits::Plain {
            self.tolerate_errors();
            self.at.dynamics.set_digits(Digits::Checked);
            self.control.length = self.control.length.max(self.control.step.length / 2.0);
        }
        if rejections.is_multiple_of(TROUBLE) {
            self.look_into_trouble(self.control.step.length);
        }
    }

    /// For steps of this length.
    pub(super) fn look_into_trouble(&mut self, length: f64) {
        self.find_faint_coordinates();
        let rounding = &mut self.control.rounding;
        rounding.troubles += 1;
        // Checking costs many steps, and a formula without sharp terms is seldom the cause.
        let is_due = rounding.troubles.is_power_of_two() && (rounding.troubles > 2 || rounding.has_faint_coordinates());
        if is_due || self.is_sharp() {
            self.review_digits();
        }
        self.set_faint_floors(length);
        self.measure_noise(length);
    }

    pub(super) fn after_step(&mut self, strain: f64) {
        let (rounding, length) = (&mut self.control.rounding, self.control.step.length);
        rounding.longest_step = rounding.longest_step.max(length);
        if self.at.dynamics.mode().digits() != Digits::Plain {
            self.segment();
            self.at.dynamics.relax_digits();
            self.tolerate_errors();
        } else if strain > 0.5 {
            self.review_digits();
        }
        if self.control.rounding.is_noisy() {
            self.measure_noise(self.control.length.min(10.0 * length));
        }
    }

    /// An error of a rate is harmless if it would stay well within the tolerance over the longest step so far.
    fn tolerate_errors(&mut self) {
        let time = self.control.rounding.longest_step.max(self.control.step.length);
        let entries = self.at.dynamics.layout().level(Level::Velocity);
        let errors = entries.map(|entry| if time > 0.0 { 0.1 * self.at.scale.allowed(entry, 0.0) / time } else { 0.0 });
        self.at.dynamics.tolerate(errors.collect());
    }

    pub(super) fn review_digits(&mut self) {
        if self.at.dynamics.mode().digits() == Digits::Plain {
            self.tolerate_errors();
            self.at.return_to();
            self.control.step.continues &= !self.at.dynamics.review_digits();
        }
    }

    fn find_faint_coordinates(&mut self) {
        let (layout, at) = (self.at.dynamics.layout(), &mut self.at);
        self.control.rounding.faint.get_or_insert_with(|| {
            let is_still = |&i: &usize| at.scale.follows_sizes() && at.scale.size(layout.velocities().start + i) == 0.0;
            let faint: Vec<usize> = layout.coordinates().filter(is_still).collect();
            at.return_to();
            let units = if faint.is_empty() { Vec::new() } else { at.dynamics.saddle().units().data.into() };
            (faint, units)
        });
    }

    /// A coordinate that had never moved is measured against the others' motion, and against the rounding of its own forces
    /// in a step of this length: as they are now, or at their greatest if they stay bounded for all time.
    pub(super) fn set_faint_floors(&mut self, length: f64) {
        let (layout, at) = (self.at.dynamics.layout(), &mut self.at);
        let Some((faint, units)) = self.control.rounding.faint.as_ref().filter(|faint| !faint.0.is_empty()) else {
            return;
        };
        let in_units = |values: &[f64]| largest_in_units(values, units);
        at.return_to();
        let speed = in_units(&at.scale.sizes()[layout.velocities()]).max(length * in_units(at.dynamics.accelerate()));
        let mut frame = at.dynamics.frame().map(|value| Interval::around(value, ROUNDING * value.abs()));
        frame.unknowns_mut().fill(Interval::point(0.0));
        let now = at.dynamics.bounds(Quantity::Residual).call(&frame).to_vec();
        frame.set_time(Interval { low: at.time, high: f64::INFINITY });
        let (is_plain, ever) =
            (at.dynamics.mode().digits() == Digits::Plain, at.dynamics.bounds(Quantity::Residual).call(&frame));
        for &i in faint {
            let roundings = [now[i].width(), ROUNDING * ever[i].size().high]
                .into_iter()
                .filter(|rounding| is_plain && rounding.is_finite());
            let own = roundings.fold(0.0, f64::max) * units[i] * length;
            let floor = Some(own.max(at.scale.tolerance() * FAINT * speed) * units[i])
                .filter(|floor| floor.is_finite())
                .unwrap_or(0.0);
            at.scale.set_floor(layout.velocities().start + i, floor);
            at.scale.set_floor(i, floor * length);
        }
    }

    /// Rounds the state and the time in a few other ways, and keeps the effects if they matter for steps of this length.
    fn measure_noise(&mut self, length: f64) {
        let (layout, at, mut random) = (self.at.dynamics.layout(), &mut self.at, Random::new(self.counts.steps));
        let count = layout.level(Level::Velocity).len();
        let mut rates = |share: f64| {
            at.return_to();
            at.dynamics.frame_mut()[..=layout.time()]
                .iter_mut()
                .for_each(|value| *value *= 1.0 + share * random.between(-1.0, 1.0));
            at.dynamics.refresh_inputs();
            at.dynamics.accelerate()[..count].to_vec()
        };
        let here = rates(0.0);
        let sample =
            |_| rates(2.0 * ROUNDING).iter().zip(&here).map(|(there, here)| there - here).collect::<Vec<f64>>();
        let rounding = &mut self.control.rounding;
        rounding.noise = (0..4).map(sample).filter(|sample| largest(sample).is_finite()).collect();
        let loosened = rounding.loosened(&at.scale, &self.control.stepper, layout, length);
        let matters = |loosened: Scale| {
            layout.state().any(|entry| loosened.allowed(entry, 0.0) > 1.1 * at.scale.allowed(entry, 0.0))
        };
        if !loosened.is_some_and(matters) {
            rounding.noise.clear();
        }
    }
}
