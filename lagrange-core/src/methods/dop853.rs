//! Dormand and Prince's method of order 8, written once for single numbers, lanes and dual numbers.

use super::tableau::{A, C, D, E};
use super::{Attempt, Step};
use crate::backend::{Kernel, Number, accelerated};
use crate::dynamics::Dynamics;
use crate::scale::Scale;
use lagrange_tape::{Interval, Layout, Real, Unary};

/// The stages that the step's end is made of. The others are of low order.
const WEIGHTED: [usize; 8] = [0, 5, 6, 7, 8, 9, 10, 11];

/// The right-hand side.
pub trait Field<T> {
    /// The start of the frame, to write a state and a time into, and the unknowns that were computed last.
    fn parts(&mut self) -> (&mut [T], &[T]);
    fn evaluate(&mut self, stage: usize);
}

impl<T: Number> Field<T> for (&mut Kernel<T>, &mut [T]) {
    #[inline(always)]
    fn parts(&mut self) -> (&mut [T], &[T]) {
        (self.1, self.0.out())
    }

    #[inline(always)]
    fn evaluate(&mut self, _: usize) {
        self.0.call(self.1);
    }
}

impl Field<f64> for Dynamics<'_> {
    fn parts(&mut self) -> (&mut [f64], &[f64]) {
        let first = self.layout().unknowns().start;
        let (frame, unknowns) = self.frame_mut().split_at_mut(first);
        (frame, unknowns)
    }

    fn evaluate(&mut self, _: usize) {
        self.refresh_inputs();
        self.accelerate();
    }
}

/// One coordinate's velocity and acceleration at each stage.
#[derive(Clone)]
struct Slopes<T> {
    velocity: [T; 16],
    acceleration: [T; 16],
}

#[derive(Clone)]
pub struct Stages<T> {
    layout: Layout,
    coordinates: Vec<Slopes<T>>,
    /// Each first-order state's rate at each stage.
    rates: Vec<[T; 16]>,
}

/// The latest stage comes last, as it is the one that is waited for.
#[inline(always)]
fn combine<T: Real, const COUNT: usize>(weights: &[f64; 16], slopes: &[T; 16]) -> T {
    let mut sum = slopes[0] * T::splat(weights[0]);
    macro_rules! terms {
        ($($j:literal)*) => { $(if $j < COUNT && weights[$j] != 0.0 { sum = slopes[$j].fma(T::splat(weights[$j]), sum); })* };
    }
    terms!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    sum
}

/// A stage's share in an integral over the step.
#[inline(always)]
pub fn weight(stage: usize) -> f64 {
    A[12][stage]
}

/// Some stages that spread over the step, each after its fraction.
pub const IN_ORDER: [(f64, usize); 5] = [(0.0, 0), (C[6], 6), (C[9], 9), (C[10], 10), (1.0, 12)];

/// The integral over a step of what has these values at its stages, and the error of that.
#[inline(always)]
pub fn integral<T: Real>(values: &[T; 16], length: T) -> (T, T) {
    let (fifth, third) = (combine::<T, 12>(&E[0], values), combine::<T, 12>(&E[1], values));
    let both = fifth.fma(fifth, third * third * T::splat(0.01)).unary(Unary::Sqrt) + T::splat(f64::MIN_POSITIVE);
    (length * combine::<T, 12>(&A[12], values), length * fifth * (fifth / both))
}

impl<T: Real> Stages<T> {
    pub fn new(layout: Layout) -> Self {
        let zeros = [T::splat(0.0); 16];
        let coordinates = vec![Slopes { velocity: zeros, acceleration: zeros }; layout.n];
        Stages { layout, coordinates, rates: vec![zeros; layout.states] }
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U + Copy) -> Stages<U> {
        let both = |own: &Slopes<T>| Slopes {
            velocity: own.velocity.map(convert),
            acceleration: own.acceleration.map(convert),
        };
        let rates = self.rates.iter().map(|rates| rates.map(convert)).collect();
        Stages { layout: self.layout, coordinates: self.coordinates.iter().map(both).collect(), rates }
    }

