//! The nodes of an airfoil's grid.
//!
//! Lines are marched from a fixed number of feet, whatever the grid's size, and a grid samples the smooth mapping that
//! they define. So halving the counts gives every other node, and a coarse grid is marched as safely as a fine one.

use glam::DVec2;
use ndarray::Array2;

use super::layers::{self, Layers};
use super::march::Lines;
use super::outline::{Foot, Outline, Tail};
use super::wake::Wake;
use super::wall::{self, Clustering};
use super::{BoundaryLayer, Topology};
use crate::mesher::section::Section;
use crate::mesher::spacing::{cubic, share};

/// The intervals between the marched lines on the wall. The tails have theirs in proportion.
const MARCHED: usize = 640;
/// The greatest height of a viscous grid's wall cells, against an Euler grid's.
const VISCOUS_HEIGHT: f64 = 0.2;

/// Nodes, indexed `[j, i]`.
pub struct Plane {
    pub round: Array2<DVec2>,
    /// Behind the base in a C-grid: i runs downstream, and j from the lower side of the wake to the upper.
    pub strip: Option<Array2<DVec2>>,
    /// The cells on each side of the wake; none in an O-grid.
    pub wake_cells: usize,
}

impl Plane {
    pub fn new(
        section: &Section,
        topology: Topology,
        cells: [usize; 2],
        farfield: f64,
        (reynolds, layer): (f64, BoundaryLayer),
    ) -> Self {
        // An Euler grid's wall cells are square at the nose, when a side has its usual share of the cells.
        let mut clustering = Clustering::INVISCID;
        let mut pitch = wall::nose_pitch(section) * cells[1] as f64 / (cells[0] as f64 * (0.5 - clustering.wake_share));
        if reynolds.is_finite() {
            pitch = layers::viscous_pitch(reynolds, wall::nose_radius(section)).min(VISCOUS_HEIGHT * pitch);
            clustering = Clustering::viscous(pitch, layer);
        }
        let layers = Layers::new(pitch, farfield);
        let outline = Outline::new(section, topology, cells[0], clustering, &layers, farfield);
        let mut round = sample(&outline, &layers, topology, cells[1], farfield);
        if section.is_symmetric() {
            mirror_upper_half(&mut round);
        }
        let Tail::Wake(wake) = &outline.tail else { return Self { round, strip: None, wake_cells: 0 } };
        let strip = (wake.depth > 0.0).then(|| strip(wake, outline.tail_cells, share(cells[1], wake.depth)));
        Self { round, strip, wake_cells: outline.tail_cells }
    }
}

fn sample(outline: &Outline, layers: &Layers, topology: Topology, count: usize, farfield: f64) -> Array2<DVec2> {
    let &Outline { tail_cells, wall_cells, .. } = outline;
    let marched_tail = (MARCHED * tail_cells).div_ceil(wall_cells);
    let starts = outline.feet(marched_tail, MARCHED);
    let lines = Lines::march(starts.iter().map(|foot| foot.at).collect(), topology, farfield);
    let feet = outline.feet(tail_cells, wall_cells);
    let places = places([(tail_cells, marched_tail), (wall_cells, MARCHED), (tail_cells, marched_tail)]);

    let mut nodes = Array2::default((count + 1, feet.len()));
    for (j, mut row) in nodes.rows_mut().into_iter().enumerate() {
        let fraction = j as f64 / count as f64;
        let height = layers.height(fraction);
        let offset =
            |(line, foot): (usize, &Foot)| lines.offset(line, layers.fanned(fraction, height, foot.behind_edge));
        let offsets: Vec<_> = starts.iter().enumerate().map(offset).collect();
        for ((node, foot), &(first, place)) in row.iter_mut().zip(&feet).zip(&places) {
            *node = foot.at + cubic(|n| (n as f64, offsets[first + n]), place);
        }
        if topology == Topology::O {
            row[feet.len() - 1] = row[0];
        }
    }
    nodes
}

/// For each node along i, the first of the four marched lines round it, and its place from there, in intervals. The
/// four never straddle the trailing edge. Each piece of the outline is given by its cells and its marched intervals.
fn places(pieces: [(usize, usize); 3]) -> Vec<(usize, f64)> {
    let (mut places, mut start) = (vec![(0, 0.0)], 0);
    for (cells, intervals) in pieces {
        for node in 1..=cells {
            let first = (node * intervals / cells).clamp(1, intervals - 2) - 1;
            places.push((start + first, (node * intervals) as f64 / cells as f64 - first as f64));
        }
        start += intervals;
    }
    places
}

/// The nodes behind a base, with `half` cells across each half of the wake.
fn strip(wake: &Wake, length: usize, half: usize) -> Array2<DVec2> {
    let distances: Vec<_> = (0..=length).map(|i| wake.distance(i as f64 / length as f64)).collect();
    Array2::from_shape_fn((2 * half + 1, length + 1), |(j, i)| wake.point(distances[i], j as f64 / half as f64 - 1.0))
}

/// Removes the round-off by which the two halves of a symmetric grid differ.
fn mirror_upper_half(nodes: &mut Array2<DVec2>) {
    for mut row in nodes.rows_mut() {
        let last = row.len() - 1;
        let meet = row[0] == row[last];
        for i in 0..=last / 2 {
            if 2 * i == last || (i == 0 && meet) {
                row[last - i].y = 0.0;
            }
            // Unlike -y, 0 - y leaves the wake cut's zeros positive.
            row[i] = DVec2::new(row[last - i].x, 0.0 - row[last - i].y);
        }
    }
}

/// The i and j of the first cell that no diagonal cuts into two right-handed triangles.
pub fn folded_cell(nodes: &Array2<DVec2>) -> Option<[usize; 2]> {
    let is_folded = |&(j, i): &(usize, usize)| {
        let corners = [[j, i], [j, i + 1], [j + 1, i + 1], [j + 1, i]].map(|index| nodes[index]);
        let edge = |side: usize| corners[(side + 1) % 4] - corners[side % 4];
        let turns_left = |side: usize| edge(side).perp_dot(edge(side + 1)) > 0.0;
        !(turns_left(0) && turns_left(2) || turns_left(1) && turns_left(3))
    };
    ndarray::indices((nodes.nrows() - 1, nodes.ncols() - 1)).into_iter().find(is_folded).map(|(j, i)| [i, j])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folded_cell_is_found() {
        let mut nodes = Array2::from_shape_fn((4, 4), |(j, i)| DVec2::new(i as f64, j as f64));
        assert_eq!(folded_cell(&nodes), None);
        nodes[[3, 3]] = DVec2::new(1.9, 2.2);
        assert_eq!(folded_cell(&nodes), Some([2, 2]));
    }
}
