//! Round numbers. A point is made of them where it can be: they are exact, and a reader can check them.

use crate::algebra::{Ball, Number};
use dashu_ratio::RBig;
use std::f64::consts::PI;

/// To this many significant digits.
pub fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

fn decimal(value: f64, digits: usize) -> Option<RBig> {
    let text = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = text.split_once('e')?;
    let (whole, exponent) = (mantissa.replace('.', "").parse::<i64>().ok()?, exponent.parse::<isize>().ok()?);
    Some(RBig::from(whole) * RBig::from(10).pow(exponent + 1 - digits as isize))
}

/// A simple fraction, a simple multiple of π or a short decimal, within this share of the value.
pub fn nearest(value: f64, tolerance: f64, bits: usize) -> Option<Ball> {
    let is_close = |other: f64| (other - value).abs() <= tolerance * value.abs();
    let fraction = |unit: f64, bottom: u8| {
        let top = (value / unit * f64::from(bottom)).round();
        (top.abs() <= 100.0 && is_close(top * unit / f64::from(bottom)))
            .then(|| RBig::from_parts((top as i64).into(), bottom.into()))
    };
    let rational = |ratio: RBig| Ball::from_ratio(&ratio, bits);
    let simple = [1, 2, 3, 4, 6, 7, 9, 12].into_iter().find_map(|bottom| {
        fraction(1.0, bottom).map(rational).or_else(|| Some(Ball::times_pi(fraction(PI, bottom)?, bits)))
    });
    simple.or_else(|| {
        decimal(value, [4, 12].into_iter().find(|&digits| is_close(to_digits(value, digits)))?).map(rational)
    })
}

/// The round number that a value stands for, if it is one to its last digits.
pub fn meant(value: f64, bits: usize) -> Option<Ball> {
    nearest(value, 8.0 * f64::EPSILON, bits)
}
