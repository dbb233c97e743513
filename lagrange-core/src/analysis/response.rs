//! The steady answer of a linear model to inputs that swing.

use super::Linearization;
use crate::linear::{Factored, Matrix};
use crate::scale::NEGLIGIBLE;
use nalgebra::DMatrix;

impl Linearization {
    /// The gain and the phase of each output by each input, at this frequency in rad/s. The phase lies in (−π, π]. On an
    /// undamped resonance they are not numbers.
    pub fn response(&self, frequency: f64) -> [Matrix; 2] {
        let has_drift = self.eigenvalues.len() < self.a.rows() || self.eigenvalues.contains(&[0.0; 2]);
        let [real, imaginary] = match frequency == 0.0 && has_drift {
            true => [self.steady_gain(), DMatrix::zeros(self.d.rows(), self.d.columns())],
            false => self.transfer(0.0, frequency),
        };
        let phase = |re: f64, im: f64| if im.abs() <= 0.1 * NEGLIGIBLE * re.abs() { 0.0 } else { im }.atan2(re + 0.0);
        [real.zip_map(&imaginary, f64::hypot), real.zip_map(&imaginary, phase)].map(|matrix| Matrix::new(&matrix))
    }

    /// The real and the imaginary part of C (s − A)⁻¹ B + D.
    fn transfer(&self, growth: f64, frequency: f64) -> [DMatrix<f64>; 2] {
        let dense = |matrix: &Matrix| DMatrix::from_row_slice(matrix.rows(), matrix.columns(), matrix.as_slice());
        let ([a, b, c, d], n) = ([&self.a, &self.b, &self.c, &self.d].map(dense), self.a.rows());
        // s − A, as a real matrix of twice the size.
        let entry = |i: usize, j: usize| match (i / n, j / n) {
            (0, 1) => -frequency * f64::from(i == j - n),
            (1, 0) => frequency * f64::from(i - n == j),
            _ => growth * f64::from(i == j) - a[(i % n, j % n)],
        };
        let (factors, mut states) =
            (Factored::new(DMatrix::from_fn(2 * n, 2 * n, entry)), b.resize_vertically(2 * n, 0.0));
        for mut column in states.column_iter_mut() {
            let solution = factors.solve(&column.clone_owned());
            column.copy_from(&solution.unwrap_or_else(|| column.map(|_| f64::NAN)));
        }
        [&c * states.rows(0, n) + d, &c * states.rows(n, n)]
    }

    /// The limit at s = 0 where A is singular. An output need not see the entries that drift.
    fn steady_gain(&self) -> DMatrix<f64> {
        let rates = self.eigenvalues.iter().map(|root| root[0].hypot(root[1])).filter(|rate| *rate > 0.0);
        let near = 1e-3 * rates.reduce(f64::min).unwrap_or(1.0);
        let [a, b, c, d] = [1.0, 2.0, 3.0, 4.0].map(|k| self.transfer(k * near, 0.0)[0].clone());
        DMatrix::from_fn(a.nrows(), a.ncols(), |i, j| {
            let [a, b, c, d] = [&a, &b, &c, &d].map(|gains| gains[(i, j)]);
            let limit = 4.0 * (a + c) - 6.0 * b - d;
            if a.abs() > 2.0 * d.abs() {
                f64::NAN
            } else if limit.abs() < 1e-6 * d.abs() {
                0.0
            } else {
                limit
            }
        })
    }
}
