//! Nothing is small by itself, only beside something of the same unit. Most constants here are pure numbers: a share of
//! an entry's size, of a function's terms, of a step, or of a matrix that has been scaled to be free of units.

use lagrange_tape::{Layout, Real, Unary};

// Rounding.

/// What a few operations leave of rounding in a value.
pub const ROUNDING: f64 = 4.0 * f64::EPSILON;
/// What a whole formula or a solve leaves: a value within this share of its terms counts as zero.
pub const NEGLIGIBLE: f64 = 1e-13;
/// How far given values may break a condition, as a share of its terms. People type and print some 13 digits.
pub const MET: f64 = 1e-12;
/// Half the digits: what is left of a double root, and the best nudge for a difference quotient.
pub const HALF_DIGITS: f64 = 1e-8;
/// A formula whose rounding is more than this share of its value has lost digits that the default tolerance needs.
pub const LOST_DIGITS: f64 = 1e-11;
/// How far a value of exactly 0 is moved to see what lies beside it. No unit of physics makes a value this small.
pub const ASIDE: f64 = 1e-60;
/// Stands in for 0 in a denominator. Numbers below it have no full set of digits.
pub const LEAST: f64 = 1e-290;

// Rank, in matrices whose rows and columns have been scaled.

/// A pivot or a singular value below this share of the largest is zero.
pub const SINGULAR: f64 = 1e-13;
/// A stiffness below this share of the greatest is what rounding has left of that one.
pub const SOFTEST: f64 = 1e-14;
/// Below this relative pivot, a solution without pivoting has lost too many digits.
pub const WEAK_PIVOT: f64 = 1e-9;
/// A row counts as implied by others when less than this share of it is left. Its square is still above rounding.
pub const DEPENDENT: f64 = 1e-7;
/// Above this relative pivot, rows are independent without a closer look.
pub const SOUND_PIVOT: f64 = 1e-6;
/// Below this share of their usual pivot, the active rows may be about to lose their rank.
pub const WEAK_RANK: f64 = 0.1;
/// Below this share, they have.
pub const LOST_RANK: f64 = 1e-7;

// Steps.

/// An entry that starts at 0 is not followed below this share of the others, measured by kinetic energy. Else the first
/// stirring at the far end of a chain would set the steps.
pub const FAINT: f64 = 1e-10;
/// A degree of freedom that has fallen to this share of its size is measured anew, so that a decay keeps its digits.
pub const FADED: f64 = 1e-2;
/// It is not followed below this share of the most that it has been, as each power of ten costs steps.
pub const DEEPEST: f64 = 1e-40;
/// The most that a rate may be wrong on the strength of what it might become. No pure number would be safe, as a bound
/// can be any number of times too large. This is far below the rates of physics in any usual unit.
pub const UNSEEN: f64 = 1e-30;
/// An entry that stirs for the first time grows as a power of the time, and no step is short enough to be exact beside
/// that. What it reaches within this share of the time is not followed.
pub const BIRTH: f64 = 1e-12;
/// No step is shortened below this share of the time for a sharp term's sake, so that a run can pass a branch point.
pub const SHORTEST_GUARDED: f64 = 64.0 * f64::EPSILON;

/// Two times are one instant if they differ by less than this, for a crossing that lies `into_step` after a step's start.
pub fn instant(tolerance: f64, into_step: f64, time: f64) -> f64 {
    (10.0 * tolerance).clamp(NEGLIGIBLE, 1e-9) * into_step + ROUNDING * time.abs()
}

/// A value after a step of Newton's method. Where the two cancel, what is left is their rounding, which would pass for a
/// motion if nothing else moved.
pub fn corrected(value: f64, step: f64) -> f64 {
    if (value + step).abs() < 4.0 * ROUNDING * value.abs() { 0.0 } else { value + step }
}

/// The largest absolute value. It is not a number if one of them is none.
pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| if value.abs() > most || value.is_nan() { value.abs() } else { most })
}

/// The largest of the values, each over its unit. Values beyond the units, or that are not numbers, do not count.
pub fn largest_in_units(values: &[f64], units: &[f64]) -> f64 {
    values.iter().zip(units).fold(0.0, |most, (value, unit)| (value / unit).abs().max(most))
}

/// The size of each entry of the state, which is the most that it has been since it last faded, and the error that a step
/// may make in it.
#[derive(Clone)]
pub struct Scale<T = f64> {
    tolerance: f64,
    /// 1, or 0 where the user's absolute tolerances take the place of the sizes.
    trust: f64,
    sizes: Vec<T>,
    /// The error that is allowed whatever the size.
    floors: Vec<T>,
    /// For each entry, [`FADED`] while its size may follow it down, and else 0.
    fading: Vec<T>,
}

