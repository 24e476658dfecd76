//! The shapes of the cells.

use std::array::from_fn;
use std::io;
use std::ops::Range;

use glam::DVec3;
use ndarray::Array3;
use rayon::prelude::*;
use serde::Serialize;

use super::topology::across;
use super::{Peak, Worst};
use crate::geometry::Hexahedron;
use crate::grid::{Grid, PatchKind};

/// A cell's *spans* join the centres of its opposite faces. A grid of one cell has no stretching.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Quality {
    /// Areas, in 2-D.
    pub smallest_volume: Option<Worst>,
    pub largest_volume: Option<Worst>,
    /// The angle in degrees between a span and the normal of the plane of the other two.
    pub skewness: Option<Worst>,
    /// The longest span over the shortest.
    pub aspect_ratio: Option<Worst>,
    /// The ratio of two neighbours' spans along the line through them, inside a block.
    pub stretching: Option<Worst>,
    pub interface_stretching: Option<Worst>,
}

/// The peaks of: minus the volume, the volume, minus the skewness's squared cosine, and the squares of the aspect ratio
/// and the stretching. Roots and angles are taken of the winners only.
type Peaks = [Peak; 5];

impl Quality {
    pub(super) fn of(grid: &Grid) -> io::Result<Self> {
        let slabs =
            grid.blocks.iter().enumerate().flat_map(|(number, block)| block.slabs().map(move |slab| (number, slab)));
        let found = slabs.collect::<Vec<_>>().into_par_iter().map(|(block, slab)| in_slab(grid, block, &slab));
        let [smallest, largest, skewness, aspect_ratio, stretching] =
            found.try_reduce(Peaks::default, |first, later| Ok(from_fn(|kind| first[kind].or(later[kind]))))?;
        Ok(Self {
            smallest_volume: smallest.worst(grid, f64::abs),
            largest_volume: largest.worst(grid, f64::abs),
            skewness: skewness.worst(grid, |square| square.abs().min(1.0).sqrt().acos().to_degrees()),
            aspect_ratio: aspect_ratio.worst(grid, f64::sqrt),
            stretching: stretching.worst(grid, f64::sqrt),
            interface_stretching: across_interfaces(grid).worst(grid, f64::sqrt),
        })
    }
}

/// Takes in the layer of cells before the slab as well, for the stretching between slabs.
fn in_slab(grid: &Grid, block: usize, slab: &[Range<usize>; 3]) -> io::Result<Peaks> {
    let cells = slab.clone().map(|cells| cells.start.saturating_sub(1)..cells.end);
    let (nodes, [ni, nj, nk]) = (grid.blocks[block].read_cells(&cells)?, cells.clone().map(|cells| cells.len()));
    let mut squares = Array3::from_elem((nk, nj, ni), [0.0; 3]);
    let mut peaks = Peaks::default();
    let [smallest, largest, skewness, aspect_ratio, stretching] = &mut peaks;
    for (k, j, i) in ndarray::indices((nk, nj, ni)) {
        let (cell, index) = (Hexahedron::new(&nodes, [i, j, k]), from_fn(|axis| cells[axis].start + [i, j, k][axis]));
        let volume = cell.volume().abs();
        smallest.see(-volume, block, index);
        largest.see(volume, block, index);

        let spans = [cell.span(0), cell.span(1), cell.span(2)];
        let own = spans.map(DVec3::length_squared);
        squares[[k, j, i]] = own;
        for axis in 0..grid.dimensions {
            let normal = spans[(axis + 1) % 3].cross(spans[(axis + 2) % 3]);
            skewness.see(-spans[axis].dot(normal).powi(2) / (own[axis] * normal.length_squared()), block, index);
            aspect_ratio.see(ratio(own[axis], own[(axis + 1) % grid.dimensions]), block, index);
            let mut before = [k, j, i];
            before[2 - axis] = before[2 - axis].wrapping_sub(1);
            if let Some(neighbour) = squares.get(before) {
                stretching.see(ratio(own[axis], neighbour[axis]), block, index);
            }
        }
    }
    Ok(peaks)
}

fn across_interfaces(grid: &Grid) -> Peak {
    let mut peak = Peak::default();
    for patch in &grid.patches {
        let PatchKind::Interface(map) = patch.beyond else { continue };
        for cell in patch.indices() {
            let sides =
                [(patch.block, patch.face, cell), (map.block, map.meets(patch.face), across(patch, &map, cell))];
            let [own, other] = sides
                .map(|(block, face, cell)| grid.blocks[block].outer_cell(face, cell).span(face.axis).length_squared());
            peak.see(ratio(own, other), patch.block, cell);
        }
    }
    peak
}

fn ratio(a: f64, b: f64) -> f64 {
    a.max(b) / a.min(b)
}
