//! Where a closed loop of points has its trailing edge, and whether that is a base.

use std::f64::consts::FRAC_PI_6;
use std::ops::Range;

use glam::DVec2;

use super::table::{Vertex, furthest};

/// Edges whose directions differ by less than this, in radians, are one straight line.
const STRAIGHT: f64 = 1e-3;

/// Opens a clockwise loop at its tail. A base is left out. Without one, the tail's point starts and ends the result.
pub(super) fn cut(mut ring: Vec<Vertex>) -> Vec<Vertex> {
    let front = furthest(&ring, |at| -at.x);
    ring.rotate_left(front);
    let base = base(&ring);
    [&ring[base.end..], &ring[..=base.start]].concat()
}

/// The edges of the base, each numbered by its first point; or an empty range at a pointed tail. The loop starts at the nose.
fn base(ring: &[Vertex]) -> Range<usize> {
    let nose = ring[0].at;
    let length = ring[furthest(ring, |at| at.distance(nose))].at.distance(nose);
    // The camber line's direction near the tail, which on a flap is far from the chord's.
    let aft = (camber_point(ring, 0.98 * length) - camber_point(ring, 0.94 * length)).normalize_or(DVec2::X);
    let tail = furthest(ring, |at| if at.distance(nose) > 0.94 * length { at.dot(aft) } else { f64::MIN });

    let edge = |n: usize| ring[(n + 1) % ring.len()].at - ring[n % ring.len()].at;
    let run = |seed: Range<usize>, belongs: &dyn Fn(&usize) -> bool| {
        seed.start - (1..seed.start).rev().take_while(belongs).count()
            ..seed.end + (seed.end..ring.len() - 1).take_while(belongs).count()
    };
    let steep = run(tail..tail, &|&n| -aft.perp_dot(edge(n)) > aft.dot(edge(n)).abs());

    // Between two corners, a base may bulge a little.
    let is_corner = |n: usize| edge(n + ring.len() - 1).angle_to(edge(n)).abs() > FRAC_PI_6;
    let (start, across) = (ring[steep.start].at, ring[steep.end].at - ring[steep.start].at);
    let is_flat = ring[steep.clone()].iter().all(|on| across.perp_dot(on.at - start).abs() < 0.1 * across.dot(across));
    if is_flat && is_corner(steep.start) && is_corner(steep.end) {
        return steep;
    }

    // Between rounded corners it is the straight part, which is far longer than any other.
    let direction = |n: usize| edge(n).normalize();
    let straight = |n: usize| run(n..n + 1, &|&other| direction(other).distance(direction(n)) < STRAIGHT);
    let span = |run: &Range<usize>| ring[run.start].at.distance(ring[run.end].at);
    let Some(longest) = steep.clone().map(straight).max_by(|a, b| span(a).total_cmp(&span(b))) else {
        return tail..tail;
    };
    let mut others = steep.clone().filter(|n| !longest.contains(n)).peekable();
    if others.peek().is_some() && others.all(|n| span(&longest) > 2.0 * span(&straight(n))) {
        return longest;
    }

    // A round tail with no point at its very end is cut along the edge that lies across it.
    let lean = |n: usize| aft.dot(direction(n)).abs();
    let squarest = steep.clone().min_by(|&a, &b| lean(a).total_cmp(&lean(b))).unwrap_or(steep.start);
    let across = straight(squarest);
    if lean(squarest) < 0.5 * lean(across.start + ring.len() - 1).min(lean(across.end)) { across } else { tail..tail }
}

/// The point halfway between those at which the two surfaces first get so far from the nose.
fn camber_point(ring: &[Vertex], distance: f64) -> DVec2 {
    let nose = ring[0].at;
    let crossing = |side: &mut dyn Iterator<Item = &Vertex>| {
        let mut last = nose;
        for vertex in side {
            let [near, far] = [last, vertex.at].map(|at| at.distance(nose));
            if far >= distance {
                return last.lerp(vertex.at, (distance - near) / (far - near));
            }
            last = vertex.at;
        }
        last
    };
    crossing(&mut ring.iter()).midpoint(crossing(&mut ring.iter().rev()))
}
