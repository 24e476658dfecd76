//! The variables of an airfoil or a wing: B-splines of camber, thickness, twist and chord; and sweep, dihedral and span.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::body::{Body, Section};
use super::spline::{Basis, cosine};
use crate::case::Variables;

/// The splines that follow a section's mean line.
const MEAN_LINE: usize = 32;

pub struct Wing {
    chordwise: Basis,
    /// A 2-D body has none.
    spanwise: Option<Basis>,
    mean_line: Basis,
    /// For each section: its y; and the x of its edges, followed by the coefficients of its mean line.
    sections: Vec<(f64, Vec<f64>)>,
    root: f64,
}

impl Wing {
    /// With so many splines along the chord and the span.
    pub fn new(body: &Body, [along_chord, along_span]: [usize; 2]) -> Self {
        let mean_line = Basis::new(MEAN_LINE, cosine);
        let describe = |section: &Section| {
            let height = |share: f64| {
                let edge = &section.edges[usize::from(share > 0.5)];
                let sides = body.top_and_bottom(section, share.min(1.0 - 1e-4)).filter(|_| share > 0.0);
                sides.map_or(body.at(edge).z, |[top, bottom]| body.at(&top).z.midpoint(body.at(&bottom).z))
            };
            (section.y, section.chord.into_iter().chain(mean_line.abscissae().map(height)).collect())
        };
        let (sections, [first, last]) = (body.sections.iter().map(describe).collect(), body.bounds.map(|own| own.y));
        let towards_tips = |t: f64| match (body.root - first) / (last - first) {
            ..0.01 => (FRAC_PI_2 * t).sin(),
            0.99.. => 1.0 - (FRAC_PI_2 * t).cos(),
            _ => cosine(t),
        };
        Self {
            chordwise: Basis::new(along_chord, |t| t.midpoint(cosine(t))),
            spanwise: (body.sections.len() > 1).then(|| Basis::new(along_span, |t| t.midpoint(towards_tips(t)))),
            root: body.root,
            mean_line,
            sections,
        }
    }

    /// The limit of each variable of a kind, either way from zero.
    pub fn limits(&self, kind: Variables) -> Vec<f64> {
        let (along_chord, along_span) = (self.chordwise.count(), self.spanwise.as_ref().map_or(1, Basis::count));
        match kind {
            // The grid cannot follow a nose or a blunt edge to a point.
            Variables::Sections => [vec![0.1; along_chord - 2], vec![0.5], vec![0.9; along_chord - 2], vec![0.5]]
                .concat()
                .repeat(along_span),
            Variables::Twist => vec![0.25; along_span],
            Variables::Chord => vec![0.5; along_span],
            Variables::Sweep | Variables::Dihedral | Variables::Span => vec![0.3],
            Variables::Box => Vec::new(),
        }
    }

    /// How each of them moves a point. Thickness is scaled about the mean line, so the two surfaces cannot cross. Twist,
    /// sweep and dihedral are shears, which keep the volume and the planform's area.
    pub fn displacements(&self, kind: Variables, point: DVec3) -> Vec<(usize, DVec3)> {
        let (leading, trailing) = (self.along_span(point.y, 0), self.along_span(point.y, 1));
        let (chord, outboard) = (trailing - leading, point.y - self.root);
        let (share, behind) = (((point.x - leading) / chord).clamp(0.0, 1.0), point.x - (leading + 0.25 * chord));
        let height = |share: f64| -> f64 {
            self.mean_line.at(share).map(|(n, weight)| weight * self.along_span(point.y, 2 + n)).sum()
        };
        let stations = self.stations(point.y);
        let by_station = |step: DVec3| stations.iter().map(move |&(station, weight)| (station, step * weight));
        match kind {
            Variables::Sections => {
                let (count, above) = (self.chordwise.count(), point.z - height(share));
                let inner = self.chordwise.at(share).filter(|(n, _)| (1..count - 1).contains(n));
                let camber = inner.map(|(n, weight)| (n - 1, weight * chord));
                let thickness = self.chordwise.at(share).map(|(n, weight)| (count - 2 + n, weight * above));
                let spread = |(n, rise): (usize, f64)| {
                    by_station(DVec3::Z * rise).map(move |(station, step)| (station * (2 * count - 2) + n, step))
                };
                camber.chain(thickness).flat_map(spread).collect()
            }
            Variables::Twist => {
                // The root's would only repeat the angle of attack.
                let root = self.stations(self.root).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|own| own.0);
                by_station(DVec3::Z * -behind).filter(|(station, _)| Some(*station) != root).collect()
            }
            Variables::Chord => by_station(DVec3::new(behind, 0.0, point.z - height(0.25))).collect(),
            Variables::Sweep => vec![(0, DVec3::X * outboard.abs())],
            Variables::Dihedral => vec![(0, DVec3::Z * outboard.abs())],
            Variables::Span => vec![(0, DVec3::Y * outboard)],
            Variables::Box => Vec::new(),
        }
    }

    /// The spanwise splines at this y.
    fn stations(&self, y: f64) -> Vec<(usize, f64)> {
        let [first, last] = [0, self.sections.len() - 1].map(|end| self.sections[end].0);
        let at = |basis: &Basis| basis.at(((y - first) / (last - first)).clamp(0.0, 1.0)).collect();
        self.spanwise.as_ref().map_or(vec![(0, 1.0)], at)
    }

    /// One of the numbers of the sections, on the straight line through the nearest two.
    fn along_span(&self, y: f64, number: usize) -> f64 {
        if let [(_, only)] = &self.sections[..] {
            return only[number];
        }
        let next = self.sections.partition_point(|(own, _)| *own < y).clamp(1, self.sections.len() - 1);
        let [(from_y, from), (to_y, to)] = [&self.sections[next - 1], &self.sections[next]];
        from[number] + (to[number] - from[number]) * (y - from_y) / (to_y - from_y)
    }
}
