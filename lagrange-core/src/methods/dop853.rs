//! Dormand and Prince's method of order 8, written once for single numbers, lanes and dual numbers.

use super::tableau::{A, C, D, E};
use super::{Step, Stepper, Tolerance};
use crate::dynamics::Dynamics;
use crate::kernel::{Kernel, Number};
use crate::simd::accelerated;
use lagrange_tape::{Real, Unary};

/// The right-hand side.
pub trait Field<T> {
    /// The start of the frame, to write a state and a time into, and the accelerations that were computed last.
    fn parts(&mut self) -> (&mut [T], &[T]);
    fn evaluate(&mut self);
}

impl<T: Number> Field<T> for (&mut Kernel<T>, &mut [T]) {
    #[inline(always)]
    fn parts(&mut self) -> (&mut [T], &[T]) {
        (self.1, &self.0.out)
    }

    #[inline(always)]
    fn evaluate(&mut self) {
        self.0.call(self.1);
    }
}

impl Field<f64> for Dynamics<'_> {
    fn parts(&mut self) -> (&mut [f64], &[f64]) {
        let (frame, unknowns) = self.frame.split_at_mut(self.layout.unknowns().start);
        (frame, unknowns)
    }

    fn evaluate(&mut self) {
        self.refresh_inputs();
        self.accelerate();
    }
}

/// One coordinate's velocity and acceleration at each stage.
#[derive(Clone)]
pub struct Slopes<T> {
    pub velocity: [T; 16],
    pub acceleration: [T; 16],
}

pub struct Stages<T>(pub Vec<Slopes<T>>);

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

impl<T: Real> Stages<T> {
    pub fn new(n: usize) -> Self {
        Stages(vec![Slopes { velocity: [T::splat(0.0); 16], acceleration: [T::splat(0.0); 16] }; n])
    }

    /// Evaluates stage 0.
    #[inline(always)]
    pub fn begin(&mut self, field: &mut impl Field<T>, time: T, state: &[T]) {
        let (frame, n) = (field.parts().0, self.0.len());
        frame[..2 * n].copy_from_slice(state);
        frame[2 * n] = time;
        field.evaluate();
        self.0.iter_mut().zip(&state[n..]).for_each(|(slopes, &velocity)| slopes.velocity[0] = velocity);
        self.collect(field, 0);
    }

    #[inline(always)]
    fn collect(&mut self, field: &mut impl Field<T>, stage: usize) {
        for (slopes, &acceleration) in self.0.iter_mut().zip(field.parts().1) {
            slopes.acceleration[stage] = acceleration;
        }
    }

    /// Evaluates stage `S`, and on the way collects the accelerations of the stage before.
    #[inline(always)]
    fn stage<const S: usize>(&mut self, field: &mut impl Field<T>, time: T, length: T, state: &[T]) {
        let (n, (frame, latest)) = (self.0.len(), field.parts());
        let (frame, state, latest) = (&mut frame[..=2 * n], &state[..2 * n], &latest[..n]);
        for (i, slopes) in self.0.iter_mut().enumerate() {
            if S != 1 && S != 13 {
                slopes.acceleration[S - 1] = latest[i];
            }
            frame[i] = combine::<T, S>(&A[S], &slopes.velocity).fma(length, state[i]);
            slopes.velocity[S] = combine::<T, S>(&A[S], &slopes.acceleration).fma(length, state[n + i]);
            frame[n + i] = slopes.velocity[S];
        }
        frame[2 * n] = length.fma(T::splat(C[S]), time);
        field.evaluate();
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
    pub fn judge(&self, length: T, from: &[T], to: &[T], tolerance: &Tolerance) -> (T, T) {
        let (n, mut fifth, mut third) = (self.0.len(), T::splat(0.0), T::splat(0.0));
        for (i, slopes) in self.0.iter().enumerate() {
            for (entry, slopes) in [(i, &slopes.velocity), (n + i, &slopes.acceleration)] {
                let size = from[entry].unary(Unary::Abs).greater(to[entry].unary(Unary::Abs));
                let weight =
                    T::splat(1.0) / size.fma(T::splat(tolerance.relative), T::splat(tolerance.absolute[entry]));
                let (high, low) = (weight * combine::<T, 12>(&E[0], slopes), weight * combine::<T, 12>(&E[1], slopes));
                (fifth, third) = (high.fma(high, fifth), low.fma(low, third));
            }
        }
        let spread = third.fma(T::splat(0.01), fifth).fma(T::splat(2.0 * n as f64), T::splat(1e-300));
        let error = (length * fifth / spread.unary(Unary::Sqrt)).lesser(T::splat(1e300));
        let factor = T::splat(0.9) / error.unary(Unary::Sqrt).unary(Unary::Sqrt).unary(Unary::Sqrt);
        (error, factor.greater(T::splat(0.2)).lesser(T::splat(10.0)))
    }
}

pub struct Dop853 {
    stages: Stages<f64>,
    rejected: bool,
}

impl Dop853 {
    pub fn new(n: usize) -> Dop853 {
        Dop853 { stages: Stages::new(n), rejected: false }
    }

