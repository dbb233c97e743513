//! What is watched during a run: events, kinks and contacts, and the side that each should be on.

use super::chebyshev::{DEGREE, point};
use super::search::{Allowance, MOST_ROUGH, Search};
use super::segment::Segment;
use crate::contact::MET;
use crate::dynamics::{Dynamics, FREE, largest};
use lagrange_tape::{Description, Quantity};

/// Beyond this argument, `exp` and `tanh` are flat to the last digit or far from flat.
pub const BUMP_REACH: f64 = 36.0;
/// How far the argument may move within that reach in one step, so that the stages see the bump.
pub const BUMP_STRIDE: f64 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Watcher {
    Event(usize),
    Kink(usize),
    /// A one-sided row: its multiplier while it is held, and else its gap.
    Contact(usize),
    /// The argument of a function that may hide a smooth pulse. It only limits the step.
    Bump,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    /// The share of the step, just past the root.
    pub share: f64,
    pub watcher: Watcher,
    /// The sign afterwards.
    pub side: f64,
    /// False for a jump, a pole, or the first move away from zero.
    pub genuine: bool,
}

pub struct Watch {
    pub watchers: Vec<Watcher>,
    /// Each event's sign, or 0 while it has not left zero.
    pub sides: Vec<f64>,
    /// Each function's [`Dynamics::spread`] at the last transition, or 0 if there are only events.
    spreads: Vec<f64>,
    /// How many transitions have followed each other without time passing.
    pub stalls: usize,
    /// The rows that have bounced off their boundary, and so may come back to it at any height.
    pub bouncing: Vec<usize>,
    /// Whether the step ends where the run is to end, and may be taken up by another.
    pub closing: bool,
    /// Whether some function changed far faster than the motion in the last step, as the sine of a free rotor's angle does.
    pub strained: bool,
    /// Whether steps cannot be shortened.
    pub fixed_step: bool,
}

/// In the order of the outputs of [`Quantity::Watched`].
pub fn watchers(description: &Description) -> Vec<Watcher> {
    let contacts = (0..description.rows.len()).filter(|&row| description.rows[row].one_sided).map(Watcher::Contact);
    (0..description.events.len())
        .map(Watcher::Event)
        .chain((0..description.kinks.len()).map(Watcher::Kink))
        .chain(contacts)
        .chain(std::iter::repeat_n(Watcher::Bump, description.bumps))
        .collect()
}

impl Watch {
    pub fn new(dynamics: &mut Dynamics, fixed_step: bool) -> Watch {
        let description = dynamics.description();
        let watchers = watchers(description);
        let mut watch = Watch {
            sides: vec![0.0; description.events.len()],
            spreads: vec![0.0; watchers.len()],
            watchers,
            stalls: 0,
            bouncing: Vec::new(),
            closing: false,
            strained: false,
            fixed_step,
        };
        watch.restart(dynamics);
        watch
    }

    pub fn is_idle(&self) -> bool {
        self.watchers.is_empty()
    }

    /// Takes the events' signs from the frame, as after a jump.
    pub fn restart(&mut self, dynamics: &mut Dynamics) {
        if self.watchers.iter().any(|watcher| matches!(watcher, Watcher::Kink(_) | Watcher::Contact(_))) {
            self.spreads.copy_from_slice(&dynamics.spread(Quantity::Watched).as_slice()[..self.watchers.len()]);
        }
        if !self.sides.is_empty() {
            let mut values = Vec::new();
            self.measure(dynamics, &mut values);
            let count = self.watchers.len();
            self.sides.iter_mut().enumerate().for_each(|(i, side)| {
                *side = if values[i].abs() > 1e-13 * values[count + i] { values[i].signum() } else { 0.0 }
            });
        }
    }

    pub fn needs_forces(&self, dynamics: &Dynamics) -> bool {
        let held = |watcher: &Watcher| matches!(*watcher, Watcher::Contact(row) if dynamics.masks()[row] != FREE);
        dynamics.description().events_need_forces || !dynamics.stuck.is_empty() || self.watchers.iter().any(held)
    }

    /// Appends each watcher's value at the frame, then their sizes.
    pub fn measure(&self, dynamics: &mut Dynamics, out: &mut Vec<f64>) {
        if self.needs_forces(dynamics) {
            dynamics.accelerate_in_full();
        }
        let (first, count, layout) = (out.len(), self.watchers.len(), dynamics.layout);
        out.extend_from_slice(dynamics.get(Quantity::Watched));
        for (i, watcher) in self.watchers.iter().enumerate() {
            (out[first + i], out[first + count + i]) = match *watcher {
                Watcher::Contact(row) if dynamics.masks()[row] != FREE => {
                    (dynamics.frame[layout.multipliers().start + row], largest(&dynamics.frame[layout.multipliers()]))
                }
                Watcher::Kink(k) if dynamics.stuck.contains(&k) => {
                    (1.0 - dynamics.frame[layout.signs().start + k].powi(2), 100.0)
                }
                _ => continue,
            };
        }
    }

