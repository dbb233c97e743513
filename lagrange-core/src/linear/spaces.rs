//! What the rows and columns of a matrix span. The SVD is faer's: nalgebra's gives wrong factors of some matrices that
//! lack rank.

use super::{Sparse, SparseLu, from_faer, grades, to_faer};
use crate::scale::{DEPENDENT, NEGLIGIBLE, WEAK_PIVOT};
use lagrange_tape::Random;
use nalgebra::{DMatrix, DVector};

/// With more columns than this, an SVD takes long enough to be worth avoiding.
const LARGE: usize = 50;

struct Svd {
    left: DMatrix<f64>,
    /// Falling.
    values: Vec<f64>,
    right: DMatrix<f64>,
}

impl Svd {
    /// `None` for a matrix that is empty, zero or not finite.
    fn new(matrix: &DMatrix<f64>) -> Option<Svd> {
        let scale = matrix
            .iter()
            .all(|entry| entry.is_finite())
            .then(|| matrix.iter().fold(0.0, |most, x| x.abs().max(most)))?;
        let parts = (scale > 0.0).then(|| to_faer(&(matrix / scale)).svd().ok())??;
        let values = parts.S().column_vector().iter().map(|value| value * scale).collect();
        Some(Svd { left: from_faer(parts.U()), values, right: from_faer(parts.V()) })
    }

    fn rank(&self, share: f64) -> usize {
        self.values.iter().filter(|&&value| value > share * self.values[0]).count()
    }
}

/// Orthonormal columns, first those that the matrix stretches most, and how many it keeps above this share of its norm.
pub(super) fn directions(matrix: &DMatrix<f64>, share: f64) -> (DMatrix<f64>, usize) {
    let n = matrix.ncols();
    Svd::new(matrix).map_or((DMatrix::identity(n, n), 0), |parts| (parts.right.clone(), parts.rank(share)))
}

/// The factors of a large square matrix whose singular values are all far above this share of the largest. They save its SVD.
pub(super) fn clearly_regular(matrix: &DMatrix<f64>, share: f64) -> Option<SparseLu> {
    let (n, mut random) = (Some(matrix.ncols()).filter(|&n| n > LARGE && matrix.is_square())?, Random::new(1));
    let factors = SparseLu::new(Sparse::of(matrix), vec![1.0; n], share).ok()?;
    // A random vector has about 1/√n of any direction.
    let mut is_bounded = || {
        let any: Vec<f64> = (0..n).map(|_| random.between(-1.0, 1.0)).collect();
        30.0 * share * matrix.norm() * factors.solve(&any).norm() < 1.0
    };
    (is_bounded() && is_bounded()).then_some(factors)
}

pub fn null_space(matrix: &DMatrix<f64>, share: f64) -> DMatrix<f64> {
    if clearly_regular(matrix, share).is_some() {
        return DMatrix::zeros(matrix.ncols(), 0);
    }
    let (basis, rank) = directions(matrix, share);
    basis.columns_range(rank..).into()
}

/// The null space of a square matrix whose rows and columns may differ widely in size. Its columns have length 1.
pub fn graded_null_space(matrix: &DMatrix<f64>, share: f64) -> DMatrix<f64> {
    let scales = grades(matrix);
    let within = null_space(&matrix.map_with_location(|i, j, entry| scales[i] * entry * scales[j]), share);
    let mut basis =
        within.map_with_location(|i, _, entry| if entry.abs() > NEGLIGIBLE { entry * scales[i] } else { 0.0 });
    basis.column_iter_mut().for_each(|mut column| column /= column.norm());
    basis
}

/// Orthonormal columns that span those of a matrix of this rank.
pub fn range(matrix: &DMatrix<f64>, rank: usize) -> DMatrix<f64> {
    directions(&matrix.transpose(), 0.0).0.columns(0, rank).into()
}

/// Singular values below `share` of the largest count as zero.
pub fn pseudo_inverse(matrix: &DMatrix<f64>, share: f64) -> DMatrix<f64> {
    let Some(parts) = Svd::new(matrix) else { return DMatrix::zeros(matrix.ncols(), matrix.nrows()) };
    let rank = parts.rank(share);
    parts.right.columns(0, rank).map_with_location(|_, k, entry| entry / parts.values[k])
        * parts.left.columns(0, rank).transpose()
}

/// The unit vector that the matrix shrinks most.
pub fn weakest_direction(matrix: &DMatrix<f64>) -> DVector<f64> {
    directions(matrix, 0.0).0.column(matrix.ncols() - 1).into()
}

/// The null space of rows that may differ widely in size. An entry that no row touches keeps its own axis.
pub fn tangent_space(rows: &DMatrix<f64>) -> DMatrix<f64> {
    let (touched, alone): (Vec<usize>, Vec<usize>) =
        (0..rows.ncols()).partition(|&j| rows.column(j).iter().any(|&x| x != 0.0));
    let mut unit_rows = rows.select_columns(&touched);
    unit_rows.row_iter_mut().for_each(|mut row| row /= row.norm().max(f64::MIN_POSITIVE));
    let within = null_space(&unit_rows, WEAK_PIVOT);
    let mut basis = DMatrix::zeros(rows.ncols(), alone.len() + within.ncols());
    alone.iter().enumerate().for_each(|(k, &j)| basis[(j, k)] = 1.0);
    for (k, &j) in touched.iter().enumerate() {
        basis
            .view_mut((j, alone.len()), (1, within.ncols()))
            .copy_from(&within.row(k).map(|x| if x.abs() > 0.1 * NEGLIGIBLE { x } else { 0.0 }));
    }
    basis
}

