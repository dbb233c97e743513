//! Intervals: bounds on all values that a function takes while its arguments stay within theirs.
//!
//! Nothing here branches on a value, so the bounds can be SIMD lanes. Each result is widened by its rounding. Where a
//! function has a pole or is undefined in a part of the interval it is unbounded, and where it is undefined in all of
//! it the bounds are not numbers.

use crate::{Real, Unary};
use std::f64::consts::PI;
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval<T = f64> {
    pub low: T,
    pub high: T,
}

/// The error of the standard library's functions, with room to spare, in units of rounding.
const LIBRARY: f64 = 4.0;

impl Interval {
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn is_bounded(self) -> bool {
        self.width().is_finite()
    }

    pub fn is_undefined(self) -> bool {
        self.low.is_nan() || self.high.is_nan()
    }
}

impl<T: Real> Interval<T> {
    #[inline(always)]
    pub fn point(value: T) -> Self {
        Interval { low: value, high: value }
    }

    #[inline(always)]
    pub fn around(centre: T, radius: T) -> Self {
        Interval { low: centre - radius, high: centre + radius }
    }

    #[inline(always)]
    pub fn between(a: T, b: T) -> Self {
        Interval { low: a.lesser(b), high: a.greater(b) }
    }

    #[inline(always)]
    fn constant(low: f64, high: f64) -> Self {
        Interval { low: T::splat(low), high: T::splat(high) }
    }

    #[inline(always)]
    pub fn unbounded() -> Self {
        Self::constant(f64::NEG_INFINITY, f64::INFINITY)
    }

    #[inline(always)]
    pub fn width(self) -> T {
        self.high - self.low
    }

    /// With one more value, unless that is not a number.
    #[inline(always)]
    pub fn including(self, value: T) -> Self {
        Interval { low: value.lesser(self.low), high: value.greater(self.high) }
    }

    /// What both have in common. Bounds of `other` that are not numbers tell nothing.
    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        Interval { low: other.low.greater(self.low), high: other.high.lesser(self.high) }
    }

    #[inline(always)]
    fn nearest_to_zero(self) -> T {
        T::splat(0.0).greater(self.low).lesser(self.high)
    }

    /// The least and the greatest absolute value.
    #[inline(always)]
    pub fn size(self) -> Self {
        Interval { low: self.nearest_to_zero().unary(Unary::Abs), high: (-self.low).greater(self.high) }
    }

    /// A bound that has overflowed still says that the value lies beyond the largest number.
    #[inline(always)]
    fn widened(self, units: f64) -> Self {
        let (margin, most) = (T::splat(units * f64::EPSILON), T::splat(f64::MAX));
        let (low, high) = (most.lesser(self.low), (-most).greater(self.high));
        Interval { low: low - low.unary(Unary::Abs) * margin, high: high + high.unary(Unary::Abs) * margin }
    }

    /// `if condition > 0 { self } else { otherwise }`
    #[inline(always)]
    fn if_above(self, condition: T, otherwise: Self) -> Self {
        Interval { low: condition.pick(self.low, otherwise.low), high: condition.pick(self.high, otherwise.high) }
    }

    #[inline(always)]
    fn rising(self, kind: Unary) -> Self {
        Interval { low: self.low.unary(kind), high: self.high.unary(kind) }.widened(LIBRARY)
    }

    /// The bounds of a function that is defined where `margin` is not negative.
    #[inline(always)]
    fn if_defined(self, margin: Self) -> Self {
        Self::splat(f64::NAN).if_above(-margin.high, Self::unbounded().if_above(-margin.low, self))
    }

    /// The hull of an operation's values at the corners. Those that are not numbers, as 0 × ∞, are limits that the
    /// others enclose, and `inner` is a value that is surely taken.
    #[inline(always)]
    fn corners(inner: T, corners: [T; 4]) -> Self {
        let [a, b, c, d] = corners;
        Self::point(inner).including(a).including(b).including(c).including(d)
    }

    /// Positive where zero lies strictly outside.
    #[inline(always)]
    fn clearance(self) -> T {
        self.low.greater(-self.high)
    }

    /// Unbounded, unless one of the operands is undefined.
    #[inline(always)]
    fn unbounded_like(a: Self, b: Self) -> Self {
        let nothing = (a.nearest_to_zero() * T::splat(0.0)) * b.nearest_to_zero();
        Interval::around(nothing, T::splat(f64::INFINITY))
    }
}

impl<T: Real> Add for Interval<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, b: Self) -> Self {
        Interval { low: self.low + b.low, high: self.high + b.high }.widened(1.0)
    }
}

impl<T: Real> Sub for Interval<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, b: Self) -> Self {
        self + -b
    }
}

