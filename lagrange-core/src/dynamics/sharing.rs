//! How redundant rows share their force. As a rule they have the least multipliers, which are worked out only when they
//! are asked for. Where friction or a force depends on them, the sharing is among the equations of motion.

use super::{Dynamics, RowMode, Share};
use crate::linear::{Saddle, Sparse, Terms, dot, range};
use nalgebra::{DMatrix, DVector};

impl Dynamics<'_> {
    /// The unknowns, with the least-norm multipliers where the held rows are redundant.
    pub fn accelerate_in_full(&mut self) {
        self.accelerate();
        if self.mode.has_redundant_rows() {
            let multipliers = self.layout().multipliers();
            let shared =
                self.shared_multipliers(DMatrix::from_column_slice(multipliers.len(), 1, self.frame.multipliers()));
            self.frame[multipliers].copy_from_slice(shared.as_slice());
            self.refresh_rates();
        }
    }

    /// For each column of multipliers, the least ones of all held rows that exert the same force.
    pub fn shared_multipliers(&mut self, multipliers: DMatrix<f64>) -> DMatrix<f64> {
        let rank = self.mode.rows_that_are(RowMode::Active).len();
        if !self.mode.has_redundant_rows() || rank == 0 || self.mode.shares.is_some() {
            return multipliers;
        }
        let mut held = self.gradients_in_units();
        self.mode.rows_that_are(RowMode::Free).into_iter().for_each(|row| held.row_mut(row).fill(0.0));
        let basis = range(&held, rank);
        let mut shared = &basis * basis.tr_mul(&multipliers);
        self.mode.rows_that_are(RowMode::Free).into_iter().for_each(|row| shared.row_mut(row).fill(0.0));
        shared
    }

    pub fn set_shares(&mut self, shares: Vec<Share>) {
        self.mode.shares = Some(shares);
    }

    /// The equation in the place of each row that has a multiplier in this mode. Writes their right sides into the saddle.
    pub(super) fn row_equations(&self, saddle: &mut Saddle) -> Vec<(usize, Terms)> {
        let (n, active) = (saddle.n, self.mode.rows_that_are(RowMode::Active));
        let mut equations: Vec<(usize, Terms)> = active.iter().map(|&row| (row, saddle.row(row).clone())).collect();
        let Some(shares) = &self.mode.shares else { return equations };
        let reference: Vec<f64> = std::iter::repeat_n(0.0, n).chain(shares.iter().map(|share| share.base)).collect();
        // A redundant row is a combination of the active ones, and its change over its room is that of theirs.
        let (gradients, units) = (saddle.gradients(), self.mode.units());
        let metric = gradients.by_columns().into_iter().enumerate().map(|(i, column)| {
            let forces = column.into_iter().map(|(row, entry)| (n + row, entry));
            forces.chain([(i, units[i].powi(-2))]).collect()
        });
        let matrix = Sparse { rows: metric.chain(gradients.rows.clone()).collect(), columns: reference.len() };
        let solver = Saddle { n, matrix, right: DVector::zeros(reference.len()) }.solver(&active);
        for row in self.mode.rows_that_are(RowMode::Redundant) {
            let (mut gradient, mut terms) = (DVector::zeros(reference.len()), vec![(n + row, 1.0)]);
            gradients.rows[row].iter().for_each(|&(i, entry)| gradient[i] = entry);
            if let Ok(solver) = &solver {
                let parts = solver.solve(&gradient);
                terms.extend(active.iter().map(|&other| (n + other, -parts[n + other])).filter(|term| term.1 != 0.0));
            }
            terms.iter_mut().for_each(|(index, factor)| *factor /= shares[*index - n].room);
            saddle.right[n + row] = dot(&terms, &reference);
            equations.push((row, terms));
        }
        equations
    }
}
