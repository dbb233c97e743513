//! Carried momenta: the last first-order states, which the last equations of the start tie to the velocities.

use super::Dynamics;
use crate::fault::{Fault, Result};
use crate::linear::{Factored, Linearized};
use crate::scale::{MET, Scale};
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

impl Dynamics<'_> {
    /// Their entries of the state, of which most models have none.
    pub fn carried(&self) -> Range<usize> {
        let end = self.layout().first_order().end;
        end - self.description().carried()..end
    }

    /// q̇ − ∂H/∂p, with its slopes by these entries.
    pub fn ties(&mut self, entries: impl IntoIterator<Item = usize>) -> Linearized {
        let (count, items) = (self.description().carried(), self.description().start.len());
        let (first, scale) = (items - count, Scale::of(self.frame().state()));
        let (values, sizes) = (self.get(Quantity::Start).to_vec(), self.sizes(Quantity::Start, &scale));
        Linearized {
            values: DVector::from_column_slice(&values[first..items]),
            jacobian: self.jacobian(Quantity::Start, entries).rows(first, count).into(),
            tolerances: DVector::from_fn(count, |i, _| MET * (sizes[first + i] + values[items + first + i])),
        }
    }

    /// How the momenta change with these other entries, so that the ties hold. By the velocities, that is the mass matrix.
    pub fn following(&mut self, entries: Range<usize>) -> Result<DMatrix<f64>> {
        let inverse = Factored::new(-self.ties(self.carried()).jacobian).inverse().ok_or_else(|| {
            Fault::failed(format!("the velocities do not determine the momenta where {}", self.describe()))
        })?;
        Ok(inverse * self.ties(entries).jacobian)
    }
}
