//! Finds where one watched function changes its sign within a step.
//!
//! The function is fitted on the step's interpolant by a Chebyshev polynomial. Where that does not keep clear of zero,
//! the step is halved until the fit is good, and the function itself is looked at wherever the fit turns: so several
//! crossings in one step are all found.

use super::chebyshev::{DEGREE, fit, point, root, turning_points};
use super::segment::Segment;
use super::watch::{BUMP_REACH, BUMP_STRIDE, Crossing, Watch, Watcher};
use crate::dynamics::Dynamics;

const DEEPEST: u32 = 12;
/// With more pieces than this that no polynomial fits, the step is too long for the function.
pub const MOST_ROUGH: usize = 64;

/// How far a function may stray from its side within a step, without having crossed.
pub struct Allowance {
    /// The value that counts as zero.
    pub zero: f64,
    pub slack: f64,
    /// A share of the function's largest term, at the point in question.
    pub dip: f64,
}

/// The search for one watcher's crossings, from left to right.
pub struct Search<'s, 'a> {
    watch: &'s Watch,
    dynamics: &'s mut Dynamics<'a>,
    segment: &'s Segment,
    index: usize,
    /// Not a number once the search is over.
    pub side: f64,
    allowance: Allowance,
    /// The latest share at which the function was on its side, and its value there.
    last: (f64, f64),
    pub rough: usize,
    pub halvings: usize,
    found: &'s mut Vec<Crossing>,
    values: Vec<f64>,
}

impl<'s, 'a> Search<'s, 'a> {
    /// `first` is the function's value at the start of the step.
    pub fn new(
        watch: &'s Watch,
        dynamics: &'s mut Dynamics<'a>,
        segment: &'s Segment,
        index: usize,
        allowance: Allowance,
        first: f64,
        found: &'s mut Vec<Crossing>,
    ) -> Self {
        let side = watch.side(dynamics, watch.watchers[index]);
        Search {
            watch,
            dynamics,
            segment,
            index,
            side,
            allowance,
            last: (0.0, first),
            rough: 0,
            halvings: 0,
            found,
            values: Vec::new(),
        }
    }

    fn value(&mut self, share: f64) -> f64 {
        self.segment.place(self.dynamics, share);
        self.values.clear();
        self.watch.measure(self.dynamics, &mut self.values);
        self.values[self.index] - self.allowance.zero
    }

    pub fn passes_bump(&mut self, values: [f64; DEGREE + 1]) -> bool {
        let turns: Vec<f64> = turning_points(&fit(&values)).into_iter().map(|share| self.value(share)).collect();
        let within = values.iter().chain(&turns).map(|value| value.clamp(-BUMP_REACH, BUMP_REACH));
        within.clone().fold(-BUMP_REACH, f64::max) - within.fold(BUMP_REACH, f64::min) > BUMP_STRIDE
    }

    pub fn piece(&mut self, from: f64, to: f64, values: [f64; DEGREE + 1], depth: u32) {
        if self.side.is_nan() || self.rough > MOST_ROUGH || values.iter().all(|value| value.is_nan()) {
            return;
        }
        let (c, at) = (fit(&values), |share: f64| from + (to - from) * share);
        let (swing, tail) = (c[1..].iter().map(|c| c.abs()).sum::<f64>(), c[DEGREE].abs() + c[DEGREE - 1].abs());
        // Samples of a fast oscillation can all miss its peaks, but hardly also give so small a tail.
        let clear = self.side * c[0] > swing + 1e4 * tail;
        // What is this small and fits nothing even in short pieces is rounding.
        let fits = tail <= 1e-7 * swing + self.allowance.slack || depth >= 3 && swing < 1e-13;
        if clear || fits {
            for share in if clear { Vec::new() } else { turning_points(&c) } {
                let value = self.value(at(share));
                self.visit(at(share), value);
            }
            self.visit(to, values[DEGREE]);
        } else if depth == DEEPEST {
            self.rough += 1;
            (1..=DEGREE).for_each(|k| self.visit(at(point(k)), values[k]));
        } else {
            self.halvings += 1;
            for (from, to) in [(from, at(0.5)), (at(0.5), to)] {
                let values = std::array::from_fn(|k| self.value(from + (to - from) * point(k)));
                self.piece(from, to, values, depth + 1);
            }
        }
    }

    /// Looks at the next point; between it and the one before, the function crosses at most once.
    pub fn visit(&mut self, share: f64, value: f64) {
        let watcher = self.watch.watchers[self.index];
        if self.side * value > 0.0 {
            self.last = (share, value);
        }
        if self.side.is_nan() || self.side * value > 0.0 || !(value.abs() > self.allowance.slack) {
            return;
        }
        // The terms may be far larger at the end of a long step, so it is their size here that counts.
        if self.allowance.dip > 0.0
            && (self.value(share) + self.allowance.zero).abs()
                <= self.allowance.dip * self.values[self.watch.watchers.len() + self.index]
        {
            return;
        }
        // A gap that began at zero may have opened too briefly for the fit to show.
        if matches!(watcher, Watcher::Contact(_)) && self.last.1 <= 0.0 && share > 0.0 {
            let mut earlier = (1..30).map(|k| share / f64::from(1 << k)).map(|at| (at, self.value(at)));
            self.last = earlier.find(|point| point.1 > 0.0).unwrap_or(self.last);
        }
        let (before, at_before) = self.last;
        let (found, there) = if self.side * at_before > 0.0 {
            root(before, share, at_before, value, |share| self.value(share))
        } else {
            (before, 0.0)
        };
        // `sign` is zero at its jump, but not just after it.
        let there = if there == 0.0 && found > before { self.value(found + 1e-10 * (share - before)) } else { there };
        let passes_zero = there.abs()
            <= 1e-6 * at_before.abs().min(value.abs())
                + 1e-9 * at_before.abs().max(value.abs()).min(1.0)
                + 100.0 * self.allowance.slack;
        self.found.push(Crossing {
            share: found,
            watcher,
            side: value.signum(),
            genuine: self.side != 0.0 && passes_zero,
        });
        (self.side, self.last) =
            (if matches!(watcher, Watcher::Event(_)) { value.signum() } else { f64::NAN }, (share, value));
    }
}
