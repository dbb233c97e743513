//! Finds where one guard changes its sign within a step.
//!
//! The step is halved until each piece is settled: the guard's bounds exclude zero, or its slope's bounds do, which leaves
//! at most one root. Bounds are too wide for terms that cancel, and there are none for a guard on the forces. There a
//! Chebyshev polynomial is fitted, and the guard itself is looked at wherever that turns.

use super::chebyshev::{DEGREE, fit, point, root, turning_points};
use super::probe::Probe;
use super::{Crossing, Guard, Kind};
use crate::scale::DEPENDENT;
use lagrange_tape::Interval;

/// A piece of this depth is as short as a fraction's rounding.
const DEEPEST: u32 = 60;
const DEEPEST_FIT: u32 = 12;
/// With more pieces than this, the step is too long for the guard.
const MOST_PIECES: usize = 2_000;

/// How far a guard may stray from its side within a step, without having crossed.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    /// The value that counts as zero.
    pub zero: f64,
    pub slack: f64,
    /// The share of each entry's size by which the state may be off.
    pub share: f64,
}

/// The search for one guard's crossings, from left to right.
pub struct Search<'s, 'p, 'a> {
    probe: &'s mut Probe<'p, 'a>,
    allowance: Allowance,
    /// The sign that it should have, or 0 while it has none.
    side: f64,
    /// No crossing beyond this fraction matters.
    horizon: f64,
    /// The latest fraction at which it was on its side, and its value there.
    last: (f64, f64),
    /// The end of the last piece in which it may jump.
    rough_until: f64,
    pieces: usize,
    found: &'s mut Vec<Crossing>,
}

impl<'s, 'p, 'a> Search<'s, 'p, 'a> {
    pub fn new(
        probe: &'s mut Probe<'p, 'a>,
        side: f64,
        allowance: Allowance,
        horizon: f64,
        found: &'s mut Vec<Crossing>,
    ) -> Self {
        Search { probe, allowance, side, horizon, last: (0.0, f64::NAN), rough_until: 0.0, pieces: 0, found }
    }

    /// `samples` are a sampled guard's values at Chebyshev's points. Gives how many pieces it took, or else the fraction
    /// up to which it came.
    pub fn run(mut self, first: f64, samples: Option<[f64; DEGREE + 1]>) -> Result<usize, f64> {
        let (whole, zero) = (Interval { low: 0.0, high: 1.0 }, self.allowance.zero);
        self.last = (0.0, first - zero);
        // An event's side is exact. A kink or a contact may have been put on the wrong one by a transition.
        if !matches!(self.probe.guard, Guard::Event(_)) || self.side == 0.0 {
            self.visit(0.0, first - zero);
        }
        match samples {
            Some(values) => self.fitted(whole, values.map(|value| value - zero), 0)?,
            None => self.enclosed(Interval { high: self.horizon, ..whole }, 0)?,
        }
        Ok(self.pieces)
    }

    fn value(&mut self, fraction: f64) -> f64 {
        self.probe.value(fraction) - self.allowance.zero
    }

    fn look_at(&mut self, fraction: f64) {
        let value = self.value(fraction);
        self.visit(fraction, value);
    }

    fn sample(&mut self, piece: Interval) -> [f64; DEGREE + 1] {
        std::array::from_fn(|k| self.value(if k == DEGREE { piece.high } else { piece.low + piece.width() * point(k) }))
    }

    /// Whether a piece is to be looked at.
    fn enter(&mut self, piece: Interval) -> Result<bool, f64> {
        self.pieces += 1;
        if self.pieces > MOST_PIECES { Err(piece.low) } else { Ok(piece.low <= self.horizon) }
    }

    fn enclosed(&mut self, piece: Interval, depth: u32) -> Result<(), f64> {
        if !self.enter(piece)? {
            return Ok(());
        }
        let ((bounds, middle), Allowance { zero, slack, .. }) = (self.probe.enclose(piece), self.allowance);
        let (low, high) = (bounds.value.low - zero, bounds.value.high - zero);
        let keeps_its_side = (self.side < 0.0 || low >= -slack) && (self.side > 0.0 || high <= slack);
        let is_smooth = bounds.slope.is_bounded();
        let is_settled = bounds.value.is_undefined()
            || keeps_its_side
            || !bounds.value.contains(zero)
            || is_smooth && !bounds.slope.contains(0.0);
        // Halving cannot narrow the bounds below those at a point.
        let is_rounding = bounds.value.width() <= 4.0 * middle.width();
        let centre = piece.low.midpoint(piece.high);
        if is_settled
            || is_smooth && is_rounding
            || depth == DEEPEST
            || centre <= piece.low
            || centre >= piece.high
            || !is_smooth && self.probe.is_one_point(piece)
        {
            self.rough_until = if is_smooth { self.rough_until } else { piece.high };
            self.look_at(piece.high);
            return Ok(());
        }
        if is_rounding && self.is_beyond_bounds(piece, bounds.value) || is_smooth && self.cancels(piece, bounds.value) {
            self.rough_until = if is_smooth { self.rough_until } else { piece.high };
            let values = self.sample(piece);
            return self.fitted(piece, values, 0);
        }
        self.enclosed(Interval { high: centre, ..piece }, depth + 1)?;
        self.enclosed(Interval { low: centre, ..piece }, depth + 1)
    }

