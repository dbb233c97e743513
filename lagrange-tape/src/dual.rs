//! Dual numbers: a value and its derivative in one direction.

use crate::{Real, Unary};
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dual<T = f64> {
    pub value: T,
    pub slope: T,
}

impl<T: Real> Dual<T> {
    #[inline(always)]
    pub fn constant(value: T) -> Self {
        Dual { value, slope: T::splat(0.0) }
    }
}

impl<T: Real> Add for Dual<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, b: Self) -> Self {
        Dual { value: self.value + b.value, slope: self.slope + b.slope }
    }
}

impl<T: Real> Sub for Dual<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, b: Self) -> Self {
        Dual { value: self.value - b.value, slope: self.slope - b.slope }
    }
}

impl<T: Real> Mul for Dual<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, b: Self) -> Self {
        Dual { value: self.value * b.value, slope: self.slope.chain(b.value) + self.value.chain(b.slope) }
    }
}

impl<T: Real> Div for Dual<T> {
    type Output = Self;
    #[inline(always)]
    fn div(self, b: Self) -> Self {
        let value = self.value / b.value;
        Dual { value, slope: (self.slope - value.chain(b.slope)).chain(T::splat(1.0) / b.value) }
    }
}

impl<T: Real> Neg for Dual<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Dual { value: -self.value, slope: -self.slope }
    }
}

/// The slope of a function that is constant in pieces, from its value: nothing, except for a set of several values.
#[inline(always)]
fn jump<T: Real>(value: T) -> T {
    (value + -value).step_slope()
}

impl<T: Real> Real for Dual<T> {
    const IS_SET: bool = T::IS_SET;

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Dual::constant(T::splat(value))
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        Dual { value: self.value.fma(b.value, c.value), slope: (self * b).slope + c.slope }
    }

    fn pick(self, above: Self, otherwise: Self) -> Self {
        Dual {
            value: self.value.pick(above.value, otherwise.value),
            slope: self.value.pick(above.slope, otherwise.slope) + self.value.step_slope().chain(self.slope),
        }
    }

    fn lesser(self, other: Self) -> Self {
        Dual { value: self.value.lesser(other.value), slope: (other.value - self.value).pick(self.slope, other.slope) }
    }

    fn greater(self, other: Self) -> Self {
        Dual { value: self.value.greater(other.value), slope: (self.value - other.value).pick(self.slope, other.slope) }
    }

    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let (sine, cosine) = self.value.sin_cos();
        (Dual { value: sine, slope: cosine * self.slope }, Dual { value: cosine, slope: -sine * self.slope })
    }

    #[inline(always)]
    fn unary(self, kind: Unary) -> Self {
        let (x, value, one) = (self.value, self.value.unary(kind), T::splat(1.0));
        let derivative = match kind {
            Unary::Neg => -one,
            Unary::Abs => x.pick(one, (-x).pick(-one, T::splat(0.0))),
            Unary::Sqrt => T::splat(0.5) / value,
            Unary::Sin => x.unary(Unary::Cos),
            Unary::Cos => -x.unary(Unary::Sin),
            Unary::Tan => one + value.square(),
            Unary::Asin => one / (one - x.square()).unary(Unary::Sqrt),
            Unary::Acos => -one / (one - x.square()).unary(Unary::Sqrt),
            Unary::Atan => one / (one + x.square()),
            Unary::Sinh => x.unary(Unary::Cosh),
            Unary::Cosh => x.unary(Unary::Sinh),
            Unary::Tanh => one - value.square(),
            Unary::Asinh => one / (one + x.square()).unary(Unary::Sqrt),
            Unary::Exp => value,
            Unary::Ln => one / x,
            Unary::Floor => jump(value),
        };
        Dual { value, slope: derivative.chain(self.slope) }
    }

    fn stair(self, function: &dyn Fn(f64) -> f64) -> Self {
        let value = self.value.stair(function);
        Dual { value, slope: jump(value).chain(self.slope) }
    }

    fn power(self, exponent: Self) -> Self {
        let value = self.value.power(exponent.value);
        let by_base = exponent.value.chain(self.value.power(exponent.value - T::splat(1.0)));
        let by_exponent = value.chain(self.value.unary(Unary::Ln));
        Dual { value, slope: by_base.chain(self.slope) + by_exponent.chain(exponent.slope) }
    }

    fn angle(self, x: Self) -> Self {
        let turn = x.value * self.slope - self.value * x.slope;
        let wrap = (-x.value).pick(self.value.step_slope().chain(self.slope), T::splat(0.0));
        let slope = turn.chain(T::splat(1.0) / (self.value.square() + x.value.square())) + wrap;
        Dual { value: self.value.angle(x.value), slope }
    }

    #[inline(always)]
    fn square(self) -> Self {
        Dual { value: self.value.square(), slope: (self.value + self.value).chain(self.slope) }
    }
}
