//! Matrices that are mostly zero.

use super::lu::{Lu, Places};
use nalgebra::{DMatrix, DVector};

/// Columns with their entries. One that is repeated counts with the sum.
pub type Terms = Vec<(usize, f64)>;

pub fn dot(terms: &[(usize, f64)], values: &[f64]) -> f64 {
    terms.iter().map(|&(j, entry)| entry * values[j]).sum()
}

pub fn times(terms: &[(usize, f64)], factor: f64) -> impl Iterator<Item = (usize, f64)> {
    terms.iter().map(move |&(j, entry)| (j, entry * factor))
}

#[derive(Clone)]
pub struct Sparse {
    pub rows: Vec<Terms>,
    pub columns: usize,
}

impl Sparse {
    pub fn of(dense: &DMatrix<f64>) -> Sparse {
        let terms = |i: usize| dense.row(i).iter().copied().enumerate().filter(|term| term.1 != 0.0).collect();
        Sparse { rows: (0..dense.nrows()).map(terms).collect(), columns: dense.ncols() }
    }

    pub fn dense(&self) -> DMatrix<f64> {
        let mut dense = DMatrix::zeros(self.rows.len(), self.columns);
        for (i, row) in self.rows.iter().enumerate() {
            row.iter().for_each(|&(j, entry)| dense[(i, j)] += entry);
        }
        dense
    }

    pub fn times(&self, values: &[f64]) -> DVector<f64> {
        DVector::from_iterator(self.rows.len(), self.rows.iter().map(|row| dot(row, values)))
    }

    pub fn is_finite(&self) -> bool {
        self.rows.iter().flatten().all(|term| term.1.is_finite())
    }

    /// The rows of the transpose, each in order and without repeats.
    pub fn by_columns(&self) -> Vec<Terms> {
        let mut lengths = vec![0; self.columns];
        self.rows.iter().flatten().for_each(|term| lengths[term.0] += 1);
        let mut columns: Vec<Terms> = lengths.into_iter().map(Terms::with_capacity).collect();
        for (i, row) in self.rows.iter().enumerate() {
            for &(j, entry) in row {
                match columns[j].last_mut() {
                    Some(last) if last.0 == i => last.1 += entry,
                    _ => columns[j].push((i, entry)),
                }
            }
        }
        columns
    }
}

/// Sorts the terms of `N` square matrices into their common places. `row` gives the matrix, the column and the value of each.
pub(super) fn by_columns<const N: usize, R: Iterator<Item = (usize, usize, f64)>>(
    size: usize,
    row: impl Fn(usize) -> R,
) -> (Places, Vec<[f64; N]>) {
    let (mut starts, mut last_row) = (vec![0; size + 1], vec![usize::MAX; size]);
    for i in 0..size {
        row(i).for_each(|(_, j, _)| starts[j + 1] += usize::from(std::mem::replace(&mut last_row[j], i) != i));
    }
    (0..size).for_each(|j| starts[j + 1] += starts[j]);
    let (mut rows, mut entries, mut ends) = (vec![0; starts[size]], vec![[0.0; N]; starts[size]], starts.clone());
    last_row.fill(usize::MAX);
    for i in 0..size {
        row(i).for_each(|(matrix, j, value)| {
            ends[j] += usize::from(std::mem::replace(&mut last_row[j], i) != i);
            rows[ends[j] - 1] = i;
            entries[ends[j] - 1][matrix] += value;
        });
    }
    (Places { starts, rows }, entries)
}

/// A square matrix, ready to be solved with.
#[derive(Clone)]
pub struct SparseLu {
    /// Each column has been multiplied by its unit, and then each row by its scale, which makes its largest entry 1.
    scaled: Sparse,
    units: Vec<f64>,
    scales: Vec<f64>,
    factors: Lu<f64>,
}

impl SparseLu {
    /// `units` make the unknowns of like size. Where the smallest pivot is below `share` of the largest, gives the scaled
    /// matrix instead.
    pub fn new(mut matrix: Sparse, units: Vec<f64>, share: f64) -> Result<SparseLu, Sparse> {
        let scale = |row: &mut Terms| {
            let most = row.iter().fold(0.0, |most, &(j, entry)| (entry * units[j]).abs().max(most));
            let scale = if most.is_normal() { most.recip() } else { 1.0 };
            row.iter_mut().for_each(|(j, entry)| *entry = *entry * units[*j] * scale);
            scale
        };
        let scales = matrix.rows.iter_mut().map(scale).collect();
        let (places, entries) =
            by_columns::<1, _>(matrix.columns, |i| matrix.rows[i].iter().map(|&(j, entry)| (0, j, entry)));
        let factors = places.order().and_then(|order| Lu::new(&places, entries.as_flattened(), order));
        let Some(factors) = factors else { return Err(matrix) };
        let pivots = factors.pivots();
        let most = crate::scale::largest(&pivots);
        if !pivots.iter().all(|&pivot| pivot > share * most) {
            return Err(matrix);
        }
        Ok(SparseLu { scaled: matrix, units, scales, factors })
    }

    pub fn units(&self) -> &[f64] {
        &self.units
    }

    /// A second round recovers what the first lost to rounding.
    pub fn solve(&self, right: &[f64]) -> DVector<f64> {
        let target = DVector::from_fn(right.len(), |i, _| right[i] * self.scales[i]);
        let mut solution = target.clone();
        self.factors.solve_in_place(solution.as_mut_slice());
        let mut correction = target - self.scaled.times(solution.as_slice());
        self.factors.solve_in_place(correction.as_mut_slice());
        (solution + correction).map_with_location(|j, _, value| value * self.units[j])
    }
}
