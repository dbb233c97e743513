//! No estimate of the error sees a feature that falls between a method's stages. So a step stands only if it resolves
//! the sharp terms of the forces. A term's *strain* is how far it moves, over how far it may.

use super::enclosure::{Encloser, Subject};
use crate::backend::Kernel;
use crate::dynamics::Dynamics;
use crate::methods::Segment;
use crate::scale::LEAST;
use lagrange_tape::{Interval, Real, Sharpness};

/// The size of a term, as far as numbers reach.
#[inline(always)]
fn size<T: Real>(bounds: Interval<T>) -> Interval<T> {
    clamped(bounds.size(), LEAST, LEAST.recip())
}

#[inline(always)]
fn clamped<T: Real>(bounds: Interval<T>, low: f64, high: f64) -> Interval<T> {
    Interval::splat(high).lesser(Interval::splat(low).greater(bounds))
}

/// Positive where a term with these bounds is surely resolved.
#[inline(always)]
pub fn room<T: Real>(kind: Sharpness, bounds: Interval<T>) -> T {
    match kind {
        Sharpness::Pole { ratio } | Sharpness::Peak { ratio } => size(bounds).low * T::splat(ratio) - size(bounds).high,
        Sharpness::Span { stride, reach } => T::splat(stride) - clamped(bounds, -reach, reach).width(),
    }
}

/// `seen` is a size that the term surely has at an end. One that is nowhere defined has no strain.
fn strain(kind: Sharpness, bounds: Interval, seen: f64) -> f64 {
    let strain = match kind {
        _ if bounds.is_undefined() => 0.0,
        Sharpness::Pole { ratio } => (size(bounds).high.ln() - size(bounds).low.ln()) / ratio.ln(),
        Sharpness::Peak { ratio } => (size(bounds).high.ln() - size(bounds).low.max(seen).ln()) / ratio.ln(),
        Sharpness::Span { stride, reach } => clamped(bounds, -reach, reach).width() / stride,
    };
    if strain.is_nan() { f64::INFINITY } else { strain }
}

/// The greatest strain over a piece. A term that moves no more than its rounding has none, so a motion may rest on a
/// singular place.
pub fn strain_over(encloser: &mut Encloser, subject: Subject, kinds: &[Sharpness], piece: Interval) -> f64 {
    let bounds: Vec<Interval> = encloser.over(subject, piece).0.iter().map(|term| term.value).collect();
    let [first, last] = [piece.low, piece.high].map(|end| encloser.near(subject, end, |_, _| 0.0).to_vec());
    let of_term = |k: usize| {
        let rounding = if bounds[k].is_bounded() {
            first[k].width().max(last[k].width())
        } else {
            first[k].width().min(last[k].width())
        };
        let seen = size(first[k]).low.max(size(last[k]).low);
        if bounds[k].width() <= 8.0 * rounding { 0.0 } else { strain(kinds[k], bounds[k], seen) }
    };
    (0..kinds.len()).map(of_term).fold(0.0, f64::max)
}

/// The sharp terms of a model's forces.
#[derive(Clone)]
pub struct SharpGuard {
    kernels: Vec<Kernel<Interval>>,
}

impl SharpGuard {
    pub fn new(dynamics: &Dynamics) -> SharpGuard {
        let instance = dynamics.instance();
        SharpGuard {
            kernels: instance
                .program()
                .sharp()
                .iter()
                .map(|(routine, _)| Kernel::new(routine, instance.values()))
                .collect(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.kernels.is_empty()
    }

    /// No less than the strain of a step within these bounds.
    pub fn rough_strain(&mut self, dynamics: &Dynamics, frame: &[Interval]) -> f64 {
        let of_part = |(kernel, (_, kinds)): (&mut Kernel<Interval>, &(_, Vec<Sharpness>))| {
            kernel.call(frame).iter().zip(kinds).map(|(&bounds, &kind)| strain(kind, bounds, 0.0)).fold(0.0, f64::max)
        };
        self.kernels.iter_mut().zip(dynamics.instance().program().sharp()).map(of_part).fold(0.0, f64::max)
    }

    /// The strain of the step up to this fraction.
    pub fn strain(&self, encloser: &mut Encloser, dynamics: &Dynamics, segment: &Segment, fraction: f64) -> f64 {
        let (frame, moving) = (&dynamics.frame()[..], dynamics.layout().inputs().end);
        let parts = self.kernels.iter().zip(dynamics.instance().program().sharp());
        let strains = parts.map(|(kernel, (routine, kinds))| {
            let subject = Subject { code: &routine.tape().body, fixed: kernel.fixed(), frame, moving, segment };
            strain_over(encloser, subject, kinds, Interval { low: 0.0, high: fraction })
        });
        strains.fold(0.0, f64::max)
    }
}
