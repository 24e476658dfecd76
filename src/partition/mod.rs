//! The user's grid as the solver sees it: parts with ghost layers, on a hierarchy of ever coarser levels.
//!
//! Each block is one part. Lines, colours and aggregates follow the connectivity of the whole grid, not of one block.

mod coarsen;
mod ghosts;
mod level;
mod lines;
mod metrics;
mod orientation;
#[allow(dead_code)]
mod split;

use std::borrow::Cow;

use fulmar_kernels::{Aggregates, Connectivity};

pub use coarsen::Coarsening;
pub use ghosts::{Ghosts, OuterFace};
pub use level::{Cell, Level};
pub use metrics::Metrics;
#[allow(unused_imports)]
pub use split::{Piece, Topology, split};

use crate::grid::Grid;

/// Multigrid ends at a level with at most this many cells in any line along the wall.
const COARSEST_LINE: usize = 8;
/// A level can give the next finer its start if it has this many cells along the wall, and away from it.
const RESOLVING_LINE: usize = 16;

/// The levels, from the user's grid down.
pub struct Hierarchy<'a> {
    pub levels: Vec<Level<'a>>,
    /// From each level to the next.
    pub coarsenings: Vec<Coarsening>,
    /// How many levels, from the finest, are fine enough to solve the flow on.
    pub resolving: usize,
}

impl<'a> Hierarchy<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let mut levels = vec![Level::new(Cow::Borrowed(grid), orientation::choose(grid))];
        let (mut coarsenings, mut resolving) = (Vec::new(), 1);
        loop {
            let level = &levels[levels.len() - 1];
            let extents = lines::extents(level);
            if levels.len() == resolving + 1 && extents.along_wall.min(extents.from_wall) >= RESOLVING_LINE {
                resolving += 1;
            }
            if extents.along_wall <= COARSEST_LINE {
                break;
            }
            let coarsening = Coarsening::new(&level.grid);
            let coarse = Level::new(Cow::Owned(coarsening.apply(&level.grid)), level.axes.clone());
            // Patch edges stay on every level, so a grid with very many stops shrinking.
            if 3 * coarse.cell_count() > 2 * level.cell_count() {
                break;
            }
            coarsenings.push(coarsening);
            levels.push(coarse);
        }
        Self { levels, coarsenings, resolving }
    }

    /// A level's cells and lines, for its matrix.
    pub fn connectivity(&self, level: usize) -> Connectivity {
        lines::connectivity(&self.levels[level])
    }

    /// The parents of a level's cells, unless it is the coarsest.
    pub fn aggregates(&self, level: usize) -> Option<Aggregates> {
        let (coarsening, coarse) = (self.coarsenings.get(level)?, &self.levels[level + 1]);
        let parents = self.levels[level].map_cells(|cell| coarse.index(coarsening.parent(cell)) as u32);
        Some(Aggregates { parents, coarse_cells: coarse.cell_count() })
    }

    /// The places on the next coarser level that each cell of `level` is interpolated from: all the parents, and then
    /// along each axis the parents' nearest neighbours.
    pub fn donors(&self, level: usize) -> Vec<u32> {
        let (fine, coarse, coarsening) = (&self.levels[level], &self.levels[level + 1], &self.coarsenings[level]);
        let mut donors = fine.map_cells(|cell| coarse.place(coarsening.parent(cell)) as u32);
        for axis in 0..fine.grid.dimensions {
            donors.extend(fine.map_cells(|cell| {
                let step = coarsening.lean(cell, axis) * coarse.stride(cell.block, axis) as isize;
                coarse.place(coarsening.parent(cell)).strict_add_signed(step) as u32
            }));
        }
        donors
    }
}
