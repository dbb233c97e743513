//! The Jacobians at a state.

use super::spectrum::{eigenvalues, tangent_space};
use crate::dynamics::{ACTIVE, Dynamics};
use crate::{Error, Matrix, Result, State};
use lagrange_tape::Quantity;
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
}

pub fn linearize(dynamics: &mut Dynamics) -> Result<Linearization> {
    let (layout, n) = (dynamics.layout, dynamics.layout.n);
    let entries = 0..layout.inputs().end;
    let unknowns = dynamics.sensitivity(entries.clone())?;
    let rates =
        DMatrix::from_fn(2 * n, entries.end, |i, j| if i < n { f64::from(j == n + i) } else { unknowns[(i - n, j)] });
    let outputs = dynamics.jacobian(Quantity::Outputs, entries)
        + dynamics.jacobian(Quantity::Outputs, layout.unknowns()) * dynamics.shared_multipliers(unknowns);
    let [(a, b), (c, d)] = [rates, outputs]
        .map(|whole| (whole.columns(0, 2 * n).into_owned(), whole.columns_range(layout.inputs()).into_owned()));
    let active = dynamics.rows(|mask| mask == ACTIVE);
    let levels: Vec<usize> = active.iter().flat_map(|&row| [row, 2 * layout.rows + row]).collect();
    let allowed = tangent_space(&dynamics.jacobian(Quantity::Constraints, 0..2 * n).select_rows(&levels));
    if ![&a, &b, &c, &d].iter().all(|matrix| matrix.iter().all(|entry| entry.is_finite())) {
        return Err(Error::failed(format!("the equations have no derivative where {}", dynamics.describe(6))));
    }
    let eigenvalues = eigenvalues(allowed.transpose() * &a * &allowed)
        .ok_or_else(|| Error::failed("the eigenvalues could not be found"))?;
    let [a, b, c, d] = [a, b, c, d].map(|matrix| Matrix::new(&matrix));
    Ok(Linearization { state: dynamics.snapshot(), a, b, c, d, eigenvalues })
}
