//! The forms of a model's measures, taken over each step.
//!
//! A step is cut where a condition or an expression switches. Each piece is halved until a Chebyshev polynomial fits the
//! expressions, and that gives their integrals and tells where they peak. No narrow feature lies between its samples, as
//! the steps resolve the sharp terms of the expressions too.

use crate::dynamics::Dynamics;
use crate::guards::chebyshev::{DEGREE, fit, mean, point, turning_points};
use crate::methods::Segment;
use crate::scale::{NEGLIGIBLE, ROUNDING, largest};
use lagrange_tape::{Form, Interval, Quantity, Real};
use std::sync::Arc;

/// How often a piece may be halved, and how many a step may have.
const DEEPEST: u32 = 48;
const MOST_PIECES: usize = 4_000;
/// The tail of a fit may be this many times the tolerance, as the terms after it are far smaller still.
pub const TAIL: f64 = 30.0;
/// A later peak takes the place of an earlier one only if it is higher by this many times the tolerance.
const HIGHER: f64 = 100.0;

/// What is known of a form so far, for one run or for lanes.
#[derive(Clone, Copy)]
pub struct Tally<T = f64> {
    /// 1 once the condition has held, and for how long it has.
    pub has_held: T,
    pub duration: T,
    /// The greatest value, the integral, the last value or the count.
    pub value: T,
    /// The time and the height of the first peak that no other clearly passes.
    pub time: T,
    pub height: T,
    /// The most that the expression's absolute value has been.
    pub size: T,
}

impl<T: Real> Tally<T> {
    pub fn new(form: &Form) -> Self {
        let (zero, lowest) = (T::splat(0.0), T::splat(f64::NEG_INFINITY));
        let value = if matches!(form, Form::Greatest { .. } | Form::TimeOfGreatest { .. }) { lowest } else { zero };
        Tally { has_held: zero, duration: zero, value, time: zero, height: lowest, size: zero }
    }

    #[inline(always)]
    pub fn fields(&mut self) -> [&mut T; 6] {
        [&mut self.has_held, &mut self.duration, &mut self.value, &mut self.time, &mut self.height, &mut self.size]
    }

    /// Takes in a value that may be the greatest. On the way up to a peak each one moves its time, and only the first value
    /// after a fall must be clearly higher.
    #[inline(always)]
    pub fn reach(&mut self, value: T, time: T, since: T, tolerance: f64) {
        let is_next = (since - self.time).pick(T::splat(0.0), T::splat(1.0));
        let rounding = T::splat(NEGLIGIBLE * 0.01) * self.size;
        let lead = value - self.height - is_next.pick(rounding, T::splat(HIGHER * tolerance) * self.size);
        (self.time, self.height) = (lead.pick(time, self.time), lead.pick(value, self.height));
        self.value = value.greater(self.value);
    }
}

#[derive(Clone)]
pub struct Measures {
    pub(super) tallies: Vec<Tally>,
    /// As they were at the start.
    parameters: Arc<[f64]>,
    tolerance: f64,
    needs_unknowns: bool,
    /// The forms that no fit could follow.
    unresolved: Vec<usize>,
}

/// The work on one step.
struct Sweep<'s, 'a> {
    measures: &'s mut Measures,
    dynamics: &'s mut Dynamics<'a>,
    segment: &'s Segment,
    forms: &'s [Form],
    pieces: usize,
    /// How much of each expression is rounding, once that was needed.
    noise: Vec<f64>,
}

fn of_size(form: &Form) -> Option<bool> {
    if let Form::Greatest { of_size } | Form::TimeOfGreatest { of_size } = *form { Some(of_size) } else { None }
}

impl Measures {
    /// `None` for a model that has none.
    pub fn new(dynamics: &mut Dynamics, tolerance: f64) -> Option<Box<Measures>> {
        let (instance, description) = (dynamics.instance(), dynamics.description());
        let mut measures = (!description.measures.is_empty()).then(|| Measures {
            tallies: description.forms.iter().map(Tally::new).collect(),
            parameters: instance.values().clone(),
            tolerance: tolerance.max(NEGLIGIBLE),
            needs_unknowns: instance.program().reads_unknowns(Quantity::Forms),
            unresolved: Vec::new(),
        })?;
        measures.touch(dynamics);
        Some(Box::new(measures))
    }

    /// The expressions, then the truths of their conditions.
    fn read(&self, dynamics: &mut Dynamics) -> Vec<f64> {
        if self.needs_unknowns {
            dynamics.accelerate_in_full();
        }
        let (mut values, count) = (dynamics.get(Quantity::Forms).to_vec(), self.tallies.len());
        if !dynamics.mode().stuck().is_empty() {
            dynamics.truths(|dynamics| values[count..].copy_from_slice(&dynamics.get(Quantity::Forms)[count..]));
        }
        let (expressions, truths) = values.split_at(self.tallies.len());
        let is_undefined = expressions.iter().zip(truths).any(|(value, &truth)| truth > 0.0 && !value.is_finite());
        if is_undefined { dynamics.get_checked(Quantity::Forms).to_vec() } else { values }
    }

