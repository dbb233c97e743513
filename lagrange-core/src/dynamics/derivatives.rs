//! How quantities change with the frame.

use super::{Dynamics, RowMode};
use crate::fault::Result;
use crate::linear::{Sparse, Terms};
use crate::scale::{NEGLIGIBLE, Scale};
use lagrange_tape::{Interval, Quantity};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

impl Dynamics<'_> {
    /// A quantity's derivative as the frame's entries change at these rates.
    pub fn slope(&mut self, quantity: Quantity, rates: impl IntoIterator<Item = (usize, f64)>) -> DVector<f64> {
        let mut all = vec![0.0; self.frame.len()];
        rates.into_iter().for_each(|(entry, rate)| all[entry] = rate);
        self.kernels.slopes(quantity, &self.frame, &all, self.mode.digits, 1).into()
    }

    /// A quantity's time derivative, with the frame's unknowns.
    pub fn rate(&mut self, quantity: Quantity) -> DVector<f64> {
        let rates: Vec<f64> = self.frame.state_rates().collect();
        self.slope(quantity, rates.into_iter().enumerate().chain([(self.layout().time(), 1.0)]))
    }

    /// A quantity's derivatives by these entries of the frame.
    pub fn sparse_jacobian(&mut self, quantity: Quantity, entries: impl IntoIterator<Item = usize>) -> Sparse {
        let (entries, program): (Vec<usize>, _) = (entries.into_iter().collect(), self.instance().program().clone());
        let (pattern, mut rates) = (program.pattern(quantity), vec![0.0; self.frame.len()]);
        let (groups, mut rows) =
            (pattern.groups(&entries), vec![Terms::new(); program.tape(quantity).body.outputs.len()]);
        for group in &groups {
            group.iter().for_each(|&j| rates[entries[j]] = 1.0);
            let slopes = self.kernels.slopes(quantity, &self.frame, &rates, self.mode.digits, groups.len());
            for &j in group {
                rates[entries[j]] = 0.0;
                pattern.outputs_of(entries[j]).filter(|&i| slopes[i] != 0.0).for_each(|i| rows[i].push((j, slopes[i])));
            }
        }
        rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|term| term.0));
        Sparse { rows, columns: entries.len() }
    }

    pub fn jacobian(&mut self, quantity: Quantity, entries: impl IntoIterator<Item = usize>) -> DMatrix<f64> {
        self.sparse_jacobian(quantity, entries).dense()
    }

    /// Solves for the unknowns, and gives the equations that they meet there, to first order: by the unknowns, in the
    /// frame's order, and by these entries. Units follow that make the unknowns of like size.
    pub fn implicit_form(&mut self, entries: Range<usize>) -> Result<(Sparse, Sparse, Vec<f64>)> {
        let (layout, mut saddle) = (self.layout(), self.saddle());
        let equations = self.row_equations(&mut saddle);
        let units = self.solve_saddle(&saddle, &equations)?.all_units(layout.n + layout.rows);
        let (n, states) = (layout.n, layout.states);
        let moved =
            |terms: &Terms| terms.iter().map(|&(j, x)| (if j < n { j } else { j + states }, x)).collect::<Terms>();
        let [forces, mut rates] =
            [Quantity::Residual, Quantity::Rates].map(|of| self.sparse_jacobian(of, entries.clone()).rows);
        let mut by_unknowns: Vec<Terms> = saddle.matrix.rows[..n].iter().map(moved).collect();
        for (i, slopes) in self.sparse_jacobian(Quantity::Rates, self.saddle_entries()).rows.iter().enumerate() {
            by_unknowns.push(moved(slopes).into_iter().chain([(n + i, -1.0)]).collect());
        }
        by_unknowns.extend((0..layout.rows).map(|row| vec![(n + states + row, 1.0)]));
        let mut by_entries: Vec<Terms> = forces[..n].iter().cloned().chain(rates.drain(..)).collect();
        by_entries.resize(by_unknowns.len(), Terms::new());
        for (row, terms) in &equations {
            by_unknowns[n + states + row] = moved(terms);
            if self.mode.rows[*row] == RowMode::Active {
                by_entries[n + states + row].clone_from(&forces[n + row]);
            }
        }
        let units = [&units[..n], &vec![1.0; states], &units[n..]].concat();
        Ok((
            Sparse { columns: by_unknowns.len(), rows: by_unknowns },
            Sparse { rows: by_entries, columns: entries.len() },
            units,
        ))
    }

    /// ∂²L/∂q̇²
    pub fn mass_matrix(&mut self) -> DMatrix<f64> {
        self.jacobian(Quantity::Momenta, self.layout().velocities()).rows(0, self.layout().n).into()
    }

    /// Solves for the unknowns, and gives their exact derivatives by these entries of the frame, in the frame's order.
    pub fn sensitivity(&mut self, entries: Range<usize>) -> Result<DMatrix<f64>> {
        let (solver, layout) = (self.solve_with_pivoting()?, self.layout());
        let mut solved = -self.jacobian(Quantity::Residual, entries.clone());
        self.mode
            .rows_that_are(RowMode::Redundant)
            .into_iter()
            .for_each(|row| solved.row_mut(layout.n + row).fill(0.0));
        solved.column_iter_mut().for_each(|mut column| column.copy_from(&solver.solve(&column.clone_owned())));
        if layout.states == 0 {
            return Ok(solved);
        }
        let rates =
            self.jacobian(Quantity::Rates, entries) + self.jacobian(Quantity::Rates, self.saddle_entries()) * &solved;
        let mut all = solved.insert_rows(layout.n, layout.states, 0.0);
        all.rows_mut(layout.n, layout.states).copy_from(&rates);
        Ok(all)
    }

    /// Solves for the unknowns, and gives how much of the accelerations and first-order rates may be the rounding of forces.
    pub fn rounding_of_rates(&mut self) -> Result<Vec<f64>> {
        let (solver, n) = (self.solve_with_pivoting()?, self.layout().n);
        let frame = self.frame.map(Interval::point);
        let [forces, rates] = [Quantity::Residual, Quantity::Rates].map(|quantity| -> Vec<f64> {
            self.bounds(quantity)
                .call(&frame)
                .iter()
                .map(|bounds| if bounds.is_bounded() { bounds.width() } else { 0.0 })
                .collect()
        });
        let effect =
            |k: usize| solver.solve(&DVector::from_fn(forces.len(), |i, _| if i == k { forces[k] } else { 0.0 })).abs();
        let total = (0..forces.len()).map(effect).fold(DVector::zeros(forces.len()), |sum, effect| sum + effect);
        // The solution's own rounding spreads that of any acceleration to all.
        let units = solver.units(n);
        let spread = f64::EPSILON * total.rows(0, n).component_div(&units).amax();
        Ok((total.rows(0, n) + units * spread).iter().copied().chain(rates).collect())
    }

    /// The size that each of a quantity's values has by the state's: how much it could change if each entry changed by its
    /// own size. This carries a tolerance over from the state to a function of it, such as a squared distance.
    pub fn sizes(&mut self, quantity: Quantity, scale: &Scale) -> Vec<f64> {
        let mut frame = self.frame.map(Interval::point);
        for (entry, size) in frame.iter_mut().zip(scale.sizes()) {
            *entry = Interval::around(entry.low, NEGLIGIBLE * size.max(entry.low.abs()));
        }
        let size = |bounds: &Interval| if bounds.is_bounded() { bounds.width() / (2.0 * NEGLIGIBLE) } else { 0.0 };
        self.bounds(quantity).call(&frame).iter().map(size).collect()
    }
}
