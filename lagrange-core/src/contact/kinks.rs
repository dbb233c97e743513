//! A kink at which the forces jump is a friction of its own kind: the rate of its slide is the row, and its sign the force.

use super::laws::{Bound, Friction};
use crate::dynamics::{Dynamics, HALFWAY, KinkMode};
use crate::linear::{Saddle, Terms, independent, times};
use crate::scale::ROUNDING;
use lagrange_tape::{Level, Quantity};

/// The saddle with a row for each of those kinks whose sign acts on its own rate, and with their laws. Their signs are left
/// halfway. Where a sign multiplies a multiplier, the frame's is taken.
pub fn saddle_with_kinks(dynamics: &mut Dynamics, kinks: &[usize]) -> (Saddle, Vec<(usize, Friction)>) {
    if kinks.is_empty() {
        return (dynamics.saddle(), Vec::new());
    }
    let layout = dynamics.layout();
    let signs: Vec<usize> = kinks.iter().map(|kink| layout.signs().start + kink).collect();
    // A switch has both its branches only between its sides.
    let saved = dynamics.snapshot();
    signs.iter().for_each(|&entry| dynamics.frame_mut()[entry] = dynamics.frame()[entry] * (1.0 - ROUNDING) + HALFWAY);
    let [forces, rates] =
        [Quantity::Residual, Quantity::Rates].map(|of| dynamics.sparse_jacobian(of, signs.clone()).by_columns());
    dynamics.restore(&saved);
    let slopes = dynamics.sparse_jacobian(Quantity::Slides, layout.level(Level::Velocity)).rows;
    let acts = |&k: &usize| !(slopes[kinks[k]].is_empty() || forces[k].is_empty() && rates[k].is_empty());
    let acting: Vec<usize> = (0..kinks.len()).filter(acts).collect();
    acting.iter().for_each(|&k| dynamics.set_kink(kinks[k], KinkMode::Side(HALFWAY)));
    let mut saddle = dynamics.saddle();
    dynamics.refresh_rates();
    let (drifts, size, units) = (dynamics.rate(Quantity::Slides), saddle.right.len(), dynamics.mode().units().to_vec());
    let mut of_rates = dynamics.sparse_jacobian(Quantity::Rates, dynamics.saddle_entries()).rows;
    let lever = |terms: &Terms| terms.iter().filter_map(|&(j, x)| Some((x * units.get(j)?).abs())).fold(0.0, f64::max);
    let mut laws = Vec::new();
    for (index, &k) in (size..).zip(&acting) {
        // The multiplier is minus the sign, scaled to act as a row's own would.
        let bound = Some(lever(&forces[k]) / lever(&slopes[kinks[k]])).filter(|x| x.is_normal()).unwrap_or(1.0);
        times(&forces[k], -bound.recip()).for_each(|(i, entry)| saddle.matrix.rows[i].push((index, entry)));
        times(&rates[k], -bound.recip()).for_each(|(i, entry)| of_rates[i].push((index, entry)));
        let (rows, bound) = (index - layout.n..index - layout.n + 1, Bound { constant: bound, factors: Vec::new() });
        laws.push((kinks[k], Friction { rows, bound, direction: None, reserve: 0.0, is_strained: false }));
    }
    for &k in &acting {
        let through = |&(j, slope): &(usize, f64)| match j.checked_sub(layout.n) {
            Some(state) => times(&of_rates[state], slope).collect(),
            None => vec![(j, slope)],
        };
        saddle.matrix.rows.push(slopes[kinks[k]].iter().flat_map(through).collect());
        saddle.right = saddle.right.push(-drifts[kinks[k]]);
    }
    saddle.matrix.columns = saddle.right.len();
    (saddle, laws)
}

/// Of the rows in each group, those that do not follow from the rows before them.
pub fn free_rows(saddle: &Saddle, units: &[f64], groups: &[Vec<usize>]) -> Vec<usize> {
    let rows = saddle
        .matrix
        .dense()
        .rows(saddle.n, saddle.rows())
        .map_with_location(|_, j, x| x * units.get(j).unwrap_or(&1.0));
    independent(&rows, &vec![0.0; saddle.rows()], groups, usize::MAX)
}
