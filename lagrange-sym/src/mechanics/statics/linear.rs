//! The equations of small motions about an equilibrium.

use super::reckoner::{Reckoner, Sign};
use crate::algebra::{Id, Symbol, Uses, transposed};
use crate::mechanics::Equations;

pub type Matrix = Vec<Vec<Id>>;

/// M q̈ + C q̇ + K q = 0, for changes q that are normal to the `gradients` of the constraints.
#[derive(Clone)]
pub struct Linear {
    pub mass: Matrix,
    /// With the gyroscopic terms, which are its antisymmetric part.
    pub damping: Matrix,
    pub stiffness: Matrix,
    pub gradients: Matrix,
}

impl Linear {
    /// At any state. `forces` are f + Aᵀλ.
    pub fn new(equations: &mut Equations, forces: &[Id]) -> Linear {
        let (n, graph) = (equations.mechanism.size(), &mut equations.mechanism.graph);
        let mut slopes = |roots: &[Id], order: u8, weight: Id| -> Matrix {
            roots.iter().map(|&root| graph.gradient(&[(root, weight)], order, n)).collect()
        };
        Linear {
            mass: slopes(&equations.momenta, 1, Id::ONE),
            damping: slopes(forces, 1, Id::MINUS_ONE),
            stiffness: slopes(forces, 0, Id::MINUS_ONE),
            gradients: slopes(&equations.constraint_rates, 1, Id::ONE),
        }
    }

    /// With these values put in, unless it then depends on the time.
    pub fn at(&self, reckoner: &mut Reckoner, values: &[(Symbol, Id)]) -> Option<Linear> {
        let mut linear = self.clone();
        let matrices = [&mut linear.mass, &mut linear.damping, &mut linear.stiffness, &mut linear.gradients];
        for entry in matrices.into_iter().flatten().flatten().filter(|entry| **entry != Id::ZERO) {
            let value = reckoner.at(*entry, values);
            *entry = if reckoner.is_zero(value) { Id::ZERO } else { reckoner.simple(value) };
            reckoner.spend(1).filter(|()| !reckoner.graph.uses(*entry, Uses::TIME))?;
        }
        Some(linear)
    }

    /// In as many coordinates as the constraints leave free, if those are sure to be independent.
    pub fn reduced(mut self, reckoner: &mut Reckoner) -> Option<Linear> {
        while let Some(row) = self.gradients.pop() {
            let gone = (0..row.len()).rev().find(|&j| reckoner.is_clear_of_zero(row[j]))?;
            let shares: Vec<Id> = row.iter().map(|&entry| reckoner.graph.div(entry, row[gone])).collect();
            let mut eliminate = |matrix: &Matrix| -> Matrix {
                let row = |row: &Vec<Id>| {
                    let kept = (0..row.len()).filter(|&j| j != gone);
                    kept.map(|j| reckoner.less(row[j], shares[j], row[gone])).collect()
                };
                matrix.iter().map(row).collect()
            };
            self.gradients = eliminate(&self.gradients);
            for matrix in [&mut self.mass, &mut self.damping, &mut self.stiffness] {
                let columns = transposed(&eliminate(matrix));
                *matrix = transposed(&eliminate(&columns));
            }
        }
        Some(self)
    }
}

/// What the pivots show of a symmetric matrix.
pub enum Definiteness {
    /// No direction is negative where the conditions are above 0, and this many are 0.
    Positive {
        conditions: Vec<Id>,
        zeros: usize,
        pivots: Vec<Id>,
    },
    /// Some direction is negative, since this is.
    Negative(Id),
    Unknown,
}

impl Reckoner<'_> {
    /// `total - a*b`, in short.
    pub fn less(&mut self, total: Id, a: Id, b: Id) -> Id {
        if a == Id::ZERO || b == Id::ZERO {
            return total;
        }
        let rest = self.graph.sub_product(total, a, b);
        if self.is_zero(rest) { Id::ZERO } else { self.simple(rest) }
    }

    /// The symmetric part for a `sign` of −1, and the antisymmetric one for 1.
    pub fn part(&mut self, matrix: &Matrix, sign: Id) -> Matrix {
        let mut entry = |i: usize, j: usize| {
            let twice = self.less(matrix[i][j], sign, matrix[j][i]);
            self.graph.mul(Id::HALF, twice)
        };
        (0..matrix.len()).map(|i| (0..matrix.len()).map(|j| entry(i, j)).collect()).collect()
    }

    pub fn definiteness(&mut self, matrix: &Matrix) -> Definiteness {
        if let Some(k) = (0..matrix.len()).find(|&k| self.sign(matrix[k][k]) == Sign::Negative) {
            return Definiteness::Negative(matrix[k][k]);
        }
        let known = self.facts.len();
        let found = self.eliminate(matrix.clone());
        self.facts.truncate(known);
        found
    }

    fn eliminate(&mut self, mut rows: Matrix) -> Definiteness {
        let (mut conditions, mut zeros, mut pivots) = (Vec::new(), 0, Vec::new());
        for k in 0..rows.len() {
            let (pivot, above) = (rows[k][k], rows[k].clone());
            match self.sign(pivot) {
                Sign::Positive => {}
                Sign::As(condition) => {
                    conditions.push(condition);
                    self.facts.push(condition);
                }
                Sign::Zero if above[k + 1..].iter().all(|&entry| entry == Id::ZERO) => {
                    zeros += 1;
                    continue;
                }
                _ if !conditions.is_empty() => return Definiteness::Unknown,
                Sign::Negative => return Definiteness::Negative(pivot),
                Sign::Zero => {
                    let Some(&beside) = above[k + 1..].iter().find(|&&entry| self.is_clear_of_zero(entry)) else {
                        return Definiteness::Unknown;
                    };
                    return Definiteness::Negative(self.graph.sub_product(Id::ZERO, beside, beside));
                }
            }
            pivots.push(pivot);
            for row in &mut rows[k + 1..] {
                let factor = self.graph.div(row[k], pivot);
                (k + 1..row.len()).for_each(|j| row[j] = self.less(row[j], factor, above[j]));
            }
        }
        Definiteness::Positive { conditions, zeros, pivots }
    }
}

pub fn is_null(matrix: &Matrix) -> bool {
    matrix.iter().flatten().all(|&entry| entry == Id::ZERO)
}