    /// The sign that a watcher should have.
    pub fn side(&self, dynamics: &Dynamics, watcher: Watcher) -> f64 {
        match watcher {
            Watcher::Event(i) => self.sides[i],
            Watcher::Kink(k) if !dynamics.stuck.contains(&k) => dynamics.frame[dynamics.layout.signs().start + k],
            _ => 1.0,
        }
    }

    /// From the function's value and scale at the start of the step, and its largest term anywhere in it.
    fn allowance(
        &self,
        dynamics: &Dynamics,
        watcher: Watcher,
        [first, first_scale, size]: [f64; 3],
        tolerance: f64,
    ) -> Allowance {
        let size = if size.is_finite() { size } else { 0.0 };
        let rounding = 1e-14 * size;
        let strict = Allowance { zero: 0.0, slack: rounding, dip: 0.0 };
        let bounces = match watcher {
            Watcher::Event(_) | Watcher::Bump => return strict,
            // A contact was kept if it pulled by no more than `MET`.
            Watcher::Contact(row) if dynamics.masks()[row] != FREE => {
                return Allowance { slack: MET * size, ..strict };
            }
            Watcher::Contact(row) => self.bouncing.contains(&row),
            Watcher::Kink(_) => false,
        };
        // Rounding, or the projection onto other rows, can start a function beyond zero. It then crosses where it began.
        let side = self.side(dynamics, watcher);
        let depth = (-side * first).max(0.0).min(100.0 * tolerance.max(MET) * first_scale);
        // A kink or a gap that has just left zero may dip by the error of integration.
        let first_dip = 0.1 * tolerance * first_scale;
        if bounces {
            return Allowance { zero: -side * depth, slack: rounding.max(1e-14 * first_scale), ..strict };
        } else if !(first.abs() <= 10.0 * (first_dip + rounding)) {
            return Allowance { zero: -side * depth, ..strict };
        }
        Allowance { zero: -side * depth, slack: (first_dip - depth).max(10.0 * rounding), dip: 0.1 * tolerance }
    }

    /// All crossings in the step, in order, but only the first of a kink or contact. `None` if the step is too long.
    pub fn scan(&mut self, dynamics: &mut Dynamics, segment: &Segment, tolerance: f64) -> Option<Vec<Crossing>> {
        let (count, mut table, mut found) =
            (self.watchers.len(), Vec::with_capacity(18 * self.watchers.len()), Vec::new());
        for k in 0..=DEGREE {
            segment.place(dynamics, point(k));
            self.measure(dynamics, &mut table);
        }
        let mut strained = false;
        for (index, &watcher) in self.watchers.iter().enumerate() {
            let column =
                |offset: usize| -> [f64; DEGREE + 1] { std::array::from_fn(|k| table[2 * count * k + offset + index]) };
            let (values, size, side) = (column(0), largest(&column(count)), self.side(dynamics, watcher));
            let spread = self.spreads[index];
            let allowance = self.allowance(dynamics, watcher, [values[0], column(count)[0] + spread, size], tolerance);
            let values = values.map(|value| value - allowance.zero);
            let mut search = Search::new(self, dynamics, segment, index, allowance, values[0], &mut found);
            if watcher == Watcher::Bump {
                // An argument that jumps would be too fast for any step.
                let may_shorten = !self.fixed_step && segment.length > 1e-11 * (1.0 + segment.time.abs());
                if may_shorten && search.passes_bump(values) {
                    return None;
                }
                continue;
            }
            if !matches!(watcher, Watcher::Event(_)) || side == 0.0 {
                search.visit(0.0, values[0]);
            }
            search.piece(0.0, 1.0, values, 0);
            if search.rough > MOST_ROUGH {
                return None;
            }
            strained |= search.halvings > 1;
            // A run that starts from here would take this zero for its start, and record nothing.
            let rounding = if matches!(watcher, Watcher::Contact(_)) { MET * (spread + size) } else { 1e-13 * size };
            let arrives = self.closing
                && search.side == side
                && values[DEGREE].abs() <= rounding
                && side * values[0] > 1e3 * rounding;
            if arrives && !matches!(watcher, Watcher::Kink(_)) {
                found.push(Crossing { share: 1.0, watcher, side: -side, genuine: true });
            }
        }
        self.strained = strained;
        found.sort_by(|a, b| a.share.total_cmp(&b.share));
        Some(found)
    }
}