    /// Whether the bounds tell nothing even at the ends, as where the formula overflows.
    fn is_beyond_bounds(&mut self, piece: Interval, bounds: Interval) -> bool {
        [piece.low, piece.high].into_iter().all(|end| bounds.width() <= 4.0 * self.probe.enclose_at(end).width())
    }

    /// Whether the values vary far less than their bounds, and no feature is the cause.
    fn cancels(&mut self, piece: Interval, bounds: Interval) -> bool {
        let values = [piece.low, piece.low + 0.382 * piece.width(), piece.high].map(|fraction| self.value(fraction));
        let seen = Interval::between(values[0], values[1]).including(values[2]);
        seen.width() < bounds.width() / 16.0 && self.probe.is_resolved(piece)
    }

    fn fitted(&mut self, piece: Interval, values: [f64; DEGREE + 1], depth: u32) -> Result<(), f64> {
        if !self.enter(piece)? || values.iter().all(|value| value.is_nan()) {
            return Ok(());
        }
        let (c, at) = (fit(&values), |fraction: f64| piece.low + piece.width() * fraction);
        let (swing, tail) = (c[1..].iter().map(|c| c.abs()).sum::<f64>(), c[DEGREE].abs() + c[DEGREE - 1].abs());
        // Samples of a fast oscillation can all miss its peaks, but hardly also give so small a tail.
        let is_clear = self.side * c[0] > swing + 1e4 * tail;
        if is_clear || tail <= DEPENDENT * swing + self.allowance.slack || tail <= self.probe.uncertainty(at(0.5), 0.0)
        {
            for fraction in if is_clear { Vec::new() } else { turning_points(&c) } {
                self.look_at(at(fraction));
            }
            self.visit(piece.high, values[DEGREE]);
        } else if depth == DEEPEST_FIT {
            self.rough_until = self.rough_until.max(piece.high);
            (1..=DEGREE).for_each(|k| self.visit(at(point(k)), values[k]));
        } else {
            for half in [Interval { high: at(0.5), ..piece }, Interval { low: at(0.5), ..piece }] {
                let values = self.sample(half);
                self.fitted(half, values, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Looks at the next point. Between it and the one before, the guard crosses at most once.
    fn visit(&mut self, fraction: f64, value: f64) {
        let Allowance { slack, share, .. } = self.allowance;
        let is_event = matches!(self.probe.guard, Guard::Event(_));
        if self.side * value > 0.0 {
            self.last = (fraction, value);
        } else if self.last.0 > self.horizon {
            // The search is over.
        } else if value.is_nan() && is_event && self.side != 0.0 {
            self.record(fraction, (fraction, value), false);
        } else if value.abs() > slack
            && value.abs() > self.probe.uncertainty(fraction, share)
            && !(is_event && value.abs() <= self.probe.unrest(fraction))
        {
            self.cross(fraction, value);
        }
    }

    fn cross(&mut self, fraction: f64, value: f64) {
        // A guard that began at zero may have been on its side unseen: briefly, or up to a look that fell on its next zero.
        let side = self.side;
        if side != 0.0 && side * self.last.1 <= 0.0 && fraction > 0.0 {
            let mut earlier = (1..30).map(|k| fraction / f64::from(1 << k)).map(|at| (at, self.value(at)));
            self.last = earlier.find(|point| side * point.1 > 0.0).unwrap_or(self.last);
        }
        let (before, at_before) = self.last;
        let has_root = self.side * at_before > 0.0;
        let found = if has_root { root(before, fraction, at_before, value, |at| self.value(at)).0 } else { before };
        let is_sure = before >= self.rough_until && (self.probe.kind == Kind::Enclosed || !has_root);
        let is_genuine = self.side != 0.0 && (is_sure || self.passes_zero(found));
        self.record(found, (fraction, value), is_genuine);
    }

    /// Towards a root the values fall, on both sides. Towards a jump or a pole they do not.
    fn passes_zero(&mut self, root: f64) -> bool {
        let [near, far] = [-30, -16].map(|power| 2f64.powi(power));
        let mut size = |distance: f64| self.value(root - distance).abs().max(self.value(root + distance).abs());
        let (at_near, at_far) = (size(near), size(far));
        at_near <= 0.1 * at_far || at_near <= 100.0 * self.probe.uncertainty(root - far, 0.0)
    }

    fn record(&mut self, fraction: f64, beyond: (f64, f64), is_genuine: bool) {
        let side = if beyond.1.is_nan() { 0.0 } else { beyond.1.signum() };
        self.found.push(Crossing { fraction, guard: self.probe.guard, side, is_genuine });
        (self.side, self.last) = (side, beyond);
        // Only an event's function goes on as it was after a crossing.
        if !matches!(self.probe.guard, Guard::Event(_)) {
            self.horizon = -1.0;
        }
    }
}
