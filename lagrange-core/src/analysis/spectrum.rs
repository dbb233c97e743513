//! Null spaces and eigenvalues, with the care that matrices from mechanics need.

use lagrange_tape::Random;
use nalgebra::DMatrix;

/// Orthonormal columns: first those that the matrix shrinks to less than this share of its norm, then the others.
/// Gives how many the first are.
fn directions(matrix: &DMatrix<f64>, share: f64) -> (DMatrix<f64>, usize) {
    let (n, scale) = (matrix.ncols(), matrix.amax());
    let square = (matrix / scale).resize_vertically(matrix.nrows().max(n), 0.0);
    let parts =
        (scale > 0.0 && scale.is_finite()).then(|| square.try_svd(false, true, f64::EPSILON, 100_000)).flatten();
    let Some((values, Some(rows))) = parts.map(|parts| (parts.singular_values, parts.v_t)) else {
        return (DMatrix::identity(n, n), n);
    };
    (
        DMatrix::from_fn(n, n, |i, j| rows[(n - 1 - j, i)]),
        values.iter().filter(|&&value| value <= share * values[0]).count(),
    )
}

pub fn null_space(matrix: &DMatrix<f64>, share: f64) -> DMatrix<f64> {
    let (basis, count) = directions(matrix, share);
    basis.columns(0, count).into()
}

/// The unit vector that the matrix shrinks most.
pub fn weakest_direction(matrix: &DMatrix<f64>) -> Vec<f64> {
    directions(matrix, 0.0).0.column(0).iter().copied().collect()
}

/// The null space of rows that may differ widely in size.
pub fn tangent_space(rows: &DMatrix<f64>) -> DMatrix<f64> {
    let (mut rows, longest) = (rows.clone(), rows.amax());
    for mut row in rows.row_iter_mut() {
        let length = row.norm();
        row *= if length > 1e-14 * longest { length.recip() } else { 0.0 };
    }
    null_space(&rows, 1e-9)
}

/// Scales rows against columns by powers of two (Parlett and Reinsch), which changes no eigenvalue.
fn balance(matrix: &mut DMatrix<f64>) {
    // A row of rounding errors must not be scaled up, but the 1 that ties a position to its velocity is none.
    let floor = (1e-13 * matrix.amax()).min(0.1);
    for i in (0..8).flat_map(|_| 0..matrix.nrows()).collect::<Vec<_>>() {
        let (row, column) = (matrix.row(i).norm(), matrix.column(i).norm());
        if row.min(column) > floor {
            let factor = ((row / column).log2() / 2.0).round().exp2();
            matrix.column_mut(i).scale_mut(factor);
            matrix.row_mut(i).unscale_mut(factor);
        }
    }
}

/// As `[re, im]`, by falling real part. `None` if the iteration does not converge.
pub fn eigenvalues(mut matrix: DMatrix<f64>) -> Option<Vec<[f64; 2]>> {
    matrix.iter().all(|entry| entry.is_finite()).then_some(())?;
    balance(&mut matrix);
    // Zeros come in Jordan blocks, which rounding would scatter by its square or cube root. So they are split off first.
    let (mut found, scale) = (Vec::new(), matrix.amax());
    while !matrix.is_empty() {
        let (basis, count) = directions(&matrix, 1e-14 * scale / matrix.amax());
        if count == 0 {
            break;
        }
        found.extend(std::iter::repeat_n([0.0; 2], count));
        let rest = basis.columns(count, basis.ncols() - count);
        matrix = rest.transpose() * &matrix * rest;
    }
    if !matrix.is_empty() {
        // The QR iteration can stall on the symmetric spectra of undamped systems; a rotation and a shift break that.
        let (n, mut random) = (matrix.nrows(), Random::new(2));
        let roots = (0..6).find_map(|attempt| {
            let (rotation, shift) =
                (DMatrix::from_fn(n, n, |_, _| random.between(-1.0, 1.0)).qr().q(), 0.1 * scale * f64::from(attempt));
            let turned = if attempt == 0 { matrix.clone() } else { rotation.transpose() * &matrix * &rotation };
            let schur =
                (turned + DMatrix::identity(n, n) * shift).try_schur(f64::EPSILON * f64::from(1 + attempt), 100 * n)?;
            Some(schur.complex_eigenvalues().iter().map(|root| [root.re - shift, root.im]).collect::<Vec<_>>())
                .filter(|roots| roots.concat().iter().all(|x| x.is_finite()))
        })?;
        found
            .extend(roots.into_iter().map(|root| root.map(|part| if part.abs() < 1e-14 * scale { 0.0 } else { part })));
    }
    found.sort_by(|a, b| b[0].total_cmp(&a[0]).then(a[1].abs().total_cmp(&b[1].abs())).then(b[1].total_cmp(&a[1])));
    Some(found)
}