/// The shortest x that brings matrix·x nearest to `right`. The rank is judged with each column times its unit, and
/// singular values below `share` of the largest count as zero.
pub fn shortest_solution(
    matrix: &DMatrix<f64>,
    units: &DVector<f64>,
    right: &DVector<f64>,
    share: f64,
) -> Option<DVector<f64>> {
    let scaled = matrix.map_with_location(|_, j, entry| entry * units[j]);
    if let Some(factors) = clearly_regular(&scaled, share) {
        return Some(factors.solve(right.as_slice()).component_mul(units));
    }
    let parts = Svd::new(&scaled)?;
    let rank = parts.rank(share);
    let along = parts.left.columns(0, rank).tr_mul(right).map_with_location(|k, _, part| part / parts.values[k]);
    let spanned = parts.right.columns(0, rank);
    if rank == units.len() {
        return Some((spanned * along).component_mul(units));
    }
    // The shortest x with spannedᵀ (x/units) = along. Householder's QR is stable for rows of any size if the largest go first.
    let weighted =
        spanned.map_with_location(|j, _, entry| if entry.abs() > NEGLIGIBLE { entry / units[j] } else { 0.0 });
    let mut order: Vec<usize> = (0..units.len()).collect();
    order.sort_by(|&a, &b| weighted.row(b).amax().total_cmp(&weighted.row(a).amax()));
    let (q, r, columns) = weighted.select_rows(&order).col_piv_qr().unpack();
    let mut along = along;
    columns.permute_rows(&mut along);
    let sorted = q * r.tr_solve_upper_triangular(&along)?;
    let mut solution = DVector::zeros(units.len());
    order.iter().zip(&sorted).for_each(|(&j, &value)| solution[j] = value);
    Some(solution)
}

/// Up to `most` independent rows, by Gram–Schmidt with pivoting. Earlier groups of rows go first. Each row is measured
/// against its `usual` length, so that one that is zero but for rounding is not blown up into a direction.
pub fn independent(rows: &DMatrix<f64>, usual: &[f64], groups: &[Vec<usize>], most: usize) -> Vec<usize> {
    let mut rest = rows.transpose();
    for (mut column, usual) in rest.column_iter_mut().zip(usual) {
        let length = column.norm();
        column *= if length > NEGLIGIBLE * usual { length.recip() } else { 0.0 };
    }
    let mut lengths: Vec<f64> = rest.column_iter().map(|column| column.norm()).collect();
    let mut chosen = Vec::new();
    for group in groups {
        // The slight bias settles ties for the earlier row.
        let next = |lengths: &[f64]| {
            group.iter().copied().reduce(|best, row| if lengths[row] > 1.000_001 * lengths[best] { row } else { best })
        };
        while let Some(row) = next(&lengths).filter(|&row| lengths[row] > DEPENDENT && chosen.len() < most) {
            let direction = rest.column(row) / lengths[row];
            for (mut column, length) in rest.column_iter_mut().zip(&mut lengths).filter(|entry| *entry.1 > 0.0) {
                let along = column.dot(&direction);
                if along != 0.0 {
                    column.axpy(-along, &direction, 1.0);
                    *length = column.norm();
                }
            }
            lengths[row] = 0.0;
            chosen.push(row);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For a product B C of factors with full rank, the pseudo-inverse is Cᵀ (C Cᵀ)⁻¹ (Bᵀ B)⁻¹ Bᵀ.
    #[test]
    fn shortest_solutions_are_the_pseudo_inverse_s_whatever_the_rank_and_the_units() {
        let mut random = Random::new(1);
        for _ in 0..3_000 {
            let [rank, more_rows, more_columns] = [1, 0, 0].map(|least| least + random.choose(&[0, 1, 2]));
            let mut whole = |rows, columns| DMatrix::from_fn(rows, columns, |_, _| random.between(-5.0, 5.0).round());
            let (b, c, right) =
                (whole(rank + more_rows, rank), whole(rank, rank + more_columns), whole(rank + more_rows, 1));
            let (outer, inner) = (b.tr_mul(&b), &c * c.transpose());
            if outer.determinant() < 0.5 || inner.determinant() < 0.5 {
                continue;
            }
            let want = c.transpose() * inner.try_inverse().unwrap() * outer.try_inverse().unwrap() * b.tr_mul(&right);
            let units = DVector::from_fn(c.ncols(), |_, _| 10f64.powf(random.between(-1.0, 1.0)));
            let got = shortest_solution(&(&b * &c), &units, &right.column(0).into(), 1e-12).unwrap();
            assert!((&got - &want).amax() < 1e-8 * (1.0 + want.amax()), "{b}{c}{got}{want}");
            assert_eq!(null_space(&(&b * &c), 1e-12).ncols(), more_columns);
            let all = [(0..b.nrows()).collect()];
            assert_eq!(independent(&(&b * &c), &vec![1.0; b.nrows()], &all, usize::MAX).len(), rank);
        }
    }
}
