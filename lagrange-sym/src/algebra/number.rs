//! The numbers that expressions are evaluated in: `f64` to sieve, and [`Big`] to decide.

use super::Fun;
use dashu_base::{Abs, BitTest, Sign};
use dashu_float::{FBig, round::mode::HalfEven};
use dashu_ratio::RBig;

/// What is undefined is not a number, as in `f64`. `bits` is the precision.
pub trait Number: Clone {
    fn from_f64(value: f64, bits: usize) -> Self;
    fn from_ratio(value: &RBig, bits: usize) -> Self;
    fn pi(bits: usize) -> Self;
    fn to_f64(&self) -> f64;
    /// About log₂ of the absolute value, also where `f64` would underflow.
    fn scale(&self) -> f64;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    fn power(&self, exponent: &Self) -> Self;
    fn apply(&self, fun: Fun) -> Self;
    fn atan2(&self, x: &Self) -> Self;

    fn is_above_zero(&self) -> bool {
        self.apply(Fun::Sign).to_f64() > 0.0
    }

    fn is_defined(&self) -> bool {
        self.scale() < f64::INFINITY
    }
}

impl Number for f64 {
    fn from_f64(value: f64, _: usize) -> f64 {
        value
    }

    fn from_ratio(value: &RBig, _: usize) -> f64 {
        value.to_f64().value()
    }

    fn pi(_: usize) -> f64 {
        std::f64::consts::PI
    }

    fn to_f64(&self) -> f64 {
        *self
    }

    fn scale(&self) -> f64 {
        self.abs().log2()
    }

    fn plus(&self, other: &f64) -> f64 {
        self + other
    }

    fn minus(&self, other: &f64) -> f64 {
        self - other
    }

    fn times(&self, other: &f64) -> f64 {
        self * other
    }

    fn over(&self, other: &f64) -> f64 {
        self / other
    }

    fn power(&self, exponent: &f64) -> f64 {
        self.powf(*exponent)
    }

    fn apply(&self, fun: Fun) -> f64 {
        match fun {
            Fun::Sin => self.sin(),
            Fun::Cos => self.cos(),
            Fun::Tan => self.tan(),
            Fun::Asin => self.asin(),
            Fun::Acos => self.acos(),
            Fun::Atan => self.atan(),
            Fun::Sinh => self.sinh(),
            Fun::Cosh => self.cosh(),
            Fun::Tanh => self.tanh(),
            Fun::Coth => self.tanh().recip(),
            Fun::Sech => self.cosh().recip(),
            Fun::Csch => self.sinh().recip(),
            Fun::Asinh => self.asinh(),
            Fun::Acosh => 2.0 * ((self - 1.0) / 2.0).sqrt().asinh(),
            Fun::Atanh => (self / ((1.0 - self) * (1.0 + self)).sqrt()).asinh(),
            Fun::Exp => self.exp(),
            Fun::Ln => self.ln(),
            Fun::Abs => f64::abs(*self),
            Fun::Sign if *self == 0.0 => 0.0,
            Fun::Sign => self.signum(),
            Fun::Arbitrary(..) => f64::NAN,
        }
    }

    fn atan2(&self, x: &f64) -> f64 {
        f64::atan2(*self, *x)
    }
}

type Float = FBig<HalfEven>;

/// A binary float of any precision. `None` is not a number: dashu would panic where that arises.
#[derive(Clone, Debug)]
pub struct Big(Option<Float>);

/// Beyond 2 to this power, a value counts as overflow. That bounds the work of any one operation.
const WIDEST: f64 = 1e6;

fn scale(value: &Float) -> f64 {
    let repr = value.repr();
    if repr.significand().is_zero() {
        f64::NEG_INFINITY
    } else {
        (repr.significand().bit_len() as isize + repr.exponent()) as f64
    }
}

fn is_zero(value: &Float) -> bool {
    value.repr().significand().is_zero()
}

impl Big {
    fn new(value: Option<Float>) -> Big {
        Big(value.filter(|value| is_zero(value) || scale(value).abs() < WIDEST))
    }

    fn with(&self, other: &Big, operation: impl Fn(&Float, &Float) -> Option<Float>) -> Big {
        Big::new(self.0.as_ref().zip(other.0.as_ref()).and_then(|(a, b)| operation(a, b)))
    }

    /// The same value, to be worked on in this precision.
    pub fn widened(&self, bits: usize) -> Big {
        Big(self.0.clone().map(|value| value.with_precision(bits).value()))
    }
}

impl Number for Big {
    fn from_f64(value: f64, bits: usize) -> Big {
        Big(Some(value).filter(|value| value.is_finite()).and_then(|value| Float::try_from(value).ok())).widened(bits)
    }

