//! The user's grid: blocks of nodes, and what lies beyond each of their faces.

mod block;
mod check;
mod error;
mod faces;
mod formats;
mod frame;
mod halve;
mod joins;
mod load;
mod moved;
mod patch;
mod store;
mod topology;

use glam::{DAffine3, DVec3};
use ndarray::ArrayView2;

pub use crate::geometry::Point;
pub use crate::model::Face;
pub use block::Block;
pub(crate) use block::{boxes, indices};
pub use check::{MAX_BLOCKS, MAX_NODES, MAX_SIDE_NODES};
pub use error::{BrokenCell, GridError};
pub use formats::cgns::guard_hdf5;
pub(crate) use formats::input::{Input, unreadable};
pub use frame::Frame;
pub(crate) use joins::{Joins, Node};
pub use load::{Source, assemble, load, read_blocks};
pub use patch::{Beyond, Boundary, CellMap, Patch};
pub(crate) use store::folder as temporary_folder;

/// A checked multi-block grid in the solver's axes.
///
/// Every cell face on the outside of a block lies in exactly one patch (in 2-D, only the faces of axes 0 and 1), and
/// an interface has a patch on each of its sides. A block may be left-handed, but none of its cells is folded.
#[derive(Clone, Debug)]
pub struct Grid {
    /// 2 or 3.
    pub dimensions: usize,
    pub blocks: Vec<Block>,
    pub patches: Vec<Patch>,
    pub boundaries: Vec<Boundary>,
    pub frame: Frame,
    /// The rigid motions that carry a neighbour's points to where they lie as ghosts, in the solver's axes and the
    /// grid's units. Entry 0 is the identity, and entries `2n - 1` and `2n` are each other's inverse.
    pub motions: Vec<DAffine3>,
}

impl Grid {
    /// The nodes of one of its patches.
    pub fn patch_nodes(&self, patch: &Patch) -> ArrayView2<'_, Point> {
        let mut at_side = patch.clone();
        at_side.cells[patch.face.axis] = 0..1;
        at_side.nodes(self.blocks[patch.block].side(patch.face))
    }

    /// The sum of a patch's area vectors, which point out of the grid.
    pub fn outward_area(&self, patch: &Patch) -> DVec3 {
        let block = &self.blocks[patch.block];
        let sum: DVec3 = patch.indices().map(|index| block.outer_cell(patch.face, index).face(patch.face).area()).sum();
        sum * if patch.face.high == block.is_right_handed() { 1.0 } else { -1.0 }
    }

    /// The number of cells in all blocks.
    pub fn cell_count(&self) -> usize {
        self.blocks.iter().map(|block| block.cells().iter().product::<usize>()).sum()
    }
}
