//! An entry's own size is not always a fair measure of its error. It may have none yet, or be nothing but the rounding of
//! forces that cancel, or its formula may need more digits. Steps that keep failing are the sign of all three, so the
//! cost of looking is paid only then.

use super::Integrator;
use super::control::TROUBLE;
use crate::dynamics::{Digits, Frame};
use crate::methods::Stepper;
use crate::scale::{FAINT, ROUNDING, Scale, largest, largest_in_units};
use lagrange_tape::{Interval, Layout, Level, Quantity, Random};

/// The error that is allowed in the velocity of a coordinate that started at rest.
#[derive(Clone)]
struct Floor {
    coordinate: usize,
    /// Whether it has had no motion or place of its own, so that it is measured against the others.
    is_faint: bool,
    absolute: f64,
    per_time: f64,
}

#[derive(Clone)]
pub struct Rounding {
    /// Samples of what rounding does to the accelerations and first-order rates, while that passes the tolerance.
    noise: Vec<Vec<f64>>,
    floors: Vec<Floor>,
    /// Each coordinate's unit of equal inertia, once the floors are in use.
    units: Vec<f64>,
    longest_step: f64,
    troubles: u32,
}

impl Rounding {
    /// For a run that starts at this frame.
    pub fn new(frame: &Frame) -> Rounding {
        let floor =
            |i: usize| Floor { coordinate: i, is_faint: frame.coordinates()[i] == 0.0, absolute: 0.0, per_time: 0.0 };
        let floors = frame.layout().coordinates().filter(|&i| frame.velocities()[i] == 0.0).map(floor).collect();
        Rounding { noise: Vec::new(), floors, units: Vec::new(), longest_step: 0.0, troubles: 0 }
    }

    #[inline]
    pub fn is_noisy(&self) -> bool {
        !self.noise.is_empty()
    }

    /// Sets the floors for a step of this length.
    #[inline]
    pub fn apply_floors(&self, scale: &mut Scale, layout: Layout, length: f64) {
        for floor in if self.units.is_empty() { &[] } else { &self.floors[..] } {
            let speed = floor.absolute.max(floor.per_time * length);
            scale.set_floor(layout.velocities().start + floor.coordinate, speed);
            scale.set_floor(floor.coordinate, speed * length);
        }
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
            self.control.length = self.control.step.length;
        }
        if rejections.is_multiple_of(TROUBLE) {
            self.look_into_trouble(self.control.step.length);
        }
    }

    /// For steps of this length.
    pub(super) fn look_into_trouble(&mut self, length: f64) {
        let (rounding, velocities) =
            (&mut self.control.rounding, &self.at.scale.sizes()[self.at.dynamics.layout().velocities()]);
        // A first step that was merely too long passes by itself.
        let has_no_size = rounding.troubles > 0 && velocities.contains(&0.0);
        rounding.floors.iter_mut().for_each(|floor| floor.is_faint |= velocities[floor.coordinate] == 0.0);
        rounding.troubles += 1;
        // Checking costs many steps, and a formula without sharp terms is seldom the cause.
        if rounding.troubles.is_power_of_two() && (rounding.troubles > 2 || has_no_size) || self.is_sharp() {
            self.review_digits();
        }
        self.review_floors(length, has_no_size);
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

    /// A faint coordinate is measured against the others' motion. Any that started at rest is measured against the rounding
    /// of its own forces: as they are now, or at their greatest if they stay bounded for all time. Else it would be followed
    /// through every power of ten on the tail of a pulse.
    pub(super) fn review_floors(&mut self, length: f64, is_needed: bool) {
        let (layout, is_sharp) = (self.at.dynamics.layout(), self.is_sharp());
        let (at, Rounding { floors, units, .. }) = (&mut self.at, &mut self.control.rounding);
        if floors.is_empty() || !at.scale.follows_sizes() || units.is_empty() && !is_needed && !is_sharp {
            return;
        }
        at.return_to();
        if units.is_empty() {
            *units = at.dynamics.saddle().units().data.into();
        }
        let speed = largest_in_units(&at.scale.sizes()[layout.velocities()], units)
            .max(length * largest_in_units(at.dynamics.accelerate(), units));
        let mut frame = at.dynamics.frame().map(|value| Interval::around(value, f64::EPSILON * value.abs()));
        frame.unknowns_mut().fill(Interval::point(0.0));
        let now = at.dynamics.bounds(Quantity::Residual).call(&frame).to_vec();
        frame.set_time(Interval { low: at.time, high: f64::INFINITY });
        let (is_steady, ever) = (
            at.dynamics.mode().digits() == Digits::Plain && !is_sharp,
            at.dynamics.bounds(Quantity::Residual).call(&frame),
        );
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        for Floor { coordinate: i, is_faint, absolute, per_time } in floors {
            // A sharp term's rounding comes and goes, so that is left to the measure of noise.
            let terms = if is_steady && *is_faint { finite(now[*i].width()) } else { 0.0 };
            *per_time = terms.max(finite(ROUNDING * ever[*i].size().high)) * units[*i] * units[*i];
            *absolute = if *is_faint { finite(at.scale.tolerance() * FAINT * speed * units[*i]) } else { 0.0 };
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
        let sample = |_| {
            rates(1.5 * f64::EPSILON).iter().zip(&here).map(|(there, here)| 2.0 * (there - here)).collect::<Vec<f64>>()
        };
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
