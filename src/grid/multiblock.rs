//! The checked grid.

use glam::{DAffine3, DVec3};
use ndarray::ArrayView2;

use super::{Block, Boundary, Frame, Patch, Point};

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
