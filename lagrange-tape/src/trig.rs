//! Sine and cosine together, within 2 ulp, without a call or a branch on the quadrant.
//!
//! The argument is reduced to [-π/4, π/4] by fused multiply-adds against π/2 in three parts. The coefficients are the
//! minimax ones published with fdlibm.

use crate::Real;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// Beyond this the reduction loses digits, and the standard library takes over.
pub const LIMIT: f64 = 1e9;
/// Adding this rounds to an integer, which then stands in the lowest bits.
pub const SHIFT: f64 = 6_755_399_441_055_744.0;
pub const QUARTER_TURN: [f64; 3] = [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
pub const SINE: [f64; 6] = [
    -0.166_666_666_666_666_32,
    0.008_333_333_333_322_49,
    -0.000_198_412_698_298_579_5,
    2.755_731_370_707_006_8e-6,
    -2.505_076_025_340_686_3e-8,
    1.589_690_995_211_55e-10,
];
pub const COSINE: [f64; 6] = [
    0.041_666_666_666_666_6,
    -0.001_388_888_888_887_411,
    2.480_158_728_947_673e-5,
    -2.755_731_435_139_066_3e-7,
    2.087_572_321_298_175e-9,
    -1.135_964_755_778_819_5e-11,
];

/// A number whose lowest two bits are the quadrant, then the sine and cosine within that quadrant.
#[inline(always)]
pub fn reduced<T: Real>(x: T) -> (T, T, T) {
    let shifted = x.fma(T::splat(FRAC_2_PI), T::splat(SHIFT));
    let back = T::splat(SHIFT) - shifted;
    let r = back.fma(T::splat(QUARTER_TURN[0]), x);
    let r = back.fma(T::splat(QUARTER_TURN[1]), r);
    let r = back.fma(T::splat(QUARTER_TURN[2]), r);
    let z = r * r;
    let z2 = z * z;
    let sine = (r * z).fma(series(&SINE, z, z2), r);
    let cosine = z2.fma(series(&COSINE, z, z2), z.fma(T::splat(-0.5), T::splat(1.0)));
    (shifted, sine, cosine)
}

#[inline(always)]
fn series<T: Real>(c: &[f64; 6], z: T, z2: T) -> T {
    let low = z.fma(T::splat(c[1]), T::splat(c[0]));
    let middle = z.fma(T::splat(c[3]), T::splat(c[2]));
    let high = z.fma(T::splat(c[5]), T::splat(c[4]));
    z2.fma(z2.fma(high, middle), low)
}

#[inline(always)]
pub fn sin_cos(x: f64) -> (f64, f64) {
    if x.abs() > LIMIT {
        return far(x);
    }
    let (shifted, sine, cosine) = reduced(x);
    let (quadrant, sine, cosine) = (shifted.to_bits(), sine.to_bits(), cosine.to_bits());
    let swap = (sine ^ cosine) & (quadrant & 1).wrapping_neg();
    let sign = |quadrant: u64| (quadrant & 2) << 62;
    (f64::from_bits(sine ^ swap ^ sign(quadrant)), f64::from_bits(cosine ^ swap ^ sign(quadrant.wrapping_add(1))))
}

#[cold]
#[inline(never)]
fn far(x: f64) -> (f64, f64) {
    x.sin_cos()
}

#[cfg(test)]
mod tests {
    #[test]
    fn within_two_ulp_of_the_standard_library() {
        let mut random = crate::Random::new(1);
        for i in 0..200_000 {
            let near_zero = (i / 2) as f64 * std::f64::consts::FRAC_PI_2;
            let x = if i % 2 == 0 { random.between(-1.0, 1.0) * 10f64.powi(i % 28 / 2 - 2) } else { near_zero };
            let (sine, cosine) = super::sin_cos(x);
            assert!(sine.to_bits().abs_diff(x.sin().to_bits()) <= 2, "sin {x}");
            assert!(cosine.to_bits().abs_diff(x.cos().to_bits()) <= 2, "cos {x}");
        }
    }
}
