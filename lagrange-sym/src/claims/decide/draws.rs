//! Seeded values for the symbols, before any equation is solved.

use super::round::to_digits;
use crate::algebra::Symbol;
use lagrange_tape::Random;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// Of natural size, with parameters near their defaults or near 1, so that `f64` is accurate.
    Ordinary,
    /// Over many orders of magnitude.
    Wide,
    /// Round numbers of natural size and default parameters, which can be checked by hand.
    Round,
}

/// How many powers of ten a wide value may lie from an ordinary one, in turn.
const DECADES: [f64; 10] = [1.0, 3.0, 8.0, 2.0, 16.0, 1.0, 5.0, 30.0, 3.0, 12.0];
const ROUND: [f64; 10] = [1.0, 2.0, 3.0, -1.0, -2.0, 0.5, 4.0, -0.5, 7.0, 0.0];

pub struct Draw {
    pub spread: Spread,
    pub attempt: usize,
    pub random: Random,
    /// Unlike a time, an independent variable is as readily negative as a coordinate.
    pub has_time: bool,
}

impl Draw {
    pub fn new(spread: Spread, attempt: usize) -> Draw {
        Draw { spread, attempt, random: Random::new(4 * attempt as u64 + spread as u64), has_time: true }
    }

    /// Whether conditions are met by moving parameters as readily as the state.
    pub fn frees_parameters(&self) -> bool {
        self.attempt % 3 == 2 && (self.spread != Spread::Round || self.ignores_units())
    }

    /// Whether parameters are drawn near 1, whatever their defaults, and all else too.
    fn ignores_units(&self) -> bool {
        if self.spread == Spread::Round { self.attempt >= 24 } else { self.attempt % 4 == 3 }
    }

    /// `size` is the power of ten that it naturally has. A parameter has the sign of its default, and a time is not negative.
    pub fn value(&mut self, symbol: Symbol, default: Option<f64>, size: i32) -> f64 {
        let value = match symbol {
            Symbol::SampleCoefficient(..) => self.random.between(0.4, 1.6) * self.sign(),
            Symbol::Parameter(_) if self.spread == Spread::Round => return self.round_parameter(default),
            Symbol::Parameter(_) if default != Some(0.0) => {
                let default = default.unwrap_or(1.0);
                let middle = if self.ignores_units() { default.signum() } else { default };
                middle * self.random.between(-1.0, 1.0).exp2() * self.stretch()
            }
            Symbol::Time if !self.has_time => self.entry(),
            Symbol::Time if self.spread == Spread::Round => self.entry().abs(),
            Symbol::Time => 3.0 * self.entry().abs(),
            _ => self.entry(),
        };
        to_digits(if self.ignores_units() { value } else { value * 10f64.powi(size) }, 4)
    }

    fn sign(&mut self) -> f64 {
        *self.random.choose(&[1.0, -1.0])
    }

    fn entry(&mut self) -> f64 {
        match self.spread {
            Spread::Round => *self.random.choose(if self.attempt < 12 { &ROUND[..2] } else { &ROUND }),
            _ => {
                self.random.between(0.05, 1.0)
                    * [1.0, 3.0, 1.0, 3.0, 6.0][self.attempt % 5]
                    * self.sign()
                    * self.stretch()
            }
        }
    }

    /// In every other draw most symbols stay ordinary, as a formula may be defined only if they do.
    fn stretch(&mut self) -> f64 {
        let decades = DECADES[self.attempt / 2 % DECADES.len()];
        let stays = self.spread != Spread::Wide || self.attempt % 2 == 1 && self.random.between(0.0, 1.0) < 0.7;
        if stays { 1.0 } else { 10f64.powi(self.random.between(-decades, decades).round() as i32) }
    }

    fn round_parameter(&mut self, default: Option<f64>) -> f64 {
        match default {
            Some(default) if !self.ignores_units() => default,
            Some(0.0) => self.entry(),
            _ => self.random.choose(&[2.0f64, 3.0, 1.0, 0.5]).copysign(default.unwrap_or(1.0)),
        }
    }
}
