//! The sparse matrices A₀ + z A₁ + z² A₂ of an implicit method, for real and complex z.

use super::lu::{Lu, Places};
use super::sparse::by_columns;
use nalgebra::ComplexField;

pub trait Entry: faer::traits::ComplexField + ComplexField<RealField = f64> + Copy {}
impl<T: faer::traits::ComplexField + ComplexField<RealField = f64> + Copy> Entry for T {}

#[derive(Clone)]
pub struct Pencil {
    places: Places,
    /// By the power of z.
    entries: Vec<[f64; 3]>,
    units: Vec<f64>,
}

/// A pencil at one z, ready to be solved with.
#[derive(Clone)]
pub struct PencilLu<T> {
    factors: Lu<T>,
    /// They make the largest entry of each row about 1.
    scales: Vec<f64>,
}

impl Pencil {
    /// `row` gives the power, the column and the value of each term. `units` make the unknowns of like size.
    pub fn new<R: Iterator<Item = (usize, usize, f64)>>(units: Vec<f64>, row: impl Fn(usize) -> R) -> Pencil {
        let (places, entries) = by_columns(units.len(), row);
        Pencil { places, entries, units }
    }

    /// An `earlier` pencil with the same places saves the choice of an order.
    pub fn factored<T: Entry>(&self, z: T, earlier: Option<(&Pencil, &PencilLu<f64>)>) -> Option<PencilLu<T>> {
        let (mut entries, mut scales) = (Vec::with_capacity(self.entries.len()), vec![0.0f64; self.units.len()]);
        for (j, &unit) in self.units.iter().enumerate() {
            for (i, [constant, once, twice]) in self.column(j) {
                let entry = (T::from_real(constant) + z.scale(once) + (z * z).scale(twice)).scale(unit);
                scales[i] = scales[i].max(entry.norm1());
                entries.push(entry);
            }
        }
        scales.iter_mut().for_each(|most| *most = if most.is_normal() { most.recip() } else { 1.0 });
        entries.iter_mut().zip(&self.places.rows).for_each(|(entry, &i)| *entry = entry.scale(scales[i]));
        let known = earlier.filter(|earlier| earlier.0.places == self.places);
        let order = known.map(|known| known.1.factors.columns.clone()).or_else(|| self.places.order())?;
        Some(PencilLu { factors: Lu::new(&self.places, &entries, order)?, scales })
    }

    fn column(&self, j: usize) -> impl Iterator<Item = (usize, [f64; 3])> {
        let own = self.places.starts[j]..self.places.starts[j + 1];
        self.places.rows[own.clone()].iter().copied().zip(self.entries[own].iter().copied())
    }

    /// Solves for A₀ `values` − A₂ `shift`. Both are padded with zeros, and the solution has the length of the first.
    pub fn solve<T: Entry>(&self, lu: &PencilLu<T>, values: &[T], shift: &[T]) -> Vec<T> {
        let mut right = vec![T::from_real(0.0); self.units.len()];
        for (j, value) in values.iter().enumerate() {
            self.column(j).for_each(|(i, entry)| right[i] += value.scale(entry[0]));
        }
        for (j, value) in shift.iter().enumerate() {
            self.column(j).for_each(|(i, entry)| right[i] -= value.scale(entry[2]));
        }
        right.iter_mut().zip(&lu.scales).for_each(|(value, &scale)| *value = value.scale(scale));
        lu.factors.solve_in_place(&mut right);
        right.truncate(values.len());
        right.iter_mut().zip(&self.units).for_each(|(value, &unit)| *value = value.scale(unit));
        right
    }
}
