//! Keeps the two surfaces apart at a cusp, where rounding and interpolation make them touch or cross.

/// The least thickness grows with this slope from the trailing edge, up to so many chords.
const LEAST_SLOPE: f64 = 1e-3;
const LEAST_THICKNESS: f64 = 1e-5;
/// Thickness is tested at distances from the edge that fall by this ratio, from 0.3 chords to under 1e-6.
const RATIO: f64 = 0.9;
const TESTS: i32 = 125;

/// The thickness `slope s (1 - s / length)^3` that is added at a distance `s` from the trailing edge, in chords.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Opening {
    slope: f64,
    length: f64,
}

impl Opening {
    /// The opening that a tail needs, if it needs one and that adds no more than `limit`. `thickness` takes the distance
    /// from the edge.
    pub fn new(thickness: impl Fn(f64) -> f64, limit: f64) -> Option<Self> {
        let lack = |s: f64| (s, (LEAST_SLOPE * s).min(LEAST_THICKNESS) - thickness(s));
        let lacks: Vec<_> = (0..TESTS).map(|n| lack(0.3 * RATIO.powi(n))).filter(|test| test.1 > 0.0).collect();
        let unit = Self { slope: 1.0, length: 3.0 * lacks.first()?.0 };
        let opening = Self { slope: lacks.iter().map(|&(s, lack)| lack / unit.at(s)).fold(0.0, f64::max), ..unit };
        (opening.at(0.25 * opening.length) <= limit).then_some(opening)
    }

    pub fn at(&self, s: f64) -> f64 {
        self.slope * s.max(0.0) * (1.0 - s / self.length).max(0.0).powi(3)
    }
}
