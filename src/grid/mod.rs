//! The user's grid: blocks of nodes, and what lies beyond each of their faces.

mod block;
mod frame;
mod patch;

pub use block::{Block, Point};
pub use frame::Frame;
pub use patch::{Beyond, Boundary, CellMap, Face, Patch};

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
}

impl Grid {
    /// The number of cells in all blocks.
    pub fn cell_count(&self) -> usize {
        self.blocks.iter().map(|block| block.cells().iter().product::<usize>()).sum()
    }
}
