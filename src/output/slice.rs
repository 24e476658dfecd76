//! Where a plane meets the cells.

use std::array::from_fn;
use std::io;

use glam::DVec3;
use rayon::prelude::*;

use super::arrays::{Arrays, Fetch};
use crate::grid::{Block, Grid};
use crate::solver::Slab;

/// A plane across an axis. A node on it counts as beyond it, unless there is nothing on the near side.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub axis: usize,
    at: f64,
    is_first: bool,
}

impl Plane {
    /// `least` is the lowest coordinate of what is to be cut.
    pub fn new((axis, at): (usize, f64), least: f64) -> Self {
        Self { axis, at, is_first: at <= least }
    }

    pub fn through(grid: &Grid, place: (usize, f64)) -> Self {
        Self::new(place, grid.blocks.iter().map(|block| block.bounds()[0][place.0]).fold(f64::INFINITY, f64::min))
    }

    pub fn has_beyond(self, point: DVec3) -> bool {
        if self.is_first { point[self.axis] > self.at } else { point[self.axis] >= self.at }
    }

    /// The share of the way from one point to the other at which it lies, if it parts them.
    pub fn parts(self, from: DVec3, to: DVec3) -> Option<f64> {
        (self.has_beyond(from) != self.has_beyond(to)).then(|| (self.at - from[self.axis]) / (to - from)[self.axis])
    }
}

/// The cells of one slab that a plane meets.
#[derive(Default)]
pub(super) struct Polygons {
    cells: Vec<[usize; 3]>,
    pub corners: Vec<DVec3>,
    /// Where each polygon's corners end.
    pub ends: Vec<usize>,
}

impl Polygons {
    pub fn iter(&self) -> impl Iterator<Item = &[DVec3]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.corners[std::mem::replace(start, end)..end]))
    }

    fn add(&mut self, cell: [usize; 3], corners: &[DVec3]) {
        self.cells.push(cell);
        self.corners.extend(corners);
        self.ends.push(self.corners.len());
    }
}

/// Shows `visit` the polygons that are `wanted`, slab by slab, with each array in their cells. With no plane, the grid is
/// 2-D, and they are its cells.
pub(super) fn slice(
    grid: &Grid,
    plane: Option<Plane>,
    wanted: impl Fn(&[DVec3]) -> bool + Sync,
    (arrays, fetch): (&Arrays, Fetch),
    mut visit: impl FnMut(Polygons, Vec<Vec<f64>>),
) -> io::Result<()> {
    let is_met = |block: &Block| {
        plane.is_none_or(|plane| plane.parts(block.bounds()[0].into(), block.bounds()[1].into()).is_some())
    };
    let blocks = grid.blocks.iter().enumerate().filter(|(_, block)| is_met(block));
    let slabs: Vec<_> = blocks.flat_map(|(number, block)| Slab::cover(number, block.cells())).collect();
    for batch in slabs.chunks(rayon::current_num_threads()) {
        let cut: Vec<_> = batch
            .par_iter()
            .map(|slab| polygons(&grid.blocks[slab.block], slab, plane, &wanted))
            .collect::<Result<_, _>>()?;
        for (slab, polygons) in batch.iter().zip(cut).filter(|(_, polygons)| !polygons.cells.is_empty()) {
            let values = arrays.in_cells(slab.block, &polygons.cells, fetch);
            visit(polygons, values);
        }
    }
    Ok(())
}

fn polygons(
    block: &Block,
    slab: &Slab,
    plane: Option<Plane>,
    wanted: impl Fn(&[DVec3]) -> bool,
) -> io::Result<Polygons> {
    let (nodes, mut polygons, mut corners) =
        (block.read_cells(&slab.cells)?.mapv(DVec3::from), Polygons::default(), Vec::new());
    if plane.is_some_and(|plane| nodes.iter().all(|&node| plane.has_beyond(node) == plane.has_beyond(nodes[[0; 3]]))) {
        return Ok(polygons);
    }
    for cell in slab.indices() {
        let node = |corner: usize| nodes[[2, 1, 0].map(|a| cell[a] - slab.cells[a].start + (corner >> a & 1))];
        corners.clear();
        match plane {
            None => corners.extend([0, 1, 3, 2].map(node)),
            Some(plane) => cut(plane, from_fn(node), &mut corners),
        }
        if corners.len() > 2 && wanted(&corners) {
            polygons.add(cell, &corners);
        }
    }
    Ok(polygons)
}

/// Lists the points at which a cell's edges cross the plane, anticlockwise round its axis.
fn cut(plane: Plane, nodes: [DVec3; 8], corners: &mut Vec<DVec3>) {
    if nodes.iter().all(|&node| plane.has_beyond(node) == plane.has_beyond(nodes[0])) {
        return;
    }
    let edges = (0..8).flat_map(|from| {
        [1, 2, 4].into_iter().filter(move |step| from & step == 0).map(move |step| [from, from + step])
    });
    for [a, b] in edges.map(|edge| edge.map(|corner| nodes[corner])) {
        // Each cell at an edge finds the very same point.
        let [near, far] = if plane.has_beyond(a) { [b, a] } else { [a, b] };
        corners.extend(plane.parts(near, far).map(|share| near.lerp(far, share)));
    }
    let (middle, [u, v]) =
        (corners.iter().sum::<DVec3>() / corners.len() as f64, [1, 2].map(|step| (plane.axis + step) % 3));
    let angle = |corner: &DVec3| (corner[v] - middle[v]).atan2(corner[u] - middle[u]);
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners.dedup();
}