    #[inline(always)]
    fn attempt_in(&mut self, field: &mut impl Field<f64>, step: &mut Step, tolerance: &Tolerance) -> (bool, f64) {
        if step.continues {
            self.stages.0.iter_mut().for_each(|slopes| {
                (slopes.velocity[0], slopes.acceleration[0]) = (slopes.velocity[12], slopes.acceleration[12])
            });
        } else {
            self.stages.begin(field, step.time, &step.from);
        }
        self.stages.advance(field, step.time, step.length, &step.from);
        step.to.copy_from_slice(&field.parts().0[..step.from.len()]);
        let (error, factor) = self.stages.judge(step.length, &step.from, &step.to, tolerance);
        let cautious = std::mem::replace(&mut self.rejected, error >= 1.0);
        (error < 1.0, step.length * if cautious { factor.min(1.0) } else { factor })
    }
}

impl Stepper for Dop853 {
    fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, tolerance: &Tolerance) -> (bool, f64) {
        match dynamics.direct() {
            Some(mut field) => accelerated(
                #[inline(always)]
                || self.attempt_in(&mut field, step, tolerance),
            ),
            None => accelerated(
                #[inline(always)]
                || self.attempt_in(dynamics, step, tolerance),
            ),
        }
    }

    fn polynomial(&mut self, dynamics: &mut Dynamics, step: &Step) -> Vec<f64> {
        let (n, Step { time, length, from, to, .. }) = (self.stages.0.len(), step);
        let mut out = vec![0.0; 16 * n];
        accelerated(
            #[inline(always)]
            || {
                self.stages.stage::<13>(dynamics, *time, *length, from);
                self.stages.stage::<14>(dynamics, *time, *length, from);
                self.stages.stage::<15>(dynamics, *time, *length, from);
                self.stages.collect(dynamics, 15);
                for entry in 0..2 * n {
                    let slopes =
                        if entry < n { &self.stages.0[entry].velocity } else { &self.stages.0[entry - n].acceleration };
                    let change = to[entry] - from[entry];
                    let mut nested = [
                        from[entry],
                        change,
                        length * slopes[0] - change,
                        2.0 * change - length * (slopes[0] + slopes[12]),
                        0.0,
                        0.0,
                        0.0,
                        0.0,
                    ];
                    for k in 0..4 {
                        nested[4 + k] = length * combine::<f64, 16>(&D[k], slopes);
                    }
                    // Multiplies out n₀ + θ(n₁ + (1 − θ)(n₂ + θ(n₃ + …))) from the inside.
                    let mut c = [0.0; 8];
                    for (k, term) in nested.into_iter().enumerate().rev() {
                        for power in (1..8).rev() {
                            c[power] = if k % 2 == 0 { c[power - 1] } else { c[power] - c[power - 1] };
                        }
                        c[0] = if k % 2 == 0 { term } else { c[0] + term };
                    }
                    (0..8).for_each(|power| out[2 * n * power + entry] = c[power]);
                }
            },
        );
        out
    }
}
