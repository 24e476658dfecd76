//! A file's points, put in order round the section.

use std::f64::consts::FRAC_PI_6;

use glam::DVec2;

use super::table::Vertex;
use super::{Flaw, ROUNDING};

/// The fewest points on each surface, the leading edge included.
const FEWEST: usize = 5;
/// The steepest chord line, in degrees.
const STEEPEST: f64 = 30.0;
/// The coarsest rounding that is smoothed away, in chords. Coordinates with fewer digits are taken to be exact.
const COARSEST_ROUNDING: f64 = 1.5e-4;

/// Points from the lower trailing edge round the nose to the upper one, scaled to a width of 1.
pub(super) struct Contour {
    pub vertices: Vec<Vertex>,
    /// The vertex furthest from the trailing edge.
    pub nose: usize,
    /// The unit of the file's last digit.
    pub resolution: f64,
}

impl Contour {
    pub fn new(mut vertices: Vec<Vertex>) -> Result<Self, Flaw> {
        let [front, back] = [-1.0, 1.0].map(|sign| vertices[furthest(&vertices, |at| sign * at.x)].at);
        let width = back.x - front.x;
        if width < 1e-30 {
            return Err(Flaw::new("all its points have the same x"));
        }
        let resolution = Some(last_digit(&vertices) / width).filter(|&unit| unit < COARSEST_ROUNDING).unwrap_or(0.0);
        vertices.iter_mut().for_each(|vertex| vertex.at = (vertex.at - front) / width);
        join_surfaces(&mut vertices);
        vertices.dedup_by(|next, kept| next.at.distance(kept.at) < ROUNDING);
        close(&mut vertices)?;
        let edges = vertices.iter().zip(vertices.iter().cycle().skip(1));
        if edges.map(|(from, to)| from.at.perp_dot(to.at)).sum::<f64>() > 0.0 {
            vertices.reverse();
        }
        let vertices = cut_at_trailing_edge(vertices);
        let tail = vertices[0].at.midpoint(vertices[vertices.len() - 1].at);
        let contour = Self { nose: furthest(&vertices, |at| at.distance(tail)), vertices, resolution };
        contour.check(tail)?;
        Ok(contour)
    }

    fn check(&self, tail: DVec2) -> Result<(), Flaw> {
        let Self { vertices, nose, .. } = self;
        if (nose + 1).min(vertices.len() - nose) < FEWEST {
            return Err(too_few());
        }
        let chord = (tail - vertices[*nose].at).normalize();
        for (edge, n) in vertices.windows(2).zip(0..) {
            let aft = if n < *nose { -chord } else { chord };
            if (edge[1].at - edge[0].at).dot(aft) < -ROUNDING - self.resolution {
                let [first, second] = [edge[0].line.min(edge[1].line), edge[0].line.max(edge[1].line)];
                let reason = format!("the surface turns back after line {first}: are the points out of order?");
                return Err(Flaw::at(second, reason));
            }
        }
        let slope = chord.to_angle().to_degrees().abs();
        if slope > STEEPEST {
            return Err(Flaw::new(format!(
                "its chord lies at {slope:.0} degrees to the x axis: the limit is {STEEPEST}"
            )));
        }
        Ok(())
    }
}

fn too_few() -> Flaw {
    Flaw::new(format!("it needs at least {FEWEST} points on each surface"))
}

fn furthest(vertices: &[Vertex], measure: impl Fn(DVec2) -> f64) -> usize {
    (0..vertices.len()).max_by(|&a, &b| measure(vertices[a].at).total_cmp(&measure(vertices[b].at))).unwrap_or(0)
}

/// The largest power of ten of which every coordinate is a multiple; zero if there are more than nine decimals.
fn last_digit(vertices: &[Vertex]) -> f64 {
    let is_whole = |at: DVec2| (at - at.round()).abs().max_element() < 1e-3;
    let mut units = (0..10).map(|decimals| 0.1_f64.powi(decimals));
    units.find(|&unit| vertices.iter().all(|vertex| is_whole(vertex.at / unit))).unwrap_or(0.0)
}

/// Makes one loop of two surfaces that run the same way, as in Lednicer's order.
fn join_surfaces(vertices: &mut [Vertex]) {
    let spans = |from: &Vertex, to: &Vertex| (to.at.x - from.at.x).abs() > 0.8;
    let (first, last) = (vertices[0], vertices[vertices.len() - 1]);
    if let Some(end) = vertices.windows(2).position(|edge| spans(&edge[0], &edge[1]))
        && spans(&first, &last)
    {
        vertices[..=end].reverse();
    }
}

/// Drops a last point that repeats the first, and refuses ends that lie too far apart to be neighbours.
fn close(vertices: &mut Vec<Vertex>) -> Result<(), Flaw> {
    let [first, second, .., last_but_one, last] = vertices[..] else { return Err(too_few()) };
    let step = |from: Vertex, to: Vertex| (to.at - from.at).abs();
    let gap = step(first, last);
    if gap.length() < ROUNDING {
        vertices.pop();
    } else if gap.x > 0.8 {
        return Err(Flaw::at(last.line, "the points end after one surface: give both, even if they are symmetric"));
    } else if gap.x > gap.y && gap.x > 1.5 * step(first, second).x.max(step(last_but_one, last).x) {
        let reason = format!("this end lies {:.1}% of the chord from the other, on line {}", 100.0 * gap.x, first.line);
        return Err(Flaw::at(last.line, reason + ": are points missing?"));
    }
    Ok(())
}

/// Opens a clockwise loop at its tail. A base, which is a steep run between two corners, is left out. Without one, the
/// tail's point both starts and ends the result.
fn cut_at_trailing_edge(mut ring: Vec<Vertex>) -> Vec<Vertex> {
    let front = furthest(&ring, |at| -at.x);
    ring.rotate_left(front);
    let tail = furthest(&ring, |at| at.distance(ring[0].at));
    let chord = ring[tail].at - ring[0].at;
    let edge = |n: usize| ring[(n + 1) % ring.len()].at - ring[n % ring.len()].at;
    let is_steep = |&n: &usize| -chord.perp_dot(edge(n)) > chord.dot(edge(n)).abs();
    let upper = tail - (1..tail).rev().take_while(is_steep).count();
    let lower = tail + (tail..ring.len() - 1).take_while(is_steep).count();
    let is_corner = |n: usize| edge(n + ring.len() - 1).angle_to(edge(n)).abs() > FRAC_PI_6;
    let base = ring[lower].at - ring[upper].at;
    let is_flat =
        ring[upper..lower].iter().all(|on| base.perp_dot(on.at - ring[upper].at).abs() < 0.1 * base.dot(base));
    let (upper, lower) = if is_flat && is_corner(upper) && is_corner(lower) { (upper, lower) } else { (tail, tail) };
    [&ring[lower..], &ring[..=upper]].concat()
}
