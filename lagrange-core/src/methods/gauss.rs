//! Gauss–Legendre collocation of order 6 in positions and momenta, where it is symplectic for any Lagrangian.
//!
//! The stages' velocities are iterated until their momenta fit, down to rounding: an iteration that is cut short would
//! let the energy drift.

use super::{Attempt, Step, collocation_weights};
use crate::dynamics::Dynamics;
use crate::linear::Factored;
use crate::scale::{MET, Scale};
use lagrange_tape::Quantity;

const SPREAD: f64 = 0.387_298_334_620_741_7;
/// The three stages, then the end of the step, which takes part in the iteration like a stage without weight.
const POINTS: [f64; 4] = [0.5 - SPREAD, 0.5, 0.5 + SPREAD, 1.0];

#[derive(Clone)]
pub struct Gauss {
    weights: [[f64; 3]; 4],
}

impl Gauss {
    pub fn new() -> Gauss {
        Gauss { weights: POINTS.map(|upper| collocation_weights([POINTS[0], POINTS[1], POINTS[2]], upper)) }
    }

    /// The state after a step of length `h`, unless the iteration does not converge. Counts its evaluations.
    fn solve(&self, dynamics: &mut Dynamics, time: f64, h: f64, from: &[f64], count: &mut u64) -> Option<Vec<f64>> {
        let n = dynamics.layout().n;
        dynamics.place(time, from);
        let mass = dynamics.mass_matrix();
        // In units of equal inertia the coordinates can be compared.
        let weights: Vec<f64> = mass
            .diagonal()
            .iter()
            .map(|&inertia| if inertia == 0.0 { mass.amax() } else { inertia.abs() }.sqrt())
            .collect();
        let size = |values: &[f64]| {
            values.iter().zip(&weights).fold(0.0, |most, (value, weight)| (value * weight).abs().max(most))
        };
        let inverse = Factored::new(mass).inverse()?;
        let (momenta, accelerations) = (dynamics.get(Quantity::Momenta)[..n].to_vec(), dynamics.accelerate().to_vec());
        let mut states = POINTS.map(|point| {
            let mut state = from.to_vec();
            state[n..]
                .iter_mut()
                .zip(&accelerations)
                .for_each(|(velocity, acceleration)| *velocity += point * h * acceleration);
            state
        });
        // Each stage's momenta, then their rates.
        let mut found = [0; 4].map(|_| vec![0.0; from.len()]);
        let (mut misfit, mut before) = (vec![0.0; n], f64::INFINITY);
        for _ in 0..200 {
            let gained = |k: usize, stages: &[Vec<f64>; 4], i: usize| {
                h * (0..3).map(|j| self.weights[k][j] * stages[j][n + i]).sum::<f64>()
            };
            for k in 0..4 {
                (0..n).for_each(|i| states[k][i] = from[i] + gained(k, &states, i));
                dynamics.place(time + POINTS[k] * h, &states[k]);
                found[k].copy_from_slice(dynamics.get(Quantity::Momenta));
            }
            *count += 4;
            let mut change = 0.0;
            for k in 0..4 {
                (0..n).for_each(|i| misfit[i] = (momenta[i] - found[k][i]) + gained(k, &found, i));
                for i in 0..n {
                    let correction: f64 = (0..n).map(|j| inverse[(i, j)] * misfit[j]).sum();
                    states[k][n + i] += correction;
                    change += weights[i] * correction.abs();
                }
            }
            let speed = size(&states[3][n..]).max(size(&from[n..])) + size(from) / h;
            if change == 0.0 || change >= before && change < MET * speed {
                return states.into_iter().next_back();
            }
            before = Some(change).filter(|change| change.is_finite())?;
        }
        None
    }

    /// A controlled step is held against two of half its length.
    pub fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, scale: &Scale) -> Attempt {
        let (mut evaluations, time, length) = (0, step.time, step.length);
        let mut solve = |time, length, from: &[f64]| self.solve(dynamics, time, length, from, &mut evaluations);
        let Some(whole) = solve(time, length, &step.from) else {
            return Attempt::rejected(if step.is_controlled { length / 4.0 } else { 0.0 }, evaluations);
        };
        if !step.is_controlled {
            step.to = whole;
            return Attempt { is_accepted: true, next_length: f64::INFINITY, evaluations };
        }
        let halves =
            solve(time, length / 2.0, &step.from).and_then(|middle| solve(time + length / 2.0, length / 2.0, &middle));
        let Some(halves) = halves else { return Attempt::rejected(length / 4.0, evaluations) };
        let error = scale.norm(whole.iter().zip(&halves).map(|(a, b)| (a - b) / 63.0), &halves);
        step.to = halves;
        Attempt {
            is_accepted: error < 1.0,
            next_length: length * (0.8 * error.powf(-1.0 / 7.0)).clamp(0.2, 5.0),
            evaluations,
        }
    }
}

/// Hermite's quintic through the positions, velocities and accelerations at both ends, and its derivative.
pub fn polynomial(dynamics: &mut Dynamics, step: &Step) -> Vec<f64> {
    let (n, h, Step { from, to, .. }) = (dynamics.layout().n, step.length, step);
    let [first, last] = [(0.0, from), (h, to)].map(|(offset, state)| {
        dynamics.place(step.time + offset, state);
        dynamics.accelerate().to_vec()
    });
    let mut out = vec![0.0; 6 * from.len()];
    for i in 0..n {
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
        (0..6).for_each(|power| out[power * from.len() + i] = c[power]);
        (1..6).for_each(|power| out[(power - 1) * from.len() + n + i] = power as f64 * c[power] / h);
    }
    out
}
