//! The Jacobians at a state.

use super::spectrum::{eigenvalues, tangent_space};
use crate::dynamics::{ACTIVE, Dynamics};
use crate::{Error, Instance, Matrix, Result, State};
use lagrange_tape::{Op, Quantity, Random, TINY};
use nalgebra::DMatrix;

/// δẋ = A δx + B δu and δy = C δx + D δu, where x is all coordinates and then all velocities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linearization {
    /// Where the derivatives are taken.
    pub state: State,
    /// The state's rate by the state. With an input that is set to an expression, this is the closed loop's.
    pub a: Matrix,
    /// The state's rate by the inputs.
    pub b: Matrix,
    /// The outputs by the state.
    pub c: Matrix,
    /// The outputs by the inputs.
    pub d: Matrix,
    /// Those of the motion that the constraints allow, as `[re, im]`, by falling real part.
    pub eigenvalues: Vec<[f64; 2]>,
    /// Why this may not tell how the system behaves, as on a kink of its forces.
    pub warnings: Vec<String>,
}

/// Far below the size of any state, and far above [`TINY`].
const ASIDE: f64 = 1e-60;

/// Without what the step aside has added to a 0.
pub fn flushed(entry: f64) -> f64 {
    if entry.abs() < 1e10 * ASIDE { 0.0 } else { entry }
}

/// On a kink, or where a length is 0, a formula may miss a derivative that exists. So where the derivatives just off to
/// both sides agree, the frame is left there. Gives whether they do.
fn step_aside(dynamics: &mut Dynamics) -> bool {
    let (layout, frame) = (dynamics.layout, dynamics.frame.clone());
    let has_lengths = dynamics.instance.program.compiled.tape(Quantity::Residual).body.ops.contains(&Op::Number(TINY));
    if !has_lengths && !frame[layout.signs()].contains(&0.0) {
        return true;
    }
    let sides = [-1.0, 1.0].map(|side| {
        let mut random = Random::new(1);
        dynamics.frame.copy_from_slice(&frame);
        dynamics.frame[..layout.time()].iter_mut().for_each(|value| *value += side * ASIDE * random.between(0.5, 1.5));
        dynamics.settle_kinks();
        dynamics.frame[layout.signs()].iter_mut().filter(|sign| **sign == 0.0).for_each(|sign| *sign = side);
        let slopes = dynamics.sensitivity(0..layout.inputs().end).ok()?;
        Some([slopes.as_slice(), &dynamics.frame[layout.unknowns()]].concat())
    });
    let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * a.abs() + ASIDE.sqrt() && a.abs() < 1e24;
    let smooth = matches!(&sides, [Some(left), Some(right)] if left.iter().zip(right).all(agree));
    if !smooth {
        dynamics.frame = frame;
    }
    smooth
}

/// A time in which the motion changes much, where that is so long in the model's units that the 1s in A would drown its
/// slopes. Slopes that are only what rounding left of terms that cancel do not survive a slight change of all values.
fn slow_time(dynamics: &Dynamics, slopes: &DMatrix<f64>) -> Option<f64> {
    let (n, mut random) = (dynamics.layout.n, Random::new(2));
    let rate = slopes.view((0, 0), (n, n)).amax().sqrt().max(slopes.view((0, n), (n, n)).amax());
    (1e-20..1e-4).contains(&rate).then_some(())?;
    let mut change = |value: f64| value + 1e-9 * random.between(0.5, 1.5) * if value == 0.0 { 1.0 } else { value };
    let parameters: Vec<f64> =
        dynamics.instance.parameters.iter().map(|&value| if value == 0.0 { value } else { change(value) }).collect();
    let mut other = Dynamics::new(Instance::new(&dynamics.instance.program, &parameters));
    other.frame.copy_from_slice(&dynamics.frame);
    other.frame[..n].iter_mut().for_each(|value| *value = change(*value));
    let (here, there) = (slopes.view((0, 0), (n, n)), other.sensitivity(0..n).ok()?);
    ((there.rows(0, n) - here).amax() <= 1e-3 * here.amax()).then_some(rate.recip())
}

pub fn linearize(dynamics: &mut Dynamics) -> Result<Linearization> {
    let (layout, n) = (dynamics.layout, dynamics.layout.n);
    let (state, smooth) = (dynamics.snapshot(), step_aside(dynamics));
    let warnings = (!smooth)
        .then(|| "the forces have a kink or a jump at this state, so no linear model holds on both sides of it".into());
    let entries = 0..layout.inputs().end;
    let unknowns = dynamics.sensitivity(entries.clone())?;
    let time = slow_time(dynamics, &unknowns).unwrap_or(1.0);
    let rates =
        DMatrix::from_fn(2 * n, entries.end, |i, j| if i < n { f64::from(j == n + i) } else { unknowns[(i - n, j)] });
    let outputs = dynamics.jacobian(Quantity::Outputs, entries)
        + dynamics.jacobian(Quantity::Outputs, layout.unknowns()) * dynamics.shared_multipliers(unknowns);
    let [(a, b), (c, d)] = [rates, outputs]
        .map(|whole| whole.map(flushed))
        .map(|whole| (whole.columns(0, 2 * n).into_owned(), whole.columns_range(layout.inputs()).into_owned()));
    let active = dynamics.rows(|mask| mask == ACTIVE);
    let levels: Vec<usize> = active.iter().flat_map(|&row| [row, 2 * layout.rows + row]).collect();
    // With `time` as the unit, velocities are that many times as large.
    let unit = |entry: usize| if entry < n { 1.0 } else { time };
    let gradients = dynamics.jacobian(Quantity::Constraints, 0..2 * n).select_rows(&levels);
    let allowed = tangent_space(&gradients.map_with_location(|i, j, entry| entry * unit(n * (i % 2)) / unit(j)));
    let scaled = a.map_with_location(|i, j, entry| entry * time * unit(i) / unit(j));
    if ![&a, &b, &c, &d].iter().all(|matrix| matrix.iter().all(|entry| entry.is_finite())) {
        return Err(Error::failed(format!("the equations have no derivative where {}", dynamics.describe(6))));
    }
    let eigenvalues = eigenvalues(allowed.transpose() * scaled * &allowed)
        .ok_or_else(|| Error::failed("the eigenvalues could not be found"))?;
    let eigenvalues = eigenvalues.into_iter().map(|root| root.map(|part| part / time)).collect();
    let [a, b, c, d] = [a, b, c, d].map(|matrix| Matrix::new(&matrix));
    Ok(Linearization { state, a, b, c, d, eigenvalues, warnings: warnings.into_iter().collect() })
}
