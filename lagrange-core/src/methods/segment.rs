//! The motion within one step. A place in it is a *fraction* from 0 to 1.

use super::{Step, interpolate};
use crate::backend::Instance;
use crate::dynamics::{Dynamics, Mode};
use crate::scale::{LOST_RANK, ROUNDING};
use lagrange_tape::{Dual, Interval, Layout, Real};

/// More than any method's polynomial has.
const MOST_TERMS: usize = 26;

#[derive(Clone)]
pub struct Segment {
    /// The time at the start, and the length.
    clock: [f64; 2],
    layout: Layout,
    /// The state's coefficients, power by power.
    polynomial: Vec<f64>,
    /// Each input's coefficients: one, or several if it came from a closure, which is gone when a motion is sampled.
    inputs: Vec<Vec<f64>>,
    mode: Mode,
    /// An event may have changed the parameters since.
    instance: Instance,
    /// The smallest pivot of the active rows away from singular places.
    usual_pivot: f64,
}

fn horner(coefficients: &[f64], fraction: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |value, term| value * fraction + term)
}

impl Segment {
    pub fn new(dynamics: &mut Dynamics, step: &Step, polynomial: Vec<f64>, usual_pivot: f64) -> Segment {
        let inputs = dynamics.frame().inputs().iter().map(|&value| vec![value]).collect();
        let (layout, mode, instance) = (dynamics.layout(), dynamics.mode().clone(), dynamics.instance().clone());
        let mut segment =
            Segment { clock: [step.time, step.length], layout, polynomial, inputs, mode, instance, usual_pivot };
        if dynamics.has_control() {
            let fractions: Vec<f64> =
                (0..9).map(|k| (1.0 - (f64::from(k) * std::f64::consts::PI / 8.0).cos()) / 2.0).collect();
            let sample = |&fraction: &f64| {
                segment.place(dynamics, fraction);
                dynamics.frame().inputs().to_vec()
            };
            let values: Vec<Vec<f64>> = fractions.iter().map(sample).collect();
            let fit = |i: usize| interpolate(&fractions, &values.iter().map(|row| row[i]).collect::<Vec<_>>());
            segment.inputs = (0..layout.inputs).map(fit).collect();
        }
        segment
    }

    pub fn is_finite(&self) -> bool {
        self.polynomial.iter().all(|term| term.is_finite())
    }

    pub fn start(&self) -> f64 {
        self.clock[0]
    }

    pub fn length(&self) -> f64 {
        self.clock[1]
    }

    pub fn time_at(&self, fraction: f64) -> f64 {
        self.start() + fraction * self.length()
    }

    /// The coefficients of an entry of the state, the time or an input, lowest first.
    #[inline]
    fn coefficients(&self, entry: usize) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        let (source, stride) = match self.layout.state().len() {
            width if entry < width => (&self.polynomial[entry..], width),
            _ if entry == self.layout.time() => (&self.clock[..], 1),
            _ => (&self.inputs[entry - self.layout.inputs().start][..], 1),
        };
        (0..source.len().div_ceil(stride)).map(move |power| source[power * stride])
    }

    /// Such an entry's value.
    #[inline]
    pub fn value(&self, entry: usize, fraction: f64) -> f64 {
        self.coefficients(entry).rev().fold(0.0, |value, term| value * fraction + term)
    }

    /// How much of that is rounding. A constant has none.
    pub fn rounding(&self, entry: usize, fraction: f64) -> f64 {
        let terms = self.coefficients(entry).rev().fold(0.0, |sum, term| sum * fraction + term.abs());
        if self.coefficients(entry).skip(1).all(|term| term == 0.0) { 0.0 } else { ROUNDING * terms }
    }

    /// Bounds such an entry and its slope by the fraction, from its Taylor expansion about the middle of the piece.
    pub fn enclose(&self, entry: usize, piece: Interval) -> Dual<Interval> {
        let (mut c, count) = ([0.0; MOST_TERMS], self.coefficients(entry).len());
        c.iter_mut().zip(self.coefficients(entry)).for_each(|(target, term)| *target = term);
        let (middle, radius) = (piece.low.midpoint(piece.high), piece.width() / 2.0);
        let (first, last, rounding) =
            (self.value(entry, piece.low), self.value(entry, piece.high), self.rounding(entry, piece.high));
        for done in 0..count {
            (done..count - 1).rev().for_each(|k| c[k] += middle * c[k + 1]);
        }
        let bend =
            |weight: fn(usize) -> f64| (2..count).rev().fold(0.0, |sum, k| (sum + weight(k) * c[k].abs()) * radius);
        let slope = Interval::around(c[1], bend(|k| k as f64));
        let turning = Interval::around(c[0], (c[1].abs() + bend(|_| 1.0)) * radius);
        let value = if slope.contains(0.0) { turning } else { Interval::between(first, last) };
        Dual { value: Interval { low: value.low - rounding, high: value.high + rounding }, slope }
    }

    /// Bounds the state, the time and the inputs over the whole step.
    pub fn enclose_all(&self, frame: &mut [Interval]) {
        (0..self.layout.inputs().end)
            .for_each(|entry| frame[entry] = self.enclose(entry, Interval::splat(0.0).including(1.0)).value);
    }

    /// Puts the state at this fraction into a frame that is in the step's mode.
    pub fn place(&self, dynamics: &mut Dynamics, fraction: f64) {
        let state = dynamics.frame_mut().state_mut();
        state.fill(0.0);
        for terms in self.polynomial.chunks_exact(state.len()).rev() {
            state.iter_mut().zip(terms).for_each(|(value, term)| *value = *value * fraction + term);
        }
        dynamics.frame_mut().set_time(self.time_at(fraction));
        dynamics.refresh_inputs();
    }

    /// Puts the state at this time into any frame, with its mode, and on the constraints.
    pub fn restore(&self, dynamics: &mut Dynamics, time: f64) {
        let fraction = (time - self.start()) / self.length();
        if !dynamics.instance().is_same(&self.instance) {
            dynamics.set_instance(self.instance.clone());
        }
        dynamics.set_mode(&self.mode);
        dynamics
            .frame_mut()
            .inputs_mut()
            .iter_mut()
            .zip(&self.inputs)
            .for_each(|(input, own)| *input = horner(own, fraction));
        self.place(dynamics, fraction);
        dynamics.frame_mut().set_time(time);
        // Where rank is lost, a projection would land on any branch, while the interpolant keeps to the smooth one.
        if self.mode.holds_any() && dynamics.projection().smallest_pivot() > LOST_RANK * self.usual_pivot {
            dynamics.project(&self.polynomial);
        }
        if !self.mode.stuck().is_empty() {
            dynamics.accelerate();
        }
    }
}
