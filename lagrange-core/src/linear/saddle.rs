//! The equations as one dense system, [M −Aᵀ; A 0], for the rare work that needs pivoting or a choice of rows.

use super::null_space;
use crate::scale::SINGULAR;
use nalgebra::{DMatrix, DVector, Dyn, FullPivLU};

pub struct Saddle {
    n: usize,
    matrix: DMatrix<f64>,
    /// f, then minus each row's bias.
    right: DVector<f64>,
}

pub enum Unsolvable {
    NotFinite,
    /// With the coordinates that nothing determines. Where there are none, the rows have lost their rank.
    Singular(Vec<usize>),
}

pub struct Solver {
    /// The coordinates and the chosen rows, as indices into the whole system.
    indices: Vec<usize>,
    scales: DVector<f64>,
    scaled: DMatrix<f64>,
    factors: FullPivLU<f64, Dyn, Dyn>,
}

impl Saddle {
    pub fn new(n: usize, matrix: DMatrix<f64>, right: DVector<f64>) -> Saddle {
        Saddle { n, matrix, right }
    }

    pub fn right(&self) -> &DVector<f64> {
        &self.right
    }

    pub fn mass(&self) -> DMatrix<f64> {
        self.matrix.view((0, 0), (self.n, self.n)).into()
    }

    pub fn gradients(&self) -> DMatrix<f64> {
        self.matrix.view((self.n, 0), (self.matrix.nrows() - self.n, self.n)).into()
    }

    /// For each coordinate, the unit in which its inertia is 1. One without inertia gets its unit through the rows that
    /// tie it to others.
    pub fn units(&self) -> DVector<f64> {
        scales(&self.matrix, self.n).rows(0, self.n).into()
    }

    /// Factors the system with these rows, which must be independent.
    pub fn solver(&self, rows: &[usize]) -> Result<Solver, Unsolvable> {
        let indices: Vec<usize> = (0..self.n).chain(rows.iter().map(|row| self.n + row)).collect();
        let matrix = self.matrix.select_rows(&indices).select_columns(&indices);
        if !matrix.iter().chain(&self.right.select_rows(&indices)).all(|entry| entry.is_finite()) {
            return Err(Unsolvable::NotFinite);
        }
        let scales = balanced(&matrix, scales(&matrix, self.n));
        let scaled = DMatrix::from_fn(indices.len(), indices.len(), |i, j| scales[i] * matrix[(i, j)] * scales[j]);
        let factors = scaled.clone().full_piv_lu();
        let pivots = factors.u().diagonal();
        if pivots.amin() > SINGULAR * pivots.amax() {
            return Ok(Solver { indices, scales, scaled, factors });
        }
        let free = null_space(&scaled, 100.0 * SINGULAR);
        Err(Unsolvable::Singular((0..self.n).filter(|&i| free.row(i).norm() > 1e-3).collect()))
    }
}

/// The largest entry of a row, among the columns that have a scale.
fn reach(matrix: &DMatrix<f64>, scales: &DVector<f64>, i: usize) -> f64 {
    matrix.row(i).iter().zip(scales).map(|(entry, scale)| (entry * scale).abs()).fold(0.0, f64::max)
}

/// Scales that give each coordinate unit inertia, and pass on from those to the rows and to what has no inertia.
fn scales(matrix: &DMatrix<f64>, n: usize) -> DVector<f64> {
    let usable = |size: f64| if size.is_normal() { size.recip() } else { 0.0 };
    let mut scales =
        DVector::from_fn(matrix.nrows(), |i, _| if i < n { usable(matrix[(i, i)].abs().sqrt()) } else { 0.0 });
    while let Some(first) = scales.iter().position(|&scale| scale == 0.0) {
        let passed =
            scales.map_with_location(|i, _, own| if own > 0.0 { own } else { usable(reach(matrix, &scales, i)) });
        if passed == scales {
            scales[first] = 1.0;
        } else {
            scales = passed;
        }
    }
    scales
}

/// Ruiz's iteration, towards entries of about 1 in each row and column.
pub(super) fn balanced(matrix: &DMatrix<f64>, mut scales: DVector<f64>) -> DVector<f64> {
    for _ in 0..8 {
        scales = DVector::from_fn(scales.len(), |i, _| {
            Some((scales[i] / reach(matrix, &scales, i)).sqrt()).filter(|s| s.is_finite()).unwrap_or(scales[i])
        });
    }
    scales
}

impl Solver {
    /// Those in which the first `n` unknowns are of like size.
    pub fn units(&self, n: usize) -> DVector<f64> {
        self.scales.rows(0, n).into()
    }

    /// The accelerations and all multipliers; those of rows that were not chosen are 0.
    pub fn solve(&self, right: &DVector<f64>) -> DVector<f64> {
        let target = right.select_rows(&self.indices).component_mul(&self.scales);
        let mut solution = DVector::zeros(target.len());
        // The second round recovers what the first lost to rounding.
        for _ in 0..2 {
            let mut correction = &target - &self.scaled * &solution;
            self.factors.solve_mut(&mut correction);
            solution += correction;
        }
        let mut whole = DVector::zeros(right.len());
        self.indices.iter().enumerate().for_each(|(k, &index)| whole[index] = solution[k] * self.scales[k]);
        whole
    }
}