impl<T: Real> Mul for Interval<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, b: Self) -> Self {
        let corners = [self.low * b.low, self.low * b.high, self.high * b.low, self.high * b.high];
        Self::corners(self.nearest_to_zero() * b.nearest_to_zero(), corners).widened(1.0)
    }
}

impl<T: Real> Div for Interval<T> {
    type Output = Self;
    #[inline(always)]
    fn div(self, b: Self) -> Self {
        let corners = [self.low / b.low, self.low / b.high, self.high / b.low, self.high / b.high];
        let quotient = Self::corners(self.nearest_to_zero() / b.nearest_to_zero(), corners).widened(1.0);
        quotient.if_above(b.clearance(), Self::unbounded_like(self, b))
    }
}

impl<T: Real> Neg for Interval<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Interval { low: -self.high, high: -self.low }
    }
}

impl<T: Real> Real for Interval<T> {
    const IS_SET: bool = true;

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::point(T::splat(value))
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        self * b + c
    }

    #[inline(always)]
    fn pick(self, above: Self, otherwise: Self) -> Self {
        let either = Self::constant(f64::INFINITY, f64::NEG_INFINITY);
        let either =
            either.including(above.low).including(above.high).including(otherwise.low).including(otherwise.high);
        let either = Self::splat(f64::NAN).if_above(either.low - either.high, either);
        above.if_above(self.low, either.if_above(self.high, otherwise))
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Interval { low: self.low.lesser(other.low), high: self.high.lesser(other.high) }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Interval { low: self.low.greater(other.low), high: self.high.greater(other.high) }
    }

    /// Within less than half a turn, an extreme lies between the ends just if the slope changes its sign there.
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let angle = self.widened(1.0);
        let ((sin_low, cos_low), (sin_high, cos_high)) = (angle.low.sin_cos(), angle.high.sin_cos());
        (
            wave([sin_low, sin_high], [cos_low, cos_high], angle.width()),
            wave([cos_low, cos_high], [-sin_low, -sin_high], angle.width()),
        )
    }

    #[inline(always)]
    fn unary(self, kind: Unary) -> Self {
        match kind {
            Unary::Neg => -self,
            Unary::Abs => self.size(),
            Unary::Sqrt | Unary::Ln => self.rising(kind).if_defined(self),
            Unary::Sin => self.sin_cos().0,
            Unary::Cos => self.sin_cos().1,
            Unary::Tan => self.rising(kind).if_above(self.sin_cos().1.clearance(), Self::unbounded_like(self, self)),
            Unary::Asin => self.rising(kind).if_defined(Self::splat(1.0) - self.size()),
            Unary::Acos => {
                let falling = Interval { low: self.high, high: self.low }.rising(kind);
                falling.if_defined(Self::splat(1.0) - self.size())
            }
            Unary::Cosh => self.size().rising(kind),
            Unary::Floor => Interval { low: self.low.unary(kind), high: self.high.unary(kind) },
            Unary::Atan | Unary::Sinh | Unary::Tanh | Unary::Asinh | Unary::Exp => self.rising(kind),
        }
    }

    fn stair(self, function: &dyn Fn(f64) -> f64) -> Self {
        let (low, high) = (self.low.stair(function), self.high.stair(function));
        Self::unbounded().if_above((high - low).unary(Unary::Abs), Interval { low, high })
    }

    /// A negative base has a power only for a whole exponent, which is taken to be meant if rounding allows it.
    #[inline(always)]
    fn power(self, exponent: Self) -> Self {
        let (size, Interval { low, high }) = (self.size(), exponent);
        let corners = [size.low.power(low), size.low.power(high), size.high.power(low), size.high.power(high)];
        let of_size = Self::corners(corners[0], corners).widened(LIBRARY);
        let shift = T::splat(crate::trig::SHIFT);
        let whole = (low + shift) - shift;
        let (sign, distance) = (T::splat(-1.0).power(whole), (exponent - Self::point(whole)).size());
        let odd = Self::between(self.low.power(whole), self.high.power(whole)).widened(LIBRARY);
        let odd = odd.if_above(self.clearance().greater(whole), Self::unbounded());
        let slack = T::splat(1e-9);
        let fractional = Self::unbounded().if_defined(self).if_above(slack - exponent.width(), Self::unbounded());
        of_size.if_above(sign, odd).if_above(slack - distance.high, fractional).if_above(-self.low, of_size)
    }

    /// Off the cut along the negative x axis, the extremes lie at corners.
    #[inline(always)]
    fn angle(self, x: Self) -> Self {
        let corners = [self.low.angle(x.low), self.low.angle(x.high), self.high.angle(x.low), self.high.angle(x.high)];
        let whole_turn = Self::unbounded_like(self, x).within(Self::constant(-PI, PI));
        Self::corners(corners[0], corners).if_above(self.clearance().greater(x.low), whole_turn).widened(LIBRARY)
    }

    #[inline(always)]
    fn square(self) -> Self {
        let size = self.size();
        Interval { low: size.low * size.low, high: size.high * size.high }.widened(1.0)
    }

    #[inline(always)]
    fn chain(self, other: Self) -> Self {
        let least = self.size().high.lesser(T::splat(1.0)).lesser(other.size().high.lesser(T::splat(1.0)));
        (self * other).if_above(least, Self::splat(0.0))
    }

    #[inline(always)]
    fn step_slope(self) -> Self {
        let flat = Self::splat(0.0);
        flat.if_above(self.low, Self::unbounded().if_above(self.high, flat))
    }
}

