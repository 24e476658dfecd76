//! How coarsely a file's coordinates are rounded, and the smooth points that round to them.

use glam::DVec2;

use super::least_squares::LeastSquares;
use super::table::Vertex;

/// The coarsest rounding that is smoothed away, in chords. Coordinates with fewer digits are taken to be exact.
const COARSEST: f64 = 1.5e-3;
/// Ordinates with more decimals than this are exact.
const MOST_DECIMALS: i32 = 9;
/// The weight that holds a point in its place.
const PINNED: f64 = 1e6;
/// The most times that weights are raised for one stiffness.
const REWEIGHTINGS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rounding {
    /// The unit of the last digit that most ordinates have, over the section's width; zero if they are exact.
    pub unit: f64,
    /// The same in the file's own units.
    digit: f64,
}

impl Rounding {
    /// Tables often give a digit more at the nose, and are padded with zeros, so the digits are those of two thirds of
    /// the different ordinates. They may be digits of the chord, in a table that was scaled after it was rounded.
    pub fn of(vertices: &[Vertex], width: f64) -> Self {
        let mut ordinates: Vec<_> = vertices.iter().map(|vertex| vertex.at.y).collect();
        ordinates.sort_by(f64::total_cmp);
        ordinates.dedup();
        let is_usual =
            |&digit: &f64| 3 * ordinates.iter().filter(|&&y| is_multiple(y, digit)).count() >= 2 * ordinates.len();
        let digit_in = |scale: f64| (0..=MOST_DECIMALS).map(|decimals| scale * 0.1_f64.powi(decimals)).find(is_usual);
        let digits = [1.0, width].into_iter().filter_map(digit_in);
        let digit = digits.filter(|digit| digit / width < COARSEST).fold(0.0, f64::max);
        Self { unit: digit / width, digit }
    }

    /// The unit for one ordinate of the file, which is finer if it has more digits than the rest.
    pub fn unit_of(&self, ordinate: f64) -> f64 {
        if is_multiple(ordinate, self.digit) { self.unit } else { 0.1 * self.unit }
    }
}

fn is_multiple(value: f64, digit: f64) -> bool {
    (value / digit - (value / digit).round()).abs() < 1e-3
}

/// The smoothest points that rounding explains. Each stays within half its unit in x and y, as measured across the
/// curve, and in the mean they move no more than rounding moves them. The two ends stay.
///
/// The stiffness is raised step by step. A point that it pulls too far gets more weight, so that a corner or a tight
/// bend holds its own neighbourhood and not the whole curve.
pub(super) fn smoothed(knots: &[f64], points: &[DVec2], units: &[f64]) -> Vec<DVec2> {
    let (mut best, last) = (points.to_vec(), points.len() - 1);
    if units.contains(&0.0) {
        return best;
    }
    let coarsest = units.iter().copied().fold(0.0, f64::max);
    let mut weights: Vec<_> = units.iter().map(|unit| coarsest / unit).collect();
    (weights[0], weights[last]) = (PINNED, PINNED);
    for stiffness in (-88..-12).map(|power| 2_f64.sqrt().powi(power)) {
        let within_bounds = (0..REWEIGHTINGS).find_map(|_| {
            let trial = whittaker(knots, points, &weights, stiffness);
            let (mut fits, mut squares) = (true, 0.0);
            for n in 1..last {
                let normal = tangent(knots, &trial, n).perp();
                let shift = normal.dot(trial[n] - points[n]).abs() / units[n];
                let excess = shift / (0.5 * normal.abs().element_sum());
                if excess > 1.0 {
                    (fits, weights[n]) = (false, (1.1 * excess * weights[n]).min(PINNED));
                }
                squares += shift * shift;
            }
            fits.then_some((trial, squares / (last - 1) as f64))
        });
        match within_bounds {
            Some((trial, mean_square)) if mean_square < 1.0 / 12.0 => best = trial,
            _ => break,
        }
    }
    best
}

/// The direction at an inner point of the parabola through it and its neighbours.
fn tangent(knots: &[f64], points: &[DVec2], n: usize) -> DVec2 {
    let (before, after) = (knots[n] - knots[n - 1], knots[n + 1] - knots[n]);
    ((points[n] - points[n - 1]) * after / before + (points[n + 1] - points[n]) * before / after).normalize()
}

/// Whittaker's smoother: the points that best balance their weighted moves against `stiffness` times their third
/// derivative.
fn whittaker(knots: &[f64], points: &[DVec2], weights: &[f64], stiffness: f64) -> Vec<DVec2> {
    let last = points.len() - 1;
    let mut problem = LeastSquares::new(last + 1, 4);
    for (n, (&point, &weight)) in points.iter().zip(weights).enumerate() {
        problem.add(n, &[weight], weight * point);
        if let Some(four) = knots.get(n..n + 4) {
            let product = |a: usize| (0..4).filter(|&b| b != a).map(|b| four[a] - four[b]).product::<f64>();
            let weight = stiffness * (four[3] - four[0]).sqrt();
            problem.add(n, &[0, 1, 2, 3].map(|a| weight / product(a)), DVec2::ZERO);
        }
    }
    let mut smoothed = problem.solve();
    (smoothed[0], smoothed[last]) = (points[0], points[last]);
    smoothed
}
