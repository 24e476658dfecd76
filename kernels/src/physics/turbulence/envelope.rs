//! The growth of the amplification factor in a laminar boundary layer: Drela's envelope of the most amplified
//! Tollmien-Schlichting waves, in the local form of AFT2019b (Coder, AIAA 2019-0039).

use std::f64::consts::LN_10;

use crate::real::Real;
use crate::real::math::{decay, logarithm, rounded_ramp, smooth_step, tanh};

/// The limits on the shape factor, each with the range over which it is rounded.
const LEAST_SHAPE_FACTOR: (f64, f64) = (2.2, 0.2);
const GREATEST_SHAPE_FACTOR: (f64, f64) = (20.0, 5.0);

/// The estimate of the integral shape factor H12 from the local one.
#[inline(always)]
pub fn shape_factor<R: Real>(local: R) -> R {
    let ((least, low_width), (greatest, high_width)) = (LEAST_SHAPE_FACTOR, GREATEST_SHAPE_FACTOR);
    let bounded = rounded_ramp(local * 0.26 + (2.4 - least), low_width) + least;
    -rounded_ramp(-bounded + greatest, high_width) + greatest
}

/// The amplification factor's rate of growth, over the vorticity. Growth sets in smoothly while the strain's Reynolds
/// number `re_v` rises from half its critical value to one and a half times it.
#[inline(always)]
pub fn growth<R: Real>(h: R, re_v: R) -> R {
    let inverse = (h - 1.0).recip();
    let over_critical = re_v * ((h * 0.4036 - 2.5394) * h + 4.3273) * decay(log10_of_critical_re_theta(h) * LN_10);
    let (l, m_times_l) = ((h * 6.54 - 14.07) / h.square(), (h - 4.0).square() * inverse * 0.058 - 0.068);
    let f_growth = h * inverse * 2.4 * (l + m_times_l) * 0.5;
    smooth_step(over_critical - 0.5) * f_growth * slope_by_re_theta(h)
}

#[inline(always)]
fn log10_of_critical_re_theta<R: Real>(h: R) -> R {
    let argument = (h - 1.0).recip() * 14.0 - 9.24;
    let is_negative = argument.below(0.0);
    let size = tanh(R::select(is_negative, -argument, argument));
    R::select(is_negative, -size, size) * 0.7 + decay(logarithm(h - 1.0) * 0.43) * 2.492 + 0.62
}

#[inline(always)]
fn slope_by_re_theta<R: Real>(h: R) -> R {
    (h - 1.0) * 0.028 - decay(((h - 1.0).recip() * 3.87 - 2.52).square()) * 0.0345
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_envelope_of_blasius_profile_reaches_9_at_a_reynolds_number_of_2_8_million() {
        let re_theta = 10f64.powf(log10_of_critical_re_theta(2.59)) + 9.0 / slope_by_re_theta(2.59);
        assert!(((re_theta / 0.664).powi(2) / 2.8e6 - 1.0).abs() < 0.02, "{re_theta}");
    }

    #[test]
    fn away_from_its_switches_the_growth_is_the_published_one() {
        for local in (0..=48).map(f64::from) {
            let h: f64 = 0.26 * local + 2.4;
            let l = (6.54 * h - 14.07) / (h * h);
            let m = (0.058 * (h - 4.0).powi(2) / (h - 1.0) - 0.068) / l;
            let slope = 0.028 * (h - 1.0) - 0.0345 * (-(3.87 / (h - 1.0) - 2.52).powi(2)).exp();
            let critical = 10f64.powf(0.7 * (14.0 / (h - 1.0) - 9.24).tanh() + 2.492 / (h - 1.0).powf(0.43) + 0.62)
                / (0.4036 * h * h - 2.5394 * h + 4.3273);
            let published = 2.4 * h / (h - 1.0) * 0.5 * (1.0 + m) * l * slope;
            for (share, factor) in [(0.49, 0.0), (1.0, 0.5), (1.51, 1.0)] {
                assert!((growth(shape_factor(local), share * critical) / published - factor).abs() < 1e-7, "at {h}");
            }
        }
        assert!((shape_factor(-5.0) - 2.2).abs() < 1e-14 && shape_factor(1e9) == 20.0);
    }
}
