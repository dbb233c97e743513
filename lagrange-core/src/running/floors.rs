//! An entry's own size is not always a fair measure of its error. It may have none yet, or have fallen far below it.

use super::Integrator;
use crate::dynamics::{Digits, Dynamics, Frame};
use crate::scale::{
    BIRTH, DEEPEST, FAINT, LOST_DIGITS, NEGLIGIBLE, ROUNDING, Scale, UNSEEN, largest, largest_in_units,
};
use lagrange_tape::{Interval, Layout, Level, Quantity};

/// The error that is allowed in a velocity or a first-order state that started at 0.
#[derive(Clone, Default)]
struct Floor {
    /// Among the velocities and first-order states.
    index: usize,
    /// Whether it has had no motion or place of its own, so that it is measured against the others.
    is_faint: bool,
    absolute: f64,
    per_time: f64,
    /// What it reached as it first stirred.
    at_birth: f64,
    /// When it was last seen not to have stirred.
    still_at: Option<f64>,
}

#[derive(Clone)]
pub struct Floors {
    floors: Vec<Floor>,
    /// Each coordinate's unit of equal inertia, once that is needed.
    units: Vec<f64>,
    are_in_use: bool,
    /// The most that each entry was before it faded.
    peaks: Vec<f64>,
    /// For each acceleration, the rounding of the forces that held rows balance.
    of_rows: Vec<f64>,
}

impl Floors {
    /// For a run that starts at this frame.
    pub fn new(frame: &Frame) -> Floors {
        let layout = frame.layout();
        let floor =
            |index: usize| Floor { index, is_faint: index >= layout.n || frame[index] == 0.0, ..Floor::default() };
        let resting = layout.level(Level::Velocity).filter(|&entry| frame[entry] == 0.0);
        let floors = resting.map(|entry| floor(entry - layout.n)).collect();
        Floors { floors, units: Vec::new(), are_in_use: false, peaks: Vec::new(), of_rows: Vec::new() }
    }

    pub fn are_idle(&self) -> bool {
        !self.are_in_use && !self.floors.is_empty()
    }

    pub fn note_stillness(&mut self, scale: &Scale, n: usize, time: f64) {
        let still = self.floors.iter_mut().filter(|floor| scale.size(n + floor.index) == 0.0);
        still.for_each(|floor| floor.still_at = Some(time));
    }

    /// Sets the floors for a step of this length.
    #[inline]
    pub fn apply(&self, scale: &mut Scale, layout: Layout, length: f64) {
        for (i, noise) in self.of_rows.iter().enumerate() {
            scale.set_floor(layout.n + i, noise * length);
            scale.set_floor(i, noise * length * length);
        }
        for floor in if self.are_in_use { &self.floors[..] } else { &[] } {
            let per_time = floor.per_time.max(self.of_rows.get(floor.index).copied().unwrap_or(0.0));
            let error = floor.absolute.max(per_time * length).max(floor.at_birth);
            scale.set_floor(layout.n + floor.index, error);
            if floor.index < layout.n {
                scale.set_floor(floor.index, error * length);
            }
        }
    }

    /// Raises the harmless errors of the accelerations and first-order rates to what the floors allow, and to the rounding
    /// of the other coordinates' motion over this time.
    pub fn excuse(&self, errors: &mut [f64], speeds: &[f64], time: f64) {
        self.floors.iter().for_each(|floor| errors[floor.index] += floor.per_time);
        let rounding = NEGLIGIBLE * largest_in_units(speeds, &self.units) / time;
        errors.iter_mut().zip(&self.units).for_each(|(error, unit)| *error += finite(rounding * unit));
    }

    fn find_units(&mut self, dynamics: &mut Dynamics) {
        if self.units.is_empty() {
            self.units = dynamics.saddle().units().data.into();
        }
    }

