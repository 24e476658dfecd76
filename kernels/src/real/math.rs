//! Special functions from arithmetic alone, so that they run in SIMD lanes and agree between back ends.

use super::{Real, unroll};

/// `exp(-x)` for `x >= 0`, within 1e-13.
#[inline(always)]
pub fn decay<R: Real>(x: R) -> R {
    // A Taylor series for exp(-x/64), squared six times.
    const SERIES: [f64; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let t = x.at_most(40.0) * (-1.0 / 64.0);
    let mut y = x.constant(1.0 / 5040.0);
    unroll!(7, |n| y = y.mul_add(t, x.constant(SERIES[n])));
    y.square().square().square().square().square().square()
}

/// `tanh(x)` for `x >= 0`.
#[inline(always)]
pub fn tanh<R: Real>(x: R) -> R {
    let small = decay(x * 2.0);
    (-small + 1.0) / (small + 1.0)
}

/// `ln(x)` for `x` from 1 to 20, within 1e-9.
#[inline(always)]
pub fn logarithm<R: Real>(x: R) -> R {
    // Two halvings, then the series of the inverse hyperbolic tangent.
    let root = x.sqrt().sqrt();
    let z = (root - 1.0) / (root + 1.0);
    let mut sum = z.constant(1.0 / 19.0);
    unroll!(9, |n| sum = sum * z.square() + 1.0 / (17 - 2 * n) as f64);
    sum * z * 8.0
}

/// `ln(1 + exp(x))`: the greater of `x` and zero, with the corner rounded.
#[inline(always)]
pub fn softplus<R: Real>(x: R) -> R {
    let is_negative = x.below(0.0);
    R::select(is_negative, x.constant(0.0), x) + logarithm(decay(R::select(is_negative, -x, x)) + 1.0)
}

/// The greater of `x` and zero, with a parabola for the corner where `x` is within `width` of it.
#[inline(always)]
pub fn rounded_ramp<R: Real>(x: R, width: f64) -> R {
    R::select(x.below(width), (x + width).at_least(0.0).square() * (0.25 / width), x)
}

/// `atan(x)`, within 1e-12.
#[inline(always)]
pub fn arctangent<R: Real>(x: R) -> R {
    // Three halvings of the angle, then a Taylor series.
    let mut t = x.at_least(-1e15).at_most(1e15);
    unroll!(3, |_| t = t / ((t.square() + 1.0).sqrt() + 1.0));
    let mut sum = t.constant(1.0 / 17.0);
    unroll!(8, |n| sum = -sum * t.square() + 1.0 / (15 - 2 * n) as f64);
    sum * t * 8.0
}

/// Rises smoothly from 0 to 1 as `x` does, and is level outside.
#[inline(always)]
pub fn smooth_step<R: Real>(x: R) -> R {
    let x = x.at_least(0.0).at_most(1.0);
    x.square() * (x * -2.0 + 3.0)
}

/// `x^(-1/6)` for `x` from 1 to 2, to round-off.
#[inline(always)]
pub fn inverse_sixth_root<R: Real>(x: R) -> R {
    // The parabola through x = 1, 1.5 and 2, then Newton steps; the last alone gives the derivative.
    let t = x.frozen() - 1.0;
    let mut root = (t * 0.043_176 - 0.152_278).mul_add(t, x.constant(1.0));
    unroll!(3, |step| {
        let (z, x) = (root.frozen(), if step < 2 { x.frozen() } else { x });
        let sixth = (z.square() * z).square();
        root = z.mul_add((x * sixth - 1.0) * (-1.0 / 6.0), z);
    });
    root
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::real::Dual;

    #[test]
    fn decay_is_the_exponential() {
        for x in (0..2000).map(|n| f64::from(n) * 0.05) {
            assert!((decay(x) - (-x).exp()).abs() < 1e-13, "at {x}");
        }
    }

    #[test]
    fn the_logarithms_match_the_librarys() {
        for x in (0..=190).map(|n| 1.0 + f64::from(n) * 0.1) {
            assert!((logarithm(x) - x.ln()).abs() < 1e-9, "at {x}");
            assert!((softplus(x - 10.0) - (x - 10.0).exp().ln_1p()).abs() < 1e-9, "at {x}");
        }
    }

    #[test]
    fn the_tangents_match_the_librarys() {
        for x in (-300..300).map(|n| 1.05f64.powi(n)) {
            assert!((tanh(x) - x.tanh()).abs() < 1e-12 && (arctangent(-x) + x.atan()).abs() < 1e-12, "at {x}");
        }
    }

    #[test]
    fn the_root_and_its_slope_match_powf() {
        for x in (0..=100).map(|n| 1.0 + f64::from(n) * 0.01) {
            let root = inverse_sixth_root(Dual::new(x, 1.0));
            assert!((root.value - x.powf(-1.0 / 6.0)).abs() < 1e-15, "at {x}");
            assert!((root.tangent() + x.powf(-7.0 / 6.0) / 6.0).abs() < 1e-9, "at {x}");
        }
    }
}
