//! The largest Lyapunov exponent: each step is taken again in dual numbers, which solves the tangent equations.

use crate::dynamics::Dynamics;
use crate::kernel::Kernel;
use crate::methods::dop853::{Slopes, Stages};
use crate::methods::{Step, Tolerance};
use crate::simd::accelerated;
use crate::{Error, Method, Result};
use lagrange_tape::{Dual, Quantity, Random, Real};

pub struct Tangent {
    /// Of length 1.
    direction: Vec<f64>,
    log_growth: f64,
    elapsed: f64,
    kernel: Kernel<Dual>,
    stages: Stages<Dual>,
}

impl Tangent {
    pub fn new(dynamics: &mut Dynamics, method: Method) -> Result<Tangent> {
        if !matches!(method, Method::Auto | Method::Dop853)
            || !dynamics.one_sided().is_empty()
            || dynamics.direct().is_none()
        {
            return Err(Error::input(
                "a Lyapunov exponent needs the method DOP853, a regular mass matrix, and no one-sided constraints or inputs from a closure",
            ));
        }
        let (instance, mut random) = (&dynamics.instance, Random::new(11));
        let mut tangent = Tangent {
            direction: dynamics.state().iter().map(|_| random.between(-1.0, 1.0)).collect(),
            log_growth: 0.0,
            elapsed: 0.0,
            kernel: Kernel::new(instance.program.routine(Quantity::Accelerations), &instance.parameters),
            stages: Stages::new(dynamics.layout.n),
        };
        tangent.normalize(dynamics);
        Ok(tangent)
    }

    /// Brings the direction onto the constraints at the frame and to length 1. Gives the length that it had.
    fn normalize(&mut self, dynamics: &mut Dynamics) -> f64 {
        // The first round mends the positions, and the second the velocities that depend on them.
        for _ in 0..if dynamics.layout.rows > 0 { 2 } else { 0 } {
            let change = dynamics.slope(Quantity::Projection, self.direction.iter().copied().enumerate());
            self.direction.iter_mut().zip(&change).for_each(|(entry, change)| *entry += change);
        }
        let length = self.direction.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        self.direction.iter_mut().for_each(|entry| *entry /= length);
        length
    }

    /// Gives the longest next step that the tangent allows, which matters where the motion itself is at rest.
    pub fn advance(&mut self, dynamics: &mut Dynamics, step: &Step, share: f64) -> f64 {
        let mut frame: Vec<Dual> = dynamics.frame.iter().map(|&value| Dual::splat(value)).collect();
        let state: Vec<Dual> =
            step.from.iter().zip(&self.direction).map(|(&value, &slope)| Dual { value, slope }).collect();
        let (time, length, mut field) =
            (Dual::splat(step.time), Dual::splat(share * step.length), (&mut self.kernel, &mut frame[..]));
        accelerated(
            #[inline(always)]
            || {
                self.stages.begin(&mut field, time, &state);
                self.stages.advance(&mut field, time, length, &state);
            },
        );
        for (i, end) in frame[..=state.len()].iter().enumerate() {
            dynamics.frame[i] = end.value;
        }
        self.direction.iter_mut().zip(&frame).for_each(|(entry, end)| *entry = end.slope);
        let slopes = |stage: &Slopes<Dual>| Slopes {
            velocity: stage.velocity.map(|dual| dual.slope),
            acceleration: stage.acceleration.map(|dual| dual.slope),
        };
        let tolerance = Tolerance { relative: 1e-7, absolute: vec![1e-7; state.len()] };
        let growth = Stages(self.stages.0.iter().map(slopes).collect())
            .judge(length.value, &self.direction, &self.direction, &tolerance)
            .1;
        self.log_growth += self.normalize(dynamics).ln();
        self.elapsed += length.value;
        step.length * growth
    }

    pub fn exponent(&self) -> f64 {
        if self.elapsed > 0.0 { self.log_growth / self.elapsed } else { 0.0 }
    }
}