    /// About the bounds of the accelerations and first-order rates, without the constraints' share.
    fn rates(&self, dynamics: &mut Dynamics, frame: &Frame<Interval>, measure: fn(Interval) -> f64) -> Vec<f64> {
        let forces = dynamics.bounds(Quantity::Residual).call(frame).iter().zip(&self.units);
        let mut rates: Vec<f64> = forces.map(|(&force, unit)| finite(measure(force) * unit * unit)).collect();
        if !frame.layout().rates().is_empty() {
            rates.extend(dynamics.bounds(Quantity::Rates).call(frame).iter().map(|&rate| finite(measure(rate))));
        }
        rates
    }
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

fn within_rounding(dynamics: &Dynamics) -> Frame<Interval> {
    let mut frame = dynamics.frame().map(|value| Interval::around(value, f64::EPSILON * value.abs()));
    frame.unknowns_mut().fill(Interval::point(0.0));
    frame
}

impl Integrator<'_> {
    /// A faint coordinate is measured against the others' motion. Any entry that started at 0 is measured against the
    /// rounding of its own rate: as that is now, or at its greatest if it stays bounded for all time. Else it would be
    /// followed through every power of ten on the tail of a pulse. But the run may never reach that greatest rate, so
    /// it excuses no more than the present rounding, or [`UNSEEN`].
    pub(super) fn review_floors(&mut self, length: f64, is_needed: bool) {
        let (layout, is_sharp) = (self.at.dynamics.layout(), self.is_sharp());
        let (at, own) = (&mut self.at, &mut self.control.floors);
        if !at.scale.follows_sizes() || !own.are_in_use && !is_needed && !is_sharp {
            return;
        }
        at.return_to();
        own.find_units(&mut at.dynamics);
        own.are_in_use = true;
        if own.floors.is_empty() {
            return;
        }
        let (here, greatest) = (within_rounding(&at.dynamics), |bounds: Interval| bounds.size().high);
        let now = own.rates(&mut at.dynamics, &here, Interval::width);
        // Rounding excuses an error only where it has eaten a rate's digits, as a clean rate may fall far before the next
        // review. And it does so only as far as the method feels it.
        let felt = |errors: Vec<f64>| -> Vec<f64> {
            let damped = self.control.stepper.damped(errors.clone());
            errors.iter().zip(damped).map(|(error, damped)| error.min(damped.abs())).collect()
        };
        let eaten = |(&now, rate): (&f64, f64)| if now > LOST_DIGITS * rate { now } else { 0.0 };
        let eaten = felt(now.iter().zip(own.rates(&mut at.dynamics, &here, greatest)).map(eaten).collect());
        let mut later = here.clone();
        later.set_time(Interval { low: at.time, high: f64::INFINITY });
        // The bounds of a formula that has lost its digits say nothing.
        let sound = |bounds: Vec<f64>, share: f64| -> Vec<f64> {
            let of =
                |i: usize| if now[i] < 0.1 * bounds[i] { eaten[i].max(UNSEEN).min(share * bounds[i]) } else { 0.0 };
            (0..bounds.len()).map(of).collect()
        };
        let ever = sound(own.rates(&mut at.dynamics, &later, greatest), ROUNDING);
        // A motion may stay far from where its rates are greatest, so that bound counts for much less.
        layout.coordinates().filter(|&i| at.state[layout.n + i] != 0.0).for_each(|i| later[i] = Interval::unbounded());
        let anywhere = sound(own.rates(&mut at.dynamics, &later, greatest), ROUNDING * ROUNDING);
        // What is driven by an entry that is followed only to its floor is not followed much further.
        let mut driven = at.dynamics.frame().map(Interval::point);
        driven.unknowns_mut().fill(Interval::point(0.0));
        for floor in &own.floors {
            let error = 0.03 * ever[floor.index] * length;
            let entries = [(layout.n + floor.index, error), (floor.index, error * length)];
            for (entry, error) in entries.into_iter().take(1 + usize::from(floor.index < layout.n)) {
                driven[entry] = Interval::around(at.state[entry], error);
            }
        }
        let widths = own.rates(&mut at.dynamics, &driven, Interval::width);
        let passed_on = felt(widths.iter().zip(&now).map(|(width, now)| (width - now).max(0.0)).collect());
        let speed = largest_in_units(&at.scale.sizes()[layout.velocities()], &own.units)
            .max(length * largest_in_units(at.dynamics.accelerate(), &own.units));
        let is_plain = at.dynamics.mode().digits() == Digits::Plain;
        for Floor { index: i, is_faint, absolute, per_time, .. } in &mut own.floors {
            *is_faint |= at.scale.size(layout.n + *i) == 0.0;
            let unit = own.units.get(*i).copied().unwrap_or(0.0);
            // A sharp term's rounding comes and goes, so little of it counts. The rest is left to the measure of noise.
            let most = if is_plain && !is_sharp { f64::INFINITY } else { finite(NEGLIGIBLE * speed * unit / length) };
            let rounding = if *is_faint { eaten[*i].min(most).max(passed_on[*i]) } else { 0.0 };
            *per_time = rounding.max(ever[*i]).max(anywhere[*i]);
            *absolute = if *is_faint { finite(at.scale.tolerance() * FAINT * speed * unit) } else { 0.0 };
        }
    }

