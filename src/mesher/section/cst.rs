//! Kulfan's class and shape transformation (CST), for a round nose and a pointed or blunt tail.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::least_squares::LeastSquares;
use super::{ROUNDING, Section, ShapeError};

const MOST_COEFFICIENTS: usize = 32;
const THICKEST_EDGE: f64 = 0.25;

/// Each surface is y = sqrt(x) (1 - x) S(x), where S is the Bernstein polynomial with the given coefficients, plus or
/// minus x times half the trailing edge's thickness.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cst {
    /// The upper surface's coefficients, from the nose to the tail: 1 to 32 numbers, the first positive.
    pub upper: Vec<f64>,
    /// The lower surface's coefficients, which are negative where it lies below the chord.
    pub lower: Vec<f64>,
    /// The height of a blunt trailing edge, in chords.
    #[serde(default)]
    pub trailing_edge_thickness: f64,
}

impl Cst {
    /// The least-squares fit to a section, about its chord line, with `count` coefficients (1 to 32) for each surface.
    pub fn fit(section: &Section, count: usize) -> Self {
        let count = count.clamp(1, MOST_COEFFICIENTS);
        let trailing_edge_thickness = section.trailing_edge_thickness();
        let mut problem = LeastSquares::new(count, count);
        for x in stations() {
            let terms: Vec<_> = bernstein(count, x).map(|term| class(x) * term).collect();
            let wedge = 0.5 * x * trailing_edge_thickness * DVec2::new(-1.0, 1.0);
            problem.add(0, &terms, DVec2::from(section.ordinates(x)) - wedge);
        }
        let (lower, upper) = problem.solve().into_iter().map(|pair| (pair.x, pair.y)).unzip();
        Self { upper, lower, trailing_edge_thickness }
    }

    /// The greatest difference from a section's ordinates, in chords.
    pub fn error(&self, section: &Section) -> f64 {
        let error = |x| DVec2::from(section.ordinates(x)) - DVec2::new(self.ordinate(-1.0, x), self.ordinate(1.0, x));
        stations().map(|x| error(x).abs().max_element()).fold(0.0, f64::max)
    }

    pub(super) fn check(&self) -> Result<(), ShapeError> {
        let (Self { upper, lower, .. }, edge) = (self, self.trailing_edge_thickness);
        let reason = if ![upper, lower].iter().all(|side| (1..=MOST_COEFFICIENTS).contains(&side.len())) {
            format!("`upper` and `lower` must each have 1 to {MOST_COEFFICIENTS} coefficients")
        } else if !(upper[0] > 0.0 && lower[0] < 0.0) {
            "a round nose needs a positive first coefficient in `upper`, and a negative one in `lower`".into()
        } else if edge != 0.0 && !(ROUNDING..=THICKEST_EDGE).contains(&edge) {
            format!("`trailing_edge_thickness` must be 0, or from {ROUNDING:e} to {THICKEST_EDGE} chords")
        } else {
            return Ok(());
        };
        Err(ShapeError::new(reason))
    }

    pub(super) fn point(&self, u: f64) -> DVec2 {
        // The blunter side starts more slowly, so that the curve passes the nose at one speed.
        let start = self.upper[0].min(-self.lower[0]) / self.side(u)[0].abs();
        let x = (u * (1.0 - (1.0 - start) * (1.0 - u.abs()))).powi(2);
        DVec2::new(x, self.ordinate(u, x))
    }

    /// The coefficients of the surface that has the sign of `side`.
    fn side(&self, side: f64) -> &[f64] {
        if side < 0.0 { &self.lower } else { &self.upper }
    }

    fn ordinate(&self, side: f64, x: f64) -> f64 {
        let coefficients = self.side(side);
        let shape: f64 = bernstein(coefficients.len(), x).zip(coefficients).map(|(term, weight)| term * weight).sum();
        class(x) * shape + (0.5 * x * self.trailing_edge_thickness).copysign(side)
    }
}

fn class(x: f64) -> f64 {
    x.sqrt() * (1.0 - x)
}

/// The `count` Bernstein polynomials of one degree.
fn bernstein(count: usize, x: f64) -> impl Iterator<Item = f64> {
    (0..count).scan(1.0, move |binomial, n| {
        let term = *binomial * x.powi(n as i32) * (1.0 - x).powi((count - 1 - n) as i32);
        *binomial *= (count - 1 - n) as f64 / (n + 1) as f64;
        Some(term)
    })
}

/// Parts of the chord, closer towards its ends.
pub(super) fn stations() -> impl Iterator<Item = f64> {
    const STEPS: u32 = 200;
    (1..STEPS).map(|step| (std::f64::consts::FRAC_PI_2 * f64::from(step) / f64::from(STEPS)).sin().powi(2))
}
