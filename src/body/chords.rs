//! The local chords of a body: its extent in x at each place along the span.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Symmetry;
use crate::geometry::Quad;
use crate::grid::{Boundary, Grid};

/// So many stations are spread evenly, and as many again follow the nodes.
const STATIONS: usize = 200;
/// Places within this share of the body's extent differ only by rounding.
const ROUNDING: f64 = 1e-4;
/// Behind another body, a chord's region begins this share of itself ahead of its leading edge.
const APPROACH: f64 = 0.1;
/// The least height of a round body, over its width.
const ROUND: f64 = 0.7;
/// A sector of which this many make the whole is part of a body of revolution, and holds no blade.
const THIN_SECTOR: f64 = 36.0;

/// The x of a leading edge and of its trailing edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chord {
    pub leading: f64,
    pub trailing: f64,
}

impl Chord {
    pub fn length(self) -> f64 {
        self.trailing - self.leading
    }

    fn union(self, other: Self) -> Self {
        Self { leading: self.leading.min(other.leading), trailing: self.trailing.max(other.trailing) }
    }
}

/// In the grid's units. Bodies that overlap in x, as a flap and its wing do, share a chord; a tail has its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Chords {
    span_axis: usize,
    /// In order, each with its chords from front to rear. There is at least one of either.
    stations: Vec<(f64, Vec<Chord>)>,
}

impl Chords {
    /// Of the no-slip walls in the forces, or else of all no-slip walls, if there are any.
    pub fn of(grid: &Grid, symmetry: Symmetry) -> Option<Self> {
        let has_counted = grid.boundaries.iter().any(|wall| wall.condition.is_no_slip() && wall.in_forces);
        let is_body = |wall: &Boundary| wall.condition.is_no_slip() && (wall.in_forces || !has_counted);
        let ([low, high], span_axis) = (grid.bounds_of(is_body)?, 3 - grid.frame.up);
        let length = high.x - low.x;
        if grid.dimensions == 3 && is_round(grid, symmetry, high - low) {
            let whole = Chord { leading: low.x, trailing: high.x };
            return (length > 0.0).then(|| Self { span_axis, stations: vec![(0.0, vec![whole])] });
        }
        let faces = Vec::from_iter(grid.faces_of(is_body));
        let places = if grid.dimensions == 2 { vec![0.5] } else { places(&faces, span_axis) };
        let mut stations = Vec::from_iter(places.into_iter().map(|place| (place, Vec::new())));
        for face in faces {
            let least = face.0.iter().map(|corner| corner[span_axis]).fold(f64::INFINITY, f64::min);
            let first = stations.partition_point(|(place, _)| *place < least);
            for (place, pieces) in &mut stations[first..] {
                let Some(piece) = cut(face, span_axis, *place) else { break };
                pieces.push(piece);
            }
        }
        for (_, chords) in &mut stations {
            chords.sort_by(|a, b| a.leading.total_cmp(&b.leading));
            chords.dedup_by(|next, chord| {
                let overlaps = next.leading <= chord.trailing + ROUNDING * length;
                *chord = if overlaps { chord.union(*next) } else { *chord };
                overlaps
            });
            chords.retain(|chord| chord.length() > 0.0);
        }
        stations.retain(|(_, chords)| !chords.is_empty());
        (!stations.is_empty()).then_some(Self { span_axis, stations })
    }

    /// The chord of the body that a point lies beside or behind. Beyond a tip, that is the tip's.
    pub fn at(&self, point: DVec3) -> Chord {
        let next = self.stations.partition_point(|(place, _)| *place < point[self.span_axis]);
        let [(from, a), (to, b)] = [next.saturating_sub(1), next.min(self.stations.len() - 1)].map(|station| {
            let (place, chords) = &self.stations[station];
            let is_reached = |chord: &&Chord| point.x >= chord.leading - APPROACH * chord.length();
            (*place, *chords.iter().rfind(is_reached).unwrap_or(&chords[0]))
        });
        let share = if to > from { (point[self.span_axis] - from) / (to - from) } else { 0.0 };
        let between = |a: f64, b: f64| a + share * (b - a);
        Chord { leading: between(a.leading, b.leading), trailing: between(a.trailing, b.trailing) }
    }

    /// Each station's place, the share of the span that it stands for, and its chords.
    pub fn strips(&self) -> impl Iterator<Item = (f64, f64, &[Chord])> {
        let last = self.stations.len() - 1;
        let width = move |from: usize, to: usize| self.stations[to.min(last)].0 - self.stations[from].0;
        self.stations.iter().enumerate().map(move |(n, (place, chords))| {
            let share = if last == 0 { 1.0 } else { 0.5 * width(n.saturating_sub(1), n + 1) / width(0, last) };
            (*place, share, &chords[..])
        })
    }

