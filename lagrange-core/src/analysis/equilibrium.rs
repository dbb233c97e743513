//! The state at rest that is nearest to a start.

use crate::backend::precisely;
use crate::contact::settle_anew;
use crate::dynamics::{Digits, Dynamics, Gaps, RowMode};
use crate::fault::{Fault, Result};
use crate::linear::{Linearized, Nearest, leap, nearest, polish};
use crate::scale::{HALF_DIGITS, LEAST, MET, Scale, largest};
use lagrange_tape::{Interval, Level, Quantity};
use nalgebra::{DMatrix, DVector};

/// With more coordinates, only the start itself is searched from.
const MOST_SHIFTED: usize = 12;

/// The entries that are solved for. The velocities are 0, but for those of a steady motion.
pub fn entries(dynamics: &Dynamics) -> Vec<usize> {
    dynamics.layout().coordinates().chain(dynamics.layout().first_order()).collect()
}

fn place(dynamics: &mut Dynamics, point: &DVector<f64>) {
    entries(dynamics).into_iter().zip(point).for_each(|(entry, &value)| dynamics.frame_mut()[entry] = value);
    dynamics.settle_kinks();
    dynamics.keep_momenta();
}

/// What the frame's multipliers leave of the forces. Its accelerations become 0.
pub fn unbalanced_forces(dynamics: &mut Dynamics) -> DVector<f64> {
    let layout = dynamics.layout();
    dynamics.frame_mut()[layout.accelerations()].fill(0.0);
    -DVector::from_column_slice(&dynamics.get(Quantity::Residual)[..layout.n])
}

/// How much of each unbalanced force may be rounding.
fn rounding_of_forces(dynamics: &mut Dynamics, active: &[usize]) -> DVector<f64> {
    let (n, mut frame) = (dynamics.layout().n, dynamics.frame().map(Interval::point));
    for multiplier in &mut frame[dynamics.layout().multipliers()] {
        *multiplier = Interval::around(multiplier.low, f64::EPSILON * multiplier.low.abs());
    }
    for entry in dynamics.cyclic_velocities() {
        frame[entry] = Interval::around(frame[entry].low, 4.0 * f64::EPSILON * frame[entry].low.abs());
    }
    let bounds = dynamics.bounds(Quantity::Residual).call(&frame);
    let own = DVector::from_fn(n, |i, _| if bounds[i].is_bounded() { bounds[i].width() } else { 0.0 });
    if active.is_empty() {
        return own;
    }
    // The multipliers pass the rounding of any force that they balance on to all the others.
    let saved = dynamics.snapshot();
    let saddle = dynamics.saddle();
    dynamics.restore(&saved);
    let (units, gradients) = (saddle.units(), saddle.gradients().dense().select_rows(active));
    let is_tied = |i: usize| gradients.column(i).amax() > 0.0;
    let passed = (0..n).filter(|&i| is_tied(i)).map(|i| own[i] * units[i]).fold(0.0, f64::max);
    own.map_with_location(|i, _, own| if is_tied(i) { passed / units[i] } else { own })
}

/// The unbalanced forces and the first-order rates. The accelerations have the same roots, but the inverse of the mass
/// matrix mixes and bends them, which misleads Newton's method.
fn forces_and_rates(dynamics: &mut Dynamics, active: &[usize]) -> Result<Linearized> {
    let (layout, entries) = (dynamics.layout(), entries(dynamics));
    let (n, m) = (layout.n, entries.len());
    let (mut values, mut jacobian, mut rounding) = (DVector::zeros(m), DMatrix::zeros(m, m), DVector::zeros(m));
    if layout.states > 0 {
        rounding.copy_from_slice(&dynamics.rounding_of_rates()?);
    }
    let following = (!dynamics.cyclic().is_empty()).then(|| dynamics.following_momenta(&entries));
    let of_unknowns = if let Some(following) = &following {
        dynamics.sensitivity(layout.state())? * following
    } else if layout.states > 0 {
        dynamics.sensitivity(layout.state())?.select_columns(&entries)
    } else {
        dynamics.sensitivity(if active.is_empty() { 0..0 } else { layout.coordinates() })?
    };
    values.copy_from_slice(&dynamics.frame().unknowns()[..m]);
    values.rows_mut(0, n).copy_from(&unbalanced_forces(dynamics));
    rounding.rows_mut(0, n).copy_from(&rounding_of_forces(dynamics, active));
    let mut slopes = match following {
        Some(following) => dynamics.jacobian(Quantity::Residual, layout.state()) * following,
        None => dynamics.jacobian(Quantity::Residual, entries),
    };
    if !of_unknowns.is_empty() {
        slopes += dynamics.jacobian(Quantity::Residual, layout.multipliers()) * of_unknowns.rows_range(m..);
        jacobian.rows_range_mut(n..).copy_from(&of_unknowns.rows_range(n..m));
    }
    jacobian.rows_mut(0, n).copy_from(&-slopes.rows(0, n));
    // Carried momenta have the forces as their rates, and at rest the velocities that they give must vanish too.
    if !dynamics.carried().is_empty() {
        let ties = dynamics.ties(self::entries(dynamics));
        values.rows_mut(0, n).copy_from(&ties.values);
        jacobian.rows_mut(0, n).copy_from(&ties.jacobian);
        rounding.rows_mut(0, n).copy_from(&(ties.tolerances / 64.0));
    }
    Ok(Linearized { values, jacobian, tolerances: 64.0 * rounding })
}