    /// Visits each entry of the state with its rate at each stage.
    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(usize, &[T; 16])) {
        for (i, slopes) in self.coordinates.iter().enumerate() {
            visit(i, &slopes.velocity);
            visit(self.layout.velocities().start + i, &slopes.acceleration);
        }
        for (entry, rates) in self.layout.first_order().zip(&self.rates) {
            visit(entry, rates);
        }
    }

    /// Changes each entry's rate at stage 0, given the entry and its rate at the end of the last step.
    #[inline(always)]
    pub fn restart(&mut self, mut change: impl FnMut(usize, &mut T, T)) {
        for (i, Slopes { velocity, acceleration }) in self.coordinates.iter_mut().enumerate() {
            let ends = (velocity[12], acceleration[12]);
            change(i, &mut velocity[0], ends.0);
            change(self.layout.velocities().start + i, &mut acceleration[0], ends.1);
        }
        for (entry, rates) in self.layout.first_order().zip(&mut self.rates) {
            let end = rates[12];
            change(entry, &mut rates[0], end);
        }
    }

    /// Evaluates stage 0.
    #[inline(always)]
    pub fn begin(&mut self, field: &mut impl Field<T>, time: T, state: &[T]) {
        let (frame, layout) = (field.parts().0, self.layout);
        frame[layout.state()].copy_from_slice(state);
        frame[layout.time()] = time;
        field.evaluate(0);
        self.coordinates
            .iter_mut()
            .zip(&state[layout.velocities()])
            .for_each(|(slopes, &value)| slopes.velocity[0] = value);
        self.collect(field, 0);
    }

    #[inline(always)]
    fn collect(&mut self, field: &mut impl Field<T>, stage: usize) {
        let (accelerations, rates) = field.parts().1.split_at(self.coordinates.len());
        for (slopes, &acceleration) in self.coordinates.iter_mut().zip(accelerations) {
            slopes.acceleration[stage] = acceleration;
        }
        for (slopes, &rate) in self.rates.iter_mut().zip(rates) {
            slopes[stage] = rate;
        }
    }

    /// Evaluates stage `S`, and on the way collects the unknowns of the stage before.
    #[inline(always)]
    fn stage<const S: usize>(&mut self, field: &mut impl Field<T>, time: T, length: T, state: &[T]) {
        let (n, (frame, latest), collects) = (self.coordinates.len(), field.parts(), S != 1 && S != 13);
        let ((positions, rest), (from_positions, from_rest)) = (frame.split_at_mut(n), state.split_at(n));
        let (velocities, from_velocities, accelerations) = (&mut rest[..n], &from_rest[..n], &latest[..n]);
        for (i, slopes) in self.coordinates.iter_mut().enumerate() {
            if collects {
                slopes.acceleration[S - 1] = accelerations[i];
            }
            positions[i] = combine::<T, S>(&A[S], &slopes.velocity).fma(length, from_positions[i]);
            slopes.velocity[S] = combine::<T, S>(&A[S], &slopes.acceleration).fma(length, from_velocities[i]);
            velocities[i] = slopes.velocity[S];
        }
        for (i, slopes) in self.rates.iter_mut().enumerate() {
            if collects {
                slopes[S - 1] = latest[n + i];
            }
            rest[n + i] = combine::<T, S>(&A[S], slopes).fma(length, from_rest[n + i]);
        }
        frame[state.len()] = length.fma(T::splat(C[S]), time);
        field.evaluate(S);
    }

    /// From stage 0 to the end of the step, which is left in the frame.
    #[inline(always)]
    pub fn advance(&mut self, field: &mut impl Field<T>, time: T, length: T, state: &[T]) {
        macro_rules! stages {
            ($($s:literal)*) => { $(self.stage::<$s>(field, time, length, state);)* };
        }
        stages!(1 2 3 4 5 6 7 8 9 10 11 12);
        self.collect(field, 12);
    }

    /// The step's error over what is allowed, and the factor for the next length. Neither is ever NaN.
    #[inline(always)]
    pub fn judge(&self, length: T, from: &[T], to: &[T], scale: &Scale<T>) -> (T, T) {
        let (mut fifth, mut third) = (T::splat(0.0), T::splat(0.0));
        self.each(
            #[inline(always)]
            |entry, slopes| {
                let reached = from[entry].unary(Unary::Abs).greater(to[entry].unary(Unary::Abs));
                // An entry that stays at 0 has no error, however long the step.
                let weight = (length / scale.allowed(entry, reached)).lesser(T::splat(f64::MAX));
                let (high, low) = (weight * combine::<T, 12>(&E[0], slopes), weight * combine::<T, 12>(&E[1], slopes));
                (fifth, third) = (high.fma(high, fifth), low.fma(low, third));
            },
        );
        let both = third.fma(T::splat(0.01), fifth).fma(T::splat(from.len() as f64), T::splat(1e-300));
        let error = (fifth / both.unary(Unary::Sqrt)).lesser(T::splat(1e300));
        let factor = T::splat(0.9) / error.unary(Unary::Sqrt).unary(Unary::Sqrt).unary(Unary::Sqrt);
        (error, factor.greater(T::splat(0.2)).lesser(T::splat(10.0)))
    }

    /// Writes an accepted step's polynomial, as [`super::Stepper::polynomial`] gives it. That takes three more stages.
    #[inline(always)]
    pub fn polynomial(&mut self, field: &mut impl Field<T>, time: T, length: T, from: &[T], to: &[T], out: &mut [T]) {
        self.stage::<13>(field, time, length, from);
        self.stage::<14>(field, time, length, from);
        self.stage::<15>(field, time, length, from);
        self.collect(field, 15);
        self.each(
            #[inline(always)]
            |entry, slopes| {
                let (change, zero) = (to[entry] - from[entry], T::splat(0.0));
                let bend = T::splat(2.0) * change - length * (slopes[0] + slopes[12]);
                let mut nested = [from[entry], change, length * slopes[0] - change, bend, zero, zero, zero, zero];
                for k in 0..4 {
                    nested[4 + k] = length * combine::<T, 16>(&D[k], slopes);
                }
                // Multiplies out n₀ + θ(n₁ + (1 − θ)(n₂ + θ(n₃ + …))) from the inside.
                let mut c = [zero; 8];
                for (k, term) in nested.into_iter().enumerate().rev() {
                    for power in (1..8).rev() {
                        c[power] = if k % 2 == 0 { c[power - 1] } else { c[power] - c[power - 1] };
                    }
                    c[0] = if k % 2 == 0 { term } else { c[0] + term };
                }
                for power in 0..8 {
                    out[from.len() * power + entry] = c[power];
                }
            },
        );
    }

    /// Bounds the state over an accepted step. An entry whose rate stays within a range strays from its chord by at most
    /// a quarter of that range times the length. Twice that allows for rates between the stages.
    #[inline(always)]
    pub fn enclose(&self, length: T, from: &[T], to: &[T], bounds: &mut [Interval<T>]) {
        self.each(
            #[inline(always)]
            |entry, slopes| {
                let mut rates = Interval::point(slopes[0]);
                for stage in WEIGHTED {
                    rates = rates.including(slopes[stage]);
                }
                let (ends, margin) =
                    (Interval::between(from[entry], to[entry]), T::splat(0.5) * length * rates.width());
                bounds[entry] = Interval { low: ends.low - margin, high: ends.high + margin };
            },
        );
    }
}

