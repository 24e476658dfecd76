//! Following a lift curve from attached flow, to a target or to the first peak before it.
//!
//! This is natural-parameter continuation in the angle of attack. It sees only angles and lifts, and says what to solve next.

use serde::{Deserialize, Serialize};

use crate::solver::results::LiftPeak;

/// In degrees: how closely a peak is bracketed, the first step, the longest, and the most of all steps together.
const RESOLUTION: f64 = 0.25;
const FIRST_STEP: f64 = 1.0;
const LONGEST_STEP: f64 = 3.0;
const FARTHEST: f64 = 60.0;
/// An interval over which the curve's slope is under this share of the last one's may hide a peak.
const BEND: f64 = 0.5;

/// The points of the curve that have been solved for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiftCurve {
    target: f64,
    /// The angle at which the curve is first sampled.
    origin: f64,
    /// From the origin towards the target.
    samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    alpha: f64,
    /// Nothing if no steady flow was found.
    cl: Option<f64>,
    /// The degrees from the sample that its solve started from.
    step: f64,
}

/// What to solve next. `from` is the angle of the sample to start from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trial {
    /// The flow at this angle, from the free stream.
    Origin(f64),
    /// The flow at another angle.
    Sample { alpha: f64, from: f64 },
    /// The flow that has the target lift, which lies between two samples, at about `alpha`.
    Root { alpha: f64, from: f64, to: f64 },
    /// The target is out of reach.
    Peak(LiftPeak),
}

impl Trial {
    /// Whether the step is so short that a failure would be taken for the end of the curve.
    pub fn is_decisive(self) -> bool {
        !matches!(self, Self::Sample { alpha, from } if is_wide(alpha - from))
    }
}

impl LiftCurve {
    pub fn new(target: f64, origin: f64) -> Self {
        Self { target, origin, samples: Vec::new() }
    }

    /// Takes the lift of the last [trial](Self::next), or nothing if it found no steady flow. An origin with a separated
    /// flow may lie beyond the stall, so zero takes its place. Says whether the curve can be followed on.
    pub fn add(&mut self, cl: Option<f64>, is_separated: bool) -> bool {
        match self.next() {
            Trial::Origin(alpha) if alpha != 0.0 && (is_separated || cl.is_none()) => self.origin = 0.0,
            Trial::Origin(alpha) if cl.is_some() => self.samples.push(Sample { alpha, cl, step: 0.0 }),
            Trial::Sample { alpha, from } => {
                self.samples.retain(|sample| sample.alpha != alpha);
                let place = self.samples.partition_point(|sample| self.direction() * (alpha - sample.alpha) > 0.0);
                self.samples.insert(place, Sample { alpha, cl, step: alpha - from });
            }
            _ => return false,
        }
        true
    }

    /// 1 if the lift must rise from the origin's, and -1 if it must fall.
    pub fn direction(&self) -> f64 {
        self.samples.first().and_then(|origin| origin.cl).map_or(1.0, |cl| 1f64.copysign(self.target - cl))
    }

    pub fn next(&self) -> Trial {
        let Some(&Sample { alpha, cl: Some(cl), .. }) = self.samples.first() else { return Trial::Origin(self.origin) };
        let (direction, bisect) =
            (self.direction(), |from: f64, to: f64| Trial::Sample { alpha: (from + to) / 2.0, from });
        // The last point of the rising curve; and the width and slope of the interval before it.
        let (mut last, mut before) = ((alpha, cl), None::<(f64, f64)>);
        for sample in &self.samples[1..] {
            let width = sample.alpha - last.0;
            let Some(cl) = sample.cl.filter(|cl| direction * (cl - last.1) > 0.0) else {
                let earlier = before.map_or(0.0, |(width, _)| width);
                return match () {
                    () if is_wide(width) && width.abs() >= earlier.abs() => bisect(last.0, sample.alpha),
                    () if is_wide(earlier) => bisect(last.0 - earlier, last.0),
                    // A long step may have missed the branch that a short one stays on.
                    () if is_wide(sample.step) => Trial::Sample { alpha: sample.alpha, from: last.0 },
                    () => Trial::Peak(LiftPeak { alpha: last.0, cl: last.1, lift_falls: sample.cl.is_some() }),
                };
            };
            let slope = (cl - last.1) / width;
            if before.is_some_and(|(_, earlier)| slope < BEND * earlier) && is_wide(width / 2.0) {
                return bisect(last.0, sample.alpha);
            } else if direction * (cl - self.target) >= 0.0 {
                return Trial::Root { alpha: last.0 + (self.target - last.1) / slope, from: last.0, to: sample.alpha };
            }
            (last, before) = ((sample.alpha, cl), Some((width, slope)));
        }
        if (last.0 - self.origin).abs() >= FARTHEST {
            return Trial::Peak(LiftPeak { alpha: last.0, cl: last.1, lift_falls: false });
        }
        // A step aims a little past the target, so as to bracket it.
        let step = before.map_or(FIRST_STEP, |(width, slope)| {
            ((self.target - last.1).abs() / slope + RESOLUTION).min(2.0 * width.abs()).min(LONGEST_STEP)
        });
        Trial::Sample { alpha: last.0 + direction * step, from: last.0 }
    }
}

