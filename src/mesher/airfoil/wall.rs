//! Where the nodes lie on the section.

use glam::DVec2;

use super::BoundaryLayer;
use crate::mesher::section::Section;
use crate::mesher::spacing::{cluster, position, scale_for};
use crate::mesher::stretch::Measure;

/// How the cells of one side are shared between an even spread and clusters at its two ends.
pub struct Clustering {
    /// The weights of the clusters, against 1 a chord for the even spread.
    nose_weight: f64,
    tail_weight: f64,
    /// The size of the nose's core, in nose radii.
    nose_scale: f64,
    /// The length of the cells at the trailing edge, in chords, times the number of cells on one side.
    pub tail_pitch: f64,
    /// The share of a C-grid's cells along i that lies on each side of the wake.
    pub wake_share: f64,
}

impl Clustering {
    /// Mild, so that cells of one height are nearly square all round.
    pub const INVISCID: Self =
        Self { nose_weight: 0.15, tail_weight: 0.1, nose_scale: 2.0, tail_pitch: 0.45, wake_share: 1.0 / 7.0 };

    /// `wall_pitch` is the height of the wall's cells times the number of layers.
    ///
    /// The flow leaves the trailing edge within the viscous sublayer, and that sets the circulation. With cells there much
    /// longer than the sublayer is thick, lift does not converge steadily under refinement.
    pub fn viscous(wall_pitch: f64, layer: BoundaryLayer) -> Self {
        let (nose_weight, tail_weight, tail_length, wake_share) = match layer {
            BoundaryLayer::Turbulent => (0.55, 0.2, 15.0, Self::INVISCID.wake_share),
            BoundaryLayer::Transitional => (0.15, 0.05, 45.0, 1.0 / 16.0),
        };
        let tail_pitch = (tail_length * wall_pitch).min(Self::INVISCID.tail_pitch);
        Self { nose_weight, tail_weight, nose_scale: 0.5, tail_pitch, wake_share }
    }
}

/// The nose radius that sets the spacing, in chords: a sharp or a flat nose is meshed like a round one.
pub fn nose_radius(section: &Section) -> f64 {
    section.nose_radius().clamp(1e-3, 0.2)
}

/// The surface from the lower trailing edge to the upper one.
pub struct Wall<'a> {
    sides: [Side<'a>; 2],
}

impl<'a> Wall<'a> {
    pub fn new(section: &'a Section, clustering: &Clustering) -> Self {
        Self { sides: [-1.0, 1.0].map(|sign| Side::new(section, sign, clustering)) }
    }

    /// The point that has a fraction of the cells before it.
    pub fn point(&self, fraction: f64) -> DVec2 {
        self.sides[usize::from(fraction >= 0.5)].point((2.0 * fraction - 1.0).abs())
    }
}

/// The length of an Euler grid's cells at the nose, in chords, times the number of cells on one side.
pub fn nose_pitch(section: &Section) -> f64 {
    const STEP: f64 = 1e-5;
    Side::new(section, 1.0, &Clustering::INVISCID).point(STEP).distance(section.leading_edge()) / STEP
}

/// The upper or lower surface, from the nose to the trailing edge.
struct Side<'a> {
    section: &'a Section,
    sign: f64,
    /// The arc length along the section's parameter.
    arcs: Measure,
    /// The weight and the core's size of the clusters at the nose and at the tail.
    nose: (f64, f64),
    tail: (f64, f64),
}

impl<'a> Side<'a> {
    fn new(section: &'a Section, sign: f64, clustering: &Clustering) -> Self {
        let arcs = Measure::new(|from, to| section.point(sign * from).distance(section.point(sign * to)));
        let (nose, length) = ((clustering.nose_weight, clustering.nose_scale * nose_radius(section)), arcs.total());
        let mut side = Self { section, sign, arcs, nose, tail: (clustering.tail_weight, 0.0) };
        let from_tail = |s, scale| side.count(length, scale) - side.count(length - s, scale);
        side.tail.1 = scale_for(from_tail, length, clustering.tail_pitch);
        side
    }

    fn count(&self, arc: f64, tail_scale: f64) -> f64 {
        let to_tail = self.arcs.total() - arc;
        arc + self.nose.0 * cluster(arc, self.nose.1) - self.tail.0 * cluster(to_tail, tail_scale)
    }

    fn point(&self, fraction: f64) -> DVec2 {
        let arc = position(|arc| self.count(arc, self.tail.1), self.arcs.total(), fraction);
        self.section.point(self.sign * self.arcs.place_of(arc))
    }
}
