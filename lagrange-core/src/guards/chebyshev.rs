//! A function on a step, as a Chebyshev polynomial, and its roots.

use lagrange_tape::{Real, Unary};
use std::sync::LazyLock;

pub const DEGREE: usize = 8;

/// cos(jkπ/8), whose row 1 has the points from 1 down to −1.
static COSINES: LazyLock<[[f64; DEGREE + 1]; DEGREE + 1]> = LazyLock::new(|| {
    std::array::from_fn(|j| std::array::from_fn(|k| ((j * k) as f64 * std::f64::consts::PI / DEGREE as f64).cos()))
});

/// The k-th point from 0 to 1.
pub fn point(k: usize) -> f64 {
    (1.0 - COSINES[1][k]) / 2.0
}

/// The coefficients in x = 1 − 2 fraction.
#[inline(always)]
pub fn fit<T: Real>(values: &[T; DEGREE + 1]) -> [T; DEGREE + 1] {
    let (cosines, halved) = (&*COSINES, |k: usize| if k.is_multiple_of(DEGREE) { 0.5 } else { 1.0 });
    let mut c = [T::splat(0.0); DEGREE + 1];
    for (j, c) in c.iter_mut().enumerate() {
        for k in 0..=DEGREE {
            *c = *c + values[k] * T::splat(halved(k) * cosines[j][k]);
        }
        *c = *c * T::splat(halved(j) * 2.0 / DEGREE as f64);
    }
    c
}

/// Over the whole step.
pub fn mean(c: &[f64; DEGREE + 1]) -> f64 {
    (0..=DEGREE).step_by(2).map(|k| c[k] / (1.0 - (k * k) as f64)).sum()
}

/// The fraction of a peak, or of an end, and the value there. They hold where the third is positive: the fit then rises or
/// falls throughout, or bends one way, and so has no other peak.
#[inline(always)]
pub fn summit<T: Real>(c: &[T; DEGREE + 1]) -> (T, T, T) {
    let (zero, one, slope) = (T::splat(0.0), T::splat(1.0), derivative(c));
    let bend = derivative(&slope);
    let [mut is_monotone, mut is_bent] = [slope[0].unary(Unary::Abs), bend[0].unary(Unary::Abs) * T::splat(0.7)];
    for k in 1..DEGREE {
        (is_monotone, is_bent) = (is_monotone - slope[k].unary(Unary::Abs), is_bent - bend[k].unary(Unary::Abs));
    }
    let (mut fraction, mut change) = (T::splat(0.5), zero);
    for _ in 0..5 {
        let next = fraction + value(&slope, fraction) / (T::splat(2.0) * value(&bend, fraction));
        let next = zero.greater(one.lesser(next));
        (change, fraction) = ((next - fraction).unary(Unary::Abs), next);
    }
    let fraction = is_monotone.pick(zero, fraction);
    (fraction, value(c, fraction), is_monotone.greater(is_bent.pick(T::splat(1e-6) - change, zero)))
}

/// The fractions at which the fit turns, in order. Between two turns of its slope, the slope has at most one root.
pub fn turning_points(c: &[f64; DEGREE + 1]) -> Vec<f64> {
    let slope = derivative(c);
    if !(slope[0].abs() < slope[1..].iter().map(|c| c.abs()).sum()) {
        return Vec::new();
    }
    let at = |fraction: f64| value(&slope, fraction);
    let ends = [&[0.0], &turning_points(&slope)[..], &[1.0]].concat();
    let brackets = ends.windows(2).filter(|pair| (at(pair[0]) > 0.0) != (at(pair[1]) > 0.0));
    brackets.map(|pair| root(pair[0], pair[1], at(pair[0]), at(pair[1]), at).0).collect()
}

#[inline(always)]
fn derivative<T: Real>(c: &[T; DEGREE + 1]) -> [T; DEGREE + 1] {
    let mut slope = [T::splat(0.0); DEGREE + 1];
    for k in (1..=DEGREE).rev() {
        slope[k - 1] = slope[(k + 1).min(DEGREE)] + T::splat(2.0 * k as f64) * c[k];
    }
    slope[0] = slope[0] * T::splat(0.5);
    slope
}

/// By Clenshaw's recurrence.
#[inline(always)]
fn value<T: Real>(c: &[T; DEGREE + 1], fraction: T) -> T {
    let (x, mut last, mut before) = (T::splat(1.0) - T::splat(2.0) * fraction, T::splat(0.0), T::splat(0.0));
    for k in (1..=DEGREE).rev() {
        (last, before) = (c[k] + T::splat(2.0) * x * last - before, last);
    }
    c[0] + x * last - before
}

/// The Illinois method, down to rounding. Gives a point on the side of `b`, and the value there.
pub fn root(mut a: f64, mut b: f64, mut at_a: f64, mut at_b: f64, mut function: impl FnMut(f64) -> f64) -> (f64, f64) {
    let (mut kept, mut last) = (0, at_b);
    for round in 0..200 {
        let secant = a + (b - a) * at_a / (at_a - at_b);
        let middle = if secant > a && secant < b && round % 4 != 3 { secant } else { a + (b - a) / 2.0 };
        if middle <= a || middle >= b || b - a < 1e-18 || last == 0.0 {
            break;
        }
        let value = function(middle);
        if value == 0.0 || (value > 0.0) == (last > 0.0) {
            (b, at_b, last, at_a, kept) = (middle, value, value, if kept == 1 { at_a / 2.0 } else { at_a }, 1);
        } else {
            (a, at_a, at_b, kept) = (middle, value, if kept == -1 { at_b / 2.0 } else { at_b }, -1);
        }
    }
    (b, last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turning_points_are_where_a_fine_grid_turns() {
        let mut random = lagrange_tape::Random::new(1);
        for _ in 0..100 {
            let roots = [(); DEGREE].map(|()| random.between(-0.3, 1.3));
            let function = |x: f64| roots.iter().map(|root| x - root).product::<f64>();
            let grid: Vec<f64> = (-1..=10_001).map(|k| f64::from(k) / 1e4).collect();
            let rises = |a: f64, b: f64| function(b) > function(a);
            let turns: Vec<f64> =
                grid.windows(3).filter(|x| rises(x[0], x[1]) != rises(x[1], x[2])).map(|x| x[1]).collect();
            let found = turning_points(&fit(&std::array::from_fn(|k| function(point(k)))));
            assert!(found.len() == turns.len() && found.iter().zip(&turns).all(|(a, b)| (a - b).abs() <= 1e-4));
        }
    }
}
