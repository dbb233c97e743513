//! The small oscillations about an equilibrium.

use super::linearize::{ON_A_KINK, reduced, without_rounding};
use super::stability::{Quadratic, is_stable};
use super::{Linearization, linearize};
use crate::dynamics::{Dynamics, RowMode};
use crate::fault::{Fault, Result};
use crate::linear::{Factored, Sparse, eigenvalues, symmetric_pencil, tangent_space, weakest_direction};
use crate::scale::{HALF_DIGITS, MET};
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};

/// An equilibrium and its normal modes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Modes {
    /// The linearization at the equilibrium, which is its `state`.
    pub linearization: Linearization,
    /// Whether no small displacement grows, by the first order of the forces that does not vanish. A direction without any
    /// force, such as a cart's position, counts as stable. False also where it could not be [`decided`](Modes::decided).
    pub stable: bool,
    /// False where the stability cannot be told, as for a driven system. The linearization's warnings say why.
    pub decided: bool,
    /// In rad/s and ascending, of the modes that oscillate, with damping left out and gyroscopic terms kept.
    pub frequencies: Vec<f64>,
    /// For each frequency, the coordinates' amplitudes, the largest being 1. One that is out of phase with that is negative.
    pub shapes: Vec<Vec<f64>>,
    /// The values that were found for the [`free`](crate::Simulation::free) inputs and parameters.
    pub free: Vec<(String, f64)>,
}

/// `before` has the guards' values at the start.
pub fn passed_stops(dynamics: &mut Dynamics, before: &[f64]) -> Vec<String> {
    let after = dynamics.get(Quantity::Guards).to_vec();
    let events = dynamics.description().events.iter().zip(before.iter().zip(&after));
    let passed = events.filter(|(event, (before, after))| event.stops && *after / *before < -HALF_DIGITS);
    passed
        .map(|(stop, _)| format!("this equilibrium lies beyond the stop `{}`, as seen from the start", stop.name))
        .collect()
}

/// The equations to first order, on the displacements that the active rows allow, in units of equal inertia.
fn quadratic(dynamics: &mut Dynamics) -> Result<Quadratic> {
    let (layout, units) = (dynamics.layout(), dynamics.saddle().units());
    let active = dynamics.mode().rows_that_are(RowMode::Active);
    let gradients = without_rounding(dynamics, |at| Ok(at.gradients().select_rows(&active)))?;
    let (cyclic, first) = (dynamics.cyclic().to_vec(), gradients.nrows());
    let mut gradients = gradients.resize_vertically(first + cyclic.len(), 0.0);
    cyclic.iter().zip(first..).for_each(|(&coordinate, row)| gradients[(row, coordinate)] = 1.0);
    let allowed = tangent_space(&gradients.map_with_location(|_, j, entry| entry * units[j]));
    let basis = allowed.map_with_location(|i, _, entry| entry * units[i]);
    let mut by = |entries: std::ops::Range<usize>| {
        without_rounding(dynamics, |at| {
            at.sensitivity(0..0)?;
            let (slopes, carried) = (at.jacobian(Quantity::Residual, entries.clone()), at.carried());
            if carried.is_empty() {
                return Ok(slopes.rows(0, layout.n).into());
            }
            // The residuals are accelerations then, which the mass matrix makes forces.
            let through_momenta = at.jacobian(Quantity::Residual, carried) * at.following(entries.clone())?;
            Ok(at.following(layout.velocities())? * (slopes + through_momenta))
        })
    };
    let all = [by(layout.coordinates())?, by(layout.velocities())?, by(layout.accelerations())?];
    let all = if cyclic.is_empty() { all } else { without_cyclic(all, &cyclic)? };
    let [stiffness, damping, mass] = all.map(|slopes| reduced(&slopes, &basis));
    Ok(Quadratic { basis, units, mass, damping, stiffness })
}

/// Routh's reduction of the stiffness, the damping and the mass: the cyclic coordinates' rates follow from their momenta.
fn without_cyclic([stiffness, damping, mass]: [DMatrix<f64>; 3], cyclic: &[usize]) -> Result<[DMatrix<f64>; 3]> {
    let inverse = Factored::new(mass.select_rows(cyclic).select_columns(cyclic)).inverse();
    let inverse =
        inverse.ok_or_else(|| Fault::failed("the cyclic coordinates have no inertia in this steady motion"))?;
    let through =
        |left: &DMatrix<f64>, right: &DMatrix<f64>| left.select_columns(cyclic) * &inverse * right.select_rows(cyclic);
    let less = |own: &DMatrix<f64>, other: DMatrix<f64>| {
        own.zip_map(&other, |own, other| if (own - other).abs() > MET * own.abs() { own - other } else { 0.0 })
    };
    let coupling = through(&mass, &damping) + through(&damping, &mass);
    Ok([less(&stiffness, through(&damping, &damping)), less(&damping, coupling), less(&mass, through(&mass, &mass))])
}

