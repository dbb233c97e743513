//! The Jacobians at a state.

use crate::backend::limit;
use crate::dynamics::{Digits, Dynamics, Gaps, KinkMode, RowMode, State};
use crate::fault::{Fault, Result};
use crate::linear::{Matrix, eigenvalues, tangent_space};
use crate::scale::{ASIDE, NEGLIGIBLE, ROUNDING, largest};
use lagrange_tape::{Entry, Level, Op, Quantity, Random, TINY};
use nalgebra::DMatrix;

pub const ON_A_KINK: &str =
    "the forces have a kink or a jump at this state, so no linear model holds on both sides of it";

/// δẋ = A δx + B δu and δy = C δx + D δu, where x is the coordinates, the velocities and the first-order states.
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

/// Whether the forces rest on the stand-in for a length of 0.
fn has_zero_length(dynamics: &mut Dynamics) -> bool {
    let mut code = dynamics.instance().program().tape(Quantity::Residual).body.clone();
    let stand_ins = code.ops.iter_mut().filter(|op| **op == Op::Number(TINY)).map(|op| *op = Op::Number(0.0)).count();
    let fixed = dynamics.fixed(Quantity::Residual).to_vec();
    stand_ins > 0 && !largest(&code.evaluate(dynamics.frame(), &fixed)).is_finite()
}

/// On a kink, or where a length is 0, a formula may miss a derivative that exists. So where the derivatives just off to
/// both sides agree, the frame is left there. Gives whether they do.
fn step_aside(dynamics: &mut Dynamics) -> bool {
    let (layout, saved, edges) = (dynamics.layout(), dynamics.snapshot(), dynamics.stairs_on_edges());
    if dynamics.mode().undecided_kinks().is_empty() && edges.is_empty() && !has_zero_length(dynamics) {
        return true;
    }
    let mut beside = |offset: f64| {
        let (side, mut random) = (offset.signum(), Random::new(1));
        dynamics.restore(&saved);
        dynamics.frame_mut().state_mut().iter_mut().for_each(|value| *value += offset * random.between(0.5, 1.5));
        dynamics.settle_kinks();
        dynamics.mode().undecided_kinks().into_iter().for_each(|kink| dynamics.set_kink(kink, KinkMode::Side(side)));
        edges.iter().filter(|_| side < 0.0).for_each(|&(kink, below)| dynamics.set_kink(kink, below));
        let slopes = dynamics.sensitivity(0..layout.inputs().end).ok()?;
        Some([slopes.as_slice(), dynamics.frame().unknowns()].concat()).filter(|values| largest(values).is_finite())
    };
    let around = [-1e20, 1e20, -1.0, 1.0].map(|factor| beside(factor * ASIDE));
    let [Some(a), Some(b), Some(c), Some(d)] = &around else {
        dynamics.restore(&saved);
        return false;
    };
    let is_smooth = (0..a.len()).all(|k| !limit([a[k], b[k]], [c[k], d[k]]).is_nan());
    if !is_smooth {
        dynamics.restore(&saved);
    }
    is_smooth
}

/// The same, with each parameter and each entry of the state off by a few times its rounding. An entry that only stands
/// aside from 0 comes closer to it.
pub fn nudged<'a>(dynamics: &Dynamics<'a>, seed: u64) -> Dynamics<'a> {
    let (mut other, mut random) = (dynamics.clone(), Random::new(seed));
    let mut nudge = |value: f64| value * (1.0 + ROUNDING * random.between(2.0, 6.0) * random.choose(&[-1.0, 1.0]));
    let parameters: Vec<f64> = dynamics.instance().values().iter().map(|&value| nudge(value)).collect();
    other.set_instance(dynamics.instance().with_values(&parameters));
    for value in other.frame_mut().state_mut() {
        *value = nudge(*value) * if value.abs() < 2.0 * ASIDE { 0.5 } else { 1.0 };
    }
    other
}

/// A matrix of derivatives without the entries that are only what rounding left of terms that cancel. Those do not survive
/// a slight change of all values. Nor does what the step aside has added to a 0.
pub fn without_rounding(
    dynamics: &mut Dynamics,
    compute: impl Fn(&mut Dynamics) -> Result<DMatrix<f64>>,
) -> Result<DMatrix<f64>> {
    let mut matrix = compute(dynamics)?;
    let tries = if dynamics.layout().n <= 50 { 4 } else { 1 };
    for other in (0..tries).filter_map(|seed| compute(&mut nudged(dynamics, seed)).ok()) {
        matrix.zip_apply(&other, |entry, other| {
            *entry = if (*entry - other).abs() > 0.03 * entry.abs() { 0.0 } else { *entry }
        });
    }
    Ok(matrix)
}

/// `basis`ᵀ `matrix` `basis`, without the entries that are only the rounding of that product.
pub fn reduced(matrix: &DMatrix<f64>, basis: &DMatrix<f64>) -> DMatrix<f64> {
    let terms = basis.abs().transpose() * matrix.abs() * basis.abs();
    (basis.transpose() * matrix * basis)
        .zip_map(&terms, |entry, terms| if entry.abs() > 0.1 * NEGLIGIBLE * terms { entry } else { 0.0 })
}

