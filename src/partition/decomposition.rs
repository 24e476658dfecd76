//! What the master deals to each rank, and how results find their way back to the user's blocks.

use std::io;
use std::ops::Range;

use glam::DVec3;
use ndarray::{Array2, Array3, Slice};
use serde::{Deserialize, Serialize};

use super::level::{BlockPlacement, Cell};
use super::slab::Slab;
use super::split::{Piece, Topology, split};
use super::{anisotropy, orientation};
use crate::grid::{Grid, Patch, PatchKind, Point};

/// What every rank knows of the whole grid. Each piece of a user's block is a block here.
#[derive(Clone, Serialize, Deserialize)]
pub struct GlobalTopology {
    pub topology: Topology,
    pub blocks: Vec<BlockPlacement>,
}

/// The nodes that one rank holds on one level.
#[derive(Clone, Serialize, Deserialize)]
pub struct Nodes {
    /// Of its own blocks, in their order, indexed `[k, j, i]`.
    pub own: Vec<Array3<Point>>,
    /// Of every no-slip wall of the whole grid, with the number of its patch.
    pub walls: Vec<(usize, Array2<Point>)>,
}

/// The cells that a slab of a user's block shares with one piece.
pub struct Cut {
    /// In the piece, which is a block of the [`GlobalTopology`].
    pub of_piece: Slab,
    /// Counted from the slab's first cell.
    pub of_slab: Slab,
}

/// The master's record of how a grid is cut.
pub struct Decomposition {
    pieces: Vec<Piece>,
    /// The numbers of each block's pieces, in the order of their ranks.
    of_block: Vec<Vec<usize>>,
    pub topology: GlobalTopology,
}

impl Decomposition {
    /// Cuts a grid for ranks with these weights.
    pub fn new(grid: &Grid, weights: &[f64], is_implicit: bool) -> Self {
        let cells = grid.blocks.iter().map(|block| block.cells()).collect();
        let (whole, axes) =
            (Topology { dimensions: grid.dimensions, cells, patches: grid.patches.clone() }, orientation::choose(grid));
        let pieces =
            split(&whole, &axes.iter().map(|axes| axes[grid.dimensions - 1]).collect::<Vec<_>>(), weights, is_implicit);
        let semi_coarsenings = anisotropy::semi_coarsenings(grid);
        let placing = |piece: &Piece| BlockPlacement {
            rank: piece.rank,
            axes: axes[piece.block],
            right_handed: grid.blocks[piece.block].is_right_handed(),
            semi_coarsenings: semi_coarsenings[piece.block],
        };
        let mut of_block = vec![Vec::new(); grid.blocks.len()];
        pieces.iter().enumerate().for_each(|(number, piece)| of_block[piece.block].push(number));
        Self {
            of_block,
            topology: GlobalTopology { topology: whole.cut(&pieces), blocks: pieces.iter().map(placing).collect() },
            pieces,
        }
    }

    /// Of each of so many ranks.
    pub fn cell_counts(&self, ranks: usize) -> Vec<usize> {
        let mut counts = vec![0; ranks];
        for piece in &self.pieces {
            counts[piece.rank] += piece.cells.iter().map(ExactSizeIterator::len).product::<usize>();
        }
        counts
    }

    /// Reads a rank's nodes from the grid's store.
    pub fn nodes(&self, grid: &Grid, rank: usize) -> io::Result<Nodes> {
        let is_wall = |beyond| matches!(beyond, PatchKind::Boundary(n) if grid.boundaries[n].condition.is_no_slip());
        let walls = self.topology.topology.patches.iter().enumerate().filter(|(_, patch)| is_wall(patch.beyond));
        let own = self.of_rank(rank).map(|piece| grid.blocks[piece.block].read_cells(&piece.cells));
        Ok(Nodes {
            own: own.collect::<io::Result<_>>()?,
            walls: walls.map(|(n, patch)| (n, grid.patch_nodes(&self.user_patch(patch)).to_owned())).collect(),
        })
    }

    /// Adds vectors at a rank's [nodes](Self::nodes) to those at the nodes of the user's blocks.
    pub fn add_nodes(&self, rank: usize, terms: &Nodes, sums: &mut [Array3<Point>]) {
        let add = |sum: &mut Point, term: &Point| *sum = (DVec3::from(*sum) + DVec3::from(*term)).into();
        for (piece, terms) in self.of_rank(rank).zip(&terms.own) {
            let mut sums = sums[piece.block].slice_each_axis_mut(|own| {
                let start = piece.cells[2 - own.axis.index()].start;
                Slice::from(start..start + terms.len_of(own.axis))
            });
            sums.zip_mut_with(terms, add);
        }
        for (patch, terms) in &terms.walls {
            let patch = self.user_patch(&self.topology.topology.patches[*patch]);
            patch.nodes(sums[patch.block].view_mut()).zip_mut_with(terms, add);
        }
    }

    /// The ranks that own cells of a slab, in order, each with its cuts of it.
    pub fn cuts(&self, slab: &Slab) -> Vec<(usize, Vec<Cut>)> {
        let mut cuts: Vec<(usize, Vec<Cut>)> = Vec::new();
        for &number in &self.of_block[slab.block] {
            let Piece { cells, rank, .. } = &self.pieces[number];
            let shared =
                [0, 1, 2].map(|n| cells[n].start.max(slab.cells[n].start)..cells[n].end.min(slab.cells[n].end));
            if shared.iter().any(Range::is_empty) {
                continue;
            }
            let within = |block, outer: &[Range<usize>; 3]| Slab {
                block,
                cells: [0, 1, 2].map(|n| shared[n].start - outer[n].start..shared[n].end - outer[n].start),
            };
            let cut = Cut { of_piece: within(number, cells), of_slab: within(slab.block, &slab.cells) };
            match cuts.last_mut() {
                Some((last, cuts)) if last == rank => cuts.push(cut),
                _ => cuts.push((*rank, vec![cut])),
            }
        }
        cuts
    }

    /// A cell of a piece, by the user's block and indices.
    pub fn user_cell(&self, cell: Cell) -> Cell {
        let piece = &self.pieces[cell.block];
        Cell { block: piece.block, index: std::array::from_fn(|axis| piece.cells[axis].start + cell.index[axis]) }
    }

    fn of_rank(&self, rank: usize) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(move |piece| piece.rank == rank)
    }

    /// A patch of a piece, by the user's block and indices.
    fn user_patch(&self, patch: &Patch) -> Patch {
        let Piece { block, cells: origin, .. } = &self.pieces[patch.block];
        let shifted = |a: usize| origin[a].start + patch.cells[a].start..origin[a].start + patch.cells[a].end;
        Patch { block: *block, cells: std::array::from_fn(shifted), ..*patch }
    }
}
