//! One guard's function along a step.

use super::enclosure::{Encloser, Subject};
use super::sharp::strain_over;
use super::{Guard, Kind};
use crate::backend::{Slice, precisely};
use crate::dynamics::Dynamics;
use crate::methods::Segment;
use crate::scale::{FADED, MET, Scale, largest};
use lagrange_tape::{Code, Dual, Interval, Quantity};

pub struct Probe<'p, 'a> {
    pub dynamics: &'p mut Dynamics<'a>,
    pub encloser: &'p mut Encloser,
    pub segment: &'p Segment,
    pub scale: &'p Scale,
    pub fixed: &'p [Interval],
    /// The length of each row's gradient, which makes a force of its multiplier.
    pub levers: &'p [f64],
    pub applied: f64,
    pub slice: &'p Slice,
    pub guard: Guard,
    pub kind: Kind,
}

impl Probe<'_, '_> {
    fn parts<'s>(&'s mut self, code: &'s Code) -> (&'s mut Encloser, Subject<'s>) {
        let (frame, moving) = (&self.dynamics.frame()[..], self.dynamics.layout().inputs().end);
        (self.encloser, Subject { code, fixed: self.fixed, frame, moving, segment: self.segment })
    }

    fn solve(&mut self, fraction: f64) {
        if self.kind == Kind::Sampled {
            self.segment.place(self.dynamics, fraction);
            self.dynamics.accelerate_in_full();
        }
    }

    pub fn value(&mut self, fraction: f64) -> f64 {
        self.solve(fraction);
        self.solved_value(fraction)
    }

    /// For a frame that has the unknowns at this fraction already.
    pub fn solved_value(&mut self, fraction: f64) -> f64 {
        match self.guard {
            Guard::Contact(row) if self.kind == Kind::Sampled => return self.dynamics.frame().multipliers()[row],
            Guard::Kink(kink) if self.kind == Kind::Sampled => return 1.0 - self.dynamics.holding_sign(kink).powi(2),
            _ => {}
        }
        let code = &self.slice.code;
        let (encloser, subject) = self.parts(code);
        let value = encloser.at(subject, fraction)[0];
        if value.is_finite() || encloser.near(subject, fraction, |_, _| 0.0)[0].is_undefined() {
            return value;
        }
        self.segment.place(self.dynamics, fraction);
        let (instance, moving) = (self.dynamics.instance(), self.dynamics.layout().inputs().start);
        precisely(
            &instance.program().tape(Quantity::Guards).setup,
            code,
            instance.values(),
            self.dynamics.frame(),
            moving,
        )[0]
    }

    /// How far the value may be off, if each entry of the state is off by its rounding and by this share of its size
    /// by the end of the step.
    pub fn uncertainty(&mut self, fraction: f64, share: f64) -> f64 {
        let (scale, segment) = (self.scale, self.segment);
        let size =
            |entry: usize| scale.sizes().get(entry).map_or(0.0, |size| size.max(segment.value(entry, 1.0).abs()));
        self.uncertainty_by(fraction, |entry, _| if share > 0.0 { share * size(entry) } else { 0.0 })
    }

    /// How far the value may be off by the errors of what has come to rest. All that is left of such a motion is the error
    /// of its steps, which may swing to and fro.
    pub fn unrest(&mut self, fraction: f64) -> f64 {
        let (scale, segment, n) = (self.scale, self.segment, self.dynamics.layout().n);
        let share = (1e4 * scale.tolerance()).min(FADED);
        let rests = |entry: usize| {
            let speed = if entry < n { entry + n } else { entry };
            let is_slow = |end: f64| segment.value(speed, end).abs() <= share * scale.size(speed);
            entry < scale.sizes().len() && is_slow(0.0) && is_slow(1.0) && segment.value(speed, 1.0) != 0.0
        };
        if !self.slice.inputs.iter().any(|&entry| rests(entry)) {
            return 0.0;
        }
        self.uncertainty_by(fraction, |entry, _| if rests(entry) { share * scale.size(entry) } else { 0.0 })
    }

    /// How far the value may be off, for any margin of each entry and its value.
    pub fn uncertainty_by(&mut self, fraction: f64, margin: impl Fn(usize, f64) -> f64) -> f64 {
        self.solve(fraction);
        match self.guard {
            Guard::Contact(row) | Guard::Sign(row) if self.kind == Kind::Sampled => self.leeway(row..row + 1),
            Guard::Bound(friction) if self.kind == Kind::Sampled => {
                self.leeway(self.dynamics.description().frictions[friction].rows())
            }
            Guard::Hold(friction) if self.kind == Kind::Sampled => {
                let rows = self.dynamics.description().frictions[friction].rows();
                let (leeway, force) =
                    (2.0 * self.leeway(rows.clone()), largest(&self.dynamics.frame().multipliers()[rows]));
                leeway * (leeway + 3.0 * force)
            }
            Guard::Kink(_) if self.kind == Kind::Sampled => MET,
            _ => {
                let (encloser, subject) = self.parts(&self.slice.code);
                let bounds = encloser.near(subject, fraction, margin)[0];
                if bounds.is_bounded() { bounds.width() / 2.0 } else { 0.0 }
            }
        }
    }

    /// A force of these rows up to this counts as none, as it does where the mode is found.
    fn leeway(&self, rows: std::ops::Range<usize>) -> f64 {
        let forces = self.dynamics.frame().multipliers().iter().zip(self.levers);
        let most = forces.map(|(multiplier, lever)| (multiplier * lever).abs()).fold(self.applied, f64::max);
        self.levers.get(rows).map_or(0.0, |own| MET * most / largest(own))
    }

    /// The bounds of its value and slope over a piece, and of its value in the middle.
    pub fn enclose(&mut self, piece: Interval) -> (Dual<Interval>, Interval) {
        let (encloser, subject) = self.parts(&self.slice.code);
        let (over, middle) = encloser.over(subject, piece);
        (over[0], middle[0])
    }

    pub fn enclose_at(&mut self, fraction: f64) -> Interval {
        let (encloser, subject) = self.parts(&self.slice.code);
        encloser.near(subject, fraction, |_, _| 0.0)[0]
    }

    /// Whether no narrow feature can lie in a piece, so that a polynomial through samples may stand in for it.
    pub fn is_resolved(&mut self, piece: Interval) -> bool {
        let sharp = &self.slice.sharp;
        let (encloser, subject) = self.parts(&sharp.code);
        sharp.kinds.is_empty() || strain_over(encloser, subject, &sharp.kinds, piece) <= 1.0
    }

    /// Whether nothing that it depends on moves by more than its rounding within a piece.
    pub fn is_one_point(&self, piece: Interval) -> bool {
        let mut moving = self.slice.inputs.iter().filter(|&&entry| entry < self.dynamics.layout().inputs().end);
        moving.all(|&entry| {
            self.segment.enclose(entry, piece).value.width() <= 3.0 * self.segment.rounding(entry, piece.high)
        })
    }
}
