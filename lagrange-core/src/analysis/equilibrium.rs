//! The state at rest that is nearest to a start.

use crate::backend::precisely;
use crate::dynamics::{Digits, Dynamics, Gaps, RowMode};
use crate::fault::{Fault, Result};
use crate::linear::{Linearized, Nearest, nearest, polish};
use crate::scale::{LEAST, MET, Scale, largest};
use lagrange_tape::{Level, Quantity};
use nalgebra::{DMatrix, DVector};

/// With more coordinates, only the start itself is searched from.
const MOST_SHIFTED: usize = 12;

/// The entries that are solved for. The velocities are 0.
fn entries(dynamics: &Dynamics) -> Vec<usize> {
    dynamics.layout().coordinates().chain(dynamics.layout().first_order()).collect()
}

/// The accelerations and first-order rates at rest, and the active rows' gaps. Each is judged by its own terms.
fn imbalance(dynamics: &mut Dynamics, point: &DVector<f64>) -> Linearized {
    let (layout, entries, active) =
        (dynamics.layout(), entries(dynamics), dynamics.mode().rows_that_are(RowMode::Active));
    entries.iter().zip(point).for_each(|(&entry, &value)| dynamics.frame_mut()[entry] = value);
    dynamics.settle_kinks();
    let (m, wanted) = (entries.len(), if layout.states > 0 { layout.state() } else { layout.coordinates() });
    let solved = dynamics
        .rounding_of_rates()
        .and_then(|rounding| Ok((rounding, dynamics.sensitivity(wanted)?.select_columns(&entries))));
    let (rounding, slopes) = solved.unwrap_or_else(|_| {
        dynamics.frame_mut().unknowns_mut().fill(f64::NAN);
        (vec![0.0; m], DMatrix::from_element(m, m, f64::NAN))
    });
    let (gaps, sizes) = (dynamics.gaps(), dynamics.gap_sizes(&Scale::of(dynamics.frame().state())));
    let (of_gaps, count) = (dynamics.jacobian(Quantity::Constraints, entries), m + active.len());
    let gradient = |row: usize, j: usize| of_gaps[(Gaps::position(layout.rows, Level::Position, row), j)];
    Linearized {
        values: DVector::from_fn(
            count,
            |i, _| if i < m { dynamics.frame().unknowns()[i] } else { gaps.gap(active[i - m]) },
        ),
        jacobian: DMatrix::from_fn(count, m, |i, j| if i < m { slopes[(i, j)] } else { gradient(active[i - m], j) }),
        tolerances: DVector::from_fn(
            count,
            |i, _| if i < m { 64.0 * rounding[i] } else { MET * sizes.gap(active[i - m]) },
        ),
    }
}

/// Searches in `f64`, and then makes the root exact in as many digits as its formulas need.
fn search(dynamics: &mut Dynamics, from: &DVector<f64>) -> Option<DVector<f64>> {
    dynamics.set_digits(Digits::WhereUndefined);
    let rough = match nearest(&mut |point| imbalance(dynamics, point), from) {
        Nearest::One(root) | Nearest::Ambiguous(root, _) => Some(root),
        Nearest::None => None,
    };
    dynamics.set_digits(Digits::Checked);
    let is_at_rest_already = |dynamics: &mut Dynamics| imbalance(dynamics, from).is_met().then(|| from.clone());
    let Some(rough) = rough else { return is_at_rest_already(dynamics) };
    polish(&mut |point| imbalance(dynamics, point), rough.clone(), &from.abs()).or(Some(rough))
}

/// Far out on the tail of a force, it is too small for `f64`, but it is not 0.
fn has_only_faded(dynamics: &mut Dynamics, found: &Linearized) -> bool {
    let (instance, count) = (dynamics.instance(), dynamics.layout().level(Level::Velocity).len());
    let is_flat = |i: &usize| found.jacobian.row(*i).amax() < LEAST;
    let flat: Vec<usize> = (0..count).filter(|_| !instance.program().sharp().is_empty()).filter(is_flat).collect();
    let tape = instance.program().tape(Quantity::Accelerations);
    !flat.is_empty() && {
        let rates =
            precisely(&tape.setup, &tape.body, instance.values(), dynamics.frame(), dynamics.layout().inputs().start);
        flat.into_iter().any(|i| rates[i] != 0.0 && rates[i].abs() < LEAST)
    }
}

/// Whether the frame's constraints stand still, and its contacts neither overlap nor pull.
fn is_allowed(dynamics: &mut Dynamics, sizes: &[f64]) -> bool {
    if dynamics.layout().rows == 0 {
        return true;
    }
    let (gaps, sizes, gradients) =
        (dynamics.gaps(), dynamics.gap_sizes(&Scale::of(sizes)), dynamics.gradients_in_units());
    let forces: Vec<f64> =
        dynamics.frame().multipliers().iter().zip(gradients.row_iter()).map(|(x, row)| x * row.norm()).collect();
    let stands = |row: usize| gaps.rate(row).abs() <= 100.0 * MET * sizes.rate(row);
    let fits =
        |row: usize| gaps.gap(row) >= -100.0 * MET * sizes.gap(row) && forces[row] >= -100.0 * MET * largest(&forces);
    dynamics.mode().rows_that_are(RowMode::Active).into_iter().all(stands) && dynamics.one_sided().into_iter().all(fits)
}

pub fn find_equilibrium(dynamics: &mut Dynamics) -> Result<()> {
    let (layout, contacts) = (dynamics.layout(), dynamics.one_sided());
    dynamics.frame_mut()[layout.velocities()].fill(0.0);
    let (saved, sizes, entries) = (dynamics.snapshot(), dynamics.frame().state().to_vec(), entries(dynamics));
    let start = DVector::from_iterator(entries.len(), entries.iter().map(|&entry| sizes[entry]));
    dynamics.hold(&[]);
    let pull = DVector::from_column_slice(&dynamics.accelerate()[..layout.n]).resize_vertically(entries.len(), 0.0);
    // Where the start tells no size, any will do, as the shifts span many.
    let pull = pull
        .try_normalize(0.0)
        .filter(|_| layout.n <= MOST_SHIFTED)
        .map(|pull| pull * if start.amax() > 0.0 { start.amax() } else { 1.0 });
    // A ball that is dropped comes to rest on the floor: so further tries hold every one-sided row, and then begin ever
    // further along the way that it falls.
    let shifted = pull.iter().flat_map(|pull| (-12..4).map(|power| &start + 10f64.powi(power) * &*pull));
    for from in [start.clone()].into_iter().chain(shifted) {
        for holds_all in [false, true].into_iter().take(1 + usize::from(!contacts.is_empty())) {
            dynamics.restore(&saved);
            if holds_all {
                dynamics.hold(&contacts);
            }
            let Some(root) = search(dynamics, &from) else { continue };
            let found = imbalance(dynamics, &root);
            if is_allowed(dynamics, &sizes) && !has_only_faded(dynamics, &found) {
                return Ok(());
            }
        }
    }
    Err(Fault::failed("no equilibrium was found near the start; for a steady motion, linearize there instead"))
}