    /// Takes in the frame's one instant.
    fn touch(&mut self, dynamics: &mut Dynamics) {
        let (values, count, time) = (self.read(dynamics), self.tallies.len(), dynamics.frame().time());
        for (k, form) in dynamics.description().forms.iter().enumerate().filter(|form| values[count + form.0] > 0.0) {
            let tally = &mut self.tallies[k];
            tally.has_held = 1.0;
            match of_size(form) {
                Some(of_size) => {
                    tally.reach(if of_size { values[k].abs() } else { values[k] }, time, time, self.tolerance)
                }
                None if *form == Form::Last => tally.value = values[k],
                None => {}
            }
        }
    }

    pub fn counts(&self, dynamics: &Dynamics, name: &str) -> bool {
        dynamics.description().forms.iter().any(|form| matches!(form, Form::Count(own) if own == name))
    }

    /// Takes in an event at the frame.
    pub fn count(&mut self, dynamics: &mut Dynamics, name: &str) {
        let values = if self.counts(dynamics, name) { self.read(dynamics) } else { return };
        let forms = dynamics.description().forms.iter().zip(&values[self.tallies.len()..]);
        for (tally, (form, &truth)) in self.tallies.iter_mut().zip(forms) {
            if matches!(form, Form::Count(own) if own == name) && truth > 0.0 {
                (tally.has_held, tally.value) = (1.0, tally.value + 1.0);
            }
        }
    }

    /// Takes in a step up to the fraction `end`. Something switches at each of the `marks`, which are in order.
    pub fn follow(&mut self, dynamics: &mut Dynamics, segment: &Segment, marks: &[f64], end: f64) {
        let instance = dynamics.instance().clone();
        let forms = &instance.description().forms;
        let mut sweep = Sweep { measures: self, dynamics, segment, forms, pieces: 0, noise: Vec::new() };
        // Rounding decides the side of a switch at its very place.
        let aside = 0.1 * NEGLIGIBLE + ROUNDING * (segment.start() / segment.length()).abs();
        let mut low = 0.0;
        for &mark in marks.iter().filter(|&&mark| mark <= end) {
            sweep.stretch(low, mark - aside);
            low = mark + aside;
        }
        sweep.stretch(low, end);
    }

    /// Each measure, for a run that is at the frame.
    pub fn values(&self, dynamics: &mut Dynamics) -> Vec<f64> {
        let mut ended = self.clone();
        ended.touch(dynamics);
        let result = |(tally, form): (&Tally, &Form)| match form {
            _ if tally.has_held == 0.0 || tally.size.is_nan() => f64::NAN,
            Form::TimeOfGreatest { .. } => dynamics.sense() * tally.time,
            Form::Mean => tally.value / tally.duration,
            _ => tally.value,
        };
        let (description, program) = (dynamics.description(), dynamics.instance().program());
        let results: Vec<f64> = ended.tallies.iter().zip(&description.forms).map(result).collect();
        let values =
            program.tape(Quantity::Measures).evaluate(&[dynamics.frame(), &results[..]].concat(), &self.parameters);
        let is_known = |forms: &[usize]| forms.iter().all(|&form| !results[form].is_nan());
        // Adding zero turns -0 into 0.
        values
            .iter()
            .zip(&description.measures)
            .map(|(value, own)| if is_known(&own.forms) { value + 0.0 } else { f64::NAN })
            .collect()
    }

    pub fn warnings(&self, dynamics: &Dynamics) -> impl Iterator<Item = String> {
        let measures = dynamics.description().measures.iter();
        measures.filter_map(|own| {
            let trouble = if own.forms.iter().any(|&form| self.tallies[form].size.is_nan()) {
                "has no value: its expression is undefined in a part of the run"
            } else if own.forms.iter().any(|form| self.unresolved.contains(form)) {
                "may be inexact: its expression has a pole, or is lost in rounding"
            } else {
                return None;
            };
            Some(format!("the measure `{}` {trouble}", own.name))
        })
    }
}

impl Sweep<'_, '_> {
    fn at(&mut self, fraction: f64) -> Vec<f64> {
        self.segment.place(self.dynamics, fraction);
        self.measures.read(self.dynamics)
    }

    /// A mode that lasts no time is only on the way to another.
    fn stretch(&mut self, low: f64, high: f64) {
        if high - low > NEGLIGIBLE {
            let (middle, count) = (self.at(low.midpoint(high)), self.forms.len());
            let held: Vec<usize> = (0..count).filter(|&k| middle[count + k] > 0.0).collect();
            for &k in &held {
                let tally = &mut self.measures.tallies[k];
                (tally.has_held, tally.duration) = (1.0, tally.duration + (high - low) * self.segment.length());
            }
            let wanted = held.into_iter().filter(|&k| !matches!(self.forms[k], Form::Count(_)));
            self.piece(Interval { low, high }, wanted.collect(), 0);
        }
    }