#[derive(Clone)]
pub struct Dop853 {
    stages: Stages<f64>,
    was_rejected: bool,
    /// The length that the last accepted step should have had.
    last_ideal: f64,
}

impl Dop853 {
    pub fn new(layout: Layout) -> Dop853 {
        Dop853 { stages: Stages::new(layout), was_rejected: false, last_ideal: 0.0 }
    }

    #[inline(always)]
    fn attempt_in(&mut self, field: &mut impl Field<f64>, step: &mut Step, scale: &Scale) -> Attempt {
        if step.continues {
            self.stages.restart(|_, first, last| *first = last);
        } else {
            self.stages.begin(field, step.time, &step.from);
        }
        self.stages.advance(field, step.time, step.length, &step.from);
        step.to.copy_from_slice(&field.parts().0[..step.from.len()]);
        let (error, factor) = self.stages.judge(step.length, &step.from, &step.to, scale);
        let is_cautious = std::mem::replace(&mut self.was_rejected, error >= 1.0);
        let mut next_length = step.length * if is_cautious { factor.min(1.0) } else { factor };
        if error < 1.0 {
            // Where the ideal length is falling, it is taken to go on falling (Gustafsson), which saves rejections.
            let ideal = step.length * factor;
            let trend = ideal / std::mem::replace(&mut self.last_ideal, ideal);
            next_length = if factor < 2.0 { next_length.min(ideal * trend.max(0.75)) } else { next_length };
        }
        Attempt { is_accepted: error < 1.0, next_length, evaluations: 13 - u64::from(step.continues) }
    }

    pub fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, scale: &Scale) -> Attempt {
        match dynamics.direct() {
            Some(mut field) => accelerated(
                #[inline(always)]
                || self.attempt_in(&mut field, step, scale),
            ),
            None => accelerated(
                #[inline(always)]
                || self.attempt_in(dynamics, step, scale),
            ),
        }
    }

    pub fn enclose(&self, step: &Step, bounds: &mut [Interval]) {
        self.stages.enclose(step.length, &step.from, &step.to, bounds);
    }

    pub fn polynomial(&mut self, dynamics: &mut Dynamics, step: &Step) -> Vec<f64> {
        let Step { time, length, from, to, .. } = step;
        let mut out = vec![0.0; 8 * from.len()];
        accelerated(
            #[inline(always)]
            || self.stages.polynomial(dynamics, *time, *length, from, to, &mut out),
        );
        out
    }
}
