//! The constraints at a state: their gaps, which of the held ones are active, and projection onto those.

use super::{Dynamics, RowMode, Share};
use crate::linear::{Sparse, independent};
use crate::scale::{HALF_DIGITS, ROUNDING, SOUND_PIVOT, Scale, corrected, largest, largest_in_units};
use lagrange_tape::{Level, Quantity, Random, Real};
use nalgebra::DMatrix;

/// The outputs of [`Quantity::Constraints`], or something else for each of them.
pub struct Gaps(Vec<f64>);

impl Gaps {
    pub fn new(values: Vec<f64>) -> Gaps {
        Gaps(values)
    }

    /// Where a row's gap or rate stands among the outputs.
    pub fn position(rows: usize, level: Level, row: usize) -> usize {
        2 * level as usize * rows + row
    }

    pub fn at(&self, level: Level, row: usize) -> f64 {
        self.0[Gaps::position(self.0.len() / 4, level, row)]
    }

    pub fn gap(&self, row: usize) -> f64 {
        self.at(Level::Position, row)
    }

    pub fn rate(&self, row: usize) -> f64 {
        self.at(Level::Velocity, row)
    }

    pub fn largest_term(&self, level: Level, row: usize) -> f64 {
        self.at(level, self.0.len() / 4 + row)
    }
}

/// The outputs of [`Quantity::Projection`].
pub struct Projection<'o, T = f64>(pub &'o [T]);

impl<'o, T: Real> Projection<'o, T> {
    /// Newton's step of the coordinates and velocities.
    #[inline(always)]
    pub fn step(&self) -> &'o [T] {
        &self.0[..self.0.len() - 3]
    }

    /// Among the active rows: near 0 where they lose rank.
    pub fn smallest_relative_pivot(&self) -> T {
        self.0[self.0.len() - 3]
    }

    #[inline(always)]
    pub fn largest_gap(&self) -> T {
        self.0[self.0.len() - 2]
    }

    /// This also falls where a single row loses its gradient. It has no scale of its own.
    #[inline(always)]
    pub fn smallest_pivot(&self) -> T {
        self.0[self.0.len() - 1]
    }
}

