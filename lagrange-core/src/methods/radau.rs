//! Radau IIA of order 5, with the error estimate of Hairer and Wanner, *Solving Ordinary Differential Equations II*,
//! section IV.8. The unknowns of Newton's method are the three stages' accelerations and first-order rates.

use super::{Attempt, Step, by_power, collocation_weights, interpolate};
use crate::dynamics::Dynamics;
use crate::linear::Factored;
use crate::scale::{HALF_DIGITS, LEAST, Scale};
use lagrange_tape::Level;
use nalgebra::{DMatrix, DVector, Matrix3};

const ROOT_6: f64 = 2.449_489_742_783_178;
const POINTS: [f64; 3] = [(4.0 - ROOT_6) / 10.0, (4.0 + ROOT_6) / 10.0, 1.0];
/// The real eigenvalue of the method's matrix.
const GAMMA: f64 = 0.274_888_829_595_677_3;
const ERROR: [f64; 3] = [(-13.0 - 7.0 * ROOT_6) / 3.0, (-13.0 + 7.0 * ROOT_6) / 3.0, -1.0 / 3.0];

#[derive(Clone)]
pub struct Radau {
    weights: Matrix3<f64>,
    /// The last attempt's change of the state up to each stage, as columns.
    changes: DMatrix<f64>,
    /// Damps the stiff parts of an error, as the last attempt did.
    filter: Option<Factored>,
    evaluations: u64,
}

/// The derivatives of the accelerations and first-order rates by the state. A closure's share in them can only be had by
/// differences.
fn jacobian(dynamics: &mut Dynamics, step: &Step, scale: &Scale) -> Option<DMatrix<f64>> {
    let layout = dynamics.layout();
    dynamics.place(step.time, &step.from);
    let all = dynamics.sensitivity(0..layout.inputs().end).ok()?;
    let all = all.rows(0, layout.level(Level::Velocity).len());
    let mut jacobian: DMatrix<f64> = all.columns_range(layout.state()).into();
    let given = DVector::from_column_slice(dynamics.frame().inputs());
    for entry in layout.state().filter(|_| layout.inputs > 0) {
        let nudge = HALF_DIGITS * scale.size(entry) + LEAST.sqrt();
        dynamics.frame_mut()[entry] += nudge;
        dynamics.refresh_inputs();
        let response = (DVector::from_column_slice(dynamics.frame().inputs()) - &given) / nudge;
        jacobian.column_mut(entry).gemv(1.0, &all.columns_range(layout.inputs()), &response, 1.0);
        dynamics.place(step.time, &step.from);
    }
    Some(jacobian)
}

impl Radau {
    pub fn new() -> Radau {
        let weights = Matrix3::from_fn(|i, j| collocation_weights(POINTS, POINTS[i])[j]);
        Radau { weights, changes: DMatrix::zeros(0, 0), filter: None, evaluations: 0 }
    }

    fn slopes(&mut self, dynamics: &mut Dynamics, time: f64, state: &DVector<f64>) -> DVector<f64> {
        let count = dynamics.layout().level(Level::Velocity).len();
        self.evaluations += 1;
        dynamics.place(time, state.as_slice());
        DVector::from_column_slice(&dynamics.accelerate()[..count])
    }

    /// The change of the state up to each stage, for these unknowns at the stages.
    fn changes(&self, stages: &DMatrix<f64>, velocities: &[f64], length: f64) -> DMatrix<f64> {
        let (n, weights) = (velocities.len(), self.weights.transpose() * length);
        let (gained, travelled) = (stages * weights, stages * weights * weights);
        DMatrix::from_fn(n + stages.nrows(), 3, |i, k| {
            if i < n { travelled[(i, k)] + POINTS[k] * length * velocities[i] } else { gained[(i - n, k)] }
        })
    }

