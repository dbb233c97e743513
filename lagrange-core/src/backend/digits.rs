//! A formula's weakness is not the model's: where a value exists, it is found.
//!
//! Interval arithmetic tells whether a result may have lost its digits or overflowed. If so, the tape is run again in
//! ever more digits until its error is small. Where it is undefined, its limit is looked for. What the most digits do
//! not settle is not a number.

use super::precise::Precise;
use super::{Kernel, Routine};
use crate::scale::{ASIDE, HALF_DIGITS, LOST_DIGITS, largest};
use dashu_int::Word;
use lagrange_tape::{Code, Dual, Interval, Random, Real, Tape};
use std::sync::Arc;

/// How far from a singular point its limit is looked for, as powers of 2 of each value's size.
const OFFSETS: [i32; 2] = [-80, -100];

/// The most digits that are tried.
pub const MOST_BITS: usize = 3840;

/// Times an underflow, less than this gives what no tolerance follows.
const HUGE: f64 = 1e160;

/// What mending has come to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mending {
    Needless,
    /// An output has changed by more than its harmless error.
    Changed,
    /// An output has no digits left even in [`MOST_BITS`].
    Lost,
}

/// The outputs in some number of digits.
struct Found {
    /// `None` where rounding has eaten a value. One that is undefined is not a number.
    values: Vec<Option<f64>>,
    /// Whether more digits would not change them.
    is_settled: bool,
}

impl Found {
    fn has_undefined(&self) -> bool {
        self.values.iter().flatten().any(|value| value.is_nan())
    }
}

/// What is to be evaluated.
struct Request<'a> {
    setup: &'a Code,
    body: &'a Code,
    parameters: &'a [f64],
    frame: &'a [f64],
    /// The frame's entries below this vary continuously.
    moving: usize,
    /// For slopes in place of values, each entry's rate.
    rates: Option<&'a [f64]>,
    /// Whether the frame's values stand for the simplest numbers that round to them, as the constants do. Else x = 0.1
    /// would lie just beside the pole of 1/(x − 0.1).
    is_literal: bool,
}

/// A way from a singular point: how far, and along which of several scattered directions.
#[derive(Clone, Copy)]
struct Aside {
    offset: f64,
    direction: u64,
}