fn is_wide(degrees: f64) -> bool {
    degrees.abs() > RESOLUTION * (1.0 + 1e-9)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How the search ends on a curve, and the samples that it takes.
    fn follow(curve: impl Fn(f64) -> Option<f64>, target: f64, origin: f64) -> (Trial, usize) {
        let mut search = LiftCurve::new(target, origin);
        for count in 0..100 {
            match search.next() {
                Trial::Origin(alpha) | Trial::Sample { alpha, .. } => {
                    assert!(search.add(curve(alpha), alpha.abs() > 12.0))
                }
                end => return (end, count),
            }
        }
        panic!("the search does not end: {search:?}");
    }

    /// Odd in the angle. It bends over `fallback` degrees to its peak at `stall`, drops, and then rises far beyond the peak.
    fn stalling(stall: f64, fallback: f64, drop: f64) -> impl Fn(f64) -> f64 {
        move |alpha| {
            let rising = |at: f64| 0.11 * (at - (at - stall + fallback).max(0.0).powi(2) / (2.0 * fallback));
            let past = alpha.abs() - stall;
            let stalled = rising(stall) * (1.0 - drop * past.min(1.0)) + 0.04 * (past - 4.0).max(0.0);
            alpha.signum() * if past <= 0.0 { rising(alpha.abs()) } else { stalled }
        }
    }

    #[test]
    fn seeded_curves_give_the_root_before_the_first_peak_or_else_that_peak() {
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..2000 {
            let (stall, sign) = (4.0 + 14.0 * random.f64(), if random.bool() { 1.0 } else { -1.0 });
            let curve = stalling(stall, 0.1 + 0.5 * stall * random.f64(), 0.03 + 0.3 * random.f64());
            let (peak, origin) = (curve(stall), if random.bool() { 0.0 } else { 25.0 });
            let (end, count) = follow(|alpha| Some(curve(alpha)), sign * peak * 0.97 * random.f64(), origin);
            assert!(matches!(end, Trial::Root { from, .. } if from.abs() < stall) && count <= 18, "{end:?} in {count}");
            let (end, count) = follow(|alpha| Some(curve(alpha)), sign * peak * (1.01 + random.f64()), origin);
            let is_near = |found: LiftPeak| (sign * found.alpha - stall).abs() <= RESOLUTION && found.lift_falls;
            assert!(matches!(end, Trial::Peak(found) if is_near(found)) && count <= 24, "{end:?} in {count}: {stall}");
        }
    }

    #[test]
    fn a_curve_ends_where_no_steady_flow_is_found() {
        let (end, _) = follow(|alpha| (alpha < 9.1).then_some(0.1 * alpha), 2.0, 0.0);
        assert!(matches!(end, Trial::Peak(peak) if (8.85..9.1).contains(&peak.alpha) && !peak.lift_falls), "{end:?}");
        let mut search = LiftCurve::new(1.0, 3.0);
        assert!(search.add(None, false) && search.next() == Trial::Origin(0.0) && !search.add(None, false));
    }

    #[test]
    fn a_lift_that_never_peaks_is_not_followed_for_ever() {
        let (end, _) = follow(|alpha| Some(1e-3 * alpha), 1.0, 0.0);
        assert!(matches!(end, Trial::Peak(peak) if peak.alpha >= FARTHEST && !peak.lift_falls), "{end:?}");
    }
}
