//! How quantities change with the frame.

use super::Dynamics;
use crate::fault::Result;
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
    pub fn jacobian(&mut self, quantity: Quantity, entries: impl IntoIterator<Item = usize>) -> DMatrix<f64> {
        let (entries, mut rates): (Vec<usize>, _) = (entries.into_iter().collect(), vec![0.0; self.frame.len()]);
        let mut jacobian = DMatrix::zeros(self.instance().program().tape(quantity).body.outputs.len(), entries.len());
        for (mut column, &entry) in jacobian.column_iter_mut().zip(&entries) {
            rates[entry] = 1.0;
            column.copy_from_slice(&self.kernels.slopes(
                quantity,
                &self.frame,
                &rates,
                self.mode.digits,
                entries.len(),
            ));
            rates[entry] = 0.0;
        }
        jacobian
    }

    /// ∂²L/∂q̇²
    pub fn mass_matrix(&mut self) -> DMatrix<f64> {
        self.jacobian(Quantity::Momenta, self.layout().velocities()).rows(0, self.layout().n).into()
    }

    /// Solves for the unknowns, and gives their exact derivatives by these entries of the frame, in the frame's order.
    pub fn sensitivity(&mut self, entries: Range<usize>) -> Result<DMatrix<f64>> {
        let (solver, layout) = (self.solve_densely()?, self.layout());
        let mut solved = -self.jacobian(Quantity::Residual, entries.clone());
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
        let (solver, n) = (self.solve_densely()?, self.layout().n);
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