impl Request<'_> {
    fn with_words<const WORDS: usize>(&self, Aside { offset, direction }: Aside) -> Found {
        let mut random = Random::new(3 + direction);
        let mut aside = |value: f64, moves: bool| {
            let size = if value == 0.0 { 1.0 } else { value.abs() };
            // The first direction is positive in all entries, for what is defined only there.
            let share = random.between(if direction == 0 { 0.5 } else { -1.5 }, 1.5);
            Precise::<WORDS>::exactly(if moves { offset * size * share } else { 0.0 })
        };
        let parameters: Vec<_> =
            self.parameters.iter().map(|&value| Precise::splat(value) + aside(value, true)).collect();
        let number = if self.is_literal { Precise::splat } else { Precise::exactly };
        let frame = self.frame.iter().enumerate().map(|(i, &value)| number(value) + aside(value, i < self.moving));
        let fixed = self.setup.evaluate(&[], &parameters);
        let outputs = match self.rates {
            None => self.body.evaluate(&frame.collect::<Vec<_>>(), &fixed),
            Some(rates) => {
                let frame: Vec<_> =
                    frame.zip(rates).map(|(value, &rate)| Dual { value, slope: Precise::exactly(rate) }).collect();
                let fixed: Vec<_> = fixed.into_iter().map(Dual::constant).collect();
                // A slope beside a value that is undefined means nothing.
                let slope =
                    |out: Dual<Precise<WORDS>>| if out.value.magnitude().is_nan() { out.value } else { out.slope };
                self.body.evaluate(&frame, &fixed).into_iter().map(slope).collect()
            }
        };
        // Terms that cancel exactly never get digits of their own. They are done once they are far below all else.
        let has_digits =
            |out: &Precise<WORDS>| out.error() <= out.magnitude() - 60.0 || out.error() == f64::NEG_INFINITY;
        let floor =
            outputs.iter().filter(|out| has_digits(out)).map(|out| out.magnitude() - 220.0).fold(-1100.0, f64::max);
        let is_settled = outputs.iter().all(|out| has_digits(out) || out.error() < floor && !out.magnitude().is_nan());
        let value = |out: &Precise<WORDS>| {
            (has_digits(out) || out.error() < floor || out.has_overflowed()).then(|| out.to_f64())
        };
        Found { values: outputs.iter().map(value).collect(), is_settled }
    }

    fn at(&self, aside: Aside) -> Found {
        const WORD: usize = Word::BITS as usize;
        let mut found = self.with_words::<{ 320 / WORD }>(aside);
        if !found.is_settled {
            found = self.with_words::<{ 1280 / WORD }>(aside);
        }
        // A divisor that is zero in so many digits is zero.
        if !found.is_settled && (aside.offset != 0.0 || !found.has_undefined()) || found.values.contains(&None) {
            found = self.with_words::<{ MOST_BITS / WORD }>(aside);
        }
        found
    }

    fn outputs(&self) -> Vec<Option<f64>> {
        let mut found = self.at(Aside { offset: 0.0, direction: 0 });
        if found.has_undefined() {
            let along = |direction: u64| {
                OFFSETS
                    .map(|power| [1.0, -1.0].map(|side| self.at(Aside { offset: side * 2f64.powi(power), direction })))
            };
            let around = [along(0), along(1)];
            for (k, output) in found.values.iter_mut().enumerate().filter(|output| output.1.is_some_and(f64::is_nan)) {
                // The extremes of all sides stand for them.
                let [outer, inner] = [0, 1].map(|depth| {
                    let mut sides = around.iter().flat_map(|way| &way[depth]).map(|side| side.values[k]);
                    sides.try_fold([f64::NAN; 2], |[low, high], value| Some([low.min(value?), high.max(value?)]))
                });
                *output = outer.zip(inner).map(|(outer, inner)| limit(outer, inner));
            }
        }
        found.values
    }
}

/// A function's limit, if it has one, from its values on both sides at two distances. A side where the function is undefined does not count.
pub fn limit(outer: [f64; 2], inner: [f64; 2]) -> f64 {
    let value = inner[0].max(inner[1]);
    let size = |sides: [f64; 2]| sides[0].abs().max(sides[1].abs());
    if !outer.iter().chain(&inner).any(|other| (other - value).abs() > HALF_DIGITS * value.abs()) {
        value
    } else if size(inner) < size(outer) / 256.0 {
        0.0
    } else {
        f64::NAN
    }
}

/// The outputs in full precision. They are not numbers where they have neither a value nor a limit, or no digits.
pub fn precisely(setup: &Code, body: &Code, parameters: &[f64], frame: &[f64], moving: usize) -> Vec<f64> {
    let outputs = Request { setup, body, parameters, frame, moving, rates: None, is_literal: true }.outputs();
    outputs.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}

/// Mends what a tape has given in `f64`.
#[derive(Clone)]
pub struct Checker {
    tape: Arc<Tape>,
    parameters: Arc<[f64]>,
    moving: usize,
    bounds: Kernel<Dual<Interval>>,
}

impl Checker {
    /// The frame's entries below `moving` vary continuously.
    pub fn new(routine: &Routine, parameters: &Arc<[f64]>, moving: usize) -> Checker {
        let bounds = Kernel::new(routine, parameters);
        Checker { tape: routine.tape().clone(), parameters: parameters.clone(), moving, bounds }
    }

    fn enclose(&mut self, frame: &[f64], mut rate: impl FnMut(usize, f64) -> f64) -> Vec<Dual<Interval>> {
        let entry = |(i, &value): (usize, &f64)| Dual {
            // A length of exactly 0 takes a stand-in, which would go unnoticed.
            value: Interval::around(value, if value == 0.0 && i < self.moving { ASIDE * ASIDE } else { 0.0 }),
            slope: Interval::point(rate(i, value)),
        };
        let frame: Vec<_> = frame.iter().enumerate().map(entry).collect();
        self.bounds.call(&frame).to_vec()
    }

