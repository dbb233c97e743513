//! The hyperbolic functions that a tape lacks, in forms that neither cancel nor overflow.

use super::builder::{Builder, Value};
use lagrange_tape::{Binary, Unary};

pub fn coth(builder: &mut Builder, x: Value) -> Value {
    let (one, tanh) = (builder.number(1.0), builder.unary(Unary::Tanh, x));
    builder.div(one, tanh)
}

/// 2e/(1 + e²) for e = exp(−|x|). On both sides of 0 this is the same function, so there is no kink.
pub fn sech(builder: &mut Builder, x: Value) -> Value {
    let (one, falling) = (builder.number(1.0), builder.binary(Binary::Min, x, -x));
    let e = builder.unary(Unary::Exp, falling);
    let (twice, square) = (builder.add(e, e), builder.mul(e, e));
    let below = builder.add(one, square);
    builder.div(twice, below)
}

pub fn csch(builder: &mut Builder, x: Value) -> Value {
    let (sech, tanh) = (sech(builder, x), builder.unary(Unary::Tanh, x));
    builder.div(sech, tanh)
}

/// 2 asinh √((x − 1)/2)
pub fn acosh(builder: &mut Builder, x: Value) -> Value {
    let (one, half) = (builder.number(1.0), builder.number(0.5));
    let excess = builder.add(x, -one);
    let square = builder.mul(half, excess);
    let root = builder.unary(Unary::Sqrt, square);
    let angle = builder.unary(Unary::Asinh, root);
    builder.add(angle, angle)
}

/// asinh(x/√((1 − x)(1 + x)))
pub fn atanh(builder: &mut Builder, x: Value) -> Value {
    let one = builder.number(1.0);
    let (less, more) = (builder.add(one, -x), builder.add(one, x));
    let square = builder.mul(less, more);
    let root = builder.unary(Unary::Sqrt, square);
    let sinh = builder.div(x, root);
    builder.unary(Unary::Asinh, sinh)
}
