//! Dual numbers: a value and its derivative in one direction.

use crate::{Real, Unary};
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dual {
    pub value: f64,
    pub slope: f64,
}

/// A product in which zero beats infinity: what does not vary contributes nothing, however steep the function of it.
#[inline(always)]
fn chain(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Add for Dual {
    type Output = Dual;
    #[inline(always)]
    fn add(self, b: Dual) -> Dual {
        Dual { value: self.value + b.value, slope: self.slope + b.slope }
    }
}

impl Sub for Dual {
    type Output = Dual;
    #[inline(always)]
    fn sub(self, b: Dual) -> Dual {
        Dual { value: self.value - b.value, slope: self.slope - b.slope }
    }
}

impl Mul for Dual {
    type Output = Dual;
    #[inline(always)]
    fn mul(self, b: Dual) -> Dual {
        Dual { value: self.value * b.value, slope: chain(self.slope, b.value) + chain(self.value, b.slope) }
    }
}

impl Div for Dual {
    type Output = Dual;
    #[inline(always)]
    fn div(self, b: Dual) -> Dual {
        let value = self.value / b.value;
        Dual { value, slope: chain(self.slope - chain(value, b.slope), b.value.recip()) }
    }
}

impl Neg for Dual {
    type Output = Dual;
    #[inline(always)]
    fn neg(self) -> Dual {
        Dual { value: -self.value, slope: -self.slope }
    }
}

impl Real for Dual {
    #[inline(always)]
    fn splat(value: f64) -> Dual {
        Dual { value, slope: 0.0 }
    }

    #[inline(always)]
    fn fma(self, b: Dual, c: Dual) -> Dual {
        Dual { value: self.value.mul_add(b.value, c.value), slope: (self * b).slope + c.slope }
    }

    fn pick(self, above: Dual, otherwise: Dual) -> Dual {
        if self.value > 0.0 { above } else { otherwise }
    }

    fn lesser(self, other: Dual) -> Dual {
        if self.value < other.value { self } else { other }
    }

    fn greater(self, other: Dual) -> Dual {
        if self.value > other.value { self } else { other }
    }

    #[inline(always)]
    fn sin_cos(self) -> (Dual, Dual) {
        let (sine, cosine) = Real::sin_cos(self.value);
        (Dual { value: sine, slope: cosine * self.slope }, Dual { value: cosine, slope: -sine * self.slope })
    }

    #[inline(always)]
    fn unary(self, kind: Unary) -> Dual {
        let (x, value) = (self.value, self.value.unary(kind));
        let derivative = match kind {
            Unary::Neg => -1.0,
            Unary::Abs => x.pick(1.0, (-x).pick(-1.0, 0.0)),
            Unary::Sqrt => 0.5 / value,
            Unary::Sin => x.unary(Unary::Cos),
            Unary::Cos => -x.unary(Unary::Sin),
            Unary::Tan => 1.0 + value * value,
            Unary::Asin => 1.0 / (1.0 - x * x).sqrt(),
            Unary::Acos => -1.0 / (1.0 - x * x).sqrt(),
            Unary::Atan => 1.0 / (1.0 + x * x),
            Unary::Sinh => x.cosh(),
            Unary::Cosh => x.sinh(),
            Unary::Tanh => 1.0 - value * value,
            Unary::Exp => value,
            Unary::Ln => 1.0 / x,
        };
        Dual { value, slope: chain(derivative, self.slope) }
    }

    fn power(self, exponent: Dual) -> Dual {
        let value = self.value.powf(exponent.value);
        let by_base = chain(exponent.value, self.value.powf(exponent.value - 1.0));
        Dual { value, slope: chain(by_base, self.slope) + chain(chain(value, self.value.ln()), exponent.slope) }
    }

    fn angle(self, x: Dual) -> Dual {
        let square = self.value * self.value + x.value * x.value;
        let turn = x.value * self.slope - self.value * x.slope;
        Dual { value: self.value.atan2(x.value), slope: chain(turn, square.recip()) }
    }
}