    /// Bounds do not see an underflow, which matters only beside a value that is large enough to bring it back.
    fn may_underflow(&self, frame: &[f64]) -> bool {
        let (mut has_none, mut has_huge) = (false, false);
        let mut run = |code: &Code, frame: &[f64], fixed: &[f64]| {
            let mut out = vec![0.0; code.outputs.len()];
            code.run_refining(frame, fixed, &mut vec![0.0; code.ops.len()], &mut out, |_, value: f64| {
                has_none |= value.abs() < f64::MIN_POSITIVE;
                has_huge |= value.abs() > HUGE && value.is_finite();
                value
            });
            out
        };
        let fixed = run(&self.tape.setup, &[], &self.parameters);
        run(&self.tape.body, frame, &fixed);
        has_none && has_huge
    }

    /// Replaces the doubtful outputs.
    fn replace(
        &self,
        frame: &[f64],
        rates: Option<&[f64]>,
        out: &mut [f64],
        doubtful: &[bool],
        harmless: &[f64],
    ) -> Mending {
        if !doubtful.contains(&true) {
            return Mending::Needless;
        }
        let Checker { tape, parameters, moving, .. } = self;
        let (setup, body, is_literal) = (&tape.setup, &tape.body, !largest(out).is_finite());
        let found = Request { setup, body, parameters, frame, moving: *moving, rates, is_literal }.outputs();
        let mut mending = Mending::Needless;
        for (k, (plain, precise)) in out.iter_mut().zip(found).enumerate() {
            match precise {
                Some(precise) if precise.is_finite() => {
                    if !((*plain - precise).abs() <= LOST_DIGITS * precise.abs() + harmless.get(k).unwrap_or(&0.0)) {
                        mending = mending.max(Mending::Changed);
                    }
                    *plain = precise;
                }
                None if doubtful[k] => (*plain, mending) = (f64::NAN, Mending::Lost),
                _ => {}
            }
        }
        mending
    }

    /// Terms that cancel are no weakness if rounding the state would change the result as much. Neither is an error below
    /// an output's `harmless` one, if it has that.
    pub fn mend_values(&mut self, frame: &[f64], out: &mut [f64], harmless: &[f64]) -> Mending {
        let (moving, mut random) = (self.moving, Random::new(1));
        let bounds = self.enclose(frame, |i, value| if i < moving { value * random.between(-1.0, 1.0) } else { 0.0 });
        let may_underflow = self.may_underflow(frame);
        let is_doubtful = |(k, (plain, bounds)): (usize, (&f64, &Dual<Interval>))| {
            let allowed =
                LOST_DIGITS * (bounds.value.size().low + bounds.slope.size().low) + harmless.get(k).unwrap_or(&0.0);
            let is_sound = bounds.value.width() <= allowed + 1e20 * ASIDE * ASIDE && plain.is_finite();
            (may_underflow || !is_sound) && !bounds.value.is_undefined()
        };
        let doubtful: Vec<bool> = out.iter().zip(&bounds).enumerate().map(is_doubtful).collect();
        self.replace(frame, None, out, &doubtful, harmless)
    }

    pub fn mend_slopes(&mut self, frame: &[f64], rates: &[f64], out: &mut [f64]) {
        let bounds = self.enclose(frame, |i, _| rates[i]);
        let sure = bounds.iter().map(|bounds| bounds.slope.size().low).fold(0.0, f64::max);
        let is_doubtful = |(plain, bounds): (&f64, &Dual<Interval>)| {
            let is_sound = bounds.slope.width() <= LOST_DIGITS * sure + 1e20 * ASIDE * ASIDE && plain.is_finite();
            !is_sound && !bounds.value.is_undefined()
        };
        let doubtful: Vec<bool> = out.iter().zip(&bounds).map(is_doubtful).collect();
        self.replace(frame, Some(rates), out, &doubtful, &[]);
    }
}