/// The frame is at an equilibrium.
pub fn modes_here(mut dynamics: Dynamics) -> Result<Modes> {
    let (rest, mut linearization) = (dynamics.snapshot(), linearize(&mut dynamics)?);
    let quadratic = quadratic(&mut dynamics)?;
    let mut found = normal_modes(&quadratic).ok_or_else(|| Fault::failed("the modes could not be found"))?;
    found.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
    dynamics.restore(&rest);
    let is_smooth = !linearization.warnings.iter().any(|warning| warning == ON_A_KINK);
    let verdict = is_stable(&mut dynamics, &quadratic, &linearization.eigenvalues, is_smooth);
    linearization.warnings.extend(verdict.err().map(|reason| format!("its stability cannot be told: {reason}")));
    let basis = Sparse::of(&quadratic.basis);
    let shapes = found.iter().map(|mode| amplitudes(&basis, &quadratic.units, mode)).collect();
    let frequencies = found.iter().map(|mode| mode.frequency).collect();
    Ok(Modes {
        linearization,
        stable: verdict == Ok(true),
        decided: verdict.is_ok(),
        frequencies,
        shapes,
        free: Vec::new(),
    })
}

struct NormalMode {
    frequency: f64,
    /// The parts of its shape.
    real: DVector<f64>,
    imaginary: DVector<f64>,
}

/// The part of a matrix that changes its sign with transposing, without what is only rounding.
pub fn skew_part(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    matrix.zip_map(
        &matrix.transpose(),
        |a, b| if (a - b).abs() > MET * (a.abs() + b.abs()) { (a - b) / 2.0 } else { 0.0 },
    )
}

fn normal_modes(Quadratic { mass, damping, stiffness, .. }: &Quadratic) -> Option<Vec<NormalMode>> {
    if mass.is_empty() {
        return Some(Vec::new());
    }
    let gyroscopic = skew_part(damping);
    // The usual case, which keeps repeated frequencies' shapes apart.
    let is_symmetric = gyroscopic.amax() == 0.0 && skew_part(stiffness).amax() == 0.0;
    let Some(found) = is_symmetric.then(|| symmetric_pencil(stiffness, mass)).flatten() else {
        return general_modes(mass, &gyroscopic, stiffness);
    };
    let mode =
        |(square, real): (f64, DVector<f64>)| NormalMode { frequency: square.sqrt(), imaginary: &real * 0.0, real };
    Some(found.into_iter().filter(|mode| mode.0 > 0.0).map(mode).collect())
}

fn general_modes(mass: &DMatrix<f64>, gyroscopic: &DMatrix<f64>, stiffness: &DMatrix<f64>) -> Option<Vec<NormalMode>> {
    let (n, inverse) = (mass.nrows(), Factored::new(mass.clone()).inverse()?);
    let (pull, turn, identity) = (&inverse * stiffness, &inverse * gyroscopic, DMatrix::identity(n, n));
    let blocks =
        |parts: [&DMatrix<f64>; 4]| DMatrix::from_fn(n + n, n + n, |i, j| parts[2 * (i / n) + j / n][(i % n, j % n)]);
    let roots = eigenvalues(&blocks([&DMatrix::zeros(n, n), &identity, &-&pull, &-&turn]))?;
    let mode = |[re, im]: [f64; 2]| {
        // s² + s G + K, for s = re + i im, as a real matrix of twice the size.
        let (real, imaginary) =
            (&identity * (re * re - im * im) + &turn * re + &pull, &identity * (2.0 * re * im) + &turn * im);
        let shape = weakest_direction(&blocks([&real, &-&imaginary, &imaginary, &real]));
        NormalMode { frequency: im, real: shape.rows(0, n).into(), imaginary: shape.rows(n, n).into() }
    };
    Some(roots.into_iter().filter(|root| root[1] > 0.0).map(mode).collect())
}

fn amplitudes(basis: &Sparse, units: &DVector<f64>, mode: &NormalMode) -> Vec<f64> {
    let (real, imaginary) = (basis.times(mode.real.as_slice()), basis.times(mode.imaginary.as_slice()));
    let sizes = real.zip_map(&imaginary, f64::hypot);
    let rounding = MET * sizes.component_div(units).max();
    let sizes = sizes.zip_map(units, |size, unit| if size > rounding * unit { size } else { 0.0 });
    let greatest = sizes.max();
    let lead = sizes.iter().position(|&size| size >= greatest * (1.0 - HALF_DIGITS)).unwrap_or(0);
    let is_in_phase =
        |i: usize| real[i] * real[lead] + imaginary[i] * imaginary[lead] >= -HALF_DIGITS * sizes[i] * sizes[lead];
    (0..sizes.len()).map(|i| sizes[i] / sizes[lead] * if is_in_phase(i) { 1.0 } else { -1.0 } + 0.0).collect()
}
