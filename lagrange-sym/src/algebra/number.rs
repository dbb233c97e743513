//! The numbers that expressions are evaluated in: `f64`, an [`Interval`] of it to search, and a ball to decide.

use super::Fun;
use dashu_ratio::RBig;
use lagrange_tape::{Interval, Real, Unary};
use std::cmp::Ordering;

/// What is undefined is not a number, as in `f64`. `bits` is the precision.
pub trait Number: Clone {
    fn from_f64(value: f64, bits: usize) -> Self;
    fn from_ratio(value: &RBig, bits: usize) -> Self;
    fn pi(bits: usize) -> Self;
    fn to_f64(&self) -> f64;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    fn power(&self, exponent: &Self) -> Self;
    fn apply(&self, fun: Fun) -> Self;
    fn atan2(&self, x: &Self) -> Self;
    /// `if self > 0 { above } else { otherwise }`
    fn pick(&self, above: &Self, otherwise: &Self) -> Self;
}

/// A number that stands for all values within its error.
pub trait Bounds: Number {
    fn is_bounded(&self) -> bool;
    /// How all of its values compare with 0, if they do alike.
    fn sign(&self) -> Option<Ordering>;
    /// About log₂ of the largest absolute value, also where `f64` would underflow.
    fn scale(&self) -> f64;
    /// Without the error.
    fn centre(&self) -> Self;
    /// The centre, with the error of a few roundings.
    fn blurred(&self) -> Self;

    fn is_positive(&self) -> bool {
        self.sign() == Some(Ordering::Greater)
    }

    fn is_zero(&self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    fn is_clear_of_zero(&self) -> bool {
        self.sign().is_some_and(Ordering::is_ne)
    }

    fn may_be_zero(&self) -> bool {
        self.is_bounded() && !self.is_clear_of_zero()
    }
}

fn apply<T: Real>(x: T, fun: Fun) -> T {
    let (one, two) = (T::splat(1.0), T::splat(2.0));
    x.unary(match fun {
        Fun::Sin => Unary::Sin,
        Fun::Cos => Unary::Cos,
        Fun::Tan => Unary::Tan,
        Fun::Asin => Unary::Asin,
        Fun::Acos => Unary::Acos,
        Fun::Atan => Unary::Atan,
        Fun::Sinh => Unary::Sinh,
        Fun::Cosh => Unary::Cosh,
        Fun::Tanh => Unary::Tanh,
        Fun::Coth => return one / x.unary(Unary::Tanh),
        Fun::Sech => return one / x.unary(Unary::Cosh),
        Fun::Csch => return one / x.unary(Unary::Sinh),
        Fun::Asinh => Unary::Asinh,
        Fun::Acosh => return two * ((x - one) / two).unary(Unary::Sqrt).unary(Unary::Asinh),
        Fun::Atanh => return (x / ((one - x) * (one + x)).unary(Unary::Sqrt)).unary(Unary::Asinh),
        Fun::Exp => Unary::Exp,
        Fun::Ln => Unary::Ln,
        Fun::Abs => Unary::Abs,
        Fun::Sign => return x.pick(one, (-x).pick(-one, x * T::splat(0.0))),
        // `Values` has what it takes for these.
        Fun::Arbitrary(..) | Fun::Floor | Fun::Table(..) => return T::splat(f64::NAN),
    })
}

macro_rules! operators {
    () => {
        fn from_f64(value: f64, _: usize) -> Self {
            Self::splat(value)
        }

        fn plus(&self, other: &Self) -> Self {
            *self + *other
        }

        fn minus(&self, other: &Self) -> Self {
            *self - *other
        }

        fn times(&self, other: &Self) -> Self {
            *self * *other
        }

        fn over(&self, other: &Self) -> Self {
            *self / *other
        }

        fn apply(&self, fun: Fun) -> Self {
            apply(*self, fun)
        }

        fn atan2(&self, x: &Self) -> Self {
            self.angle(*x)
        }

        fn pick(&self, above: &Self, otherwise: &Self) -> Self {
            if self.to_f64().is_nan() { *self } else { Real::pick(*self, *above, *otherwise) }
        }
    };
}

impl Number for f64 {
    operators!();

    fn from_ratio(value: &RBig, _: usize) -> f64 {
        value.to_f64().value()
    }

    fn pi(_: usize) -> f64 {
        std::f64::consts::PI
    }

    fn to_f64(&self) -> f64 {
        *self
    }

    fn power(&self, exponent: &f64) -> f64 {
        self.powf(*exponent)
    }
}

impl Number for Interval {
    operators!();

    fn from_ratio(value: &RBig, _: usize) -> Interval {
        let rounded = value.to_f64();
        let point = Interval::point(*rounded.value_ref());
        if rounded.error_ref().is_some() { point.blurred() } else { point }
    }

    fn pi(_: usize) -> Interval {
        Interval::point(std::f64::consts::PI).blurred()
    }

    fn to_f64(&self) -> f64 {
        if self.low == self.high { self.low } else { self.low + self.width() / 2.0 }
    }

    fn power(&self, exponent: &Interval) -> Interval {
        match (exponent.low, exponent.high) {
            (2.0, 2.0) => self.square(),
            (-1.0, -1.0) => Interval::point(1.0) / *self,
            _ => Real::power(*self, *exponent),
        }
    }
}

impl Bounds for Interval {
    fn is_bounded(&self) -> bool {
        Interval::is_bounded(*self)
    }

    fn sign(&self) -> Option<Ordering> {
        self.low.partial_cmp(&0.0).filter(|&sign| Some(sign) == self.high.partial_cmp(&0.0))
    }

    fn scale(&self) -> f64 {
        self.size().high.log2()
    }

    fn centre(&self) -> Interval {
        Interval::point(self.to_f64())
    }

    /// Whole units of rounding, so that the centre stays as it is.
    fn blurred(&self) -> Interval {
        let centre = self.to_f64();
        let unit = if centre == 0.0 { 0.0 } else { centre.abs().next_up() - centre.abs() };
        Interval::around(centre, 4.0 * unit)
    }
}
