//! Which constraints are held and which of those are active; projection onto them.

use crate::dynamics::{ACTIVE, Dynamics, FREE, REDUNDANT, largest};
use crate::saddle::{Saddle, independent};
use crate::{Error, Result};
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};

/// How far given values may break a constraint, relative to 1 + its largest term.
pub const MET: f64 = 1e-12;

/// The constraints' values at a state.
pub struct Gaps {
    /// The gaps, their largest terms, the rates, and their largest terms.
    values: Vec<f64>,
    unit: f64,
}

impl Gaps {
    fn part(&self, part: usize, row: usize) -> f64 {
        self.values[part * self.values.len() / 4 + row]
    }

    pub fn gap(&self, row: usize) -> f64 {
        self.part(0, row)
    }

    pub fn rate(&self, row: usize) -> f64 {
        self.part(2, row)
    }

    /// The largest term of the gap (level 0) or of the rate (level 1).
    pub fn term(&self, level: usize, row: usize) -> f64 {
        self.part(2 * level + 1, row)
    }

    /// 1 + the largest term. For a tiny system the 1 shrinks as an area does, since many constraints are squares.
    pub fn size(&self, level: usize, row: usize) -> f64 {
        self.unit.powi(2) + self.term(level, row)
    }

    pub fn at_level(&self, level: usize, row: usize) -> f64 {
        self.part(2 * level, row)
    }
}

/// The gaps, with the scales that decisions about one-sided rows need. Those cost a derivative for each entry of the state.
pub struct Contacts {
    pub gaps: Gaps,
    /// In the order of the gaps' values, if any row is one-sided.
    spreads: DVector<f64>,
}

impl Contacts {
    /// What a row's gap (level 0) or rate (level 1) is small beside, however the row is scaled.
    pub fn scale(&self, level: usize, row: usize) -> f64 {
        self.spreads[level * self.spreads.len() / 2 + row] + self.gaps.term(level, row)
    }

    /// The rate that counts as rest.
    pub fn still(&self, row: usize) -> f64 {
        MET * self.scale(1, row)
    }

    pub fn approaches(&self, row: usize) -> bool {
        self.gaps.rate(row) < -self.still(row)
    }

    pub fn stays(&self, row: usize) -> bool {
        self.gaps.rate(row) <= self.still(row)
    }

    pub fn leaves(&self, row: usize) -> bool {
        self.gaps.rate(row) > self.still(row)
    }
}

/// What a projection found at the state that it was given.
pub struct Projected {
    pub converged: bool,
    /// The largest gap that is left in an active row.
    pub residual: f64,
}