impl<T: Real> Scale<T> {
    #[inline(always)]
    pub fn grow(&mut self, state: &[T]) {
        for (size, value) in self.sizes.iter_mut().zip(state) {
            *size = value.unary(Unary::Abs).greater(*size);
        }
    }

    /// Positive where an entry has faded.
    #[inline(always)]
    pub fn fade(&self, state: &[T], entry: usize) -> T {
        self.sizes[entry] * self.fading[entry] - state[entry].unary(Unary::Abs)
    }

    /// Positive where a velocity and its coordinate, or a first-order state, have faded. `n` counts the coordinates.
    #[inline(always)]
    pub fn any_fade(&self, state: &[T], n: usize) -> T {
        let mut most = T::splat(0.0);
        for entry in 0..n {
            most = self.fade(state, entry).lesser(self.fade(state, n + entry)).greater(most);
        }
        for entry in 2 * n..state.len() {
            most = self.fade(state, entry).greater(most);
        }
        most
    }

    /// The error allowed in an entry that reaches this absolute value.
    #[inline(always)]
    pub fn allowed(&self, entry: usize, reached: T) -> T {
        (self.sizes[entry] * T::splat(self.trust)).greater(reached).fma(T::splat(self.tolerance), self.floors[entry])
    }

    #[inline(always)]
    pub fn size(&self, entry: usize) -> T {
        self.sizes[entry]
    }

    #[inline(always)]
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// All that may change.
    pub fn entries(&mut self) -> impl Iterator<Item = &mut T> {
        self.sizes.iter_mut().chain(&mut self.floors).chain(&mut self.fading)
    }
}

impl Scale {
    /// The sizes of one state, for work that takes no steps.
    pub fn of(state: &[f64]) -> Scale {
        Scale::new(state, MET, None)
    }

    pub fn new(state: &[f64], tolerance: f64, absolute: Option<&[f64]>) -> Scale {
        Scale {
            tolerance,
            trust: if absolute.is_some() { 0.0 } else { 1.0 },
            sizes: state.iter().map(|value| value.abs()).collect(),
            floors: absolute.map_or_else(|| vec![LEAST; state.len()], Vec::from),
            fading: vec![if absolute.is_some() { 0.0 } else { FADED }; state.len()],
        }
    }

    /// The same in each lane.
    pub fn splat<T: Real>(&self) -> Scale<T> {
        let splat = |values: &[f64]| values.iter().map(|&value| T::splat(value)).collect();
        Scale {
            tolerance: self.tolerance,
            trust: self.trust,
            sizes: splat(&self.sizes),
            floors: splat(&self.floors),
            fading: splat(&self.fading),
        }
    }

    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }

    /// With each coordinate and each velocity as large as the largest, where the coordinates have these units.
    pub fn evened(&self, layout: Layout, units: &[f64]) -> Scale {
        let mut evened = self.clone();
        for entries in [layout.coordinates(), layout.velocities()] {
            let extent = largest_in_units(&self.sizes[entries.clone()], units);
            evened.sizes[entries].iter_mut().zip(units).for_each(|(size, unit)| *size = extent * unit);
        }
        evened
    }

    /// With each size so large that its floor is within the tolerance.
    pub fn above_floors(&self) -> Scale {
        let sizes =
            self.sizes.iter().zip(&self.floors).map(|(size, floor)| size.max(self.trust * floor / self.tolerance));
        Scale { sizes: sizes.collect(), ..self.clone() }
    }

    pub fn follows_sizes(&self) -> bool {
        self.trust > 0.0
    }

    pub fn shrink(&mut self, entry: usize) {
        self.sizes[entry] *= 3.0 * FADED;
    }

    pub fn keep_size(&mut self, entry: usize) {
        self.fading[entry] = 0.0;
    }

    pub fn set_floor(&mut self, entry: usize, floor: f64) {
        self.floors[entry] = floor.max(LEAST);
    }

    pub fn raise_floor(&mut self, entry: usize, floor: f64) {
        self.floors[entry] = self.floors[entry].max(floor);
    }

    /// The root mean square of errors over what is allowed in this state.
    pub fn norm(&self, errors: impl IntoIterator<Item = f64>, state: &[f64]) -> f64 {
        let shares =
            errors.into_iter().zip(state).enumerate().map(|(i, (error, value))| error / self.allowed(i, value.abs()));
        (shares.map(|share| share.clamp(-1e150, 1e150).powi(2)).sum::<f64>() / state.len() as f64).sqrt()
    }
}
