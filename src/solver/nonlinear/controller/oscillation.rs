//! Telling a lift that goes up and down from one that is on its way to an answer.

use serde::{Deserialize, Serialize};

use crate::solver::results::Coefficients;

/// A lift oscillates if it ranges over this share of the force, and travels this many times its range.
pub const WIDE_RANGE: f64 = 0.05;
const PASSES: f64 = 2.5;

/// The lift over some steps in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiftRecord {
    /// The least, the greatest and the last.
    values: Option<[f64; 3]>,
    /// The sum of its changes' sizes.
    total_variation: f64,
    /// The greatest of lift and drag together.
    force: f64,
}

impl LiftRecord {
    pub fn add(&mut self, Coefficients { cl, cd, .. }: Coefficients) {
        if cl.hypot(cd).is_finite() {
            let [least, greatest, last] = self.values.unwrap_or([cl; 3]);
            self.values = Some([least.min(cl), greatest.max(cl), cl]);
            (self.total_variation, self.force) =
                (self.total_variation + (cl - last).abs(), self.force.max(cl.hypot(cd)));
        }
    }

    pub fn oscillates(&self) -> bool {
        let range = self.values.map_or(0.0, |[least, greatest, _]| greatest - least);
        range > WIDE_RANGE * self.force && self.total_variation > PASSES * range
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn oscillates(lift: fn(f64) -> f64) -> bool {
        let mut record = LiftRecord::default();
        (0..100).for_each(|step| record.add(Coefficients { cl: lift(step.into()), ..Coefficients::default() }));
        record.oscillates()
    }

    #[test]
    fn only_a_wide_range_that_is_crossed_again_and_again_is_an_oscillation() {
        assert!(oscillates(|step| 1.0 + 0.1 * (0.2 * step).sin()));
        assert!(!oscillates(|step| 1.0 + 0.01 * (0.2 * step).sin()));
        assert!(!oscillates(|step| 1.0 + (-0.02 * step).exp()));
        assert!(!oscillates(|step| 1.0 + (0.03 * step).sin()));
        assert!(!oscillates(|_| 0.0) && !oscillates(|_| f64::NAN));
    }
}
