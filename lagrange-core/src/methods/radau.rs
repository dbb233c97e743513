//! Radau IIA of order 5, with the error estimate of Hairer and Wanner, *Solving Ordinary Differential Equations II*,
//! section IV.8. The unknowns of Newton's method are the three stages' accelerations.

use super::{Step, Stepper, Tolerance, by_power, collocation_weights, interpolate};
use crate::dynamics::Dynamics;
use nalgebra::{DMatrix, DVector, Matrix3};

const ROOT_6: f64 = 2.449_489_742_783_178;
const POINTS: [f64; 3] = [(4.0 - ROOT_6) / 10.0, (4.0 + ROOT_6) / 10.0, 1.0];
/// The real eigenvalue of the method's matrix.
const GAMMA: f64 = 0.274_888_829_595_677_3;
const ERROR: [f64; 3] = [(-13.0 - 7.0 * ROOT_6) / 3.0, (-13.0 + 7.0 * ROOT_6) / 3.0, -1.0 / 3.0];

pub struct Radau {
    weights: Matrix3<f64>,
    /// The last attempt's change of the state up to each stage, as columns.
    changes: DMatrix<f64>,
}

/// The accelerations' derivatives by the state. A closure's share in them can only be had by differences.
fn jacobian(dynamics: &mut Dynamics, step: &Step) -> Option<DMatrix<f64>> {
    let (n, inputs) = (dynamics.layout.n, dynamics.layout.inputs());
    dynamics.place(step.time, &step.from);
    let all = dynamics.sensitivity(0..inputs.end).ok()?;
    let mut jacobian: DMatrix<f64> = all.view((0, 0), (n, 2 * n)).into();
    let given = DVector::from_column_slice(&dynamics.frame[inputs.clone()]);
    for entry in (0..2 * n).filter(|_| !inputs.is_empty()) {
        let nudge = 1e-7 * (step.from[entry].abs() + 1e-3);
        dynamics.frame[entry] += nudge;
        dynamics.refresh_inputs();
        let response = (DVector::from_column_slice(&dynamics.frame[inputs.clone()]) - &given) / nudge;
        jacobian.column_mut(entry).gemv(1.0, &all.view((0, inputs.start), (n, inputs.len())), &response, 1.0);
        dynamics.place(step.time, &step.from);
    }
    Some(jacobian)
}

fn accelerations(dynamics: &mut Dynamics, time: f64, state: &DVector<f64>) -> DVector<f64> {
    dynamics.place(time, state.as_slice());
    DVector::from_column_slice(&dynamics.accelerate()[..state.len() / 2])
}

impl Radau {
    pub fn new() -> Radau {
        Radau {
            weights: Matrix3::from_fn(|i, j| collocation_weights(POINTS, POINTS[i])[j]),
            changes: DMatrix::zeros(0, 0),
        }
    }

    /// The change of the state up to each stage, for these accelerations at the stages.
    fn changes(&self, stages: &DMatrix<f64>, velocities: &[f64], length: f64) -> DMatrix<f64> {
        let (n, weights) = (stages.nrows(), self.weights.transpose() * length);
        let (gained, travelled) = (stages * weights, stages * weights * weights);
        DMatrix::from_fn(2 * n, 3, |i, k| {
            if i < n { travelled[(i, k)] + POINTS[k] * length * velocities[i] } else { gained[(i - n, k)] }
        })
    }

    /// The error over what is allowed, or `None` if Newton's method does not converge.
    fn solve(&mut self, dynamics: &mut Dynamics, step: &Step, tolerance: &Tolerance) -> Option<f64> {
        let (n, h, from) = (dynamics.layout.n, step.length, DVector::from_column_slice(&step.from));
        let jacobian = jacobian(dynamics, step)?;
        let (by_position, by_velocity) = (jacobian.columns(0, n), jacobian.columns(n, n));
        let (once, twice) = (self.weights * h, self.weights * self.weights * h * h);
        let newton =
            (DMatrix::identity(3 * n, 3 * n) - once.kronecker(&by_velocity) - twice.kronecker(&by_position)).lu();
        let (mut stages, mut before) = (DMatrix::zeros(n, 3), f64::INFINITY);
        let wanted = (10.0 * f64::EPSILON / tolerance.relative).max(tolerance.relative.sqrt().min(0.03));
        for round in 0.. {
            self.changes = self.changes(&stages, &step.from[n..], h);
            if before <= wanted {
                break;
            }
            let mut misfit = -&stages;
            for (k, point) in POINTS.iter().enumerate() {
                misfit.column_mut(k).axpy(
                    1.0,
                    &accelerations(dynamics, step.time + point * h, &(&from + self.changes.column(k))),
                    1.0,
                );
            }
            let correction = DMatrix::from_column_slice(
                n,
                3,
                newton.solve(&DVector::from_column_slice(misfit.as_slice()))?.as_slice(),
            );
            let moved = self.changes(&correction, &vec![0.0; n], h);
            let size =
                moved.column_iter().map(|column| tolerance.norm(column.iter().copied(), &step.from)).sum::<f64>() / 3.0;
            // Corrections that stall well within the tolerance are the rounding of stiff forces.
            let stalled = round > 1 && size > 0.7 * before;
            if size.is_nan() || round > 12 || stalled && size > 0.3 {
                return None;
            }
            (stages, before) = (stages + correction, if stalled { 0.0 } else { size });
        }
        let g = GAMMA * h;
        let filter = (DMatrix::identity(n, n) - by_velocity * g - by_position * (g * g)).lu();
        let defect = &self.changes * DVector::from_column_slice(&ERROR) * GAMMA;
        let sizes: Vec<f64> = (0..2 * n).map(|i| from[i].abs().max((from[i] + self.changes[(i, 2)]).abs())).collect();
        let mut error = DVector::zeros(2 * n);
        // The second round damps the estimate of stiff components.
        for _ in 0..2 {
            let state = &from + &error;
            let top = defect.rows(0, n) + state.rows(n, n) * g;
            let bottom = filter
                .solve(&(defect.rows(n, n) + (accelerations(dynamics, step.time, &state) + by_position * &top) * g))?;
            error = DVector::from_fn(2 * n, |i, _| if i < n { top[i] + g * bottom[i] } else { bottom[i - n] });
            if tolerance.norm(error.iter().copied(), &sizes) < 1.0 {
                break;
            }
        }
        Some(tolerance.norm(error.iter().copied(), &sizes)).filter(|error| !error.is_nan())
    }
}

impl Stepper for Radau {
    fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, tolerance: &Tolerance) -> (bool, f64) {
        let Some(error) = self.solve(dynamics, step, tolerance) else { return (false, step.length / 2.0) };
        step.to.iter_mut().enumerate().for_each(|(i, end)| *end = step.from[i] + self.changes[(i, 2)]);
        (error < 1.0, step.length * (0.85 / error.sqrt().sqrt()).clamp(0.2, 8.0))
    }

    fn polynomial(&mut self, _: &mut Dynamics, step: &Step) -> Vec<f64> {
        by_power(step.from.len(), 4, |i| {
            let row = self.changes.row(i);
            let mut polynomial = interpolate(&[0.0, POINTS[0], POINTS[1], 1.0], &[0.0, row[0], row[1], row[2]]);
            polynomial[0] = step.from[i];
            polynomial
        })
    }
}