    /// The error over what is allowed, or `None` if Newton's method does not converge.
    fn solve(&mut self, dynamics: &mut Dynamics, step: &Step, scale: &Scale) -> Option<f64> {
        let (layout, h, from) = (dynamics.layout(), step.length, DVector::from_column_slice(&step.from));
        let jacobian = jacobian(dynamics, step, scale)?;
        let (n, m) = (layout.n, jacobian.nrows());
        let (by_position, by_rest) = (jacobian.columns(0, n).resize_horizontally(m, 0.0), jacobian.columns(n, m));
        let (once, twice) = (self.weights * h, self.weights * self.weights * h * h);
        let newton =
            Factored::new(DMatrix::identity(3 * m, 3 * m) - once.kronecker(&by_rest) - twice.kronecker(&by_position));
        let (mut stages, mut before) = (DMatrix::zeros(m, 3), f64::INFINITY);
        let wanted = (10.0 * f64::EPSILON / scale.tolerance()).max(scale.tolerance().sqrt().min(0.03));
        let reached = |changes: &DMatrix<f64>| -> Vec<f64> {
            from.iter().zip(changes.row_iter()).map(|(x, row)| row.add_scalar(*x).amax().max(x.abs())).collect()
        };
        for round in 0.. {
            self.changes = self.changes(&stages, &step.from[layout.velocities()], h);
            if before <= wanted {
                break;
            }
            let mut misfit = -&stages;
            for (k, point) in POINTS.iter().enumerate() {
                let slopes = self.slopes(dynamics, step.time + point * h, &(&from + self.changes.column(k)));
                misfit.column_mut(k).axpy(1.0, &slopes, 1.0);
            }
            let correction = DMatrix::from_column_slice(
                m,
                3,
                newton.solve(&DVector::from_column_slice(misfit.as_slice()))?.as_slice(),
            );
            let moved = self.changes(&correction, &vec![0.0; n], h);
            let sizes = reached(&(&self.changes + &moved));
            let size = moved.column_iter().map(|column| scale.norm(column.iter().copied(), &sizes)).sum::<f64>() / 3.0;
            // Corrections that stall well within the tolerance are the rounding of stiff forces.
            let stalled = round > 1 && size > 0.7 * before;
            if size.is_nan() || round > 12 || stalled && size > 0.3 {
                self.changes += moved;
                return None;
            }
            (stages, before) = (stages + correction, if stalled { 0.0 } else { size });
        }
        let g = GAMMA * h;
        let filter = Factored::new(DMatrix::identity(m, m) - by_rest * g - by_position * (g * g));
        let (defect, sizes) = (&self.changes * DVector::from_column_slice(&ERROR) * GAMMA, reached(&self.changes));
        let mut error = DVector::zeros(n + m);
        // The second round damps the estimate of stiff components.
        for _ in 0..2 {
            let state = &from + &error;
            let top = defect.rows(0, n) + state.rows(n, n) * g;
            let slopes = self.slopes(dynamics, step.time, &state) + jacobian.columns(0, n) * &top;
            let bottom = filter.solve(&(defect.rows(n, m) + slopes * g))?;
            error = DVector::from_fn(n + m, |i, _| if i < n { top[i] + g * bottom[i] } else { bottom[i - n] });
            if scale.norm(error.iter().copied(), &sizes) < 1.0 {
                break;
            }
        }
        self.filter = Some(filter);
        Some(scale.norm(error.iter().copied(), &sizes)).filter(|error| !error.is_nan())
    }

    pub fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, scale: &Scale) -> Attempt {
        (self.evaluations, self.changes) = (0, DMatrix::from_element(step.from.len(), 3, f64::NAN));
        let error = self.solve(dynamics, step, scale);
        step.to.iter_mut().enumerate().for_each(|(i, end)| *end = step.from[i] + self.changes[(i, 2)]);
        let Some(error) = error else { return Attempt::rejected(step.length / 2.0, self.evaluations) };
        let next_length = step.length * (0.85 / error.sqrt().sqrt()).clamp(0.2, 8.0);
        Attempt { is_accepted: error < 1.0, next_length, evaluations: self.evaluations }
    }

    pub fn damped(&self, errors: Vec<f64>) -> Vec<f64> {
        let damped = self.filter.as_ref().and_then(|filter| filter.solve(&DVector::from_column_slice(&errors)));
        damped.map_or(errors, |damped| damped.data.into())
    }

    pub fn polynomial(&self, step: &Step) -> Vec<f64> {
        by_power(step.from.len(), 4, |i| {
            let row = self.changes.row(i);
            let mut polynomial = interpolate(&[0.0, POINTS[0], POINTS[1], 1.0], &[0.0, row[0], row[1], row[2]]);
            polynomial[0] = step.from[i];
            polynomial
        })
    }
}
