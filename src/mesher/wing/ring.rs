//! How nodes are spread round a section: by the angles of their rays, more closely at the nose and the tail.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec2;
use rayon::prelude::*;

use super::plane::Foci;
use crate::mesher::section::Section;
use crate::mesher::spacing::share;
use crate::mesher::stretch::{Measure, between, sample};

/// The steps in angle at the nose and at a sharp tail, over their mean. Even steps would give cosine spacing.
const NOSE_STEP: f64 = 0.4;
const TAIL_STEP: f64 = 0.7;
/// The least number of steps along each side. Grid lines that slide over the section are interpolated between them.
const STEPS: usize = 2048;
/// A blunt edge has a whole number of these parts of a side's cells on each half of its base.
const BASE_PARTS: f64 = 32.0;
/// The base, in chords, that a sharp edge is given on a wing that also has blunt ones.
const THIN_BASE: f64 = 1e-4;

/// A unit section at even steps of the grid's parameter, in the order that [`Plane`](super::plane::Plane) takes.
pub struct Ring {
    pub foci: Foci,
    /// The direction that halves the angle of the trailing edge.
    pub wake: DVec2,
    pub points: Vec<DVec2>,
}

/// Rings of equal length, in which the nodes of `cells` cells a side, and the corners of a base, are all points.
pub fn rings(sections: &[Section], cells: usize) -> Vec<Ring> {
    let is_blunt = sections.iter().any(|section| section.trailing_edge_thickness() > 0.0);
    let outlines: Vec<_> = sections.iter().map(|section| Outline::new(section, is_blunt)).collect();
    let widest = outlines.iter().map(|outline| outline.base_angle(1.0)).fold(0.0, f64::max);
    let parts = (BASE_PARTS * widest / (PI * TAIL_STEP)).round().clamp(1.0, 8.0);
    let base = if is_blunt { share(cells, parts / BASE_PARTS) } else { 0 };
    let steps = STEPS.div_ceil(cells);
    let ring = |outline: &Outline| {
        let [lower, upper] = [-1.0, 1.0].map(|sign| outline.side(sign, (cells - base) * steps, base * steps));
        let points = lower[1..].iter().rev().chain(&upper).copied().collect();
        Ring { foci: outline.foci, wake: outline.wake, points }
    };
    outlines.par_iter().map(ring).collect()
}

/// The length of the cells at a nose of this radius, in chords.
pub fn nose_spacing(radius: f64, cells: usize) -> f64 {
    (0.5 * radius).sqrt() * NOSE_STEP * PI / cells as f64
}

struct Outline<'a> {
    section: &'a Section,
    /// The thickness that is added at the tail.
    opening: f64,
    wake: DVec2,
    /// The focus of the nose's parabola; and the tail, or a point just inside its base.
    foci: Foci,
}

impl<'a> Outline<'a> {
    fn new(section: &'a Section, is_blunt: bool) -> Self {
        let base = section.trailing_edge_thickness();
        let opening = if is_blunt && base == 0.0 { THIN_BASE } else { 0.0 };
        let [lower, upper] = section.trailing_tangents();
        let wake = (lower + upper).normalize();
        let [down, up] = [-0.01, 0.01].map(|u| (section.point(u) - section.leading_edge()).normalize());
        let inward = (down - up).perp().normalize();
        let (nose, depth) = (section.leading_edge() + 0.5 * section.nose_radius() * inward, 0.25 * (base + opening));
        Self { section, opening, wake, foci: Foci { nose, tail: section.trailing_edge() - depth * wake } }
    }

    fn point(&self, u: f64) -> DVec2 {
        self.section.point(u) + 0.5 * self.opening * u * u.abs() * DVec2::Y
    }

    /// The angle that one half of the base takes up.
    fn base_angle(&self, sign: f64) -> f64 {
        self.foci.angle(self.point(sign), self.section.trailing_edge())
    }

    /// The points of the lower (-1) or upper (1) side, from the nose to the middle of the tail.
    fn side(&self, sign: f64, steps: usize, base_steps: usize) -> Vec<DVec2> {
        // The angle goes as the square root of the distance from a sharp tail, which the sine undoes.
        let surface = |v: f64| self.point(sign * (FRAC_PI_2 * v).sin());
        let angle = Measure::new(|from, to| self.foci.angle(surface(from), surface(to)));
        let spread = |tail_step| {
            let stretch = between(NOSE_STEP, tail_step);
            sample(steps, |s| surface(angle.position(stretch(s))))
        };
        if base_steps == 0 {
            return spread(TAIL_STEP);
        }
        let base_step = self.base_angle(sign) / base_steps as f64 * steps as f64 / angle.total();
        let base = sample(base_steps, |s| self.point(sign).lerp(self.section.trailing_edge(), s));
        [&spread(base_step.clamp(0.5 * TAIL_STEP, TAIL_STEP)), &base[1..]].concat()
    }
}
