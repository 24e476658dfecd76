//! The user's grid as the solver sees it: parts with ghost layers, assigned to ranks, on a hierarchy of ever coarser
//! levels.
//!
//! Every rank knows the topology of every level, and holds the cells of its own parts. Lines, colours and aggregates
//! follow the connectivity of those parts together, not of one block.

mod anisotropy;
mod coarsen;
mod decomposition;
mod ghosts;
mod level;
mod lines;
mod links;
mod metrics;
mod node_derivatives;
mod orientation;
mod slab;
mod split;

use std::ops::Range;

use fulmar_kernels::Aggregates;

use coarsen::Coarsening;
pub use decomposition::{Cut, Decomposition, GlobalTopology, Nodes};
pub use ghosts::{Ghosts, OuterFace};
pub use level::{Cell, Level};
use lines::Extents;
pub use links::Links;
pub use metrics::Metrics;
pub use node_derivatives::NodeDerivatives;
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
    /// The coarse levels of the finest grid's multigrid cycle, if they begin by semi-coarsening. Otherwise it has the others.
    semi_coarsened: Vec<(Coarsening, Level)>,
}

/// A level that has a matrix.
pub struct MultigridLevel<'a> {
    pub level: &'a Level,
    /// The next of its cycle.
    coarser: Option<(&'a Coarsening, &'a Level)>,
}

impl MultigridLevel<'_> {
    /// The parents of its cells, unless it is the coarsest.
    pub fn aggregates(&self) -> Option<Aggregates> {
        self.coarser.map(|(coarsening, coarse)| aggregates(self.level, coarsening, coarse))
    }
}

impl Hierarchy {
    pub fn new(GlobalTopology { topology, blocks }: GlobalTopology, rank: usize, ghosts: usize) -> Self {
        let finest = Level::new(topology, blocks, rank, ghosts);
        let (mut semi_coarsened, mut fully_coarsened) = (Vec::new(), Vec::new());
        let is_short = |depth, block: usize, axis: usize| depth < finest.blocks[block].semi_coarsenings[axis];
        coarsen(&finest, rank, &mut semi_coarsened, is_short);
        if !semi_coarsened.is_empty() {
            coarsen(&finest, rank, &mut semi_coarsened, |_, _, _| true);
        }
        coarsen(&finest, rank, &mut fully_coarsened, |_, _, _| true);
        let (coarsenings, mut levels): (Vec<_>, Vec<_>) = fully_coarsened.into_iter().unzip();
        let resolves = |extents: &Extents| extents.along_wall.min(extents.from_wall) >= RESOLVING_LINE;
        let resolving = 1 + levels.iter().map(lines::extents).take_while(resolves).count();
        levels.insert(0, finest);
        Self { levels, coarsenings, resolving, semi_coarsened }
    }

    /// The levels of all multigrid cycles; and for each grid of the sequence, those of its own.
    pub fn multigrid(&self) -> (Vec<MultigridLevel<'_>>, Vec<Range<usize>>) {
        let full = self.levels.iter().enumerate();
        let mut all: Vec<_> = full
            .map(|(n, level)| MultigridLevel { level, coarser: self.coarsenings.get(n).zip(self.levels.get(n + 1)) })
            .collect();
        let (semi, count) = (&self.semi_coarsened, all.len());
        let mut cycles = Vec::from_iter((0..self.resolving).map(|top| top + semi.len()..count + semi.len()));
        if !semi.is_empty() {
            let own = std::iter::once(&self.levels[0]).chain(semi.iter().map(|(_, level)| level)).enumerate();
            let coarser = |n: usize| semi.get(n).map(|(coarsening, level)| (coarsening, level));
            all.splice(..1, own.map(|(n, level)| MultigridLevel { level, coarser: coarser(n) }));
            cycles[0] = 0..1 + semi.len();
        }
        (all, cycles)
    }

    /// The nodes of each level that is fine enough to solve the flow on, from those of the finest.
    pub fn sequence(&self, finest: Nodes) -> Vec<Nodes> {
        let mut sequence = vec![finest];
        for level in 0..self.resolving - 1 {
            sequence.push(self.coarsenings[level].nodes(&self.levels[level], &sequence[level]));
        }
        sequence
    }

    /// The parents of a level's cells.
    fn aggregates(&self, level: usize) -> Aggregates {
        aggregates(&self.levels[level], &self.coarsenings[level], &self.levels[level + 1])
    }

    /// A level's values, one quantity after another, on the finest level, where each cell has its ancestor's.
    pub fn to_finest(&self, level: usize, values: Vec<f64>) -> Vec<f64> {
        (0..level).rev().fold(values, |values, finer| {
            let finer = self.aggregates(finer);
            let quantities = values.chunks(finer.coarse_cells.max(1));
            let mut fine = Vec::with_capacity(quantities.len() * finer.parents.len());
            quantities.for_each(|coarse| fine.extend(finer.parents.iter().map(|&parent| coarse[parent as usize])));
            fine
        })
    }

    /// The inverse of [`to_finest`](Self::to_finest): a cell of a coarser level takes the values of one of its descendants.
    pub fn back_from_finest(&self, level: usize, values: Vec<f64>) -> Vec<f64> {
        (0..level).fold(values, |values, finer| {
            let finer = self.aggregates(finer);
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

/// Adds ever coarser levels to those that follow `finest`, while that pays. `merges` takes how many there are, a block and
/// an axis.
fn coarsen(
    finest: &Level,
    rank: usize,
    levels: &mut Vec<(Coarsening, Level)>,
    merges: impl Fn(usize, usize, usize) -> bool,
) {
    loop {
        let level = levels.last().map_or(finest, |(_, level)| level);
        let coarsening = Coarsening::new(&level.topology, |block, axis| merges(levels.len(), block, axis));
        let coarse = Level::new(coarsening.topology(&level.topology), level.blocks.clone(), rank, level.ghosts);
        // Patch edges stay on every level, so a grid with very many stops shrinking.
        if 3 * coarse.whole_cell_count() > 2 * level.whole_cell_count()
            || lines::extents(level).along_wall <= COARSEST_LINE
        {
            return;
        }
        levels.push((coarsening, coarse));
    }
}

fn aggregates(fine: &Level, coarsening: &Coarsening, coarse: &Level) -> Aggregates {
    let parents = fine.map_cells(|cell| coarse.index(coarsening.parent(cell)) as u32);
    Aggregates { parents, coarse_cells: coarse.cell_count() }
}
