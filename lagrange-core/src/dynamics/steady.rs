//! In a steady motion, cyclic coordinates move at the rates that keep their momenta.

use super::Dynamics;
use crate::linear::Factored;
use crate::scale::ROUNDING;
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};

/// The coordinates, and their momenta.
#[derive(Clone, Default)]
pub struct Steady {
    pub coordinates: Vec<usize>,
    pub momenta: Vec<f64>,
}

impl Dynamics<'_> {
    /// These coordinates, with the momenta that they have at the frame.
    pub fn momenta_of(&mut self, coordinates: &[usize]) -> Steady {
        let all = self.get(Quantity::Momenta);
        Steady { momenta: coordinates.iter().map(|&i| all[i]).collect(), coordinates: coordinates.into() }
    }

    pub fn set_steady(&mut self, steady: Steady) {
        self.steady = steady;
    }

    pub fn cyclic(&self) -> &[usize] {
        &self.steady.coordinates
    }

    /// Their entries of the state.
    pub fn cyclic_velocities(&self) -> Vec<usize> {
        self.cyclic().iter().map(|&i| self.layout().rate_of(i)).collect()
    }

    /// The derivatives of their momenta by these entries.
    pub fn momentum_slopes(&mut self, entries: impl IntoIterator<Item = usize>) -> DMatrix<f64> {
        if self.cyclic().is_empty() {
            return DMatrix::zeros(0, entries.into_iter().count());
        }
        self.jacobian(Quantity::Momenta, entries).select_rows(self.cyclic())
    }

    /// Gives them their rates at the frame's other entries, by Newton's method.
    pub fn keep_momenta(&mut self) {
        let (velocities, cyclic) = (self.cyclic_velocities(), self.cyclic().to_vec());
        for _ in 0..if cyclic.is_empty() { 0 } else { 30 } {
            let lacking = DVector::from(self.steady.momenta.clone()) - DVector::from(self.momenta_of(&cyclic).momenta);
            let step = Factored::new(self.momentum_slopes(velocities.clone())).solve(&lacking);
            let Some(step) = step.filter(|step| step.amax().is_finite()) else { return };
            velocities.iter().zip(&step).for_each(|(&entry, change)| self.frame[entry] += change);
            if velocities
                .iter()
                .zip(&step)
                .all(|(&entry, change)| change.abs() <= 16.0 * ROUNDING * self.frame[entry].abs())
            {
                return;
            }
        }
    }

    /// How the state changes with these entries of it, as those rates follow.
    pub fn following_momenta(&mut self, entries: &[usize]) -> DMatrix<f64> {
        let velocities = self.cyclic_velocities();
        let mut all = DMatrix::from_fn(self.layout().state().len(), entries.len(), |i, j| f64::from(i == entries[j]));
        let inertia = Factored::new(self.momentum_slopes(velocities.clone())).inverse();
        let rates = inertia.unwrap_or(DMatrix::zeros(velocities.len(), velocities.len()))
            * self.momentum_slopes(entries.to_vec());
        velocities.iter().zip(rates.row_iter()).for_each(|(&entry, row)| all.set_row(entry, &-row));
        all
    }
}
