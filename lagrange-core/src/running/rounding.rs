//! An entry may be nothing but the rounding of forces that cancel, or its formula may need more digits. Steps that keep
//! failing are the sign of both, so the cost of looking is paid only then.

use super::Integrator;
use super::control::TROUBLE;
use crate::dynamics::Digits;
use crate::methods::{Method, Stepper};
use crate::scale::{SHORTEST_GUARDED, Scale, largest};
use lagrange_tape::{Layout, Level, Random};

#[derive(Clone, Default)]
pub struct Rounding {
    /// Samples of what rounding does to the accelerations and first-order rates, while that passes the tolerance.
    noise: Vec<Vec<f64>>,
    longest_step: f64,
    troubles: u32,
}

impl Rounding {
    #[inline]
    pub fn is_noisy(&self) -> bool {
        !self.noise.is_empty()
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
    pub(super) fn is_sharp(&self) -> bool {
        self.guards.as_ref().is_some_and(|guards| guards.has_sharp_terms())
    }

    /// `rejections` counts those in a row.
    #[cold]
    pub(super) fn after_rejection(&mut self, rejections: u32) {
        let has_overflowed = self.is_sharp() && !largest(&self.control.step.to).is_finite();
        if has_overflowed && self.at.dynamics.mode().digits() == Digits::Plain {
            self.tolerate_errors();
            self.at.dynamics.set_digits(Digits::Checked);
            self.control.length = self.control.step.length;
        }
        self.review_held_forces(self.control.step.length);
        if rejections.is_multiple_of(TROUBLE) {
            self.look_into_trouble(self.control.step.length);
        } else if self.control.floors.are_idle() {
            self.review_floors(self.control.step.length, false);
        }
    }

    /// For steps of this length.
    pub(super) fn look_into_trouble(&mut self, length: f64) {
        let (rounding, velocities) =
            (&mut self.control.rounding, &self.at.scale.sizes()[self.at.dynamics.layout().level(Level::Velocity)]);
        // A first step that was merely too long passes by itself.
        let has_no_size = rounding.troubles > 0 && velocities.contains(&0.0);
        rounding.troubles += 1;
        // Checking costs many steps, and a formula without sharp terms is seldom the cause.
        if rounding.troubles.is_power_of_two() && (rounding.troubles > 2 || has_no_size) || self.is_sharp() {
            self.review_digits();
        }
        self.review_floors(length, has_no_size);
        self.measure_noise(length);
    }

    /// Steps can shrink to nothing with few rejections in a row. Gives whether noise that was unknown is the cause.
    pub(super) fn turn_to_noise(&mut self) -> bool {
        let length = SHORTEST_GUARDED * self.at.time.abs();
        if self.control.rounding.is_noisy() || self.control.stepper.method() == Method::Gauss {
            return false;
        }
        self.measure_noise(length);
        if self.control.rounding.is_noisy() {
            self.control.length = length;
        }
        self.control.rounding.is_noisy()
    }

    pub(super) fn after_step(&mut self, strain: f64) {
        let (rounding, length) = (&mut self.control.rounding, self.control.step.length);
        rounding.longest_step = rounding.longest_step.max(length);
        if self.at.dynamics.mode().digits() != Digits::Plain {
            self.segment();
            self.at.dynamics.relax_digits();
            if self.counts.steps.is_power_of_two() || self.counts.steps == 0 {
                self.review_floors(length, false);
            }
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
        let error = |entry: usize| if time > 0.0 { 0.1 * self.at.scale.allowed(entry, 0.0) / time } else { 0.0 };
        let mut errors: Vec<f64> = entries.clone().map(error).collect();
        self.control.floors.excuse(&mut errors, &self.at.scale.sizes()[entries], time);
        self.at.dynamics.tolerate(errors);
    }

    pub(super) fn review_digits(&mut self) {
        if self.at.dynamics.mode().digits() == Digits::Plain {
            self.tolerate_errors();
            self.at.return_to();
            self.control.step.continues &= !self.at.dynamics.review_digits();
        }
    }

    /// Rounds the state and the time in a few other ways, and keeps the effects if they matter for steps of this length.
    pub(super) fn measure_noise(&mut self, length: f64) {
        let mut random = Random::new(self.counts.steps + self.counts.rejected);
        // Each value moves by its last digit at least.
        let mut nudge = || random.between(-1.0, 1.0).signum() * random.between(1.0, 2.0);
        let (layout, at) = (self.at.dynamics.layout(), &mut self.at);
        let count = layout.level(Level::Velocity).len();
        let mut rates = |share: f64| {
            at.return_to();
            at.dynamics.frame_mut()[..=layout.time()].iter_mut().for_each(|value| *value *= 1.0 + share * nudge());
            at.dynamics.refresh_inputs();
            at.dynamics.accelerate()[..count].to_vec()
        };
        let here = rates(0.0);
        let sample =
            |_| rates(f64::EPSILON).iter().zip(&here).map(|(there, here)| 3.0 * (there - here)).collect::<Vec<f64>>();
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