    /// What friction holds at rest has no motion but the rounding of its forces, which are taken at the end of this step.
    pub(super) fn review_held_forces(&mut self, length: f64) {
        let (at, own) = (&mut self.at, &mut self.control.floors);
        let is_held = (at.dynamics.description().rows.len()..at.dynamics.layout().rows)
            .any(|row| at.dynamics.mode().is_held(row));
        if !is_held || !at.scale.follows_sizes() {
            return own.of_rows.clear();
        }
        at.dynamics.place(at.time + length, &at.state);
        own.find_units(&mut at.dynamics);
        at.dynamics.accelerate();
        let (gradients, mut is_tied, mut most) = (at.dynamics.sparse_gradients(), vec![false; own.units.len()], 0.0f64);
        for row in at.dynamics.mode().held() {
            for &(i, entry) in &gradients.rows[row] {
                (is_tied[i], most) =
                    (true, most.max(finite(entry * at.dynamics.frame().multipliers()[row] * own.units[i]).abs()));
            }
        }
        own.of_rows = own
            .units
            .iter()
            .zip(is_tied)
            .map(|(unit, is_tied)| f64::from(is_tied) * NEGLIGIBLE * most * unit)
            .collect();
    }

    /// The work of that rounding in the last step is no drift, even where nothing else has moved.
    pub(super) fn excuse_held_forces(&mut self, length: f64) {
        if !self.observers.balance.as_ref().is_some_and(|balance| balance.drift() > 1e-6) {
            return;
        }
        self.review_held_forces(0.0);
        self.at.return_to();
        let Floors { of_rows, units, .. } = &self.control.floors;
        let work = of_rows.iter().zip(units).map(|(noise, unit)| (noise * length / unit).powi(2) / NEGLIGIBLE).sum();
        self.observers.balance.iter_mut().for_each(|balance| balance.excuse(work));
    }

    /// Where the steps have shrunk to nothing, lets the entries pass that are just beginning to move. Gives whether there
    /// is anything new to try.
    pub(super) fn pass_birth(&mut self) -> bool {
        let (layout, length) = (self.at.dynamics.layout(), BIRTH * self.at.time.abs());
        if length == 0.0 || self.control.floors.floors.is_empty() || !self.at.scale.follows_sizes() {
            return false;
        }
        self.review_floors(length, true);
        let (control, at) = (&mut self.control, &mut self.at);
        at.return_to();
        let rates = at.dynamics.accelerate().to_vec();
        // Only the end is wanted, and not its error.
        (control.step.length, control.step.continues) = (length, false);
        control.stepper.attempt(&mut at.dynamics, &mut control.step, &at.scale);
        let (mut has_born, reached) = (false, &control.step.to[layout.n..]);
        for floor in control.floors.floors.iter_mut().filter(|_| largest(reached).is_finite()) {
            let (size, reached) = (at.scale.size(layout.n + floor.index), reached[floor.index].abs());
            // One that has a size from before may be running into a singularity, and one that slows down has been struck.
            let grows = reached > 2.0 * size && reached > rates[floor.index].abs() * length;
            if grows && floor.still_at.is_some_and(|then| at.time - then < 100.0 * length) {
                (floor.at_birth, has_born) = (reached.max(floor.at_birth), true);
            }
        }
        if has_born {
            control.length = length;
            self.measure_noise(length);
        }
        has_born
    }

    /// Lets the sizes follow what has faded, as far as its rate is more than rounding. The rounding of constraints is not
    /// known, and a Lyapunov exponent needs a measure that stays.
    #[cold]
    pub(super) fn follow_decay(&mut self) {
        let (layout, at, own) = (self.at.dynamics.layout(), &mut self.at, &mut self.control.floors);
        if layout.rows > 0 || self.observers.tangent.is_some() {
            return layout.state().for_each(|entry| at.scale.keep_size(entry));
        }
        at.return_to();
        own.find_units(&mut at.dynamics);
        own.peaks.resize(at.state.len(), 0.0);
        let frame = within_rounding(&at.dynamics);
        let noise = own.rates(&mut at.dynamics, &frame, Interval::width);
        for entry in layout.level(Level::Velocity) {
            let (size, coordinate) =
                (at.scale.size(entry), layout.velocities().contains(&entry).then(|| entry - layout.n));
            if coordinate.into_iter().chain([entry]).any(|part| at.scale.fade(&at.state, part) <= 0.0) {
                continue;
            }
            own.peaks[entry] = own.peaks[entry].max(size);
            let is_clean = 100.0 * noise[entry - layout.n] * self.control.length < at.scale.tolerance() * size;
            if !is_clean || size < DEEPEST * own.peaks[entry] || at.state[entry] == 0.0 {
                at.scale.keep_size(entry);
                continue;
            }
            coordinate.into_iter().chain([entry]).for_each(|part| at.scale.shrink(part));
        }
    }
}
