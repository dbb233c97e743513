//! The forms of measures on lanes, over steps in which nothing switches.
//!
//! An integral is taken as one more entry of the state would be. A step's polynomial is made only where its stages show
//! that it may hold a new peak. What cannot be settled so is left to the lane's run.

use super::lanes::LaneField;
use super::measures::{TAIL, Tally};
use crate::backend::{Lanes, accelerated};
use crate::guards::chebyshev::{DEGREE, fit, point, summit};
use crate::methods::dop853::{IN_ORDER, Stages, integral};
use lagrange_tape::{Form, Interval, Real, Unary};

/// An accepted step, whose end is in the field's frame.
pub struct LaneStep<'s> {
    pub field: &'s mut LaneField,
    pub stages: &'s mut Stages<Lanes>,
    pub time: Lanes,
    pub length: Lanes,
    pub from: &'s [Lanes],
}

pub struct LaneMeasures {
    forms: Vec<Form>,
    tolerance: f64,
    after: Vec<Tally<Lanes>>,
    /// The forms that may peak in this step, each with the lanes in which it may.
    peaking: Vec<(usize, Lanes)>,
    end: Vec<Lanes>,
    polynomial: Vec<Lanes>,
    samples: Vec<[Lanes; DEGREE + 1]>,
}

/// Positive where the slopes between the stages may turn from rising to falling, or with `either_way` turn at all.
#[inline(always)]
fn may_turn(stages: &[Lanes; 16], either_way: bool) -> Lanes {
    let (zero, [(t0, a), (t1, b), (t2, c), (t3, d), (t4, e)]) = (Lanes::splat(0.0), IN_ORDER);
    let chord = |from: usize, to: usize, width: f64| (stages[to] - stages[from]) * Lanes::splat(width.recip());
    let inner = [chord(a, b, t1 - t0), chord(b, c, t2 - t1), chord(c, d, t3 - t2), chord(d, e, t4 - t3)];
    // The parabolas through the outer stages give the slopes at the ends. The excess allows for what they miss.
    let first = (inner[0] - inner[1]).fma(Lanes::splat(1.5 * t1 / t2), inner[0]);
    let last = (inner[3] - inner[2]).fma(Lanes::splat(1.5 * (t4 - t3) / (t4 - t2)), inner[3]);
    let (mut range, mut turn) = (Interval::point(first), zero);
    for slope in [inner[0], inner[1], inner[2], inner[3], last] {
        (turn, range) = (range.high.lesser(-slope).greater(turn), range.including(slope));
    }
    let margin = Lanes::splat(0.02) * range.width();
    let near_zero = margin - range.size().low;
    if either_way {
        near_zero
    } else {
        (range.low * range.high).pick(near_zero, (first + margin).greater(margin - last).greater(turn))
    }
}

/// A step's start, as early as rounding may have put the end of the one before.
#[inline(always)]
fn just_before(time: Lanes, length: Lanes) -> Lanes {
    length.fma(Lanes::splat(-1e-6), time)
}

impl LaneMeasures {
    pub fn new(forms: &[Form], tolerance: f64, width: usize) -> LaneMeasures {
        let zero = Lanes::splat(0.0);
        LaneMeasures {
            forms: forms.into(),
            tolerance,
            after: forms.iter().map(Tally::new).collect(),
            peaking: Vec::new(),
            end: vec![zero; width],
            polynomial: vec![zero; 8 * width],
            samples: vec![[zero; DEGREE + 1]; forms.len()],
        }
    }

