//! The wake of a C-grid: a cut from a sharp trailing edge to the outflow, or a strip from a blunt one.

use glam::DVec2;

use super::layers::Layers;
use crate::mesher::section::Section;
use crate::mesher::spacing::{cluster, position, scale_for};

/// The distance, in chords, over which the wake turns from the trailing edge's direction to the x axis.
const TURN: f64 = 0.5;

pub struct Wake<'a> {
    layers: &'a Layers,
    /// The lower and the upper trailing edge.
    corners: [DVec2; 2],
    /// The tangent of half the wake's first angle to the x axis.
    slope: f64,
    length: f64,
    /// The size of the core of the cluster at the trailing edge.
    scale: f64,
    /// The fraction of the layers that fills half the base. They are repeated, mirrored, in each half of the strip.
    pub depth: f64,
}

impl<'a> Wake<'a> {
    /// `pitch` is the length of the first cells times their number.
    pub fn new(section: &Section, layers: &'a Layers, farfield: f64, pitch: f64) -> Self {
        let [lower, upper] = section.trailing_tangents();
        // The second term serves a round tail, whose tangents are opposed.
        let direction = (lower + upper + (upper - lower).perp()).normalize();
        let slope = direction.y / (1.0 + direction.x);
        let length = 2.0 * farfield - tractrix(slope, farfield).x;
        let depth = layers.fraction_below(0.5 * section.trailing_edge_thickness());
        let corners = [-1.0, 1.0].map(|u| section.point(u));
        Self { layers, corners, slope, length, scale: scale_for(cluster, length, pitch), depth }
    }

    /// The distance from the trailing edge that holds a fraction of the wake's cells.
    pub fn distance(&self, fraction: f64) -> f64 {
        position(|distance| cluster(distance, self.scale), self.length, fraction)
    }

    /// The point at a distance down the wake, and `across` it from -1 on its lower side to 1 on its upper side.
    pub fn point(&self, distance: f64, across: f64) -> DVec2 {
        let [lower, upper] = self.corners;
        if distance == 0.0 && across.abs() == 1.0 {
            return if across < 0.0 { lower } else { upper };
        }
        let middle = lower.midpoint(upper) + tractrix(self.slope, distance);
        if self.depth == 0.0 {
            return middle;
        }
        let height = |part: f64| self.layers.fanned(part * self.depth, self.layers.height(part * self.depth), distance);
        let upwards = DVec2::Y.lerp((upper - lower).normalize(), (-distance / TURN).exp());
        middle + (height(1.0) - height(1.0 - across.abs())).copysign(across) * upwards
    }
}

/// A curve from the origin, by its length, on which the tangent of half the angle to the x axis decays from `start`.
fn tractrix(start: f64, distance: f64) -> DVec2 {
    let here = start * (-distance / TURN).exp();
    let bend = DVec2::new(((1.0 + here * here) / (1.0 + start * start)).ln(), 2.0 * (start.atan() - here.atan()));
    DVec2::new(distance, 0.0) + TURN * bend
}
