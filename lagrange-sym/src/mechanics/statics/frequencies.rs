//! The roots of the characteristic polynomial, where it falls into factors of at most the second degree in ω².

use super::linear::Linear;
use super::reckoner::Reckoner;
use super::trial::Point;
use crate::algebra::{Id, Number, Symbol, determinant, length};

/// The most coordinates that may be coupled.
const MOST_COUPLED: usize = 6;
/// The longest square, in symbols.
const LONGEST: usize = 70;

impl Reckoner<'_> {
    /// The squares of all frequencies, for a system without constraints or friction. `point` is any at which it is defined.
    pub fn squares(&mut self, linear: &Linear, point: &mut Point) -> Option<Vec<Id>> {
        let n = linear.mass.len();
        let is_tied = |i: usize, j: usize| {
            [&linear.mass, &linear.damping, &linear.stiffness].iter().any(|it| it[i][j] != Id::ZERO)
        };
        let (mut left, mut squares): (Vec<usize>, _) = ((0..n).rev().collect(), Vec::new());
        while let Some(first) = left.pop() {
            let mut block = vec![first];
            while let Some(at) = left.iter().position(|&j| block.iter().any(|&i| is_tied(i, j))) {
                block.push(left.remove(at));
            }
            (block.len() <= MOST_COUPLED).then_some(())?;
            squares.extend(self.of_block(linear, &block, point)?);
        }
        squares.iter().all(|&square| length(self.graph, square) <= LONGEST).then_some(squares)
    }

    fn of_block(&mut self, linear: &Linear, block: &[usize], point: &mut Point) -> Option<Vec<Id>> {
        let mut polynomial = self.characteristic(linear, block)?;
        let mut squares = Vec::new();
        for guess in [Id::ZERO].into_iter().chain(self.guesses(linear, block, point)) {
            while polynomial.len() > 2
                && let Some(quotient) = self.without_root(&polynomial, guess)
            {
                polynomial = quotient;
                squares.push(self.tidy(guess));
            }
        }
        match polynomial[..] {
            [constant, slope] => {
                let opposite = self.graph.neg(constant);
                let root = self.graph.div(opposite, slope);
                squares.push(self.tidy(root));
            }
            [c, b, a] => squares.extend(self.quadratic([c, b, a])?.0),
            _ => return None,
        }
        squares.sort_by(|&a, &b| point.get(self.graph, a).to_f64().total_cmp(&point.get(self.graph, b).to_f64()));
        Some(squares)
    }

    /// The coefficients of det(M s² + C s + K) as a polynomial in ω² = −s², from the constant on.
    fn characteristic(&mut self, linear: &Linear, block: &[usize]) -> Option<Vec<Id>> {
        let graph = &mut *self.graph;
        let s = graph.symbol(Symbol::Hole);
        let mut entry = |i: usize, j: usize| {
            let rate = graph.add_product(linear.damping[i][j], linear.mass[i][j], s);
            graph.add_product(linear.stiffness[i][j], rate, s)
        };
        let rows: Vec<Vec<Id>> = block.iter().map(|&i| block.iter().map(|&j| entry(i, j)).collect()).collect();
        let whole = determinant(self.graph, &rows);
        let form = self.fraction(whole)?.0;
        let coefficient = |k: i32| {
            let even = form.coefficient(s, 2 * k);
            if k % 2 == 0 { even } else { even.negated() }.node(self.graph)
        };
        (form.degree(s) == 2 * block.len() as i32).then(|| (0..=block.len() as i32).map(coefficient).collect())
    }

    /// ω² of each mode whose amplitudes are all 0 or ±1, as symmetry makes them.
    fn guesses(&mut self, linear: &Linear, block: &[usize], point: &mut Point) -> Vec<Id> {
        let mut numbers = |matrix: &[Vec<Id>]| -> Vec<Vec<f64>> {
            block
                .iter()
                .map(|&i| block.iter().map(|&j| point.get(self.graph, matrix[i][j]).to_f64()).collect())
                .collect()
        };
        let matrices = [numbers(&linear.stiffness), numbers(&linear.mass)];
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (count, mut guesses) = (3usize.pow(block.len() as u32), Vec::new());
        // The later half are the earlier ones with the other sign, and the middle one is 0.
        for digits in 0..count / 2 {
            let shape: Vec<f64> = (0..block.len() as u32).map(|k| (digits / 3usize.pow(k) % 3) as f64 - 1.0).collect();
            let [force, inertia] = [0, 1].map(|k| matrices[k].iter().map(|row| dot(row, &shape)).collect::<Vec<_>>());
            let sizes = dot(&force, &force) * dot(&inertia, &inertia);
            if dot(&force, &inertia).powi(2) > (1.0 - 1e-12) * sizes && guesses.len() < 2 * MOST_COUPLED {
                let row =
                    block[(0..block.len()).fold(0, |a, b| if inertia[b].abs() > inertia[a].abs() { b } else { a })];
                let weights: Vec<Id> = shape.iter().map(|&weight| self.graph.fraction(weight as i64, 1)).collect();
                let [top, bottom] = [&linear.stiffness, &linear.mass]
                    .map(|matrix| self.graph.dot(&block.iter().map(|&j| matrix[row][j]).collect::<Vec<_>>(), &weights));
                guesses.push(self.graph.div(top, bottom));
            }
        }
        guesses
    }

    /// The polynomial divided by ω² − root, if that leaves nothing over.
    fn without_root(&mut self, polynomial: &[Id], root: Id) -> Option<Vec<Id>> {
        let mut quotient = polynomial.to_vec();
        for k in (0..polynomial.len() - 1).rev() {
            quotient[k] = self.graph.add_product(polynomial[k], root, quotient[k + 1]);
        }
        self.is_zero(quotient.remove(0)).then_some(quotient)
    }
}
