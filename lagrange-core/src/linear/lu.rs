//! faer's sparse LU, for real and complex entries.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::perm::PermRef;
use faer::sparse::linalg::colamd;
use faer::sparse::linalg::lu::simplicial::{
    SimplicialLu, factorize_simplicial_numeric_lu, factorize_simplicial_numeric_lu_scratch,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::traits::ComplexField;
use std::sync::Arc;

/// With its inverse.
type Order = [Vec<usize>; 2];

fn permutation([forward, back]: &Order) -> PermRef<'_, usize> {
    PermRef::new_checked(forward, back, forward.len())
}

/// Where a square matrix has entries, column by column.
#[derive(Clone, PartialEq)]
pub struct Places {
    /// Where each column begins among the rows, and where the last ends.
    pub starts: Vec<usize>,
    /// Rising within each column.
    pub rows: Vec<usize>,
}

impl Places {
    fn size(&self) -> usize {
        self.starts.len() - 1
    }

    fn symbolic(&self) -> SymbolicSparseColMatRef<'_, usize> {
        SymbolicSparseColMatRef::new_checked(self.size(), self.size(), &self.starts, None, &self.rows)
    }

    /// An order of the columns that keeps the factors sparse.
    pub fn order(&self) -> Option<Arc<Order>> {
        let (size, control) = (self.size(), colamd::Control::default());
        let mut space = MemBuffer::new(colamd::order_scratch::<usize>(size, size, self.rows.len()));
        let [mut forward, mut back] = [vec![0; size], vec![0; size]];
        colamd::order(&mut forward, &mut back, self.symbolic(), control, MemStack::new(&mut space)).ok()?;
        Some(Arc::new([forward, back]))
    }
}

#[derive(Clone)]
pub struct Lu<T> {
    factors: SimplicialLu<usize, T>,
    rows: Order,
    pub columns: Arc<Order>,
}

impl<T: ComplexField> Lu<T> {
    pub fn new(places: &Places, entries: &[T], columns: Arc<Order>) -> Option<Lu<T>> {
        let (size, matrix) = (places.size(), SparseColMatRef::new(places.symbolic(), entries));
        let mut space = MemBuffer::new(factorize_simplicial_numeric_lu_scratch::<usize, T>(size, size));
        let (mut forward, mut back, mut factors) = (vec![0; size], vec![0; size], SimplicialLu::new());
        let (order, stack) = (permutation(&columns), MemStack::new(&mut space));
        factorize_simplicial_numeric_lu(&mut forward, &mut back, &mut factors, matrix, order, stack).ok()?;
        Some(Lu { factors, rows: [forward, back], columns })
    }

    pub fn solve_in_place(&self, values: &mut [T]) {
        let size = values.len();
        self.factors.solve_in_place_with_conj(
            permutation(&self.rows),
            permutation(&self.columns),
            faer::Conj::No,
            faer::MatMut::from_column_major_slice_mut(values, size, 1),
            faer::Par::Seq,
            MemStack::new(&mut MemBuffer::new(faer::linalg::temp_mat_scratch::<T>(size, 1))),
        );
    }
}

impl Lu<f64> {
    /// Their absolute values.
    pub fn pivots(&self) -> Vec<f64> {
        let upper = self.factors.u_factor_unsorted();
        let pivot = |j: usize| {
            let mut column = upper.row_idx_of_col(j).zip(upper.val_of_col(j));
            column.find(|entry| entry.0 == j).map_or(0.0, |entry| entry.1.abs())
        };
        (0..upper.ncols()).map(pivot).collect()
    }
}