/// The forces and first-order rates at rest, and the active rows' gaps. Each is judged by its own terms.
pub fn imbalance(dynamics: &mut Dynamics, point: &DVector<f64>) -> Linearized {
    let (rows, m, active) = (dynamics.layout().rows, point.len(), dynamics.mode().rows_that_are(RowMode::Active));
    place(dynamics, point);
    let Linearized { values, jacobian, tolerances } = forces_and_rates(dynamics, &active).unwrap_or_else(|_| {
        let values = DVector::repeat(m, f64::NAN);
        Linearized { values, jacobian: DMatrix::repeat(m, m, f64::NAN), tolerances: DVector::zeros(m) }
    });
    let (gaps, sizes) = (dynamics.gaps(), dynamics.gap_sizes(&Scale::of(dynamics.frame().state())));
    let (of_gaps, count) = (dynamics.jacobian(Quantity::Constraints, entries(dynamics)), m + active.len());
    let gradient = |row: usize, j: usize| of_gaps[(Gaps::position(rows, Level::Position, row), j)];
    Linearized {
        values: DVector::from_fn(count, |i, _| if i < m { values[i] } else { gaps.gap(active[i - m]) }),
        jacobian: DMatrix::from_fn(count, m, |i, j| if i < m { jacobian[(i, j)] } else { gradient(active[i - m], j) }),
        tolerances: DVector::from_fn(count, |i, _| if i < m { tolerances[i] } else { MET * sizes.gap(active[i - m]) }),
    }
}

/// Searches in `f64`, and then makes the root exact in as many digits as its formulas need.
fn search(dynamics: &mut Dynamics, from: &DVector<f64>) -> Option<DVector<f64>> {
    dynamics.set_digits(Digits::WhereUndefined);
    let equations = &mut |point: &DVector<f64>| imbalance(dynamics, point);
    let descended = match nearest(equations, from) {
        Nearest::One(root) | Nearest::Ambiguous(root, _) => Some(root),
        Nearest::None => None,
    };
    let leapt = leap(equations, from.clone(), &from.abs());
    let distance = |root: &DVector<f64>| (root - from).norm();
    let is_nearer = |leapt: &DVector<f64>| descended.as_ref().is_none_or(|root| distance(leapt) < 0.9 * distance(root));
    let rough = leapt.filter(is_nearer).or(descended);
    dynamics.set_digits(Digits::Checked);
    let equations = &mut |point: &DVector<f64>| imbalance(dynamics, point);
    let Some(rough) = rough else { return equations(from).is_met().then(|| from.clone()) };
    polish(equations, rough.clone(), &from.abs()).or(Some(rough))
}

