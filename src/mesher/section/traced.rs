//! The smooth curve through a file's points.

use glam::DVec2;

use super::contour::Contour;
use super::spline::{Spline, smooth};
use crate::mesher::spacing::bisect;

/// A chord line steeper than this, in degrees, is reported.
const NOTABLE_SLOPE: f64 = 1.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Traced {
    spline: Spline,
    /// The line of the file for each knot.
    lines: Vec<usize>,
    /// The spline's parameter at the leading edge, and its point there.
    nose: f64,
    origin: DVec2,
    chord: f64,
}

impl Traced {
    pub fn new(contour: &Contour) -> Self {
        let points: Vec<_> = contour.vertices.iter().map(|vertex| vertex.at).collect();
        let tail = points[0].midpoint(points[points.len() - 1]);
        let knots_from = |front| knots(&points, contour.nose, front, tail);
        let better_front = |front, _| {
            let spline = Spline::through(knots_from(front), points.clone());
            spline.at(leading_edge(&spline, contour.nose, tail)).0
        };
        let knots = knots_from((0..5).fold(points[contour.nose], better_front));
        let points = without_rounding(&knots, points, contour.resolution);
        let spline = Spline::through(knots, points);
        let nose = leading_edge(&spline, contour.nose, tail);
        let origin = spline.at(nose).0;
        let nose_up = -(tail - origin).to_angle().to_degrees();
        if nose_up.abs() > NOTABLE_SLOPE {
            tracing::warn!(
                "the airfoil's chord line is inclined to its file's x axis, from which alpha is measured: \
                the chord meets the stream at alpha {nose_up:+.2} degrees"
            );
        }
        let lines = contour.vertices.iter().map(|vertex| vertex.line).collect();
        Self { spline, lines, nose, origin, chord: origin.distance(tail) }
    }

    pub fn point(&self, u: f64) -> DVec2 {
        (self.spline.at(self.parameter(u)).0 - self.origin) / self.chord
    }

    pub fn line_near(&self, u: f64) -> usize {
        let (knots, t) = (self.spline.knots(), self.parameter(u));
        self.lines[knots.windows(2).take_while(|piece| piece[0].midpoint(piece[1]) < t).count()]
    }

    /// The spline's parameter, which runs from 0 to 1: a parabola in `u`.
    fn parameter(&self, u: f64) -> f64 {
        self.nose * (1.0 - u * u) + 0.5 * u * (1.0 + u)
    }
}

/// Knots from 0 to 1 that are even in the square root of x, as far as the nose is a parabola, and so trace a nose well
/// from few points. `nose` is the point nearest to `front`, which need only be near the leading edge.
fn knots(points: &[DVec2], nose: usize, front: DVec2, tail: DVec2) -> Vec<f64> {
    let chord = (tail - front).normalize();
    let side = |n: usize| if n == nose { chord.perp_dot(points[n] - front) } else { n as f64 - nose as f64 };
    let root = |n: usize| (points[n] - front).dot(chord).max(0.0).sqrt().copysign(side(n));
    let lower = (0..nose).rev().find(|&n| root(n) < -0.08).unwrap_or(0);
    let upper = (nose..points.len()).find(|&n| root(n) > 0.08).unwrap_or(points.len() - 1);
    let bluntness = chord.perp_dot(points[upper] - points[lower]) / (root(upper) - root(lower));
    let mut knots = vec![0.0];
    for n in 1..points.len() {
        let speed = (root(n - 1) + root(n)).hypot(bluntness).max(0.01);
        knots.push(knots[n - 1] + points[n - 1].distance(points[n]) / speed);
    }
    knots.iter().map(|knot| knot / knots[points.len() - 1]).collect()
}

/// The smoothest points that rounding to `resolution` explains: none moves across the curve by more than that unit, and
/// in the mean they move no more than rounding does.
fn without_rounding(knots: &[f64], points: Vec<DVec2>, resolution: f64) -> Vec<DVec2> {
    let is_explained = |smoothed: &Vec<DVec2>| {
        let across = |(three, point): (&[DVec2], &DVec2)| (three[2] - three[0]).normalize().perp_dot(three[1] - *point);
        let moves: Vec<_> = smoothed.windows(3).zip(&points[1..]).map(across).collect();
        let mean_square = moves.iter().map(|shift| shift * shift).sum::<f64>() / moves.len() as f64;
        mean_square < resolution * resolution / 12.0 && moves.iter().all(|shift| shift.abs() < resolution)
    };
    let trials = (-44..-6).map(|power| smooth(knots, &points, 2_f64.powi(power)));
    trials.take_while(is_explained).last().unwrap_or(points)
}

/// The parameter of the point furthest from the tail. If the file has a point about there, its author meant that one.
fn leading_edge(spline: &Spline, nearest: usize, tail: DVec2) -> f64 {
    let [before, knot, after] = [nearest - 1, nearest, nearest + 1].map(|n| spline.knots()[n]);
    let furthest = bisect(before, after, |t| {
        let (point, slope) = spline.at(t);
        (point - tail).dot(slope) < 0.0
    });
    if (furthest - knot).abs() < 0.3 * (knot - before).min(after - knot) { knot } else { furthest }
}
