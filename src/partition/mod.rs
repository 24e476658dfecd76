//! The user's grid as the solver sees it: parts with ghost layers, assigned to ranks, on a hierarchy of ever coarser
//! levels.
//!
//! Every rank knows the topology of every level, and holds the cells of its own parts. Lines, colours and aggregates
//! follow the connectivity of those parts together, not of one block.

mod coarsen;
mod decomposition;
mod ghosts;
mod level;
mod lines;
mod links;
mod metrics;
mod orientation;
mod slab;
mod split;

use fulmar_kernels::Aggregates;

use coarsen::Coarsening;
pub use decomposition::{Cut, Decomposition, GlobalTopology, Nodes};
pub use ghosts::{Ghosts, OuterFace};
pub use level::{Cell, Level};
pub use links::Links;
pub use metrics::Metrics;
pub use slab::Slab;

/// Multigrid ends at a level with at most this many cells in any line along the wall.
const COARSEST_LINE: usize = 8;
/// A level can give the next finer its start if it has this many cells along the wall, and away from it.
const RESOLVING_LINE: usize = 16;

/// One rank's levels, from the user's grid down.
pub struct Hierarchy {
    pub levels: Vec<Level>,
    /// From each level to the next.
    coarsenings: Vec<Coarsening>,
    /// How many levels, from the finest, are fine enough to solve the flow on.
    resolving: usize,
}

impl Hierarchy {
    pub fn new(GlobalTopology { topology, blocks }: GlobalTopology, rank: usize, ghosts: usize) -> Self {
        let mut levels = vec![Level::new(topology, blocks, rank, ghosts)];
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
            let coarsening = Coarsening::new(&level.topology);
            let coarse = Level::new(coarsening.topology(&level.topology), level.blocks.clone(), rank, ghosts);
            // Patch edges stay on every level, so a grid with very many stops shrinking.
            if 3 * coarse.whole_cell_count() > 2 * level.whole_cell_count() {
                break;
            }
            coarsenings.push(coarsening);
            levels.push(coarse);
        }
        Self { levels, coarsenings, resolving }
    }

    /// The nodes of each level that is fine enough to solve the flow on, from those of the finest.
    pub fn sequence(&self, finest: Nodes) -> Vec<Nodes> {
        let mut sequence = vec![finest];
        for level in 0..self.resolving - 1 {
            sequence.push(self.coarsenings[level].nodes(&self.levels[level], &sequence[level]));
        }
        sequence
    }

    /// The parents of a level's cells, unless it is the coarsest.
    pub fn aggregates(&self, level: usize) -> Option<Aggregates> {
        let (coarsening, coarse) = (self.coarsenings.get(level)?, &self.levels[level + 1]);
        let parents = self.levels[level].map_cells(|cell| coarse.index(coarsening.parent(cell)) as u32);
        Some(Aggregates { parents, coarse_cells: coarse.cell_count() })
    }

    /// A level's values, one quantity after another, on the finest level, where each cell has its ancestor's.
    pub fn to_finest(&self, level: usize, values: Vec<f64>) -> Vec<f64> {
        (0..level).rev().fold(values, |values, finer| {
            let finer = self.aggregates(finer).expect("a coarser level has a finer");
            let quantities = values.chunks(finer.coarse_cells.max(1));
            let mut fine = Vec::with_capacity(quantities.len() * finer.parents.len());
            quantities.for_each(|coarse| fine.extend(finer.parents.iter().map(|&parent| coarse[parent as usize])));
            fine
        })
    }

    /// The inverse of [`to_finest`](Self::to_finest): a cell of a coarser level takes the values of one of its descendants.
    pub fn back_from_finest(&self, level: usize, values: Vec<f64>) -> Vec<f64> {
        (0..level).fold(values, |values, finer| {
            let finer = self.aggregates(finer).expect("a coarser level has a finer");
            let quantities = values.chunks(finer.parents.len().max(1));
            let mut coarse = vec![0.0; quantities.len() * finer.coarse_cells];
            for (fine, coarse) in quantities.zip(coarse.chunks_mut(finer.coarse_cells.max(1))) {
                finer.parents.iter().zip(fine).for_each(|(&parent, &value)| coarse[parent as usize] = value);
            }
            coarse
        })
    }

    /// The places on the next coarser level that each cell of `level` is interpolated from: all the parents, and then
    /// along each axis the parents' nearest neighbours.
    pub fn donors(&self, level: usize) -> Vec<u32> {
        let (fine, coarse, coarsening) = (&self.levels[level], &self.levels[level + 1], &self.coarsenings[level]);
        let mut donors = fine.map_cells(|cell| coarse.place(coarsening.parent(cell)) as u32);
        for axis in 0..fine.dimensions() {
            donors.extend(fine.map_cells(|cell| {
                let step = coarsening.lean(cell, axis) * coarse.stride(cell.block, axis) as isize;
                coarse.place(coarsening.parent(cell)).strict_add_signed(step) as u32
            }));
        }
        donors
    }
}
