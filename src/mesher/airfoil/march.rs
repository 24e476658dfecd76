//! Grid lines that lead from the outline to the far field.
//!
//! A front of nodes r(i) is marched outwards through the height h by
//!
//! ```text
//! dr/dh = n + SMOOTHING h r_ii / |r_i|^2
//! ```
//!
//! The first term, the front's unit normal, is hyperbolic marching at an even pace. The second is implicit. Across the
//! front it rounds off concave corners before lines can cross there; along the front it spreads clusters of lines. It
//! vanishes at the wall, where lines are therefore orthogonal. It would also shrink a closed front, so that is marched
//! faster by what a circle of its length would lose.

use std::f64::consts::TAU;

use glam::DVec2;

use super::Topology;
use crate::mesher::spacing::{bisect, cubic};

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
    /// Marches to the left of `first`. Its two ends stay on vertical lines in a C-grid, and together in an O-grid.
    pub fn march(first: Vec<DVec2>, topology: Topology, farfield: f64) -> Self {
        let shortest = first.windows(2).map(|edge| edge[0].distance(edge[1])).fold(f64::INFINITY, f64::min);
        let mut lines = Self { fronts: vec![first], heights: vec![0.0], farfield, ends: Vec::new() };
        let (mut height, top) = (0.0, 2.0 * farfield);
        while height < top {
            let step = STEP * (height + 0.1 * shortest);
            lines.fronts.push(advance(&lines.fronts[lines.fronts.len() - 1], topology, height, step));
            height += step;
            lines.heights.push(height);
        }
        let length = if topology == Topology::C { f64::INFINITY } else { 1.0 };
        let clearance = |point: DVec2| point.distance(DVec2::new(point.x.clamp(0.0, length), 0.0));
        let end = |i| bisect(0.0, top, |height| clearance(lines.at(i, height)) > farfield);
        lines.ends = (0..lines.fronts[0].len()).map(end).collect();
        lines
    }

    /// The way from the foot of line `i` to its point at a height from zero to the far field's distance.
    pub fn offset(&self, i: usize, height: f64) -> DVec2 {
        let progress = height.ln_1p() / self.farfield.ln_1p();
        self.at(i, height * (self.ends[i] / self.farfield).powf(progress)) - self.fronts[0][i]
    }

    fn at(&self, i: usize, height: f64) -> DVec2 {
        let above = self.heights.partition_point(|&front| front <= height);
        let first = above.clamp(2, self.heights.len() - 2) - 2;
        cubic(|n| (self.heights[first + n], self.fronts[first + n][i]), height)
    }
}

/// The front one step further on, from a tridiagonal system for the nodes' moves.
fn advance(front: &[DVec2], topology: Topology, height: f64, step: f64) -> Vec<DVec2> {
    let last = front.len() - 1;
    let edges: Vec<_> = front.windows(2).map(|edge| (edge[1] - edge[0]).normalize_and_length()).collect();
    let diffusion = SMOOTHING * (height + 0.5 * step) * step;
    let pace = match topology {
        Topology::C => step,
        Topology::O => step + diffusion * TAU / edges.iter().map(|edge| edge.1).sum::<f64>(),
    };
    // The equation of a node: (1 + 2 weight) move - weight (the moves of its neighbours) = push.
    let equation = |(before, back): (DVec2, f64), (after, ahead): (DVec2, f64)| {
        let weight = diffusion / (back * ahead);
        // The second form of the bisector serves a convex corner, up to a cusp.
        let normal = if before.dot(after) > 0.0 { (before + after).perp() } else { before - after }.normalize();
        (weight, pace * normal + weight * (ahead * after - back * before))
    };

    // After elimination, move[i] = moves[i] + coupling[i] move[i + 1] + pull[i] seam, where both ends of an O-grid's
    // front move by `seam`.
    let (mut moves, mut coupling, mut pull) = (vec![DVec2::ZERO; last + 1], vec![0.0; last], vec![1.0; last + 1]);
    if topology == Topology::C {
        (moves[0], moves[last]) = (-step * DVec2::Y, step * DVec2::Y);
    }
    for i in 1..last {
        let (weight, push) = equation(edges[i - 1], edges[i]);
        let pivot = 1.0 + weight * (2.0 - coupling[i - 1]);
        coupling[i] = weight / pivot;
        moves[i] = (push + weight * moves[i - 1]) / pivot;
        pull[i] = coupling[i] * pull[i - 1] + NEGLIGIBLE;
    }
    for i in (1..last).rev() {
        moves[i] = moves[i] + coupling[i] * moves[i + 1];
        pull[i] += coupling[i] * pull[i + 1];
    }
    let mut seam = DVec2::ZERO;
    if topology == Topology::O {
        let (weight, push) = equation(edges[last - 1], edges[0]);
        seam = (push + weight * (moves[1] + moves[last - 1])) / (1.0 + weight * (2.0 - pull[1] - pull[last - 1]));
    }
    (0..=last).map(|i| front[i] + moves[i] + pull[i] * seam).collect()
}

/// Keeps a decaying sequence away from subnormal numbers, which are slow.
const NEGLIGIBLE: f64 = 1e-100;
