//! Grid lines that lead from the wall and the wake cut to the far field.
//!
//! A front of nodes r(i) is marched outwards through the height h by
//!
//! ```text
//! dr/dh = n + SMOOTHING h r_ii / |r_i|^2
//! ```
//!
//! The first term, the front's unit normal, is hyperbolic marching at an even pace. The second is implicit. Across the
//! front it rounds off concave corners before lines can cross there; along the front it spreads clusters of lines. It
//! vanishes at the wall, where lines are therefore orthogonal, and it does not depend on the number of cells. Nor do
//! the steps, so that a coarse grid is marched as safely as a fine one.

use glam::DVec2;

use super::spacing::bisect;

const SMOOTHING: f64 = 0.35;
/// The length of a step, as a part of the height reached.
const STEP: f64 = 0.06;

/// One curve from each node of the first front.
pub struct Lines {
    /// The fronts, and their heights.
    fronts: Vec<Vec<DVec2>>,
    heights: Vec<f64>,
    farfield: f64,
    /// The height at which each line meets the far field: smoothing holds convex parts of the front back.
    ends: Vec<f64>,
}

impl Lines {
    /// Marches to the left of `first`, whose two ends stay on vertical lines.
    pub fn march(first: &[DVec2], farfield: f64) -> Self {
        let shortest = first.windows(2).map(|edge| edge[0].distance(edge[1])).fold(f64::INFINITY, f64::min);
        let mut lines = Self { fronts: vec![first.to_vec()], heights: vec![0.0], farfield, ends: Vec::new() };
        let (mut height, top) = (0.0, 2.0 * farfield);
        while height < top {
            let step = STEP * (height + 0.1 * shortest);
            lines.fronts.push(advance(&lines.fronts[lines.fronts.len() - 1], height, step));
            height += step;
            lines.heights.push(height);
        }
        let end = |i| bisect(0.0, top, |height| clearance(lines.at(i, height)) > farfield);
        lines.ends = (0..first.len()).map(end).collect();
        lines
    }

    /// The point of line `i` at a height from zero to the far field's distance.
    pub fn node(&self, i: usize, height: f64) -> DVec2 {
        let progress = height.ln_1p() / self.farfield.ln_1p();
        self.at(i, height * (self.ends[i] / self.farfield).powf(progress))
    }

    /// Interpolates a cubic through the four nearest fronts.
    fn at(&self, i: usize, height: f64) -> DVec2 {
        let above = self.heights.partition_point(|&front| front <= height);
        let first = above.clamp(2, self.heights.len() - 2) - 2;
        let heights = &self.heights[first..first + 4];
        let mut differences: [DVec2; 4] = std::array::from_fn(|n| self.fronts[first + n][i]);
        for order in 1..4 {
            for n in (order..4).rev() {
                differences[n] = (differences[n] - differences[n - 1]) / (heights[n] - heights[n - order]);
            }
        }
        (0..3).rev().fold(differences[3], |sum, n| differences[n] + (height - heights[n]) * sum)
    }
}

/// The distance from the positive x axis, along which the chord and the wake lie.
fn clearance(point: DVec2) -> f64 {
    point.x.min(0.0).hypot(point.y)
}

/// The front one step further on, from a tridiagonal system for the nodes' moves.
fn advance(front: &[DVec2], height: f64, step: f64) -> Vec<DVec2> {
    let last = front.len() - 1;
    let diffusion = SMOOTHING * (height + 0.5 * step) * step;
    // After elimination, move[i] = moves[i] + coupling[i] move[i + 1].
    let mut moves = vec![step * DVec2::Y; last + 1];
    let mut coupling = vec![0.0; last];
    moves[0] = -moves[0];
    for i in 1..last {
        let (before, after) = (front[i] - front[i - 1], front[i + 1] - front[i]);
        let normal = (before.normalize() + after.normalize()).normalize().perp();
        let weight = diffusion / (before.length() * after.length());
        let pivot = 1.0 + weight * (2.0 - coupling[i - 1]);
        coupling[i] = weight / pivot;
        moves[i] = (step * normal + weight * (after - before + moves[i - 1])) / pivot;
    }
    for i in (1..last).rev() {
        moves[i] = moves[i] + coupling[i] * moves[i + 1];
    }
    front.iter().zip(moves).map(|(node, step)| node + step).collect()
}
