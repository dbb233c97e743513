//! The small oscillations about an equilibrium.

use super::equilibrium::find_equilibrium;
use super::linear::flushed;
use super::spectrum::{eigenvalues, null_space, tangent_space, weakest_direction};
use super::{Linearization, linearize};
use crate::dynamics::{ACTIVE, Dynamics};
use crate::{Error, Result};
use lagrange_tape::{Op, Quantity};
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

/// `before` has the events' functions at the start.
fn doubts(dynamics: &mut Dynamics, before: &[f64]) -> Vec<String> {
    let (clock, after) = (Op::Input(dynamics.layout.time() as u32), dynamics.get(Quantity::Watched).to_vec());
    let driven = dynamics.instance.program.compiled.tape(Quantity::Accelerations).body.ops.contains(&clock);
    let passed = dynamics
        .description()
        .events
        .iter()
        .zip(before.iter().zip(&after))
        .filter(|(event, (before, after))| event.stops && *after / *before < -1e-9);
    passed
        .map(|(stop, _)| format!("this equilibrium lies beyond the stop `{}`, as seen from the start", stop.name))
        .chain(driven.then(|| {
            "the equations depend on the time, which is frozen at the start here; that cannot show a resonance".into()
        }))
        .collect()
}

/// Whether an eigenvalue lies further to the right than rounding could put it, which for a double one is much further.
fn grows(roots: &[[f64; 2]]) -> bool {
    let fastest = roots.iter().map(|[re, im]| re.hypot(*im)).fold(0.0, f64::max);
    let is_double = |im: f64| roots.iter().filter(|other| (other[1] - im).abs() < 1e-4 * im.abs()).count() > 1;
    let beyond = |&[re, im]: &[f64; 2], share: f64| re > share * im.abs() + 1e-13 * fastest;
    roots
        .iter()
        .any(|root| beyond(root, 1e-7) || beyond(root, 1e-11) && root[0] > 1e-12 * fastest && !is_double(root[1]))
}

/// Whether a displacement that nothing takes back pushes along a direction without any force, as a hovering craft's tilt
/// does. No eigenvalue shows that, and yet it grows as a power of the time.
fn drifts(mass: &DMatrix<f64>, stiffness: &DMatrix<f64>) -> bool {
    if (stiffness - stiffness.transpose()).amax() <= 1e-9 * stiffness.amax() {
        return false;
    }
    let (free, unopposed) = (null_space(stiffness, 1e-12), null_space(&stiffness.transpose(), 1e-12));
    let overlap = unopposed.transpose() * mass * &free;
    !overlap.is_empty() && (overlap.amax() <= 1e-14 * mass.amax() || !null_space(&overlap, 1e-12).is_empty())
}

pub fn modes(mut dynamics: Dynamics) -> Result<Modes> {
    let before = dynamics.get(Quantity::Watched).to_vec();
    find_equilibrium(&mut dynamics)?;
    let (mut linearization, n) = (linearize(&mut dynamics)?, dynamics.layout.n);
    linearization.warnings.extend(doubts(&mut dynamics, &before));
    let allowed = tangent_space(&dynamics.gradients().select_rows(&dynamics.rows(|mask| mask == ACTIVE)));
    let [stiffness, damping, mass] = [0, n, dynamics.layout.unknowns().start].map(|first| {
        allowed.transpose() * dynamics.jacobian(Quantity::Residual, first..first + n).rows(0, n) * &allowed
    });
    let (stiffness, damping) = (stiffness.map(flushed), damping.map(flushed));
    let gyroscopic = (&damping - damping.transpose()) / 2.0;
    let found = if allowed.is_empty() {
        Some(Vec::new())
    } else {
        symmetric_modes(&mass, &gyroscopic, &damping, &stiffness)
            .or_else(|| general_modes(&mass, &gyroscopic, &stiffness))
    };
    let mut found = found.ok_or_else(|| Error::failed("the modes could not be found"))?;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let flat = &allowed * null_space(&stiffness, 1e-12);
    let stable = !grows(&linearization.eigenvalues)
        && !drifts(&mass, &stiffness)
        && !flat.column_iter().any(|direction| repels(&mut dynamics, direction.into()));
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