/// The state's rates and then the outputs, by the state, the time and the inputs.
fn derivatives(dynamics: &mut Dynamics) -> Result<DMatrix<f64>> {
    let (layout, outputs) = (dynamics.layout(), dynamics.description().outputs.len());
    let (entries, width) = (0..layout.inputs().end, layout.state().len());
    let mut unknowns = dynamics.sensitivity(entries.clone())?;
    let shared = dynamics.shared_multipliers(unknowns.rows_range(width - layout.n..).into());
    unknowns.rows_range_mut(width - layout.n..).copy_from(&shared);
    let of_outputs = dynamics.jacobian(Quantity::Outputs, entries.clone())
        + dynamics.jacobian(Quantity::Outputs, layout.unknowns()) * &unknowns;
    Ok(DMatrix::from_fn(width + outputs, entries.end, |i, j| match i {
        _ if i < layout.n => f64::from(j == layout.rate_of(i)),
        _ if i < width => unknowns[(i - layout.n, j)],
        _ => of_outputs[(i - width, j)],
    }))
}

/// The matrix A on the states that the active rows allow, in units that give its parts like sizes.
fn restricted(dynamics: &mut Dynamics, a: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    let (layout, active, units) =
        (dynamics.layout(), dynamics.mode().rows_that_are(RowMode::Active), dynamics.mode().units().to_vec());
    let carried = dynamics.carried();
    if !carried.is_empty() {
        let following = without_rounding(dynamics, |at| at.following(0..carried.start))?;
        let others = a.rows_range(..carried.start);
        return Ok(others.columns_range(..carried.start) + others.columns_range(carried) * following);
    }
    let cyclic = dynamics.cyclic().to_vec();
    if active.is_empty() && cyclic.is_empty() {
        return Ok(a.clone());
    }
    let largest_in = |first: usize| {
        a.view((layout.n, first), (layout.n, layout.n))
            .map_with_location(|i, j, entry| entry * units[j] / units[i])
            .amax()
    };
    let rate = Some(largest_in(0).sqrt().max(largest_in(layout.n))).filter(|&rate| rate > 0.0).unwrap_or(1.0);
    let unit = |entry: usize| match layout.entry(entry) {
        Entry::Coordinate(i) => units[i],
        Entry::Velocity(i) => units[i] * rate,
        Entry::FirstOrder(_) => 1.0,
    };
    let levels: Vec<usize> =
        active.iter().flat_map(|&row| Level::BOTH.map(|level| Gaps::position(layout.rows, level, row))).collect();
    // A steady motion keeps its momenta, and where its cyclic coordinates are does not matter.
    let gradients = without_rounding(dynamics, |at| {
        let (rows, momenta) = (
            at.jacobian(Quantity::Constraints, layout.state()).select_rows(&levels),
            at.momentum_slopes(layout.state()),
        );
        let mut all = rows.resize_vertically(levels.len() + 2 * cyclic.len(), 0.0);
        all.rows_mut(levels.len(), cyclic.len()).copy_from(&momenta);
        cyclic.iter().zip(levels.len() + cyclic.len()..).for_each(|(&coordinate, row)| all[(row, coordinate)] = 1.0);
        Ok(all)
    })?;
    let allowed = tangent_space(&gradients.map_with_location(|_, j, entry| entry * unit(j)));
    Ok(reduced(&a.map_with_location(|i, j, entry| entry * unit(j) / unit(i)), &allowed))
}

pub fn linearize(dynamics: &mut Dynamics) -> Result<Linearization> {
    dynamics.set_digits(Digits::Checked);
    let (layout, state, is_smooth) = (dynamics.layout(), dynamics.state(), step_aside(dynamics));
    let warning = (!is_smooth).then(|| ON_A_KINK.into());
    let whole = without_rounding(dynamics, derivatives)?;
    let (of_state, of_outputs) = (whole.rows_range(layout.state()), whole.rows_range(layout.state().end..));
    let [a, b, c, d]: [DMatrix<f64>; 4] = [
        (of_state, layout.state()),
        (of_state, layout.inputs()),
        (of_outputs, layout.state()),
        (of_outputs, layout.inputs()),
    ]
    .map(|(rows, columns)| rows.columns_range(columns).into());
    if ![&a, &b, &c, &d].iter().all(|matrix| matrix.iter().all(|entry| entry.is_finite())) {
        return Err(Fault::failed(format!("the equations have no derivative where {}", dynamics.describe())));
    }
    let eigenvalues =
        eigenvalues(&restricted(dynamics, &a)?).ok_or_else(|| Fault::failed("the eigenvalues could not be found"))?;
    let [a, b, c, d] = [a, b, c, d].map(|matrix| Matrix::new(&matrix));
    Ok(Linearization { state, a, b, c, d, eigenvalues, warnings: warning.into_iter().collect() })
}
