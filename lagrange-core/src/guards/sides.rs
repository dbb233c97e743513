//! Which side of zero each event is on. One that falls on the instant of a transition must count once, whichever of the
//! two rounding puts first.

use super::{Crossing, Guard, Guards};
use crate::dynamics::Dynamics;
use crate::scale::{NEGLIGIBLE, Scale};
use lagrange_tape::{Interval, Quantity};

/// An event that is at zero as a transition begins, and has not been seen to cross.
pub struct Pending {
    event: usize,
    side: f64,
    /// Its sign at the frame.
    sign: f64,
}

/// An event's last crossing.
#[derive(Clone, Copy)]
pub(super) struct Latest {
    time: f64,
    /// One at a transition may lie just after it, or be undone by it. Until this time, that is not another.
    lasts_until: f64,
}

impl Latest {
    pub const NONE: Latest = Latest { time: f64::NEG_INFINITY, lasts_until: f64::NEG_INFINITY };
}

impl Guards {
    /// Each event's sign at the frame, or 0 within rounding of zero.
    fn signs(&mut self, dynamics: &mut Dynamics) -> Vec<f64> {
        if !dynamics.instance().program().guards_on_forces().is_empty() {
            dynamics.accelerate_in_full();
        }
        let layout = dynamics.layout();
        for (entry, (bounds, &value)) in self.bounds.iter_mut().zip(dynamics.frame().iter()).enumerate() {
            let is_computed = entry <= layout.time() || layout.unknowns().contains(&entry);
            *bounds = Interval::around(value, if is_computed { NEGLIGIBLE * value.abs() } else { 0.0 });
        }
        let bounds = &dynamics.bounds(Quantity::Guards).call(&self.bounds)[..self.sides.len()];
        bounds.iter().map(|bounds| f64::from(bounds.low > 0.0) - f64::from(bounds.high < 0.0)).collect()
    }

    pub(super) fn take_sides(&mut self, dynamics: &mut Dynamics, just_crossed: &[usize]) {
        if self.sides.is_empty() {
            return;
        }
        let mut signs = self.signs(dynamics);
        for &event in just_crossed {
            signs[event] = if signs[event] == self.sides[event] { signs[event] } else { 0.0 };
        }
        self.sides = signs;
    }

    /// Takes an event's crossing, at this time.
    pub fn pass(&mut self, event: usize, crossing: &Crossing, time: f64) {
        self.sides[event] = crossing.side;
        if crossing.is_genuine {
            self.latest[event].time = time;
        }
    }

    /// To be asked before a transition, with the crossings that are `taken` with it, and the `instant` of its step.
    pub fn before_transition(&mut self, dynamics: &mut Dynamics, taken: &[Crossing], instant: f64) -> Vec<Pending> {
        let now = dynamics.frame().time();
        for latest in self.latest.iter_mut().filter(|latest| (now - latest.time).abs() <= instant) {
            latest.lasts_until = now + 2.0 * instant;
        }
        if !self.suspects.iter().any(|&index| index < self.sides.len()) {
            return Vec::new();
        }
        let is_taken = |event: usize| taken.iter().any(|crossing| crossing.guard == Guard::Event(event));
        let signs = self.signs(dynamics);
        let all = self.sides.iter().zip(signs).enumerate().map(|(event, (&side, sign))| Pending { event, side, sign });
        all.filter(|own| own.side != 0.0 && own.sign != own.side && !is_taken(own.event)).collect()
    }

    /// What the transition has not moved is still to cross.
    pub fn after_transition(&mut self, pending: Vec<Pending>) {
        for Pending { event, side, sign } in pending {
            if self.sides[event] == sign {
                self.sides[event] = side;
            }
        }
    }

    /// After these events have acted. Each of them that is left at zero, and each other that was moved there from its value
    /// `before`, is on the side that it leaves to.
    pub fn after_actions(&mut self, dynamics: &mut Dynamics, scale: &Scale, acting: &[usize], before: &[f64]) {
        let (values, sizes) = (dynamics.observe(Quantity::Guards).to_vec(), dynamics.sizes(Quantity::Guards, scale));
        let rates = dynamics.rate(Quantity::Guards);
        for (event, side) in self.sides.iter_mut().enumerate() {
            let margin = (10.0 * scale.tolerance()).max(NEGLIGIBLE) * sizes[event];
            if acting.contains(&event) || (values[event] - before[event]).abs() > margin {
                let leaves = if values[event].abs() <= margin { rates[event] } else { values[event] };
                *side = f64::from(leaves > 0.0) - f64::from(leaves < 0.0);
                self.latest[event].lasts_until = f64::NEG_INFINITY;
            }
        }
    }

    /// Whether this event has counted at this instant already.
    pub(super) fn repeats(&self, crossing: &Crossing, time: f64) -> bool {
        matches!(crossing.guard, Guard::Event(event) if time <= self.latest[event].lasts_until)
    }
}
