//! The equations as one dense system, [M −Aᵀ; A 0], for the rare work that needs pivoting or a choice of rows.

use crate::dynamics::Dynamics;
use crate::{Error, Result};
use lagrange_tape::{Description, Quantity};
use nalgebra::{DMatrix, DVector, Dyn, FullPivLU};

/// A row counts as implied by others when less than this share of it is left.
const DEPENDENT: f64 = 1e-7;
/// After scaling, a pivot below this share of the largest counts as zero.
const SINGULAR: f64 = 1e-13;

pub struct Saddle {
    pub n: usize,
    pub matrix: DMatrix<f64>,
    /// f, then minus each row's bias.
    pub right: DVector<f64>,
}

pub struct Solver {
    /// The coordinates and the chosen rows, as indices into the whole system.
    indices: Vec<usize>,
    scales: DVector<f64>,
    scaled: DMatrix<f64>,
    factors: FullPivLU<f64, Dyn, Dyn>,
}

impl Saddle {
    pub fn new(dynamics: &mut Dynamics) -> Saddle {
        let unknowns = dynamics.layout.unknowns();
        dynamics.frame[unknowns.clone()].fill(0.0);
        let right = -DVector::from_column_slice(dynamics.get(Quantity::Residual));
        Saddle { n: dynamics.layout.n, matrix: dynamics.jacobian(Quantity::Residual, unknowns), right }
    }

    pub fn gradients(&self) -> DMatrix<f64> {
        self.matrix.view((self.n, 0), (self.matrix.nrows() - self.n, self.n)).into()
    }

    /// Factors the system with these rows, which must be independent.
    pub fn solver(&self, rows: &[usize], description: &Description) -> Result<Solver> {
        let indices: Vec<usize> = (0..self.n).chain(rows.iter().map(|row| self.n + row)).collect();
        let matrix = self.matrix.select_rows(&indices).select_columns(&indices);
        if !matrix.iter().chain(&self.right.select_rows(&indices)).all(|entry| entry.is_finite()) {
            return Err(Error::failed("the accelerations are not finite"));
        }
        let scales = balancing(&matrix, self.n);
        let scaled = DMatrix::from_fn(indices.len(), indices.len(), |i, j| scales[i] * matrix[(i, j)] * scales[j]);
        let factors = scaled.clone().full_piv_lu();
        let pivots = factors.u().diagonal();
        if pivots.amin() > SINGULAR * pivots.amax() {
            return Ok(Solver { indices, scales, scaled, factors });
        }
        let free = crate::analysis::null_space(&scaled, 100.0 * SINGULAR);
        let involved = |i: &usize| free.row(*i).norm() > 1e-3;
        let names: Vec<&str> = (0..self.n).filter(involved).map(|i| description.coordinates[i].as_str()).collect();
        Err(Error::failed(match &names[..] {
            [] => "the constraints are singular: they have lost their rank".into(),
            [name] => format!("the mass matrix is singular: neither inertia nor a constraint determines `{name}`"),
            _ => format!(
                "the mass matrix is singular: neither inertia nor a constraint determines `{}` one by one",
                names.join("`, `")
            ),
        }))
    }
}

/// Scales that give each coordinate unit inertia, and then each row and column entries of about 1.
fn balancing(matrix: &DMatrix<f64>, n: usize) -> DVector<f64> {
    let heaviest = matrix.view((0, 0), (n, n)).amax();
    let inertia = |i: usize| [matrix[(i, i)].abs(), heaviest, 1.0].into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
    let mut scales = DVector::from_fn(matrix.nrows(), |i, _| if i < n { inertia(i).sqrt().recip() } else { 0.0 });
    let reach = |scales: &DVector<f64>, i: usize| {
        matrix.row(i).iter().zip(scales).map(|(entry, scale)| (entry * scale).abs()).fold(0.0, f64::max)
    };
    for row in n..matrix.nrows() {
        scales[row] = reach(&scales, row).max(f64::MIN_POSITIVE).recip();
    }
    for _ in 0..6 {
        scales = DVector::from_fn(scales.len(), |i, _| {
            Some((scales[i] / reach(&scales, i)).sqrt()).filter(|s| s.is_finite()).unwrap_or(scales[i])
        });
    }
    scales
}

impl Solver {
    /// The accelerations and all multipliers; those of rows that were not chosen are 0.
    pub fn solve(&self, right: &DVector<f64>) -> DVector<f64> {
        let target = right.select_rows(&self.indices).component_mul(&self.scales);
        let mut solution = DVector::zeros(target.len());
        // The second round recovers what the first lost to rounding.
        for _ in 0..2 {
            let mut correction = &target - &self.scaled * &solution;
            self.factors.solve_mut(&mut correction);
            solution += correction;
        }
        let mut whole = DVector::zeros(right.len());
        self.indices.iter().enumerate().for_each(|(k, &index)| whole[index] = solution[k] * self.scales[k]);
        whole
    }
}

/// Up to `most` independent rows, by Gram–Schmidt with pivoting. Earlier groups of rows go first.
pub fn independent(gradients: &DMatrix<f64>, groups: &[Vec<usize>], most: usize) -> Vec<usize> {
    let mut rest = gradients.transpose();
    let longest = rest.column_iter().map(|column| column.norm()).fold(0.0, f64::max);
    for mut column in rest.column_iter_mut() {
        // A row that is zero but for rounding must not be blown up into a direction.
        let length = column.norm();
        column *= if length > 1e-14 * longest { length.recip() } else { 0.0 };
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
