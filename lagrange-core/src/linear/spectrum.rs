//! Eigenvalues, with the care that matrices from mechanics need: zeros in Jordan blocks, and rates far apart.

use super::spaces::{clearly_regular, directions};
use super::{from_faer, to_faer};
use crate::scale::{MET, NEGLIGIBLE, ROUNDING};
use nalgebra::{DMatrix, DVector};

/// The sets of entries that each drive all others of their set. The eigenvalues are those of these blocks.
fn blocks(matrix: &DMatrix<f64>) -> Vec<Vec<usize>> {
    let (n, mut blocks) = (matrix.nrows(), Vec::new());
    let mut placed = vec![false; n];
    while let Some(first) = placed.iter().position(|placed| !placed) {
        let reached = |links: &dyn Fn(usize, usize) -> bool| {
            let (mut seen, mut waiting) = (placed.clone(), vec![first]);
            seen[first] = true;
            while let Some(i) = waiting.pop() {
                waiting.extend((0..n).filter(|&j| links(i, j) && !std::mem::replace(&mut seen[j], true)));
            }
            seen
        };
        let (driving, driven) = (reached(&|i, j| matrix[(i, j)] != 0.0), reached(&|i, j| matrix[(j, i)] != 0.0));
        let block: Vec<usize> = (0..n).filter(|&i| !placed[i] && driving[i] && driven[i]).collect();
        block.iter().for_each(|&i| placed[i] = true);
        blocks.push(block);
    }
    blocks
}

/// Scales rows against columns by powers of two (Parlett and Reinsch). That changes no eigenvalue, and in a block it
/// undoes any choice of units.
fn balance(matrix: &mut DMatrix<f64>) {
    let (n, mut sizes) = (matrix.nrows(), matrix.abs());
    let mut scales = DVector::repeat(n, 1.0f64);
    sizes.fill_diagonal(0.0);
    for _ in 0..1000 {
        let before = scales.clone();
        for i in 0..n {
            let factor = Some((sizes.row(i).sum() / sizes.column(i).sum()).sqrt())
                .filter(|factor| factor.is_normal())
                .unwrap_or(1.0);
            sizes.column_mut(i).scale_mut(factor);
            sizes.row_mut(i).unscale_mut(factor);
            scales[i] *= factor;
        }
        if scales.component_div(&before).map(f64::ln).amax() < 0.02 {
            break;
        }
    }
    scales.apply(|scale| *scale = scale.log2().round().exp2());
    *matrix = matrix.map_with_location(|i, j, entry| entry * scales[j] / scales[i]);
}

/// Without damping a matrix is [0 I; K 0], and its eigenvalues are the square roots of K's, at an eighth of the cost. That
/// loses the small ones' digits, so K must be far from singular.
fn of_undamped(matrix: &DMatrix<f64>) -> Option<Vec<[f64; 2]>> {
    let n = matrix.nrows() / 2;
    let is_undamped = matrix.nrows() == 2 * n
        && matrix.view((0, n), (n, n)).is_identity(0.0)
        && [0, n].into_iter().all(|corner| matrix.view((corner, corner), (n, n)).iter().all(|&entry| entry == 0.0));
    let pull: DMatrix<f64> = is_undamped.then(|| matrix.view((n, 0), (n, n)).into())?;
    clearly_regular(&pull, MET)?;
    let roots = |[re, im]: [f64; 2]| {
        let larger = re.hypot(im).midpoint(re.abs()).sqrt();
        let root = if re > 0.0 { [larger, im / (2.0 * larger)] } else { [im / (2.0 * larger), larger] };
        [root, root.map(|part| 0.0 - part)]
    };
    Some(of_block(pull)?.into_iter().flat_map(roots).collect())
}

fn of_block(mut matrix: DMatrix<f64>) -> Option<Vec<[f64; 2]>> {
    if let Some(found) = of_undamped(&matrix) {
        return Some(found);
    }
    balance(&mut matrix);
    // Zeros come in Jordan blocks, which rounding would scatter by its square or cube root. So they are split off first.
    let (mut found, floor) = (Vec::new(), 0.1 * NEGLIGIBLE * matrix.amax());
    while !matrix.is_empty() {
        let (basis, rank) = match clearly_regular(&matrix, floor / matrix.amax()) {
            Some(_) => (DMatrix::zeros(0, 0), matrix.nrows()),
            None => directions(&matrix, floor / matrix.amax()),
        };
        if rank == matrix.nrows() {
            let scale = matrix.amax();
            let roots = to_faer(&(matrix / scale)).eigenvalues().ok()?;
            let cleaned = |part: f64| if (part * scale).abs() < floor { 0.0 } else { part * scale };
            found.extend(roots.iter().map(|root| [cleaned(root.re), cleaned(root.im)]));
            break;
        }
        found.extend(std::iter::repeat_n([0.0; 2], matrix.nrows() - rank));
        matrix = basis.columns(0, rank).transpose() * &matrix * basis.columns(0, rank);
    }
    Some(found)
}