    /// Of the lanes that are 1 in `taken`, keeps those at 1 whose step can be measured here.
    #[inline(always)]
    pub fn prepare(&mut self, tallies: &[Tally<Lanes>], mut step: LaneStep, mut taken: Lanes) -> Lanes {
        let (zero, one, count) = (Lanes::splat(0.0), Lanes::splat(1.0), self.forms.len());
        self.peaking.clear();
        for (k, form) in self.forms.iter().enumerate() {
            let (stages, holds, mut tally) = (&step.field.measured[k], step.field.measured[count + k][12], tallies[k]);
            (tally.has_held, tally.duration) = (one, tally.duration + step.length);
            let range =
                IN_ORDER.iter().fold(Interval::point(stages[0]), |range, stage| range.including(stages[stage.1]));
            tally.size = range.size().high.greater(tally.size);
            let mut is_sure = one - (stages[12] * zero).unary(Unary::Abs);
            match *form {
                Form::Count(_) => {}
                Form::Last => tally.value = stages[12],
                Form::Integral | Form::Mean => {
                    let (part, error) = integral(stages, step.length);
                    let size = (range.size().high * step.length).greater(tally.value.unary(Unary::Abs));
                    is_sure = size.fma(Lanes::splat(TAIL * self.tolerance), Lanes::splat(f64::MIN_POSITIVE)) - error;
                    tally.value = tally.value + part;
                }
                Form::Greatest { of_size } | Form::TimeOfGreatest { of_size } => {
                    let height = |value: Lanes| if of_size { value.unary(Unary::Abs) } else { value };
                    let top = if of_size { range.size().high } else { range.high };
                    let rise = range.width().fma(Lanes::splat(0.25), top) - tally.value;
                    if (holds * taken).lesser(rise).above(zero) != 0 {
                        let may_peak = rise.pick(may_turn(stages, of_size).pick(holds * taken, zero), zero);
                        self.peaking.extend((may_peak.above(zero) != 0).then_some((k, may_peak)));
                        let end = may_peak.pick(Lanes::splat(f64::NEG_INFINITY), height(stages[12]));
                        tally.reach(height(stages[0]), step.time, step.time, self.tolerance);
                        tally.reach(end, step.time + step.length, just_before(step.time, step.length), self.tolerance);
                    }
                }
            }
            taken = holds.pick(is_sure.pick(taken, zero), taken);
            self.after[k] = tally;
        }
        if !self.peaking.is_empty() {
            taken = self.find_peaks(&mut step, taken);
        }
        taken
    }

    #[inline(never)]
    fn find_peaks(&mut self, step: &mut LaneStep, mut taken: Lanes) -> Lanes {
        accelerated(
            #[inline(always)]
            || {
                let (zero, LaneStep { field, stages, time, length, from }) = (Lanes::splat(0.0), step);
                self.end.copy_from_slice(field.frame.state());
                stages.polynomial(*field, *time, *length, from, &self.end, &mut self.polynomial);
                for k in 1..DEGREE {
                    let (fraction, state) = (Lanes::splat(point(k)), field.frame.state_mut());
                    for (entry, value) in state.iter_mut().enumerate() {
                        *value = (0..8)
                            .rev()
                            .fold(zero, |sum, power| sum.fma(fraction, self.polynomial[power * from.len() + entry]));
                    }
                    field.frame.set_time(length.fma(fraction, *time));
                    let values = field.forms_here();
                    self.peaking.iter().for_each(|&(form, _)| self.samples[form][k] = values[form]);
                }
                field.frame.state_mut().copy_from_slice(&self.end);
                for &(form, may_peak) in &self.peaking {
                    let (samples, tally) = (&mut self.samples[form], &mut self.after[form]);
                    (samples[0], samples[DEGREE]) = (field.measured[form][0], field.measured[form][12]);
                    let (mut c, mut end) = (fit(samples), samples[DEGREE]);
                    let is_time = matches!(self.forms[form], Form::TimeOfGreatest { .. });
                    let mut is_sure = tally.size * Lanes::splat(if is_time { 1.0 } else { TAIL } * self.tolerance)
                        - (c[DEGREE].unary(Unary::Abs) + c[DEGREE - 1].unary(Unary::Abs));
                    if matches!(
                        self.forms[form],
                        Form::Greatest { of_size: true } | Form::TimeOfGreatest { of_size: true }
                    ) {
                        // Only the side on which it bends back to 0 can have a peak of its size.
                        let sense = c[2].pick(Lanes::splat(-1.0), Lanes::splat(1.0));
                        (c, end) = (c.map(|term| sense * term), end.unary(Unary::Abs));
                    }
                    let (fraction, height, is_single) = summit(&c);
                    is_sure = is_single.pick(is_sure, zero);
                    let only_there = |value: Lanes| may_peak.pick(value, Lanes::splat(f64::NEG_INFINITY));
                    tally.reach(
                        only_there(height),
                        length.fma(fraction, *time),
                        just_before(*time, *length),
                        self.tolerance,
                    );
                    tally.reach(only_there(end), *time + *length, just_before(*time, *length), self.tolerance);
                    taken = may_peak.pick(is_sure.pick(taken, zero), taken);
                }
                taken
            },
        )
    }

    /// Takes in what was prepared, in the lanes that are 1 in `taken`.
    #[inline(always)]
    pub fn commit(&mut self, tallies: &mut [Tally<Lanes>], field: &mut LaneField, taken: Lanes) {
        let (values, truths) = field.measured.split_at_mut(self.forms.len());
        for (((tally, after), stages), truth) in tallies.iter_mut().zip(&mut self.after).zip(values).zip(truths) {
            let counts = taken * truth[12];
            for (own, new) in tally.fields().into_iter().zip(after.fields()) {
                *own = counts.pick(*new, *own);
            }
            stages[0] = taken.pick(stages[12], stages[0]);
        }
    }
}