impl Dynamics<'_> {
    pub fn gaps(&mut self) -> Gaps {
        Gaps(self.get(Quantity::Constraints).into())
    }

    /// What each gap and rate is small beside, however its row is scaled.
    pub fn gap_sizes(&mut self, scale: &Scale) -> Gaps {
        let (gaps, mut sizes, rows) = (self.gaps(), self.sizes(Quantity::Constraints, scale), self.layout().rows);
        for (level, row) in Level::BOTH.into_iter().flat_map(|level| (0..rows).map(move |row| (level, row))) {
            sizes[Gaps::position(rows, level, row)] += gaps.largest_term(level, row);
        }
        Gaps(sizes)
    }

    pub fn projection(&mut self) -> Projection<'_> {
        Projection(self.get(Quantity::Projection))
    }

    pub fn one_sided(&self) -> Vec<usize> {
        self.description().rows.iter().enumerate().filter(|row| row.1.one_sided).map(|row| row.0).collect()
    }

    pub fn two_sided(&self) -> Vec<usize> {
        self.description().rows.iter().enumerate().filter(|row| !row.1.one_sided).map(|row| row.0).collect()
    }

    pub fn sparse_gradients(&mut self) -> Sparse {
        let layout = self.layout();
        let (first, mut all) = (
            Gaps::position(layout.rows, Level::Velocity, 0),
            self.sparse_jacobian(Quantity::Constraints, layout.velocities()),
        );
        Sparse { rows: all.rows.drain(first..first + layout.rows).collect(), ..all }
    }

    /// The length of each row's gradient, which makes a force of its multiplier.
    pub fn levers(&mut self) -> Vec<f64> {
        let rows = self.sparse_gradients().rows;
        rows.iter()
            .map(|row| row.iter().map(|&(j, entry)| (entry * self.mode.units[j]).powi(2)).sum::<f64>().sqrt())
            .collect()
    }

    /// What the force of a row is small beside, in the coordinates' units: the applied forces, as they are or could be.
    pub fn applied_size(&mut self, scale: &Scale) -> f64 {
        let unknowns = self.frame.unknowns().to_vec();
        self.frame.unknowns_mut().fill(0.0);
        let (sizes, forces) = (self.sizes(Quantity::Residual, scale), self.get(Quantity::Residual).to_vec());
        self.frame.unknowns_mut().copy_from_slice(&unknowns);
        let own =
            self.mode.units.iter().zip(sizes).zip(forces).map(|((unit, size), force)| unit * size.max(force.abs()));
        own.fold(0.0, f64::max)
    }

    /// The matrix A.
    pub fn gradients(&mut self) -> DMatrix<f64> {
        self.sparse_gradients().dense()
    }

    pub fn gradients_in_units(&mut self) -> DMatrix<f64> {
        self.gradients().map_with_location(|_, j, entry| entry * self.mode.units[j])
    }

    /// The lengths of the gradients a little way off, which tell a row that has lost its gradient from one that is small.
    pub fn usual_gradients(&mut self) -> Vec<f64> {
        let (saved, units, mut random) = (self.snapshot(), self.mode.units.clone(), Random::new(3));
        let extent = largest_in_units(&self.frame, &units);
        for (value, unit) in self.frame.iter_mut().zip(units) {
            *value += random.between(0.01, 0.02) * unit * if extent > 0.0 { extent } else { 1.0 };
        }
        let nearby = self.levers();
        self.restore(&saved);
        nearby.into_iter().map(|lever| if lever.is_finite() { lever } else { 0.0 }).collect()
    }

    /// Rows that mix coordinates of very different units would look dependent. Units of equal inertia mend that, unless
    /// it is the masses that differ.
    pub fn choose_units(&mut self) {
        let (plain, by_inertia) = (vec![1.0; self.layout().n], self.saddle().units());
        let set = |dynamics: &mut Self, units: &[f64]| {
            dynamics.mode.units = units.into();
            dynamics.mode.write(&mut dynamics.frame);
        };
        let rank_in = |dynamics: &mut Self, units: &[f64]| {
            set(dynamics, units);
            let (gradients, all) = (dynamics.gradients_in_units(), (0..dynamics.layout().rows).collect::<Vec<_>>());
            independent(&gradients, &vec![0.0; all.len()], &[all], usize::MAX).len()
        };
        // Within this ratio, either choice keeps half the digits.
        let (differ, even) = (by_inertia.max() > 1e2 * by_inertia.min(), &by_inertia / by_inertia.max());
        if !differ || rank_in(self, &plain) > rank_in(self, even.as_slice()) {
            set(self, &plain);
        }
    }

    /// Holds the two-sided rows, and these contacts and slips.
    pub fn hold(&mut self, rows: &[usize]) {
        (0..self.layout().rows).for_each(|row| self.set_row(row, RowMode::Free));
        self.two_sided().iter().chain(rows).for_each(|&row| self.set_row(row, RowMode::Active));
        if self.mode.holds_any() && !(self.projection().smallest_relative_pivot() > SOUND_PIVOT) {
            self.choose_active(usize::MAX);
        }
        let matters = self.description().is_coupled || self.layout().frictions > 0;
        self.mode.shares = (matters && self.mode.has_redundant_rows())
            .then(|| vec![Share { base: 0.0, room: 1.0 }; self.layout().rows]);
    }

    /// Takes away the force of every friction, and holds none.
    pub fn let_slips_go(&mut self) {
        (0..self.layout().frictions).for_each(|friction| self.set_slip(friction, None));
        (self.description().rows.len()..self.layout().rows).for_each(|row| self.set_row(row, RowMode::Free));
    }

    /// Holds only the two-sided rows, without friction.
    pub fn let_go(&mut self) {
        self.let_slips_go();
        self.hold(&[]);
    }

    /// Makes up to `most` independent ones of the held rows active, those on positions first and slips last.
    pub fn choose_active(&mut self, most: usize) {
        let (gradients, usual, held) = (self.gradients_in_units(), self.usual_gradients(), self.mode.held());
        let rows = &self.description().rows;
        let kind_of = |row: usize| rows.get(row).map(|row| (row.holonomic, row.one_sided));
        let groups = [Some((true, false)), Some((true, true)), Some((false, false)), None]
            .map(|kind| held.iter().copied().filter(|&row| kind_of(row) == kind).collect());
        held.iter().for_each(|&row| self.set_row(row, RowMode::Redundant));
        independent(&gradients, &usual, &groups, most).into_iter().for_each(|row| self.set_row(row, RowMode::Active));
    }

    /// Moves the state onto the active rows by Newton's method. Gives the largest gap that is left, unless it fails.
    pub fn project(&mut self, sizes: &[f64]) -> Option<f64> {
        let (layout, mut before) = (self.layout(), f64::INFINITY);
        // A state that is nothing but its gap shrinks with every step, so the size that it had at first counts too.
        let first_extent =
            largest_in_units(&self.frame, &self.mode.units).max(largest_in_units(sizes, &self.mode.units));
        for _ in 0..12 {
            let found = Projection(self.kernels.values(Quantity::Projection, &self.frame, self.mode.digits));
            let in_units = |values: &[f64]| largest_in_units(values, &self.mode.units);
            let (distance, extent) = (in_units(found.step()), in_units(&self.frame).max(first_extent));
            largest(found.step()).is_finite().then_some(())?;
            // Once the steps no longer shrink, they are rounding. The velocities' step is exact where the positions stay.
            let is_done =
                distance <= 0.5 * ROUNDING * extent || distance > 0.5 * before && distance < HALF_DIGITS * extent;
            let moved = if is_done { layout.velocities() } else { 0..layout.velocities().end };
            let gap = found.largest_gap();
            moved.for_each(|entry| self.frame[entry] = corrected(self.frame[entry], found.step()[entry]));
            if is_done {
                self.refresh_inputs();
                return Some(gap);
            }
            before = distance;
        }
        None
    }
}
