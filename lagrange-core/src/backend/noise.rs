//! What rounding has left in a value, followed with its sign.
//!
//! A bound would add up errors that really cancel, and so grow by a factor at each level of a deep formula. Here each
//! rounding stands as a scattered point of the plane, which the later operations scale by their slopes.

use lagrange_tape::Random;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A number of any size, with few digits.
#[derive(Clone, Copy)]
pub struct Slope {
    pub sign: f64,
    /// The logarithm to base 2 of its absolute value.
    pub magnitude: f64,
}

impl Slope {
    pub const ONE: Slope = Slope { sign: 1.0, magnitude: 0.0 };

    pub fn times(self, other: Slope) -> Slope {
        Slope { sign: self.sign * other.sign, magnitude: self.magnitude + other.magnitude }
    }

    pub fn over(self, other: Slope) -> Slope {
        self.times(Slope { magnitude: -other.magnitude, ..other })
    }

    pub fn negated(self) -> Slope {
        Slope { sign: -self.sign, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Noise {
    /// The logarithm to base 2 of its length.
    pub magnitude: f64,
    direction: [f64; 2],
}

impl Noise {
    pub const NONE: Noise = Noise::of(f64::NEG_INFINITY);
    /// A rounding is taken to be larger by so many bits. The chance that noise then cancels to less than the true error
    /// is about 2 to the power of minus twice this.
    pub const MARGIN: f64 = 24.0;
    /// The bits to which noise itself is trusted.
    pub const BITS: f64 = 40.0;
    /// Noise grows no further, so that it stays a number.
    const LOUDEST: f64 = 1e18;

    pub const fn of(magnitude: f64) -> Noise {
        Noise { magnitude, direction: [1.0, 0.0] }
    }

    /// At least this large. It has nothing in common with the noise of another cause.
    pub fn fresh(magnitude: f64, cause: impl Hash) -> Noise {
        let mut hasher = DefaultHasher::new();
        cause.hash(&mut hasher);
        let mut random = Random::new(hasher.finish());
        let (sine, cosine) = random.between(0.0, std::f64::consts::TAU).sin_cos();
        Noise { magnitude: (magnitude + random.between(0.0, 1.0)).min(Self::LOUDEST), direction: [cosine, sine] }
    }

    pub fn times(self, slope: Slope) -> Noise {
        if self.magnitude == f64::NEG_INFINITY {
            return self;
        }
        Noise { magnitude: self.magnitude + slope.magnitude, direction: self.direction.map(|part| slope.sign * part) }
    }

    pub fn plus(self, other: Noise) -> Noise {
        let (loud, faint) = if self.magnitude >= other.magnitude { (self, other) } else { (other, self) };
        if faint.magnitude == f64::NEG_INFINITY {
            return loud;
        }
        let share = (faint.magnitude - loud.magnitude).exp2();
        let sum = [0, 1].map(|k| loud.direction[k] + share * faint.direction[k]);
        match sum[0].hypot(sum[1]) {
            0.0 => Noise::NONE,
            length => Noise { magnitude: loud.magnitude + length.log2(), direction: sum.map(|part| part / length) },
        }
    }
}

impl Hash for Noise {
    fn hash<H: Hasher>(&self, state: &mut H) {
        [self.magnitude, self.direction[0], self.direction[1]].map(f64::to_bits).hash(state);
    }
}
