//! The walls that are designed, and their sections.
//!
//! In the body's axes, x is along the stream, y along the span and z up. A 2-D body lies in y = 0.

use glam::DVec3;

use crate::grid::{Grid, WallNodes};

/// Of a 3-D body.
const SECTIONS: usize = 65;
/// The sections end so many chords short of a tip, ahead of its cap.
const TIP: f64 = 0.08;

/// A weighted sum of nodes.
pub type Combination = Vec<(usize, f64)>;

pub struct Body {
    /// Those of all walls, as they were at the start.
    pub nodes: Vec<DVec3>,
    /// Whether each belongs to a wall that counts towards the forces.
    pub is_designed: Vec<bool>,
    /// Of those walls: segments, or triangles.
    pub facets: Vec<Vec<usize>>,
    pub bounds: [DVec3; 2],
    /// In the order of their y.
    pub sections: Vec<Section>,
    /// The y on the body that is nearest to 0.
    pub root: f64,
    up: usize,
}

pub struct Section {
    pub y: f64,
    /// The foremost point and the rearmost.
    pub edges: [Combination; 2],
    /// Their x.
    pub chord: [f64; 2],
    segments: Vec<[(f64, Combination); 2]>,
}

impl Body {
    /// Nothing if no wall with a chord counts towards the forces.
    pub fn of(grid: &Grid) -> Option<Self> {
        let (walls, up) = (WallNodes::new(grid), grid.frame.up);
        let nodes = Vec::from_iter(walls.nodes.iter().map(|node| turned(node.position, up)));
        let (mut is_designed, mut facets) = (vec![false; nodes.len()], Vec::new());
        for (_, corners) in walls.faces.iter().filter(|(boundary, _)| grid.boundaries[*boundary].in_forces) {
            corners.iter().for_each(|&node| is_designed[node] = true);
            match corners[..] {
                [a, b, c, d] => facets.extend([vec![a, b, c], vec![a, c, d]]),
                _ => facets.push(corners.clone()),
            }
        }
        let own = || facets.iter().flatten().map(|&node| nodes[node]);
        let bounds = [own().reduce(DVec3::min)?, own().reduce(DVec3::max)?];
        let root = 0f64.clamp(bounds[0].y, bounds[1].y);
        let mut body = Self { nodes, is_designed, facets, bounds, sections: Vec::new(), root, up };
        body.sections = body.stations().into_iter().filter_map(|y| body.section(y)).collect();
        (!body.sections.is_empty()).then_some(body)
    }

    pub fn has_span(&self) -> bool {
        self.facets[0].len() == 3
    }

    /// From the solver's axes to the body's, or back.
    pub fn turned(&self, vector: DVec3) -> DVec3 {
        turned(vector, self.up)
    }

    pub fn at(&self, combination: &Combination) -> DVec3 {
        combination.iter().map(|&(node, weight)| self.nodes[node] * weight).sum()
    }

    pub fn mean_chord(&self) -> f64 {
        self.sections.iter().map(Section::length).sum::<f64>() / self.sections.len() as f64
    }

    /// So many sections, or all, spread evenly from the first to the last.
    pub fn spread(&self, count: usize) -> impl Iterator<Item = &Section> {
        let (count, last) = (count.min(self.sections.len()), self.sections.len() - 1);
        (0..count).map(move |n| &self.sections[n * last / (count - 1).max(1)])
    }

    /// Whether each section is one closed outline, as an airfoil is.
    pub fn is_wing(&self) -> bool {
        let is_simple = |section: &Section| (1..10).all(|n| section.crossings(f64::from(n) / 10.0).len() == 2);
        self.sections.iter().all(is_simple)
    }

    /// The highest point of a section at a share of its chord, and the lowest.
    pub fn top_and_bottom(&self, section: &Section, share: f64) -> Option<[Combination; 2]> {
        let mut crossings = section.crossings(share);
        crossings.sort_by(|a, b| self.at(a).z.total_cmp(&self.at(b).z));
        Some([crossings.last()?.clone(), crossings.first()?.clone()])
    }

    fn stations(&self) -> Vec<f64> {
        if !self.has_span() {
            return vec![0.0];
        }
        let [first, last] = self.bounds.map(|bound| bound.y);
        let [first, last] = [[first, last], [last, first]].map(|[end, other]| {
            let is_tip = (end - self.root).abs() > 1e-3 * (other - end).abs();
            let near = self.section(end + 0.1 * (other - end)).filter(|_| is_tip);
            let share = near.map_or(0.0, |near| TIP * near.length() / (other - end).abs());
            end + share.clamp(1e-3, 0.2) * (other - end)
        });
        (0..SECTIONS).map(|n| first + (last - first) * n as f64 / (SECTIONS - 1) as f64).collect()
    }

    pub fn section(&self, y: f64) -> Option<Section> {
        let ends = |facet: &Vec<usize>| -> Option<[Combination; 2]> {
            let [a, b, c] = match facet[..] {
                [a, b, c] => [a, b, c],
                _ => return Some([0, 1].map(|end| vec![(facet[end], 1.0)])),
            };
            let mut cuts = [[a, b], [b, c], [c, a]].into_iter().filter_map(|[from, to]| {
                let share = crossing([from, to].map(|node| self.nodes[node].y), y)?;
                Some(vec![(from, 1.0 - share), (to, share)])
            });
            Some([cuts.next()?, cuts.next()?])
        };
        let segments = self.facets.iter().filter_map(ends).map(|ends| ends.map(|end| (self.at(&end).x, end)));
        let segments = Vec::from_iter(segments);
        let points = || segments.iter().flatten();
        let edges = [points().min_by(|a, b| a.0.total_cmp(&b.0))?, points().max_by(|a, b| a.0.total_cmp(&b.0))?];
        let (chord, edges) = (edges.map(|edge| edge.0), edges.map(|edge| edge.1.clone()));
        (chord[1] > chord[0]).then_some(Section { y, edges, chord, segments })
    }
}

impl Section {
    pub fn length(&self) -> f64 {
        self.chord[1] - self.chord[0]
    }

    /// The ends of its straight pieces.
    pub fn pieces(&self) -> impl Iterator<Item = [&Combination; 2]> {
        self.segments.iter().map(|ends| ends.each_ref().map(|(_, end)| end))
    }

    fn crossings(&self, share: f64) -> Vec<Combination> {
        let cut = |[(from_x, from), (to_x, to)]: &[(f64, Combination); 2]| {
            let along = crossing([*from_x, *to_x], self.chord[0] + share * self.length())?;
            Some(combined([(from, 1.0 - along), (to, along)]))
        };
        self.segments.iter().filter_map(cut).collect()
    }
}

pub fn combined(parts: [(&Combination, f64); 2]) -> Combination {
    parts.into_iter().flat_map(|(part, factor)| part.iter().map(move |&(node, own)| (node, own * factor))).collect()
}

/// The share of the way at which a segment passes a value. Of two that meet there, only one does.
fn crossing([from, to]: [f64; 2], value: f64) -> Option<f64> {
    ((from <= value) != (to <= value)).then(|| (value - from) / (to - from))
}

fn turned(vector: DVec3, up: usize) -> DVec3 {
    DVec3::new(vector.x, vector[3 - up], vector[up])
}
