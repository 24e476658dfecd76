//! Rectangles of block faces, and what lies beyond them.

use std::ops::Range;

use crate::case::Condition;

/// One of a block's six sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Face {
    /// 0, 1 or 2 for i, j or k.
    pub axis: usize,
    /// The side of the last index rather than the first.
    pub high: bool,
}

/// A rectangle on one side of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// Counted from 0.
    pub block: usize,
    pub face: Face,
    /// The cells that touch the patch, along i, j and k, counted from 0: one layer along the face's axis.
    pub cells: [Range<usize>; 3],
    pub beyond: Beyond,
}

/// What a patch leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beyond {
    /// An index into [`Grid::boundaries`](super::Grid::boundaries).
    Boundary(usize),
    /// Other cells, of this block or another. No cell is its own neighbour: a wake cut is two patches.
    Interface(CellMap),
    /// Nothing: the faces have no area.
    Collapsed,
}

/// Continues a block's cell indices past an interface into the neighbouring block.
///
/// Index `c[a]` becomes index `sign[a] * c[a] + offset[a]` along the neighbour's axis `axis[a]`. In 2-D, k maps to
/// itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellMap {
    pub block: usize,
    pub axis: [usize; 3],
    /// 1 or -1.
    pub sign: [isize; 3],
    pub offset: [isize; 3],
}

impl CellMap {
    /// The neighbour's indices of a cell that lies past the interface.
    pub fn apply(&self, cell: [isize; 3]) -> [isize; 3] {
        let mut mapped = [0; 3];
        for a in 0..3 {
            mapped[self.axis[a]] = self.sign[a] * cell[a] + self.offset[a];
        }
        mapped
    }
}

/// A named set of patches that share a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Boundary {
    pub name: String,
    pub condition: Condition,
    /// Whether a wall counts towards the total forces.
    pub in_forces: bool,
}