/// Far out on the tail of a force, it is too small for `f64`, but it is not 0. Leaves the frame at the root.
fn has_only_faded(dynamics: &mut Dynamics, root: &DVector<f64>, start: &DVector<f64>) -> bool {
    let (found, rest) = (imbalance(dynamics, root), dynamics.snapshot());
    if dynamics.instance().program().sharp().is_empty() {
        return false;
    }
    // A start that lies on the tail already shows itself by a Newton step that is not small.
    let by_slopes = found.jacobian.abs() * root.abs().sup(&start.abs());
    let is_far = |(value, by_slopes): (&f64, &f64)| *by_slopes > 0.0 && value.abs() > HALF_DIGITS.sqrt() * by_slopes;
    if dynamics.layout().rows == 0 && found.values.iter().zip(&by_slopes).any(is_far) {
        return true;
    }
    let is_flat = |i: usize| found.jacobian.row(i).amax() < LEAST;
    let past = imbalance(dynamics, &(root + (root - start) * 0.1));
    let may_fade = |&i: &usize| {
        is_flat(i) || root != start && !(past.values[i].abs() > found.values[i].abs() + past.tolerances[i])
    };
    let suspects: Vec<usize> = (0..root.len()).filter(may_fade).collect();
    dynamics.restore(&rest);
    if suspects.is_empty() {
        return false;
    }
    // The exact accelerations and rates, so much further along the way from the start.
    let mut beyond = |share: f64| {
        place(dynamics, &(root + (root - start) * share));
        let (instance, moving) = (dynamics.instance(), dynamics.layout().inputs().start);
        let tape = instance.program().tape(Quantity::Accelerations);
        let rates = precisely(&tape.setup, &tape.body, instance.values(), dynamics.frame(), moving);
        (DVector::from_column_slice(&rates[..root.len()]).abs(), sides(dynamics))
    };
    let [first, before, here, after, further] = [-1.0, -0.1, 0.0, 1e-3, 1e-1].map(&mut beyond);
    dynamics.restore(&rest);
    suspects.into_iter().any(|i| {
        let has_fallen = here.0[i] < 0.01 * first.0[i];
        let still_falls = after.0[i] < (1.0 - 1e-4) * here.0[i] && further.0[i] <= after.0[i] && here.1 == further.1;
        // Only past a kink can a force vanish throughout a region.
        let has_vanished = first.0[i] > LEAST && before.0[i] == 0.0 && first.1 == before.1;
        has_fallen && still_falls || is_flat(i) && (has_vanished || here.0[i] > 0.0 && here.0[i] < LEAST)
    })
}

/// Each coordinate's unit of equal inertia, and its acceleration.
fn inertia_and_accelerations(dynamics: &mut Dynamics) -> (DVector<f64>, Vec<f64>) {
    (dynamics.saddle().units(), dynamics.accelerate().to_vec())
}

/// A torque that vanishes only with its lever takes the inertia with it, and leaves the acceleration.
fn has_only_lost_inertia(dynamics: &mut Dynamics, (units, accelerations): &(DVector<f64>, Vec<f64>)) -> bool {
    let here = inertia_and_accelerations(dynamics);
    (0..units.len()).any(|i| HALF_DIGITS * here.0[i] > units[i] && here.1[i].abs() > accelerations[i].abs())
}

/// The side of each kink that the frame is on.
pub fn sides(dynamics: &Dynamics) -> Vec<f64> {
    dynamics.frame()[dynamics.layout().signs()].to_vec()
}

/// Each row's force, in a unit that all share.
fn row_forces(dynamics: &mut Dynamics) -> Vec<f64> {
    let gradients = dynamics.gradients_in_units();
    dynamics.frame().multipliers().iter().zip(gradients.row_iter()).map(|(x, row)| x * row.norm()).collect()
}

/// A contact that does not push holds nothing back, so the motions that leave it count too.
fn release_idle_contacts(dynamics: &mut Dynamics, root: &DVector<f64>) {
    let mut held = dynamics.one_sided();
    held.retain(|&row| dynamics.mode().is_held(row));
    if held.is_empty() || dynamics.layout().frictions > 0 {
        return;
    }
    dynamics.accelerate_in_full();
    let forces = row_forces(dynamics);
    for row in held.clone().into_iter().filter(|&row| forces[row] <= HALF_DIGITS * largest(&forces)) {
        let (saved, others) = (dynamics.snapshot(), held.iter().copied().filter(|&other| other != row));
        let others: Vec<usize> = others.collect();
        dynamics.hold(&others);
        if imbalance(dynamics, root).allowing_for(&root.abs()).is_met() {
            held = others;
        } else {
            dynamics.restore(&saved);
        }
    }
}

/// Whether a contact touches that is not held.
pub fn has_idle_contact(dynamics: &mut Dynamics) -> bool {
    let (gaps, sizes) = (dynamics.gaps(), dynamics.gap_sizes(&Scale::of(dynamics.frame().state())));
    let is_idle = |row: usize| !dynamics.mode().is_held(row) && gaps.gap(row) <= 100.0 * MET * sizes.gap(row);
    dynamics.one_sided().into_iter().any(is_idle)
}

/// The last point along the pull, by powers of ten, before the forces turn against it.
fn turning_point(dynamics: &mut Dynamics, start: &DVector<f64>, pull: &DVector<f64>) -> Option<DVector<f64>> {
    let at = |power: i32| start + pull * 10f64.powi(power);
    let has_turned = |power: &i32| {
        place(dynamics, &at(*power));
        dynamics.accelerate();
        unbalanced_forces(dynamics).iter().zip(pull).map(|(force, pull)| force * pull).sum::<f64>() < 0.0
    };
    (-60..60).find(has_turned).map(|power| at(power - 1))
}

