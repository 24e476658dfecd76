//! Rectangles of block faces, and what lies beyond them.

use std::array::from_fn;
use std::ops::Range;

use ndarray::{ArrayBase, Axis, Data, Ix2, Ix3, Slice};
use serde::{Deserialize, Serialize};

use super::frame::scatter;
use crate::model::{Condition, Face};

/// A rectangle on one side of a block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// Counted from 0.
    pub block: usize,
    pub face: Face,
    /// The cells that touch the patch, along i, j and k, counted from 0: one layer along the face's axis.
    pub cells: [Range<usize>; 3],
    pub beyond: PatchKind,
}

impl Patch {
    /// The indices of the cells that touch it, with i fastest.
    pub fn indices(&self) -> impl Iterator<Item = [usize; 3]> {
        super::block::indices(self.cells.clone())
    }

    /// A patch for each of its cell faces.
    pub fn single_faces(&self) -> impl Iterator<Item = Self> {
        self.indices().map(|cell| Self { cells: cell.map(|index| index..index + 1), ..*self })
    }

    /// Its nodes, among those of its block. In 2-D they are one row.
    pub fn nodes<S: Data>(&self, mut nodes: ArrayBase<S, Ix3>) -> ArrayBase<S, Ix2> {
        for (axis, cells) in self.cells.iter().enumerate() {
            let end = (cells.end + 1).min(nodes.len_of(Axis(2 - axis)));
            nodes.slice_axis_inplace(Axis(2 - axis), Slice::from(cells.start..end));
        }
        nodes.index_axis_move(Axis(2 - self.face.axis), usize::from(self.face.high))
    }
}

/// What a patch leads to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PatchKind {
    /// An index into [`Grid::boundaries`](super::Grid::boundaries).
    Boundary(usize),
    /// Cells of this block or another; a wake cut is two patches. Only across a period is a cell its own neighbour.
    Interface(CellMap),
    /// Nothing: the faces have no area.
    Collapsed,
}

/// Continues a block's cell indices past an interface into the neighbouring block.
///
/// Index `c[a]` becomes index `sign[a] * c[a] + offset[a]` along the neighbour's axis `axis[a]`. In 2-D, k maps to
/// itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellMap {
    pub block: usize,
    pub axis: [usize; 3],
    /// 1 or -1.
    pub sign: [isize; 3],
    pub offset: [isize; 3],
    /// An index into [`Grid::motions`](super::Grid::motions): 0 unless the interface is periodic.
    pub motion: usize,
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

    /// The neighbour's side that this block's `face` meets.
    pub fn meets(&self, face: Face) -> Face {
        Face { axis: self.axis[face.axis], high: face.high != (self.sign[face.axis] > 0) }
    }

    /// The map from the neighbour back into `block`.
    pub fn inverse(&self, block: usize) -> Self {
        let offset = from_fn(|a| -self.sign[a] * self.offset[a]);
        let [sign, offset] = [self.sign, offset].map(|values| scatter(values, self.axis));
        let motion = if self.motion % 2 == 1 { self.motion + 1 } else { self.motion.saturating_sub(1) };
        Self { block, axis: scatter([0, 1, 2], self.axis), sign, offset, motion }
    }

    /// Whether the map joins blocks of the same handedness.
    pub(super) fn keeps_handedness(&self) -> bool {
        let cyclic = (self.axis[0] + 1) % 3 == self.axis[1];
        cyclic == (self.sign.iter().product::<isize>() > 0)
    }

    /// The map between the 2-D forms of two blocks, whose old axes are listed in their new order, the span last.
    pub(super) fn flattened(&self, own: [usize; 3], neighbours: [usize; 3]) -> Self {
        let renamed = scatter([0, 1, 2], neighbours);
        let [u, v, _] = own;
        Self {
            block: self.block,
            axis: own.map(|a| renamed[self.axis[a]]),
            sign: [self.sign[u], self.sign[v], 1],
            offset: [self.offset[u], self.offset[v], 0],
            motion: self.motion,
        }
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
