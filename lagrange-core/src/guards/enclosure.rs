//! Runs code on a piece of a segment: at a point, within rounding of a point, or over all of it.

use crate::backend::accelerated;
use crate::methods::Segment;
use lagrange_tape::{Code, Dual, Interval, Real};

/// Space to work in, kept from step to step.
#[derive(Clone, Default)]
pub struct Encloser {
    plain: Scratch<f64>,
    narrow: Scratch<Interval>,
    wide: Scratch<Dual<Interval>>,
}

#[derive(Clone, Default)]
struct Scratch<T> {
    frame: Vec<T>,
    fixed: Vec<T>,
    slots: Vec<T>,
    out: Vec<T>,
}

/// Code on a step.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub code: &'s Code,
    /// The outputs of its setup.
    pub fixed: &'s [Interval],
    /// For the entries from `moving` on, which the segment does not have.
    pub frame: &'s [f64],
    pub moving: usize,
    pub segment: &'s Segment,
}

impl<T: Real> Scratch<T> {
    /// Only what the code reads is written, so that the cost does not grow with the rest of the model.
    #[inline(always)]
    fn run(&mut self, subject: Subject, moving: impl Fn(usize) -> T, refine: impl FnMut(usize, T) -> T) -> &[T] {
        let (Subject { code, fixed, frame, .. }, zero) = (subject, T::splat(0.0));
        let lengths = [frame.len(), fixed.len(), code.ops.len()];
        for (space, length) in [&mut self.frame, &mut self.fixed, &mut self.slots].into_iter().zip(lengths) {
            space.resize(space.len().max(length), zero);
        }
        self.out.resize(code.outputs.len(), zero);
        code.inputs().for_each(|k| self.frame[k] = if k < subject.moving { moving(k) } else { T::splat(frame[k]) });
        code.fixed().for_each(|k| self.fixed[k] = T::splat(fixed[k].low));
        accelerated(
            #[inline(always)]
            || code.run_refining(&self.frame, &self.fixed, &mut self.slots, &mut self.out, refine),
        );
        &self.out
    }
}

impl Encloser {
    pub fn at(&mut self, subject: Subject, fraction: f64) -> &[f64] {
        self.plain.run(subject, |entry| subject.segment.value(entry, fraction), |_, value| value)
    }

    /// Each entry is uncertain by its rounding, and by `margin` of itself.
    pub fn near(&mut self, subject: Subject, fraction: f64, margin: impl Fn(usize, f64) -> f64) -> &[Interval] {
        let entry = |entry: usize| {
            let value = subject.segment.value(entry, fraction);
            Interval::around(value, subject.segment.rounding(entry, fraction) + margin(entry, value))
        };
        self.narrow.run(subject, entry, |_, value| value)
    }

    /// Bounds the outputs, and their slopes by the fraction. Each step's bounds are narrowed by the mean value theorem,
    /// which sees that terms cancel. Also gives the outputs in the middle of the piece.
    pub fn over(&mut self, subject: Subject, piece: Interval) -> (&[Dual<Interval>], &[Interval]) {
        let middle = piece.low.midpoint(piece.high);
        let offsets = Interval { low: piece.low - middle, high: piece.high - middle };
        self.near(subject, middle, |_, _| 0.0);
        let centres = &self.narrow.slots;
        let narrowed = |step: usize, own: Dual<Interval>| Dual {
            value: own.value.within(own.slope.fma(offsets, centres[step])),
            ..own
        };
        (self.wide.run(subject, |entry| subject.segment.enclose(entry, piece), narrowed), &self.narrow.out)
    }
}