impl Dynamics<'_> {
    pub fn gaps(&mut self) -> Gaps {
        Gaps { values: self.get(Quantity::Constraints).into(), unit: self.unit }
    }

    pub fn contacts(&mut self) -> Contacts {
        let spreads = if self.one_sided().is_empty() { DVector::zeros(0) } else { self.spread(Quantity::Constraints) };
        Contacts { gaps: self.gaps(), spreads }
    }

    pub fn one_sided(&self) -> Vec<usize> {
        (0..self.layout.rows).filter(|&row| self.description().rows[row].one_sided).collect()
    }

    /// The smallest relative pivot among the active rows: near 0 where they lose rank.
    pub fn rank_health(&mut self) -> f64 {
        let n = self.layout.n;
        self.get(Quantity::Projection)[2 * n]
    }

    /// The smallest pivot itself, which also falls where a single row loses its gradient. It has no scale of its own.
    pub fn strength(&mut self) -> f64 {
        let n = self.layout.n;
        self.get(Quantity::Projection)[2 * n + 2]
    }

    /// Holds the two-sided rows and these one-sided ones.
    pub fn hold(&mut self, contacts: &[usize]) {
        for row in 0..self.layout.rows {
            let held = !self.description().rows[row].one_sided || contacts.contains(&row);
            self.frame[self.layout.masks().start + row] = if held { ACTIVE } else { FREE };
        }
        if self.layout.rows > 0 && !(self.rank_health() > 1e-6) {
            self.choose_active(usize::MAX);
        }
    }

    /// Makes up to `most` independent ones of the held rows active, those on positions first.
    pub fn choose_active(&mut self, most: usize) {
        let (gradients, held, first) = (self.gradients(), self.rows(|mask| mask != FREE), self.layout.masks().start);
        let rows = &self.description().rows;
        let groups = [(true, false), (true, true), (false, false)].map(|kind| {
            held.iter().copied().filter(|&row| (rows[row].holonomic, rows[row].one_sided) == kind).collect()
        });
        held.iter().for_each(|row| self.frame[first + row] = REDUNDANT);
        independent(&gradients, &groups, most).into_iter().for_each(|row| self.frame[first + row] = ACTIVE);
    }

    /// Moves the state onto the active rows by Newton's method.
    pub fn project(&mut self) -> Projected {
        let n = self.layout.n;
        let (mut step, mut before) = (Vec::new(), f64::INFINITY);
        for _ in 0..12 {
            step.clear();
            step.extend_from_slice(self.get(Quantity::Projection));
            let relative =
                |part: std::ops::Range<usize>| largest(&step[part.clone()]) / largest(&self.frame[part]).max(1e-300);
            let size = relative(0..n).max(relative(n..2 * n).min(largest(&step[n..2 * n])));
            if !largest(&step[..2 * n]).is_finite() {
                break;
            }
            // Once the steps no longer shrink, they are rounding.
            if size < 3e-16 || size > 0.5 * before && size < 1e-8 {
                self.refresh_inputs();
                return Projected { converged: true, residual: step[2 * n + 1] };
            }
            self.frame[..2 * n].iter_mut().zip(&step).for_each(|(value, change)| *value += change);
            before = size;
        }
        self.refresh_inputs();
        Projected { converged: largest(&step[..2 * n]) < 1e-14, residual: step[2 * n + 1] }
    }

    /// The one-sided rows that are on their boundary, or will be within this time.
    pub fn touching(&self, contacts: &Contacts, within: f64) -> Vec<usize> {
        let gaps = &contacts.gaps;
        let touches = |&row: &usize| {
            self.masks()[row] != FREE
                || gaps.gap(row) <= MET * contacts.scale(0, row) + within * (-gaps.rate(row)).max(0.0)
        };
        self.one_sided().into_iter().filter(touches).collect()
    }

    /// The touching rows that do not move off their boundary.
    pub fn resting(&mut self) -> Vec<usize> {
        let contacts = self.contacts();
        self.touching(&contacts, 0.0)
            .into_iter()
            .filter(|&row| self.masks()[row] != FREE || contacts.stays(row))
            .collect()
    }

    /// Holds those of these rows that press on their boundary, or at least do not leave it.
    pub fn settle_contacts(&mut self, candidates: &[usize]) -> Result<()> {
        if candidates.is_empty() {
            self.hold(&[]);
            return Ok(());
        }
        let (n, saddle) = (self.layout.n, Saddle::new(self));
        let (solution, mut held) = self.complementary(&saddle, &saddle.right, candidates, &[], |_| 0.0)?;
        self.hold(&held);
        // Where the least-norm forces of redundant contacts would pull, those that are not needed are let go.
        let shared = self.shared_multipliers(DMatrix::from_column_slice(solution.len(), 1, solution.as_slice()));
        let slack = MET * largest(&shared.as_slice()[n..]);
        if self.masks().contains(&REDUNDANT) && held.iter().any(|row| shared[n + row] < -slack) {
            held.retain(|row| solution[n + row] != 0.0);
            self.hold(&held);
        }
        Ok(())
    }

    /// Solves the system so that each candidate either pushes and meets its equation, or is left behind on its allowed
    /// side, by Murty's least-index rule. Those that are `bound` meet theirs even by pulling. Gives the solution and the
    /// candidates that meet their equations.
    pub fn complementary(
        &self,
        saddle: &Saddle,
        right: &DVector<f64>,
        candidates: &[usize],
        bound: &[usize],
        rounding: impl Fn(usize) -> f64,
    ) -> Result<(DVector<f64>, Vec<usize>)> {
        let (n, gradients) = (saddle.n, saddle.gradients());
        let heaviest = saddle.matrix.view((0, 0), (n, n)).amax();
        let two_sided: Vec<usize> = (0..self.layout.rows)
            .filter(|row| !self.description().rows[*row].one_sided || bound.contains(row))
            .collect();
        let candidates: Vec<usize> = candidates.iter().copied().filter(|row| !bound.contains(row)).collect();
        let mut pushing = candidates.clone();
        for _ in 0..100 + 20 * candidates.len() {
            let groups: Vec<Vec<usize>> =
                [two_sided.clone()].into_iter().chain(pushing.iter().map(|&row| vec![row])).collect();
            let chosen = independent(&gradients, &groups, usize::MAX);
            pushing.retain(|row| chosen.contains(row));
            let solver = saddle.solver(&chosen, self.description())?;
            let solution = solver.solve(right);
            let force = (0..gradients.nrows())
                .map(|row| solution[n + row].abs() * gradients.row(row).norm())
                .fold(right.rows(0, n).amax(), f64::max);
            let pulls = |row: usize| solution[n + row] * gradients.row(row).norm() < -MET * force;
            // Forces that balance leave no motion, but they leave their rounding.
            let balanced = if heaviest > 0.0 { 1e-3 * force / heaviest } else { 0.0 };
            // How fast the row is left, beside what rounding could make of that.
            let leaving = |row: usize| {
                let (motion, target) = (gradients.row(row).tr_dot(&solution.rows(0, n)), right[n + row]);
                let size = gradients.row(row).norm() * (solution.rows(0, n).norm() + balanced) + target.abs();
                (motion - target, 100.0 * MET * size + rounding(row))
            };
            match candidates
                .iter()
                .find(|&row| if pushing.contains(row) { pulls(*row) } else { leaving(*row).0 < -leaving(*row).1 })
            {
                Some(row) if pushing.contains(row) => pushing.retain(|other| other != row),
                Some(&row) => {
                    // A row that follows from the chosen ones replaces the first whose force it can take over.
                    if independent(&gradients, &[chosen.clone(), vec![row]], usize::MAX).len() == chosen.len() {
                        let push = gradients.row(row).transpose().resize_vertically(right.len(), 0.0);
                        let shares = solver.solve(&push);
                        let eased =
                            |other: &&usize| shares[n + **other] * gradients.row(**other).norm() < -1e-7 * push.norm();
                        let Some(&replaced) = pushing.iter().filter(eased).min() else { break };
                        pushing.retain(|&other| other != replaced);
                    }
                    pushing.insert(0, row);
                }
                None => {
                    let met = candidates
                        .iter()
                        .copied()
                        .filter(|row| pushing.contains(row) || leaving(*row).0 <= leaving(*row).1)
                        .chain(bound.iter().copied())
                        .collect();
                    return Ok((solution, met));
                }
            }
        }
        Err(Error::failed("no forces of the one-sided constraints fit this state"))
    }
}