/// Whether the frame's constraints stand still, and its contacts neither overlap nor pull.
pub fn is_allowed(dynamics: &mut Dynamics, sizes: &[f64]) -> bool {
    if dynamics.layout().rows == 0 {
        return true;
    }
    let (gaps, sizes, forces) = (dynamics.gaps(), dynamics.gap_sizes(&Scale::of(sizes)), row_forces(dynamics));
    let stands = |row: usize| gaps.rate(row).abs() <= 100.0 * MET * sizes.rate(row);
    let fits =
        |row: usize| gaps.gap(row) >= -100.0 * MET * sizes.gap(row) && forces[row] >= -100.0 * MET * largest(&forces);
    dynamics.mode().rows_that_are(RowMode::Active).into_iter().all(stands) && dynamics.one_sided().into_iter().all(fits)
}

/// Gives each friction the regime that it has at the root, and says whether that is still an equilibrium.
pub fn is_held_by_friction(dynamics: &mut Dynamics, root: &DVector<f64>, sizes: &[f64]) -> bool {
    let mut scale = Scale::of(sizes);
    scale.grow(dynamics.frame().state());
    settle_anew(dynamics, &scale).is_ok() && imbalance(dynamics, root).allowing_for(&root.abs()).is_met()
}

pub fn find_equilibrium(dynamics: &mut Dynamics) -> Result<()> {
    let (layout, contacts) = (dynamics.layout(), dynamics.one_sided());
    dynamics.frame_mut()[layout.velocities()].fill(0.0);
    dynamics.keep_momenta();
    if layout.frictions > 0 {
        settle_anew(dynamics, &Scale::of(dynamics.frame().state()))?;
    }
    let (saved, sizes, entries) = (dynamics.snapshot(), dynamics.frame().state().to_vec(), entries(dynamics));
    let start = DVector::from_iterator(entries.len(), entries.iter().map(|&entry| sizes[entry]));
    let at_start = inertia_and_accelerations(dynamics);
    let first_inertias = dynamics.saddle().mass().dense().diagonal();
    dynamics.hold(&[]);
    let pull = DVector::from_column_slice(&dynamics.accelerate()[..layout.n]).resize_vertically(entries.len(), 0.0);
    // Where the start tells no size, any will do, as the shifts span many.
    let pull = pull
        .try_normalize(0.0)
        .filter(|_| layout.n <= MOST_SHIFTED)
        .map(|pull| pull * if start.amax() > 0.0 { start.amax() } else { 1.0 });
    let turning = pull.as_ref().and_then(|pull| turning_point(dynamics, &start, pull));
    // A ball that is dropped comes to rest on the floor: so further tries hold every one-sided row, and then begin ever
    // further along the way that it falls.
    let shifted = pull.iter().flat_map(|pull| (-12..4).map(|power| &start + 10f64.powi(power) * &*pull));
    // Where friction cannot hold the start, the rest without friction is tried too.
    let mut holdings = vec![None];
    holdings.extend((!contacts.is_empty()).then_some(Some(&contacts[..])));
    holdings.extend((layout.frictions > 0).then_some(Some(&[][..])));
    for from in [start.clone()].into_iter().chain(shifted).chain(turning) {
        for held in holdings.iter().copied() {
            dynamics.restore(&saved);
            if let Some(held) = held {
                // Which rows are independent is seen where the search begins.
                place(dynamics, &from);
                dynamics.let_slips_go();
                dynamics.hold(held);
            }
            let Some(root) = search(dynamics, &from) else { continue };
            if !has_only_faded(dynamics, &root, &start)
                && is_allowed(dynamics, &sizes)
                && !has_only_lost_inertia(dynamics, &at_start)
                && (layout.frictions == 0 || is_held_by_friction(dynamics, &root, &sizes))
            {
                release_idle_contacts(dynamics, &root);
                // At the pole of spherical coordinates an angle has no inertia, so the modes are those just beside it.
                let inertias = dynamics.saddle().mass().dense().diagonal();
                if inertias.iter().zip(&first_inertias).any(|(here, before)| here.abs() < MET * MET * before.abs()) {
                    place(dynamics, &(&root + (&start - &root) * MET));
                }
                dynamics.accelerate();
                return Ok(());
            }
        }
    }
    Err(Fault::failed(
        "no equilibrium was found near the start; for a steady motion, name its cyclic coordinates, or linearize there instead",
    ))
}
