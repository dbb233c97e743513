//! Gauss–Legendre collocation of order 6 in positions and momenta, where it is symplectic for any Lagrangian.
//!
//! The stages' velocities are iterated until their momenta fit, down to rounding: an iteration that is cut short would
//! let the energy drift.

use super::{Step, Stepper, Tolerance, by_power, collocation_weights};
use crate::dynamics::{Dynamics, largest};
use lagrange_tape::Quantity;

const SPREAD: f64 = 0.387_298_334_620_741_7;
/// The three stages, then the end of the step, which takes part in the iteration like a stage without weight.
const POINTS: [f64; 4] = [0.5 - SPREAD, 0.5, 0.5 + SPREAD, 1.0];

pub struct Gauss {
    weights: [[f64; 3]; 4],
}

impl Gauss {
    pub fn new() -> Gauss {
        Gauss { weights: POINTS.map(|upper| collocation_weights([POINTS[0], POINTS[1], POINTS[2]], upper)) }
    }

    fn solve(&self, dynamics: &mut Dynamics, step: &mut Step) -> Option<()> {
        let (n, h, from) = (dynamics.layout.n, step.length, &step.from);
        dynamics.place(step.time, from);
        let inverse = dynamics.jacobian(Quantity::Momenta, n..2 * n).rows(0, n).clone_owned().try_inverse()?;
        let (momenta, accelerations) = (dynamics.get(Quantity::Momenta)[..n].to_vec(), dynamics.accelerate().to_vec());
        let mut states = POINTS.map(|point| {
            (0..2 * n)
                .map(|i| from[i] + if i < n { 0.0 } else { point * h * accelerations[i - n] })
                .collect::<Vec<f64>>()
        });
        // Each stage's momenta, then their rates.
        let mut found = [0; 4].map(|_| vec![0.0; 2 * n]);
        let (mut misfit, mut before) = (vec![0.0; n], f64::INFINITY);
        for _ in 0..200 {
            let gained = |k: usize, stages: &[Vec<f64>; 4], i: usize| {
                h * (0..3).map(|j| self.weights[k][j] * stages[j][n + i]).sum::<f64>()
            };
            for k in 0..4 {
                (0..n).for_each(|i| states[k][i] = from[i] + gained(k, &states, i));
                dynamics.place(step.time + POINTS[k] * h, &states[k]);
                found[k].copy_from_slice(dynamics.get(Quantity::Momenta));
            }
            let mut change = 0.0;
            for k in 0..4 {
                (0..n).for_each(|i| misfit[i] = (momenta[i] - found[k][i]) + gained(k, &found, i));
                for i in 0..n {
                    let correction: f64 = (0..n).map(|j| inverse[(i, j)] * misfit[j]).sum();
                    states[k][n + i] += correction;
                    change += correction.abs();
                }
            }
            let speed = largest(&states[3][n..]).max(largest(&from[n..]));
            if change == 0.0 || change >= before && change < 1e-12 * (speed + largest(&from[..n]) / h) {
                step.to.copy_from_slice(&states[3]);
                return Some(());
            }
            before = Some(change).filter(|change| change.is_finite())?;
        }
        None
    }
}

impl Stepper for Gauss {
    fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, _: &Tolerance) -> (bool, f64) {
        if self.solve(dynamics, step).is_some() { (true, f64::INFINITY) } else { (false, 0.0) }
    }

    /// Hermite's quintic through the positions, velocities and accelerations at both ends, and its derivative.
    fn polynomial(&mut self, dynamics: &mut Dynamics, step: &Step) -> Vec<f64> {
        let (n, h, Step { from, to, .. }) = (dynamics.layout.n, step.length, step);
        let [first, last] = [(0.0, from), (h, to)].map(|(offset, state)| {
            dynamics.place(step.time + offset, state);
            dynamics.accelerate().to_vec()
        });
        by_power(2 * n, 6, |entry| {
            let i = entry % n;
            let (v, a) = (h * from[n + i], h * h * first[i]);
            let (dq, dv, da) = (to[i] - from[i] - v - a / 2.0, h * to[n + i] - v - a, h * h * last[i] - a);
            let c = [
                from[i],
                v,
                a / 2.0,
                10.0 * dq - 4.0 * dv + da / 2.0,
                7.0 * dv - 15.0 * dq - da,
                6.0 * dq - 3.0 * dv + da / 2.0,
            ];
            if entry < n { c.into() } else { (1..6).map(|power| power as f64 * c[power] / h).collect() }
        })
    }
}
