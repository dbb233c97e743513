//! An equilibrium and the small oscillations about it.

use super::spectrum::{eigenvalues, null_space, tangent_space, weakest_direction};
use super::{Linearization, linearize};
use crate::dynamics::{ACTIVE, Dynamics, largest};
use crate::roots::{Local, Nearest, nearest};
use crate::{Error, Result};
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};

/// An equilibrium and its normal modes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Modes {
    /// The linearization at the equilibrium, which is its `state`.
    pub linearization: Linearization,
    /// False if some small displacement grows. A direction without any force, such as a cart's position, counts as stable.
    pub stable: bool,
    /// In rad/s and ascending, of the modes that oscillate, with damping left out and gyroscopic terms kept.
    pub frequencies: Vec<f64>,
    /// For each frequency, the coordinates' amplitudes, the largest being 1. One that is out of phase with that is negative.
    pub shapes: Vec<Vec<f64>>,
}

/// The accelerations at rest, and the held rows' gaps.
fn imbalance(dynamics: &mut Dynamics, point: &DVector<f64>) -> Local {
    let (n, active) = (point.len(), dynamics.rows(|mask| mask == ACTIVE));
    dynamics.frame[..n].copy_from_slice(point.as_slice());
    dynamics.refresh_inputs();
    dynamics.settle_kinks();
    let slopes = dynamics.sensitivity(0..n).unwrap_or_else(|_| DMatrix::from_element(n, n, f64::NAN));
    let (gaps, of_gaps) = (dynamics.gaps(), dynamics.jacobian(Quantity::Constraints, 0..n));
    let (accelerations, count) = (&dynamics.frame[dynamics.layout.unknowns()], n + active.len());
    let rounding = (1e-12 * slopes.rows(0, n).amax() * (1.0 + point.amax())).max(1e-100);
    Local {
        values: DVector::from_fn(count, |i, _| {
            if i >= n {
                gaps.gap(active[i - n])
            } else if slopes[0].is_nan() {
                f64::NAN
            } else {
                accelerations[i]
            }
        }),
        jacobian: DMatrix::from_fn(count, n, |i, j| if i < n { slopes[(i, j)] } else { of_gaps[(active[i - n], j)] }),
        tolerances: DVector::from_fn(count, |i, _| if i < n { rounding } else { 1e-12 * gaps.size(0, active[i - n]) }),
    }
}

fn find_equilibrium(dynamics: &mut Dynamics) -> Result<()> {
    let n = dynamics.layout.n;
    let start = DVector::from_column_slice(&dynamics.frame[..n]);
    dynamics.frame[n..2 * n].fill(0.0);
    let (masks, contacts) = (dynamics.masks().to_vec(), dynamics.one_sided());
    dynamics.hold(&[]);
    let pull =
        DVector::from_column_slice(&dynamics.accelerate()[..n]).try_normalize(0.0).unwrap_or_else(|| DVector::zeros(n));
    // A ball that is dropped comes to rest on the floor: so further tries hold every one-sided row, and then begin ever
    // further along the way that it falls.
    let shifts =
        [0.0].into_iter().chain((-12..3).map(|power| 10f64.powi(power) * (1.0 + start.amax())).filter(|_| n <= 12));
    for (shift, hold_all) in
        shifts.flat_map(|shift| [(shift, false), (shift, true)]).filter(|attempt| !attempt.1 || !contacts.is_empty())
    {
        let layout = dynamics.layout;
        dynamics.frame[..n].copy_from_slice(start.as_slice());
        dynamics.frame[layout.masks()].copy_from_slice(&masks);
        if hold_all {
            dynamics.hold(&contacts);
        }
        let (Nearest::One(root) | Nearest::Ambiguous(root, _)) =
            nearest(&mut |point| imbalance(dynamics, point), &(&start + shift * &pull))
        else {
            continue;
        };
        imbalance(dynamics, &root.map(|value| if value.abs() < 1e-15 * start.amax() { 0.0 } else { value }));
        let (gaps, multipliers) = (dynamics.gaps(), &dynamics.frame[layout.multipliers()]);
        let at_rest =
            dynamics.rows(|mask| mask == ACTIVE).iter().all(|&row| gaps.rate(row).abs() <= 1e-10 * gaps.size(1, row));
        if at_rest
            && contacts.iter().all(|&row| {
                gaps.gap(row) >= -1e-10 * gaps.size(0, row) && multipliers[row] >= -1e-10 * largest(multipliers)
            })
        {
            return Ok(());
        }
    }
    Err(Error::failed("no equilibrium was found near the start; for a steady motion, linearize there instead"))
}

