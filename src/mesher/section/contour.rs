//! A file's points, put in order round the section.

use glam::DVec2;

use super::rounding::Rounding;
use super::table::{Vertex, furthest};
use super::{ROUNDING, ShapeError, trailing_edge};

/// The fewest points on each surface, the leading edge included.
const FEWEST: usize = 5;
/// The steepest chord line, in degrees.
const STEEPEST: f64 = 30.0;
/// The least distance between points, in units of their last digit. Closer ones show the rounding more than the shape.
const LEAST_STEP: f64 = 2.5;
/// The ends of a file may always lie this far apart along the chord.
const END_GAP: f64 = 0.01;

/// Points from the lower trailing edge round the nose to the upper one, scaled to a width of 1.
pub(super) struct Contour {
    pub vertices: Vec<Vertex>,
    /// The vertex furthest from the trailing edge.
    pub nose: usize,
    /// The file's coordinates are `origin + width * at`.
    pub origin: DVec2,
    pub width: f64,
    pub rounding: Rounding,
}

impl Contour {
    pub fn new(mut vertices: Vec<Vertex>) -> Result<Self, ShapeError> {
        let [origin, back] = [-1.0, 1.0].map(|sign| vertices[furthest(&vertices, |at| sign * at.x)].at);
        let width = back.x - origin.x;
        if width < 1e-30 {
            return Err(ShapeError::new("all its points have the same x"));
        }
        let rounding = Rounding::of(&vertices, width);
        vertices.iter_mut().for_each(|vertex| vertex.at = (vertex.at - origin) / width);
        join_surfaces(&mut vertices);
        let mut vertices = thinned(&vertices, ROUNDING);
        close(&mut vertices)?;
        let edges = vertices.iter().zip(vertices.iter().cycle().skip(1));
        if edges.map(|(from, to)| from.at.perp_dot(to.at)).sum::<f64>() > 0.0 {
            vertices.reverse();
        }
        let vertices = thinned(&trailing_edge::cut(vertices), LEAST_STEP * rounding.unit);
        let tail = vertices[0].at.midpoint(vertices[vertices.len() - 1].at);
        let contour = Self { nose: furthest(&vertices, |at| at.distance(tail)), vertices, origin, width, rounding };
        contour.check(tail)?;
        Ok(contour)
    }

    /// Whether the points mirror each other in a line along x.
    pub fn is_symmetric(&self) -> bool {
        let pairs = || self.vertices.iter().zip(self.vertices.iter().rev()).map(|(lower, upper)| (lower.at, upper.at));
        let sum = self.vertices[0].at.y + self.vertices[self.vertices.len() - 1].at.y;
        pairs().all(|(lower, upper)| (lower.x - upper.x).abs().max((lower.y + upper.y - sum).abs()) < 1e-12)
    }

    fn check(&self, tail: DVec2) -> Result<(), ShapeError> {
        let Self { vertices, nose, .. } = self;
        if (nose + 1).min(vertices.len() - nose) < FEWEST {
            return Err(too_few());
        }
        let chord = (tail - vertices[*nose].at).normalize();
        for (edge, n) in vertices.windows(2).zip(0..) {
            let aft = if n < *nose { -chord } else { chord };
            if (edge[1].at - edge[0].at).dot(aft) < -ROUNDING - self.rounding.unit {
                let [first, second] = [edge[0].line.min(edge[1].line), edge[0].line.max(edge[1].line)];
                let reason = format!("the surface turns back after line {first}: are the points out of order?");
                return Err(ShapeError::at(second, reason));
            }
        }
        let slope = chord.to_angle().to_degrees().abs();
        if slope > STEEPEST {
            return Err(ShapeError::new(format!(
                "its chord lies at {slope:.0} degrees to the x axis: the limit is {STEEPEST}"
            )));
        }
        Ok(())
    }
}

fn too_few() -> ShapeError {
    ShapeError::new(format!("it needs at least {FEWEST} points on each surface"))
}

/// Leaves out points that lie within `step` of the last one kept. It works from both ends, so that they stay, and so
/// does any symmetry.
fn thinned(vertices: &[Vertex], step: f64) -> Vec<Vertex> {
    let (count, half) = (vertices.len(), vertices.len().div_ceil(2));
    let mut halves = [vertices[..half].to_vec(), vertices[count - half..].iter().rev().copied().collect()];
    halves.iter_mut().for_each(|half| half.dedup_by(|next, kept| next.at.distance(kept.at) <= step));
    let [mut front, mut back] = halves;
    if let (Some(last), Some(next)) = (front.last_mut(), back.last())
        && last.at.distance(next.at) <= step
    {
        last.at = last.at.midpoint(next.at);
        back.pop();
    }
    front.extend(back.iter().rev());
    front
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

/// Joins ends that are one point, and refuses ends that lie too far apart to be neighbours or the corners of a base.
fn close(vertices: &mut Vec<Vertex>) -> Result<(), ShapeError> {
    let [first, second, .., last_but_one, last] = vertices[..] else { return Err(too_few()) };
    let (gap, steps) = (last.at - first.at, [first.at - second.at, last.at - last_but_one.at]);
    // A base lies across the chord, or across a deflected flap.
    let is_along = |aft: DVec2| gap.dot(aft).abs() > gap.perp_dot(aft).abs();
    let is_base = !is_along(DVec2::X) || !is_along(steps[0].normalize() + steps[1].normalize()) && gap.length() < 0.1;
    if gap.length() < ROUNDING {
        vertices[0].at = first.at.midpoint(last.at);
        vertices.pop();
    } else if gap.x.abs() > 0.8 {
        return Err(ShapeError::at(
            last.line,
            "the points end after one surface: give both, even if they are symmetric",
        ));
    } else if !is_base && gap.x.abs() > END_GAP.max(1.5 * steps[0].x.abs().max(steps[1].x.abs())) {
        let (percent, other) = (100.0 * gap.x.abs(), first.line);
        let reason = format!("this end lies {percent:.1}% of the chord from the other, on line {other}");
        return Err(ShapeError::at(last.line, reason + ": are points missing?"));
    }
    Ok(())
}
