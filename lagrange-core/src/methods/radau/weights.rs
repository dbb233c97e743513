//! The method's weights, and their eigenvectors.

use crate::methods::{collocation_weights, interpolate};
use nalgebra::{Complex, Matrix3, Vector3};

const ROOT_6: f64 = 2.449_489_742_783_178;
pub const POINTS: [f64; 3] = [(4.0 - ROOT_6) / 10.0, (4.0 + ROOT_6) / 10.0, 1.0];
/// The real eigenvalue of the weights.
pub const GAMMA: f64 = 0.274_888_829_595_677_3;

#[inline(always)]
pub fn weighted(weights: [f64; 3], values: [f64; 3]) -> f64 {
    weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2]
}

#[derive(Clone)]
pub struct Weights {
    /// For each stage.
    pub rows: [[f64; 3]; 3],
    /// For each power of a cubic that starts at 0, from its values at the points.
    pub powers: [[f64; 3]; 3],
    /// One of the complex pair.
    pub eigenvalue: Complex<f64>,
    /// The real eigenvector, and the complex one's two parts.
    left: [[f64; 3]; 3],
    /// The inverse of that.
    right: [[f64; 3]; 3],
}

impl Weights {
    pub fn new() -> Weights {
        let rows = POINTS.map(|point| collocation_weights(POINTS, point));
        let matrix = Matrix3::from_fn(|i, j| rows[i][j]);
        let re = (matrix.trace() - GAMMA) / 2.0;
        let im = (matrix.determinant() / GAMMA - re * re).sqrt();
        let [shifted, turning] = [GAMMA, re].map(|shift| matrix - Matrix3::identity() * shift);
        // Each row of the shifted matrix lies in the plane of the complex pair.
        let (real, first) = (shifted.column(0).cross(&shifted.column(1)), shifted.row(0).transpose());
        let left: [Vector3<f64>; 3] = [real, first, -turning.tr_mul(&first) / im];
        let right = Matrix3::from_columns(&left).try_inverse().expect("the eigenvalues differ").into();
        let cubics =
            [1, 2, 3].map(|j| interpolate(&[0.0, POINTS[0], POINTS[1], 1.0], &[0, 1, 2, 3].map(|k| f64::from(k == j))));
        let powers = [1, 2, 3].map(|power| [0, 1, 2].map(|j| cubics[j][power]));
        Weights { rows, powers, eigenvalue: Complex::new(re, im), left: left.map(Into::into), right }
    }

    /// For the value and the slope of that cubic at a fraction of the step.
    pub fn at(&self, x: f64) -> [[f64; 3]; 2] {
        let terms = [[x, x * x, x * x * x], [1.0, 2.0 * x, 3.0 * x * x]];
        terms.map(|terms| [0, 1, 2].map(|j| weighted(terms, self.powers.map(|power| power[j]))))
    }

    /// The parts of values at the stages that the weights multiply by each eigenvalue.
    #[inline]
    pub fn apart(&self, stages: [f64; 3]) -> (f64, Complex<f64>) {
        let [real, re, im] = self.left.map(|row| weighted(row, stages));
        (real, Complex::new(re, im))
    }

    #[inline]
    pub fn together(&self, real: f64, complex: Complex<f64>) -> [f64; 3] {
        self.right.map(|row| weighted(row, [real, complex.re, complex.im]))
    }
}