    fn piece(&mut self, piece: Interval, mut open: Vec<usize>, depth: u32) {
        if open.is_empty() {
            return;
        }
        self.pieces += 1;
        let at = |k: usize| if k == DEGREE { piece.high } else { piece.low + piece.width() * point(k) };
        let samples: [Vec<f64>; DEGREE + 1] = std::array::from_fn(|k| self.at(at(k)));
        if depth == 2 && self.noise.is_empty() {
            self.noise = self.rounding();
        }
        let is_last = depth == DEEPEST || self.pieces > MOST_PIECES;
        open.retain(|&form| !self.take(form, piece, std::array::from_fn(|k| samples[k][form]), is_last));
        let middle = piece.low.midpoint(piece.high);
        self.piece(Interval { high: middle, ..piece }, open.clone(), depth + 1);
        self.piece(Interval { low: middle, ..piece }, open, depth + 1);
    }

    /// Of each expression, at the frame.
    fn rounding(&mut self) -> Vec<f64> {
        let layout = self.dynamics.layout();
        let rates = self.measures.needs_unknowns.then(|| self.dynamics.rounding_of_rates().ok()).flatten();
        let mut frame = self.dynamics.frame().map(Interval::point);
        let forces = NEGLIGIBLE * largest(self.dynamics.frame().multipliers());
        let of_unknowns = rates.into_iter().flatten().chain(std::iter::repeat(forces));
        let margins = (0..=layout.time()).map(|entry| (entry, self.segment.rounding(entry, 1.0)));
        for (entry, margin) in margins.chain(layout.unknowns().zip(of_unknowns)) {
            frame[entry] = Interval::around(frame[entry].low, margin + ROUNDING * frame[entry].low.abs());
        }
        let bounds = self.dynamics.bounds(Quantity::Forms).call(&frame);
        bounds.iter().map(|bounds| if bounds.is_bounded() { 4.0 * bounds.width() } else { 0.0 }).collect()
    }

    /// Takes in a form's samples of a piece, unless they do not resolve it.
    fn take(&mut self, form: usize, piece: Interval, mut values: [f64; DEGREE + 1], is_last: bool) -> bool {
        let (kind, tolerance, tally) = (&self.forms[form], self.measures.tolerance, &mut self.measures.tallies[form]);
        if *kind == Form::Last {
            tally.value = values[DEGREE];
            return true;
        }
        // An expression may be undefined just at the edge of its condition.
        for (end, inner) in [(0, 1), (DEGREE, DEGREE - 1)] {
            values[end] = if is_last && values[end].is_nan() { values[inner] } else { values[end] };
        }
        if tally.size.is_nan() || values[1..DEGREE].iter().any(|value| !value.is_finite()) {
            tally.size = f64::NAN;
            return true;
        }
        tally.size =
            values.iter().filter(|value| value.is_finite()).fold(tally.size, |most, value| most.max(value.abs()));
        let c = fit(&values);
        let (swing, tail) = (c[1..].iter().map(|c| c.abs()).sum::<f64>(), c[DEGREE].abs() + c[DEGREE - 1].abs());
        let level = if of_size(kind) == Some(true) { c[0].abs() } else { c[0] };
        if of_size(kind).is_some() && level + swing + 1e4 * tail < tally.value {
            return true;
        }
        // A peak in the past says nothing of an integral's error, and its place needs more digits than its height.
        let allowed = match kind {
            Form::Greatest { .. } => TAIL * tally.size,
            Form::TimeOfGreatest { .. } => tally.size,
            _ => TAIL * largest(&values).max(tally.value.abs() / tally.duration / piece.width().sqrt()),
        };
        if !(tail <= tolerance * allowed + self.noise.get(form).unwrap_or(&0.0)) {
            if !is_last {
                return false;
            }
            if self.pieces > MOST_PIECES && !self.measures.unresolved.contains(&form) {
                self.measures.unresolved.push(form);
            }
        }
        let Some(of_size) = of_size(kind) else {
            tally.value += mean(&c) * piece.width() * self.segment.length();
            return true;
        };
        let turns: Vec<f64> = turning_points(&c).into_iter().map(|turn| piece.low + piece.width() * turn).collect();
        let turns: Vec<(f64, f64)> = turns.into_iter().map(|turn| (turn, self.at(turn)[form])).collect();
        let since = self.segment.time_at(piece.low - 2.0 * NEGLIGIBLE);
        for (fraction, value) in [(piece.low, values[0])].into_iter().chain(turns).chain([(piece.high, values[DEGREE])])
        {
            let value = if of_size { value.abs() } else { value };
            self.measures.tallies[form].reach(value, self.segment.time_at(fraction), since, tolerance);
        }
        true
    }
}