/// As `[re, im]`, by falling real part. `None` if the iteration does not converge.
pub fn eigenvalues(matrix: &DMatrix<f64>) -> Option<Vec<[f64; 2]>> {
    matrix.iter().all(|entry| entry.is_finite()).then_some(())?;
    let of_each = blocks(matrix).into_iter().map(|block| of_block(matrix.select_rows(&block).select_columns(&block)));
    let mut found = of_each.collect::<Option<Vec<_>>>()?.concat();
    found.sort_by(|a, b| b[0].total_cmp(&a[0]).then(a[1].abs().total_cmp(&b[1].abs())).then(b[1].total_cmp(&a[1])));
    Some(found)
}

/// Each λ and x of `stiffness` x = λ `mass` x, for symmetric matrices. `None` unless the mass is positive definite.
///
/// An eigenvalue is found only to the rounding of the largest. So those far below it are found again, by themselves.
pub fn symmetric_pencil(stiffness: &DMatrix<f64>, mass: &DMatrix<f64>) -> Option<Vec<(f64, DVector<f64>)>> {
    let identity = DMatrix::identity(mass.nrows(), mass.nrows());
    let mut basis = mass.clone().cholesky()?.l().solve_lower_triangular(&identity)?.transpose();
    let mut found = Vec::new();
    while !basis.is_empty() {
        let reduced = basis.transpose() * stiffness * &basis;
        let scale = Some(reduced.amax()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        let parts = to_faer(&(reduced / scale)).self_adjoint_eigen(faer::Side::Lower).ok()?;
        let (values, shapes) = (parts.S().column_vector(), &basis * from_faer(parts.U()));
        let greatest = values.iter().fold(0.0, |most, value| value.abs().max(most));
        let (sure, far_below): (Vec<usize>, Vec<usize>) =
            (0..shapes.ncols()).partition(|&k| values[k].abs() >= 1e-6 * greatest);
        let (forces, stiffest) = (stiffness.abs() * shapes.abs(), stiffness.amax());
        for k in sure {
            let (shape, value) = (shapes.column(k), values[k] * scale);
            // The shape's own rounding takes up that share of the stiffest mode, and its square in the energy.
            let terms = forces.column(k).dot(&shape.abs()) + ROUNDING * stiffest * shape.norm_squared();
            found.push((if value.abs() > 2.0 * ROUNDING * terms { value } else { 0.0 }, shape.into()));
        }
        basis = shapes.select_columns(&far_below);
    }
    Some(found)
}

/// How many of those λ are negative.
pub fn negative_count(stiffness: &DMatrix<f64>, mass: &DMatrix<f64>) -> Option<usize> {
    if [stiffness, mass].into_iter().all(|matrix| matrix.clone().cholesky().is_some()) {
        return Some(0);
    }
    Some(symmetric_pencil(stiffness, mass)?.iter().filter(|mode| mode.0 < 0.0).count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use lagrange_tape::Random;

    #[test]
    fn the_eigenvalues_of_a_free_chain_do_not_depend_on_the_units() {
        let (n, mut random) = (5, Random::new(1));
        let spring = |i: usize, j: usize| match i.abs_diff(j) {
            0 => -2.0 + f64::from(i == 0 || i == n - 1),
            gap => f64::from(gap == 1),
        };
        for _ in 0..50 {
            let units: Vec<f64> = (0..2 * n).map(|_| 10f64.powf(random.between(-15.0, 12.0))).collect();
            let entry = |i: usize, j: usize| {
                if i < n {
                    f64::from(j == n + i)
                } else if j < n {
                    spring(i - n, j)
                } else {
                    0.0
                }
            };
            let found = eigenvalues(&DMatrix::from_fn(2 * n, 2 * n, |i, j| entry(i, j) * units[i] / units[j])).unwrap();
            for (k, [re, im]) in found.into_iter().enumerate() {
                let want = 2.0 * ((k / 2) as f64 * std::f64::consts::PI / (2 * n) as f64).sin();
                assert!(re == 0.0 && (im.abs() - want).abs() < 1e-12, "{k}: {re}, {im}");
            }
        }
    }

    #[test]
    fn a_soft_mode_keeps_its_digits_beside_a_stiff_one() {
        let stiffness = DMatrix::from_row_slice(2, 2, &[2.0, 1e10, 1e10, 1e20]);
        let mut found: Vec<f64> =
            symmetric_pencil(&stiffness, &DMatrix::identity(2, 2)).unwrap().iter().map(|mode| mode.0).collect();
        found.sort_by(f64::total_cmp);
        assert!((found[0] - 1.0).abs() < 1e-9 && (found[1] / 1e20 - 1.0).abs() < 1e-12, "{found:?}");
    }
}
