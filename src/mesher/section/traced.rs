//! The smooth curve through a file's points.

use glam::DVec2;

use super::contour::Contour;
use super::placement::{Drawing, Placement};
use super::rounding::smoothed;
use super::spline::Spline;
use crate::mesher::spacing::bisect;
use crate::mesher::stretch::sample;

/// A level point within this of the leading edge, in chords, starts the chord. On a cambered nose the two differ.
const LEVEL_NOSE: f64 = 0.03;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Traced {
    spline: Spline,
    /// The line of the file for each knot.
    lines: Vec<usize>,
    /// The spline's parameter at the leading edge.
    nose: f64,
    /// In the spline's coordinates.
    pub placement: Placement,
    /// The unit of the file's last digit, in chords.
    pub resolution: f64,
}

impl Traced {
    pub fn new(contour: &Contour) -> Self {
        let in_file = |at: DVec2| contour.origin + contour.width * at;
        let points: Vec<_> = contour.vertices.iter().map(|vertex| vertex.at).collect();
        let tail = points[0].midpoint(points[points.len() - 1]);
        let is_symmetric = contour.is_symmetric();
        let knots_from = |front| knots(&points, contour.nose, front, tail);
        let better_front = |front, _| {
            let spline = Spline::through(knots_from(front), points.clone());
            spline.at(leading_edge(&spline, tail)).0
        };
        let mut knots = knots_from((0..5).fold(points[contour.nose], better_front));
        if is_symmetric {
            knots = knots.iter().zip(knots.iter().rev()).map(|(knot, twin)| knot.midpoint(1.0 - twin)).collect();
        }
        let units: Vec<_> = points.iter().map(|&at| contour.rounding.unit_of(in_file(at).y)).collect();
        let mut smooth = smoothed(&knots, &points, &units);
        if is_symmetric {
            let mean = |(own, twin): (&DVec2, &DVec2)| own.midpoint(DVec2::new(twin.x, 2.0 * tail.y - twin.y));
            smooth = smooth.iter().zip(smooth.iter().rev()).map(mean).collect();
        }
        let spline = Spline::through(knots, smooth);
        let nose = if is_symmetric { 0.5 } else { leading_edge(&spline, tail) };

        let at = |u: f64| spline.at(parameter(nose, u)).0;
        let camber_line = sample(32, |u| in_file(at(u).midpoint(at(-u))));
        let is_level = |point: &&DVec2| (point.y - tail.y).abs() < 1e-9 && point.distance(at(0.0)) < LEVEL_NOSE;
        let drawing = Drawing {
            nose: in_file(at(0.0)),
            tail: in_file(tail),
            level_nose: points.iter().filter(is_level).min_by(|a, b| a.x.total_cmp(&b.x)).map(|&at| in_file(at)),
            camber_length: camber_line.windows(2).map(|edge| edge[0].distance(edge[1])).sum(),
        };
        let Placement { origin, chord, keeps_axes } = drawing.placement();
        let (origin, chord) = ((origin - contour.origin) / contour.width, chord / contour.width);
        let lines = contour.vertices.iter().map(|vertex| vertex.line).collect();
        let placement = Placement { origin, chord, keeps_axes };
        Self { spline, lines, nose, placement, resolution: contour.rounding.unit }
    }

    pub fn point(&self, u: f64) -> DVec2 {
        (self.spline.at(parameter(self.nose, u)).0 - self.placement.origin) / self.placement.chord
    }

    pub fn line_near(&self, u: f64) -> usize {
        let (knots, t) = (self.spline.knots(), parameter(self.nose, u));
        self.lines[knots.windows(2).take_while(|piece| piece[0].midpoint(piece[1]) < t).count()]
    }
}

/// The spline's parameter, which runs from 0 through `nose` to 1: a parabola in `u`.
fn parameter(nose: f64, u: f64) -> f64 {
    nose * (1.0 - u * u) + 0.5 * u * (1.0 + u)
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

/// The parameter of the point furthest from the tail. If the file has a point about there, its author meant that one.
fn leading_edge(spline: &Spline, tail: DVec2) -> f64 {
    let distance = |n: usize| spline.at(spline.knots()[n]).0.distance(tail);
    let nearest = (1..spline.knots().len() - 1).max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(1);
    let [before, knot, after] = [nearest - 1, nearest, nearest + 1].map(|n| spline.knots()[n]);
    let furthest = bisect(before, after, |t| {
        let (point, slope) = spline.at(t);
        (point - tail).dot(slope) < 0.0
    });
    if (furthest - knot).abs() < 0.3 * (knot - before).min(after - knot) { knot } else { furthest }
}