/// The bounds of a sine or cosine, from its values and slopes at the ends.
#[inline(always)]
fn wave<T: Real>(values: [T; 2], slopes: [T; 2], width: T) -> Interval<T> {
    let (ends, one) = (Interval::between(values[0], values[1]).widened(LIBRARY), T::splat(1.0));
    let low = (-slopes[0]).lesser(slopes[1]).pick(-one, ends.low);
    let high = slopes[0].lesser(-slopes[1]).pick(one, ends.high);
    let all = Interval { low: -one, high: one };
    all.if_above(width - T::splat(3.0), Interval { low, high }.within(all))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Binary, Dual, Random, Ternary};

    fn draw(random: &mut Random) -> Interval {
        let mut number = || match random.between(0.0, 1.0) {
            ..0.1 => random.between(-4.0, 4.0).round(),
            _ => random.between(-1.0, 1.0) * 10f64.powf(random.between(-3.0, 3.0)),
        };
        let (low, width) = (number(), number().abs());
        Interval { low, high: low + width * random.choose(&[0.0, 1e-3, 1.0, 1.0]) }
    }

    fn operations<T: Real>(a: T, b: T, c: T) -> Vec<T> {
        use {Binary::*, Ternary::*, Unary::*};
        let unary = [Neg, Abs, Sqrt, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Exp, Ln, Floor]
            .map(|kind| a.unary(kind));
        let binary = [Add, Sub, Mul, Div, Min, Max, Pow, Atan2].map(|kind| a.binary(kind, b));
        let ternary = [MulAdd, MulSub, NegMulAdd, NegMulSub, Pick].map(|kind| a.ternary(kind, b, c));
        [&unary[..], &binary, &ternary, &[a.square()]].concat()
    }

    #[test]
    fn every_operation_encloses_its_values_and_the_slopes_of_its_chords() {
        let mut random = Random::new(1);
        for _ in 0..20_000 {
            let [a, b, c] = [0; 3].map(|_| draw(&mut random));
            let bounds = operations(a, b, c);
            let moving = Dual { value: a, slope: Interval::splat(1.0) };
            let slopes = operations(moving, Dual::constant(b), Dual::constant(c));
            let [x, other, y, z] = [a, a, b, c].map(|range| random.between(range.low, range.high).min(range.high));
            let values = operations(x, y, z).into_iter().zip(operations(other, y, z));
            for (k, (value, second)) in values.enumerate().filter(|entry| entry.1.0.is_finite()) {
                assert!(bounds[k].contains(value), "operation {k} of {a:?}, {b:?}: {value} is not in {:?}", bounds[k]);
                let rounding = 1e-14 * (value.abs() + second.abs() + (x * y).abs()) + 1e-300;
                let change = slopes[k].slope * Interval::splat(other - x) + Interval::around(0.0, rounding);
                let is_continuous = second.is_finite() && slopes[k].slope.is_bounded();
                assert!(!is_continuous || change.contains(second - value), "slope {k} of {a:?}, {b:?}");
            }
        }
    }

    #[test]
    fn bounds_are_tight_and_tell_a_pole_from_what_is_nowhere_defined() {
        let (x, one) = (Interval { low: -2.0, high: 1.0 }, Interval::splat(1.0));
        let bump = one / (one + x.square());
        assert!((bump.low - 0.2).abs() < 1e-15 && (bump.high - 1.0).abs() < 1e-15);
        assert!((x.power(Interval::splat(3.0)).low + 8.0).abs() < 1e-13);
        assert_eq!((one / x, x.unary(Unary::Sqrt)), (Interval::unbounded(), Interval::unbounded()));
        assert!((one / (x - one - one).unary(Unary::Sqrt) * x).is_undefined());
        assert_eq!(Interval::splat(0.0) * Interval::unbounded(), Interval::<f64>::splat(0.0));
    }
}