    /// The mean aerodynamic chord.
    pub fn mean(&self) -> f64 {
        let integral = |power: i32| -> f64 {
            let over = |chords: &[Chord]| chords.iter().map(|chord| chord.length().powi(power)).sum::<f64>();
            self.strips().map(|(_, share, chords)| share * over(chords)).sum()
        };
        integral(2) / integral(1)
    }
}

/// Whether a body of this size is about as tall as it is wide, unlike a wing. Its length is then its only chord.
fn is_round(grid: &Grid, symmetry: Symmetry, size: DVec3) -> bool {
    let (up, across) = (grid.frame.up, 3 - grid.frame.up);
    let whole = match symmetry {
        Symmetry::Wedge { .. } => return true,
        Symmetry::Periodic { .. } => return symmetry.copies() >= THIN_SECTOR,
        Symmetry::Mirror { normal, .. } => size * (1.0 + normal.abs()),
        Symmetry::None => size,
    };
    let fills_span = |[low, high]: [DVec3; 2]| size[across] > 0.99 * (high - low)[across];
    whole[up] > ROUND * whole[across] && !grid.bounds_round(grid.patches.iter()).is_some_and(fills_span)
}

/// Those that follow the nodes find the cranks of a wing. None is quite at an end, where it would miss rounded nodes.
fn places(faces: &[Quad], span_axis: usize) -> Vec<f64> {
    let mut nodes = Vec::from_iter(faces.iter().flat_map(|face| face.0.map(|corner| corner[span_axis])));
    nodes.sort_unstable_by(f64::total_cmp);
    let (least, most) = (nodes[0], nodes[nodes.len() - 1]);
    let both =
        |n: usize| [least + (most - least) * n as f64 / STATIONS as f64, nodes[n * (nodes.len() - 1) / STATIONS]];
    let margin = ROUNDING * (most - least);
    let mut places =
        Vec::from_iter((0..=STATIONS).flat_map(both).map(|place| place.clamp(least + margin, most - margin)));
    places.sort_by(f64::total_cmp);
    places.dedup_by(|place, last| *place - *last < margin);
    places
}

/// The extent in x of a face at a place along the span, if it reaches there.
fn cut(face: Quad, span_axis: usize, place: f64) -> Option<Chord> {
    let crossing = |[from, to]: [DVec3; 2]| {
        let share = (place - from[span_axis]) / (to - from)[span_axis];
        let x = from.x + share * (to.x - from.x);
        (0.0..=1.0).contains(&share).then_some(Chord { leading: x, trailing: x })
    };
    face.edges().into_iter().filter_map(crossing).reduce(Chord::union)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Block, Face, assemble};
    use crate::model::{BoundaryEntry, Condition, Selector};

    /// Two plates in a floor that is swept by 45 degrees, and tapers to half at y = 4. The rear one ends at y = 2.
    #[test]
    fn a_wing_and_its_tail_have_chords_of_their_own() {
        let block =
            Block::from_fn([11, 5, 3], |[i, j, k]| [j as f64 + i as f64 * (1.0 - j as f64 / 8.0), j as f64, k as f64]);
        let region = |face, nodes| Selector::Region { block: 1, face, nodes };
        let entry = |condition, on| BoundaryEntry { name: None, condition, in_forces: true, on };
        let far = entry(Condition::Farfield, Face::all(3).map(|face| region(face, [None; 3])).collect());
        let plates = [[[2, 6], [1, 5]], [[9, 11], [1, 3]]];
        let plates = plates.map(|[i, j]| region(Face { axis: 2, high: false }, [Some(i), Some(j), None]));
        let walls = entry(Condition::Wall { temperature_ratio: None }, plates.into());
        let chords = Chords::of(&assemble(vec![block], Some(2), &[far], &[walls]).unwrap(), Symmetry::None).unwrap();
        for ([x, y], [first, last]) in
            [([0.0, 1.3], [1.0, 5.0]), ([7.0, 1.3], [1.0, 5.0]), ([9.0, 1.3], [8.0, 10.0]), ([9.0, 3.1], [1.0, 5.0])]
        {
            let (Chord { leading, trailing }, exact) = (chords.at(DVec3::new(x, y, 0.1)), |i| y + i * (1.0 - y / 8.0));
            assert!((leading - exact(first)).abs() + (trailing - exact(last)).abs() < 1e-12, "at {x}, {y}");
        }
    }
}
