//! One structured block of nodes.

use ndarray::Array3;

use super::cell::Cell;

/// A position or a vector. In 2-D the third component is zero.
pub type Point = [f64; 3];

/// The nodes of a block, indexed `[k, j, i]` so that i runs fastest. A 2-D block has one plane of nodes in k.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub nodes: Array3<Point>,
}

impl Block {
    /// A block of `size` nodes along i, j and k, placed by a function of `[i, j, k]`.
    pub fn from_fn(size: [usize; 3], mut place: impl FnMut([usize; 3]) -> Point) -> Self {
        Self { nodes: Array3::from_shape_fn((size[2], size[1], size[0]), |(k, j, i)| place([i, j, k])) }
    }

    /// Node counts along i, j and k.
    pub fn size(&self) -> [usize; 3] {
        let (nk, nj, ni) = self.nodes.dim();
        [ni, nj, nk]
    }

    /// Cell counts along i, j and k. A 2-D block has one cell in k.
    pub fn cells(&self) -> [usize; 3] {
        self.size().map(|nodes| (nodes - 1).max(1))
    }

    /// 2 for a single plane of nodes in k, else 3.
    #[inline]
    pub fn dimensions(&self) -> usize {
        if self.size()[2] == 1 { 2 } else { 3 }
    }

    /// Whether i, j and k (in 2-D: i, j and +z) make a right-handed set. The first cell tells, since all the cells of
    /// a checked block agree.
    pub fn is_right_handed(&self) -> bool {
        Cell::new(self, [0; 3]).volume() > 0.0
    }

    /// The mean of a cell's nodes.
    pub fn centre(&self, cell: [usize; 3]) -> Point {
        let [x, y, z] = Cell::new(self, cell).center();
        [x, y, if self.dimensions() == 3 { z } else { 0.0 }]
    }

    /// The node at `[i, j, k]`, counted from 0.
    #[inline]
    pub fn node(&self, [i, j, k]: [usize; 3]) -> Point {
        self.nodes[[k, j, i]]
    }
}
