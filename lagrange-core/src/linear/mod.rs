//! `saddle` solves for accelerations and multipliers with the `sparse` `lu`, and `pencil` for an implicit step. `spaces`
//! finds independent rows, null spaces and shortest solutions, `spectrum` eigenvalues, and `roots` the nearest solution of
//! nonlinear equations. No decomposition is called outside this folder.

mod lu;
mod matrix;
mod pencil;
mod roots;
mod saddle;
mod spaces;
mod sparse;
mod spectrum;

pub use matrix::Matrix;
pub use pencil::{Pencil, PencilLu};
pub use roots::{Linearized, Nearest, leap, nearest, polish};
pub use saddle::{Saddle, Solver, Unsolvable, grades, undetermined};
pub use spaces::{
    graded_null_space, independent, null_space, pseudo_inverse, range, shortest_solution, tangent_space,
    weakest_direction,
};
pub use sparse::{Sparse, SparseLu, Terms, dot, times};
pub use spectrum::{eigenvalues, negative_count, symmetric_pencil};

use nalgebra::{DMatrix, DVector, Dyn, LU};

/// A square matrix, ready to be solved with.
#[derive(Clone)]
pub struct Factored {
    factors: LU<f64, Dyn, Dyn>,
}

impl Factored {
    pub fn new(matrix: DMatrix<f64>) -> Factored {
        Factored { factors: matrix.lu() }
    }

    /// `None` where the matrix is singular.
    pub fn solve(&self, right: &DVector<f64>) -> Option<DVector<f64>> {
        self.factors.solve(right)
    }

    pub fn inverse(&self) -> Option<DMatrix<f64>> {
        self.factors.try_inverse()
    }
}

fn to_faer(matrix: &DMatrix<f64>) -> faer::MatRef<'_, f64> {
    faer::MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

fn from_faer(matrix: faer::MatRef<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
}
