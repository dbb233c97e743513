//! Which rows push: each candidate either pushes and meets its equation, or is left behind on its allowed side.

use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::linear::{Saddle, independent};
use crate::scale::{DEPENDENT, MET};
use nalgebra::DVector;

/// Accelerations and impulses differ only in the right side.
pub struct Problem<'p> {
    pub saddle: &'p Saddle,
    pub right: &'p DVector<f64>,
    pub candidates: &'p [usize],
    /// One-sided rows that meet their equations even by pulling.
    pub bound: &'p [usize],
    /// How much of each row's right side may be rounding.
    pub rounding: &'p dyn Fn(usize) -> f64,
}

impl Problem<'_> {
    /// By Murty's least-index rule. Gives the solution, and the one-sided rows that meet their equations.
    pub fn solve(&self, dynamics: &Dynamics) -> Result<(DVector<f64>, Vec<usize>)> {
        let Problem { saddle, right, bound, .. } = *self;
        let (n, units, gradients) = (dynamics.layout().n, dynamics.mode().units(), saddle.gradients());
        let in_units = gradients.map_with_location(|_, j, entry| entry * units[j]);
        let lengths: Vec<f64> = in_units.row_iter().map(|row| row.norm()).collect();
        let heaviest = saddle.mass().map_with_location(|i, j, entry| entry * units[i] * units[j]).amax();
        let applied = right.iter().zip(units).map(|(force, unit)| (force * unit).abs()).fold(0.0, f64::max);
        let choose = |groups: &[Vec<usize>]| independent(&in_units, &vec![0.0; lengths.len()], groups, usize::MAX);
        let rows = &dynamics.description().rows;
        let two_sided: Vec<usize> =
            (0..rows.len()).filter(|row| !rows[*row].one_sided || bound.contains(row)).collect();
        let candidates: Vec<usize> = self.candidates.iter().copied().filter(|row| !bound.contains(row)).collect();
        let mut pushing = candidates.clone();
        for _ in 0..100 + 20 * candidates.len() {
            let chosen = choose(
                &[two_sided.clone()].into_iter().chain(pushing.iter().map(|&row| vec![row])).collect::<Vec<_>>(),
            );
            pushing.retain(|row| chosen.contains(row));
            let solver = dynamics.factor(saddle, &chosen)?;
            let solution = solver.solve(right);
            let force = (0..rows.len()).map(|row| solution[n + row].abs() * lengths[row]).fold(applied, f64::max);
            let pulls = |row: usize| solution[n + row] * lengths[row] < -MET * force;
            // Forces that balance leave no motion, but they leave their rounding.
            let balanced = if heaviest > 0.0 { 1e-3 * force / heaviest } else { 0.0 };
            let motion =
                solution.iter().zip(units).map(|(value, unit)| (value / unit).powi(2)).sum::<f64>().sqrt() + balanced;
            let leaving = |row: usize| gradients.row(row).tr_dot(&solution.rows(0, n)) - right[n + row];
            let slack =
                |row: usize| 100.0 * MET * (lengths[row] * motion + right[n + row].abs()) + (self.rounding)(row);
            let misfits =
                |row: &&usize| if pushing.contains(row) { pulls(**row) } else { leaving(**row) < -slack(**row) };
            match candidates.iter().find(misfits) {
                Some(row) if pushing.contains(row) => pushing.retain(|other| other != row),
                Some(&row) => {
                    // A row that follows from the chosen ones replaces the first whose force it can take over.
                    if choose(&[chosen.clone(), vec![row]]).len() == chosen.len() {
                        let shares = solver.solve(&gradients.row(row).transpose().resize_vertically(right.len(), 0.0));
                        let is_eased =
                            |other: &&usize| shares[n + **other] * lengths[**other] < -DEPENDENT * lengths[row];
                        let Some(&replaced) = pushing.iter().filter(is_eased).min() else { break };
                        pushing.retain(|&other| other != replaced);
                    }
                    pushing.insert(0, row);
                }
                None => {
                    let meets = |row: &usize| pushing.contains(row) || leaving(*row) <= slack(*row);
                    let met = candidates.iter().copied().filter(meets).chain(bound.iter().copied()).collect();
                    return Ok((solution, met));
                }
            }
        }
        Err(Fault::failed("no forces of the one-sided constraints fit this state"))
    }
}