pub fn modes(mut dynamics: Dynamics) -> Result<Modes> {
    find_equilibrium(&mut dynamics)?;
    let (linearization, n) = (linearize(&mut dynamics)?, dynamics.layout.n);
    let allowed = tangent_space(&dynamics.gradients().select_rows(&dynamics.rows(|mask| mask == ACTIVE)));
    let [stiffness, damping, mass] = [0, n, dynamics.layout.unknowns().start].map(|first| {
        allowed.transpose() * dynamics.jacobian(Quantity::Residual, first..first + n).rows(0, n) * &allowed
    });
    let gyroscopic = (&damping - damping.transpose()) / 2.0;
    let found = if allowed.is_empty() {
        Some(Vec::new())
    } else {
        symmetric_modes(&mass, &gyroscopic, &damping, &stiffness)
            .or_else(|| general_modes(&mass, &gyroscopic, &stiffness))
    };
    let mut found = found.ok_or_else(|| Error::failed("the modes could not be found"))?;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let fastest = linearization.eigenvalues.iter().map(|[re, im]| re.hypot(*im)).fold(0.0, f64::max);
    let grows = linearization.eigenvalues.iter().any(|[re, im]| *re > 1e-7 * im.abs() + 1e-13 * fastest);
    let flat = &allowed * null_space(&stiffness, 1e-12);
    let stable = !grows && !flat.column_iter().any(|direction| repels(&mut dynamics, direction.into()));
    let shapes =
        found.iter().map(|(_, real, imaginary)| amplitudes(&(&allowed * real), &(&allowed * imaginary))).collect();
    Ok(Modes { linearization, stable, frequencies: found.into_iter().map(|mode| mode.0).collect(), shapes })
}

/// A frequency, and the real and imaginary parts of its shape.
type Mode = (f64, DVector<f64>, DVector<f64>);

/// The usual case, which keeps repeated frequencies' shapes apart.
fn symmetric_modes(
    mass: &DMatrix<f64>,
    gyroscopic: &DMatrix<f64>,
    damping: &DMatrix<f64>,
    stiffness: &DMatrix<f64>,
) -> Option<Vec<Mode>> {
    if gyroscopic.amax() > 1e-12 * damping.amax()
        || (stiffness - stiffness.transpose()).amax() > 1e-12 * stiffness.amax()
    {
        return None;
    }
    let inverse =
        mass.clone().cholesky()?.l().solve_lower_triangular(&DMatrix::identity(mass.nrows(), mass.nrows()))?;
    let parts = (&inverse * stiffness * inverse.transpose()).try_symmetric_eigen(f64::EPSILON, 100_000)?;
    let oscillating =
        parts.eigenvalues.iter().enumerate().filter(|(_, square)| **square > 2e-15 * parts.eigenvalues.amax());
    Some(
        oscillating
            .map(|(k, square)| {
                (square.sqrt(), inverse.tr_mul(&parts.eigenvectors.column(k)), DVector::zeros(mass.nrows()))
            })
            .collect(),
    )
}

fn general_modes(mass: &DMatrix<f64>, gyroscopic: &DMatrix<f64>, stiffness: &DMatrix<f64>) -> Option<Vec<Mode>> {
    let (n, factors) = (mass.nrows(), mass.clone().full_piv_lu());
    let (pull, turn) = (factors.solve(stiffness)?, factors.solve(gyroscopic)?);
    let blocks =
        |parts: [&DMatrix<f64>; 4]| DMatrix::from_fn(2 * n, 2 * n, |i, j| parts[2 * (i / n) + j / n][(i % n, j % n)]);
    let identity = DMatrix::identity(n, n);
    let roots = eigenvalues(blocks([&DMatrix::zeros(n, n), &identity, &-&pull, &-&turn]))?;
    let mode = |[re, im]: [f64; 2]| {
        // s² + s G + K, for s = re + i im, as a real matrix of twice the size.
        let (real, imaginary) =
            (&identity * (re * re - im * im) + &turn * re + &pull, &identity * (2.0 * re * im) + &turn * im);
        let shape = weakest_direction(&blocks([&real, &-&imaginary, &imaginary, &real]));
        (im, DVector::from_column_slice(&shape[..n]), DVector::from_column_slice(&shape[n..]))
    };
    Some(roots.into_iter().filter(|root| root[1] > 0.0).map(mode).collect())
}

fn amplitudes(real: &DVector<f64>, imaginary: &DVector<f64>) -> Vec<f64> {
    let sizes = real.zip_map(imaginary, f64::hypot);
    let lead = sizes.iter().position(|&size| size >= sizes.max() * (1.0 - 1e-9)).unwrap_or(0);
    let in_phase = |i: usize| real[i] * real[lead] + imaginary[i] * imaginary[lead] >= -1e-9 * sizes[i] * sizes[lead];
    (0..sizes.len())
        .map(|i| sizes[i] / sizes[lead])
        .enumerate()
        .map(|(i, size)| {
            if size < 1e-12 {
                0.0
            } else if in_phase(i) {
                size
            } else {
                -size
            }
        })
        .collect()
}

/// Where the linear terms are silent, as on top of −x⁴: whether a small displacement is pushed further.
fn repels(dynamics: &mut Dynamics, direction: DVector<f64>) -> bool {
    let (frame, n) = (dynamics.frame.clone(), direction.len());
    [-1e-2, 1e-2].into_iter().any(|distance: f64| {
        dynamics.frame.iter_mut().zip(&direction).for_each(|(value, change)| *value += distance * change);
        if dynamics.layout.rows > 0 {
            dynamics.project();
        }
        dynamics.settle_kinks();
        let accelerations = DVector::from_column_slice(&dynamics.accelerate()[..n]);
        dynamics.frame.copy_from_slice(&frame);
        accelerations.dot(&direction) * distance.signum() > 1e-13 + 0.5 * accelerations.norm()
    })
}
