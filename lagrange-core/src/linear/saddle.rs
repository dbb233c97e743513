//! The equations as one sparse system, [M −Bᵀ; A 0], for the work that needs pivoting or a choice of rows. B is A, unless
//! a force depends on a multiplier.

use super::{Sparse, SparseLu, Terms, null_space};
use crate::scale::SINGULAR;
use nalgebra::{DMatrix, DVector};

#[derive(Clone)]
pub struct Saddle {
    pub n: usize,
    pub matrix: Sparse,
    /// f, then minus each row's bias.
    pub right: DVector<f64>,
}

pub enum Unsolvable {
    NotFinite,
    /// With the scaled matrix.
    Singular(Sparse),
}

pub struct Solver {
    /// The coordinates and the chosen rows, as indices into the whole system.
    indices: Vec<usize>,
    factors: SparseLu,
}

impl Saddle {
    pub fn rows(&self) -> usize {
        self.right.len() - self.n
    }

    pub fn row(&self, row: usize) -> &Terms {
        &self.matrix.rows[self.n + row]
    }

    fn by_accelerations(&self, rows: &[Terms]) -> Sparse {
        let own = |row: &Terms| row.iter().copied().filter(|term| term.0 < self.n).collect();
        Sparse { rows: rows.iter().map(own).collect(), columns: self.n }
    }

    pub fn mass(&self) -> Sparse {
        self.by_accelerations(&self.matrix.rows[..self.n])
    }

    pub fn gradients(&self) -> Sparse {
        self.by_accelerations(&self.matrix.rows[self.n..])
    }

    /// The same with A for B.
    pub fn symmetric(self) -> Saddle {
        let (mut rows, gradients) = (self.mass().rows, self.gradients());
        for (row, column) in rows.iter_mut().zip(gradients.by_columns()) {
            row.extend(column.into_iter().map(|(k, entry)| (self.n + k, -entry)));
        }
        rows.extend(gradients.rows);
        Saddle { matrix: Sparse { rows, columns: self.matrix.columns }, ..self }
    }

    /// For each coordinate, the unit in which its inertia is 1. One without inertia gets its unit through the rows that
    /// tie it to others.
    pub fn units(&self) -> DVector<f64> {
        scales(&self.matrix, self.n).rows(0, self.n).into()
    }

    /// Factors the system with these rows, which must be independent.
    pub fn solver(&self, rows: &[usize]) -> Result<Solver, Unsolvable> {
        self.solver_with(&rows.iter().map(|&row| (row, self.row(row).clone())).collect::<Vec<_>>(), SINGULAR)
    }

    /// Factors the system with an equation in the place of each of these rows. The others' multipliers are 0. A pivot below
    /// `share` of the largest is zero.
    pub fn solver_with(&self, equations: &[(usize, Terms)], share: f64) -> Result<Solver, Unsolvable> {
        let indices: Vec<usize> = (0..self.n).chain(equations.iter().map(|equation| self.n + equation.0)).collect();
        let mut positions = vec![None; self.right.len()];
        indices.iter().enumerate().for_each(|(k, &index)| positions[index] = Some(k));
        let select = |row: &Terms| row.iter().filter_map(|&(j, entry)| Some((positions[j]?, entry))).collect();
        let own =
            Sparse { rows: indices.iter().map(|&i| select(&self.matrix.rows[i])).collect(), columns: indices.len() };
        if !own.is_finite() || !indices.iter().all(|&i| self.right[i].is_finite()) {
            return Err(Unsolvable::NotFinite);
        }
        let units = balanced(&own, scales(&own, self.n));
        let mut matrix = own;
        matrix.rows.splice(self.n.., equations.iter().map(|equation| select(&equation.1)));
        let factors = SparseLu::new(matrix, units.data.into(), share).map_err(Unsolvable::Singular)?;
        Ok(Solver { indices, factors })
    }
}

/// The first `n` unknowns that a singular matrix leaves open.
pub fn undetermined(scaled: &Sparse, n: usize) -> Vec<usize> {
    let free = null_space(&scaled.dense(), 100.0 * SINGULAR);
    (0..n).filter(|&i| free.row(i).norm() > 1e-3).collect()
}

/// The largest entry of a row, among the columns that have a scale.
fn reach(row: &Terms, scales: &DVector<f64>) -> f64 {
    row.iter().map(|&(j, entry)| (entry * scales[j]).abs()).fold(0.0, f64::max)
}

/// Scales that give each coordinate unit inertia, and pass on from those to the rows and to what has no inertia.
fn scales(matrix: &Sparse, n: usize) -> DVector<f64> {
    let usable = |size: f64| if size.is_normal() { size.recip() } else { 0.0 };
    let inertia = |i: usize| matrix.rows[i].iter().find(|term| term.0 == i && i < n).map_or(0.0, |term| term.1.abs());
    let mut scales = DVector::from_fn(matrix.columns, |i, _| usable(inertia(i).sqrt()));
    while let Some(first) = scales.iter().position(|&scale| scale == 0.0) {
        let passed =
            scales.map_with_location(|i, _, own| if own > 0.0 { own } else { usable(reach(&matrix.rows[i], &scales)) });
        if passed == scales {
            scales[first] = 1.0;
        } else {
            scales = passed;
        }
    }
    scales
}

/// Ruiz's iteration, towards entries of about 1 in each row and column.
fn balanced(matrix: &Sparse, mut scales: DVector<f64>) -> DVector<f64> {
    for _ in 0..8 {
        scales = DVector::from_fn(scales.len(), |i, _| {
            Some((scales[i] / reach(&matrix.rows[i], &scales)).sqrt()).filter(|s| s.is_finite()).unwrap_or(scales[i])
        });
    }
    scales
}

/// Scales that bring the largest entry of each row and column together to about 1.
pub fn grades(matrix: &DMatrix<f64>) -> DVector<f64> {
    let both = Sparse::of(&matrix.abs().sup(&matrix.abs().transpose()));
    let ones = DVector::repeat(both.columns, 1.0);
    let first = |row: &Terms| Some(reach(row, &ones).sqrt().recip()).filter(|s| s.is_finite()).unwrap_or(1.0);
    balanced(&both, DVector::from_iterator(both.columns, both.rows.iter().map(first)))
}

impl Solver {
    /// Those in which the first `n` unknowns are of like size.
    pub fn units(&self, n: usize) -> DVector<f64> {
        DVector::from_column_slice(&self.factors.units()[..n])
    }

    /// The same for all of so many unknowns, with 1 for the rows that were not chosen.
    pub fn all_units(&self, count: usize) -> Vec<f64> {
        let mut units = vec![1.0; count];
        self.indices.iter().zip(self.factors.units()).for_each(|(&index, &unit)| units[index] = unit);
        units
    }

    /// The accelerations and all multipliers; those of rows that were not chosen are 0.
    pub fn solve(&self, right: &DVector<f64>) -> DVector<f64> {
        let (mut whole, target) = (DVector::zeros(right.len()), right.select_rows(&self.indices));
        self.indices
            .iter()
            .zip(&self.factors.solve(target.as_slice()))
            .for_each(|(&index, &value)| whole[index] = value);
        whole
    }
}