    fn from_ratio(value: &RBig, bits: usize) -> Big {
        let top = Big(Some(Float::from(value.numerator().clone()))).widened(bits);
        if value.denominator().is_one() {
            top
        } else {
            top.over(&Big(Some(Float::from(value.denominator().clone()))).widened(bits))
        }
    }

    fn pi(bits: usize) -> Big {
        Big(Some(Float::pi(bits)))
    }

    fn to_f64(&self) -> f64 {
        self.0.as_ref().map_or(f64::NAN, |value| value.to_f64().value())
    }

    fn scale(&self) -> f64 {
        self.0.as_ref().map_or(f64::NAN, scale)
    }

    fn plus(&self, other: &Big) -> Big {
        self.with(other, |a, b| Some(a + b))
    }

    fn minus(&self, other: &Big) -> Big {
        self.with(other, |a, b| Some(a - b))
    }

    fn times(&self, other: &Big) -> Big {
        self.with(other, |a, b| Some(a * b))
    }

    fn over(&self, other: &Big) -> Big {
        self.with(other, |a, b| (!is_zero(b)).then(|| a / b))
    }

    fn power(&self, exponent: &Big) -> Big {
        let size = exponent.to_f64();
        let root = Big::with(self, exponent, |base, exponent| {
            if is_zero(base) {
                return (size > 0.0).then(|| base.clone());
            }
            let in_range = size.abs() * (scale(base).abs() + 1.0) < WIDEST;
            let halves = exponent.repr().exponent();
            match base.sign() {
                _ if !in_range => None,
                _ if halves >= 0 => Some(base.clone()),
                Sign::Negative => None,
                _ if halves == -1 => Some(base.sqrt()),
                _ => Some(base.powf(exponent)),
            }
        });
        let mut count = match exponent.0.as_ref().map(|exponent| exponent.repr().exponent()) {
            Some(0..) if root.scale().is_finite() => size.abs() as u64,
            Some(-1) if root.scale().is_finite() => (2.0 * size.abs()) as u64,
            _ => return root,
        };
        let one = Big::from_f64(1.0, root.0.as_ref().map_or(0, Float::precision));
        let (mut product, mut square) = (one.clone(), root);
        while count > 0 {
            product = if count & 1 == 1 { product.times(&square) } else { product };
            count /= 2;
            square = if count > 0 { square.times(&square) } else { square };
        }
        if size < 0.0 { one.over(&product) } else { product }
    }

    fn apply(&self, fun: Fun) -> Big {
        let Some(x) = &self.0 else { return Big(None) };
        let like = |value: f64| Big::from_f64(value, x.precision());
        if is_zero(x) && fun != Fun::Acos {
            return like(0.0.apply(fun));
        }
        let within_one = || x.clone().abs() <= Float::ONE;
        Big::new(match fun {
            Fun::Sin | Fun::Cos | Fun::Tan if scale(x) > 1024.0 => None,
            Fun::Exp | Fun::Sinh | Fun::Cosh if scale(x) > 19.0 => None,
            Fun::Tanh if scale(x) > 19.0 => return self.apply(Fun::Sign),
            Fun::Sin => Some(x.sin()),
            Fun::Cos => Some(x.cos()),
            Fun::Tan => return self.apply(Fun::Sin).over(&self.apply(Fun::Cos)),
            Fun::Asin => within_one().then(|| x.asin()),
            Fun::Acos => within_one().then(|| x.acos()),
            Fun::Atan => Some(x.atan()),
            Fun::Sinh => Some(x.sinh()),
            Fun::Cosh => Some(x.cosh()),
            Fun::Tanh => Some(x.tanh()),
            Fun::Coth => return like(1.0).over(&self.apply(Fun::Tanh)),
            Fun::Sech => return like(1.0).over(&self.apply(Fun::Cosh)),
            Fun::Csch => return like(1.0).over(&self.apply(Fun::Sinh)),
            Fun::Asinh => Some(x.asinh()),
            Fun::Acosh => (*x >= Float::ONE).then(|| x.acosh()),
            Fun::Atanh => (x.clone().abs() < Float::ONE).then(|| x.atanh()),
            Fun::Exp => Some(x.exp()),
            Fun::Ln => (x.sign() == Sign::Positive).then(|| x.ln()),
            Fun::Abs => Some(x.clone().abs()),
            Fun::Sign => return like(if x.sign() == Sign::Positive { 1.0 } else { -1.0 }),
            Fun::Arbitrary(..) => None,
        })
    }

    fn atan2(&self, x: &Big) -> Big {
        self.with(x, |y, x| (!is_zero(y) || !is_zero(x)).then(|| y.atan2(x)))
    }
}
