//! What the master deals to each rank, and how results find their way back to the user's blocks.

use std::io;

use ndarray::{Array2, Array3, Array4, Axis, Slice};
use serde::{Deserialize, Serialize};

use super::level::Cell;
use super::orientation;
use super::split::{Piece, Topology, split};
use crate::case::Condition;
use crate::grid::{Beyond, Grid, Patch, Point};

/// What every rank knows of the whole grid. Each piece of a user's block is a block here.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    pub topology: Topology,
    pub blocks: Vec<Placing>,
}

/// What stays true of a block on every level.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Placing {
    pub rank: usize,
    /// The block's axis that each of its part's axes is.
    pub axes: [usize; 3],
    pub right_handed: bool,
}

/// The nodes that one rank holds on one level.
#[derive(Clone, Serialize, Deserialize)]
pub struct Nodes {
    /// Of its own blocks, in their order, indexed `[k, j, i]`.
    pub own: Vec<Array3<Point>>,
    /// Of every no-slip wall of the whole grid, with the number of its patch.
    pub walls: Vec<(usize, Array2<Point>)>,
}

/// The master's record of how a grid is cut.
pub struct Deal<'a> {
    grid: &'a Grid,
    pieces: Vec<Piece>,
    pub outline: Outline,
}

impl<'a> Deal<'a> {
    /// Cuts a grid for ranks with these weights.
    pub fn new(grid: &'a Grid, weights: &[f64]) -> Self {
        let cells = grid.blocks.iter().map(|block| block.cells()).collect();
        let (whole, axes) =
            (Topology { dimensions: grid.dimensions, cells, patches: grid.patches.clone() }, orientation::choose(grid));
        let pieces = split(&whole, &axes.iter().map(|axes| axes[grid.dimensions - 1]).collect::<Vec<_>>(), weights);
        let placing = |piece: &Piece| Placing {
            rank: piece.rank,
            axes: axes[piece.block],
            right_handed: grid.blocks[piece.block].is_right_handed(),
        };
        Self {
            grid,
            outline: Outline { topology: whole.cut(&pieces), blocks: pieces.iter().map(placing).collect() },
            pieces,
        }
    }

    pub fn cell_count(&self, rank: usize) -> usize {
        self.of_rank(rank).map(|piece| piece.cells.iter().map(ExactSizeIterator::len).product::<usize>()).sum()
    }

    /// Reads a rank's nodes from the grid's store.
    pub fn nodes(&self, rank: usize) -> io::Result<Nodes> {
        let is_wall = |beyond| matches!(beyond, Beyond::Boundary(n) if matches!(self.grid.boundaries[n].condition, Condition::Wall { .. }));
        let walls = self.outline.topology.patches.iter().enumerate().filter(|(_, patch)| is_wall(patch.beyond));
        let own = self.of_rank(rank).map(|piece| self.grid.blocks[piece.block].read_cells(&piece.cells));
        Ok(Nodes {
            own: own.collect::<io::Result<_>>()?,
            walls: walls.map(|(n, patch)| (n, self.grid.patch_nodes(&self.user_patch(patch)).to_owned())).collect(),
        })
    }

    /// A rank's pieces of arrays `[quantity, k, j, i]` on the user's blocks.
    pub fn cut_out(&self, rank: usize, blocks: &[Array4<f64>]) -> Vec<Array4<f64>> {
        self.of_rank(rank)
            .map(|piece| blocks[piece.block].slice_each_axis(|axis| within(piece, axis.axis)).to_owned())
            .collect()
    }

    /// The inverse of [`cut_out`](Self::cut_out), into blocks that start empty.
    pub fn put_back(&self, rank: usize, arrays: Vec<Array4<f64>>, blocks: &mut Vec<Array4<f64>>) {
        blocks.resize(self.grid.blocks.len(), Array4::default([0; 4]));
        for (piece, array) in self.of_rank(rank).zip(arrays) {
            let ([ni, nj, nk], block) = (self.grid.blocks[piece.block].cells(), &mut blocks[piece.block]);
            let shape = (array.dim().0, nk, nj, ni);
            if array.dim() == shape {
                *block = array;
            } else {
                if block.dim() != shape {
                    *block = Array4::zeros(shape);
                }
                block.slice_each_axis_mut(|axis| within(piece, axis.axis)).assign(&array);
            }
        }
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

/// A piece's range along an axis of an array `[quantity, k, j, i]`.
fn within(piece: &Piece, Axis(axis): Axis) -> Slice {
    if axis == 0 { Slice::from(..) } else { Slice::from(piece.cells[3 - axis].clone()) }
}
