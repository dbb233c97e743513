//! The small matrix type of the public interface.

use nalgebra::DMatrix;

/// A dense matrix, stored row by row.
///
/// nalgebra reads it with `DMatrix::from_row_slice(m.rows(), m.columns(), m.as_slice())`.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    entries: Vec<f64>,
}

impl Matrix {
    pub(crate) fn new(matrix: &DMatrix<f64>) -> Matrix {
        // Adding zero turns -0 into 0.
        Matrix {
            rows: matrix.nrows(),
            columns: matrix.ncols(),
            entries: matrix.transpose().iter().map(|entry| entry + 0.0).collect(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All entries, row by row.
    pub fn as_slice(&self) -> &[f64] {
        &self.entries
    }

    /// The entry in this row and column, which count from 0, if there is one.
    pub fn get(&self, row: usize, column: usize) -> Option<f64> {
        (row < self.rows && column < self.columns).then(|| self.entries[row * self.columns + column])
    }

    /// Each row, from the top.
    pub fn iter_rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.rows).map(|row| &self.entries[row * self.columns..][..self.columns])
    }
}
