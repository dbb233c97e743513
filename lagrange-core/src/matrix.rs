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

    /// One row. Like indexing a slice, this panics past the end.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.columns..][..self.columns]
    }
}

impl std::ops::Index<(usize, usize)> for Matrix {
    type Output = f64;
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.row(row)[column]
    }
}
