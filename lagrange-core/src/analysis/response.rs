//! The steady answer of a linear model to inputs that swing.

use super::Linearization;
use crate::linear::{Factored, Matrix};
use crate::scale::NEGLIGIBLE;
use nalgebra::DMatrix;

impl Linearization {
    /// The gain and the phase of each output by each input, at this frequency in rad/s. The phase lies in (−π, π]. On an
    /// undamped resonance they are not numbers.
    pub fn response(&self, frequency: f64) -> [Matrix; 2] {
        let dense = |matrix: &Matrix| DMatrix::from_row_slice(matrix.rows(), matrix.columns(), matrix.as_slice());
        let ([a, b, c, d], n) = ([&self.a, &self.b, &self.c, &self.d].map(dense), self.a.rows());
        // iω − A, as a real matrix of twice the size.
        let entry = |i: usize, j: usize| match (i / n, j / n) {
            (0, 1) => -frequency * f64::from(i == j - n),
            (1, 0) => frequency * f64::from(i - n == j),
            _ => -a[(i % n, j % n)],
        };
        let (factors, mut states) =
            (Factored::new(DMatrix::from_fn(2 * n, 2 * n, entry)), b.resize_vertically(2 * n, 0.0));
        for mut column in states.column_iter_mut() {
            let solution = factors.solve(&column.clone_owned());
            column.copy_from(&solution.unwrap_or_else(|| column.map(|_| f64::NAN)));
        }
        let (real, imaginary) = (&c * states.rows(0, n) + d, &c * states.rows(n, n));
        let phase = |re: f64, im: f64| if im.abs() <= 0.1 * NEGLIGIBLE * re.abs() { 0.0 } else { im }.atan2(re + 0.0);
        [real.zip_map(&imaginary, f64::hypot), real.zip_map(&imaginary, phase)].map(|matrix| Matrix::new(&matrix))
    }
}
