//! Cubic splines through points in a plane.

use glam::DVec2;

use super::least_squares::LeastSquares;

/// An end piece this many times as long as the next would swing wide if it continued that one's cubic.
const LONG_END: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spline {
    knots: Vec<f64>,
    points: Vec<DVec2>,
    /// The second derivatives at the knots.
    bends: Vec<DVec2>,
}

impl Spline {
    /// The spline whose first two pieces are one cubic, as are its last two; but a long end piece has no curvature at
    /// its end. It needs at least four points.
    pub fn through(knots: Vec<f64>, points: Vec<DVec2>) -> Self {
        let last = knots.len() - 1;
        let mut problem = LeastSquares::new(last + 1, 3);
        for n in 1..last {
            let (before, after) = (knots[n] - knots[n - 1], knots[n + 1] - knots[n]);
            let turn = (points[n + 1] - points[n]) / after - (points[n] - points[n - 1]) / before;
            problem.add(n - 1, &[before, 2.0 * (before + after), after], 6.0 * turn);
            if n == 1 && before > LONG_END * after {
                problem.add(0, &[before], DVec2::ZERO);
            } else if n == last - 1 && after > LONG_END * before {
                problem.add(last, &[after], DVec2::ZERO);
            } else if n == 1 || n == last - 1 {
                problem.add(n - 1, &[after, -before - after, before], DVec2::ZERO);
            }
        }
        Self { knots, points, bends: problem.solve() }
    }

    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The point at `t`, and the derivative there.
    pub fn at(&self, t: f64) -> (DVec2, DVec2) {
        let n = self.knots[1..self.knots.len() - 1].partition_point(|&knot| knot <= t);
        let width = self.knots[n + 1] - self.knots[n];
        let (a, b) = ((self.knots[n + 1] - t) / width, (t - self.knots[n]) / width);
        let [start, end] = [n, n + 1].map(|n| self.bends[n] * width * width / 6.0);
        let point = a * self.points[n] + b * self.points[n + 1] + (a * a * a - a) * start + (b * b * b - b) * end;
        let slope = self.points[n + 1] - self.points[n] - (3.0 * a * a - 1.0) * start + (3.0 * b * b - 1.0) * end;
        (point, slope / width)
    }
}
