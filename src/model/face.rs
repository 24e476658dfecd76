//! The sides of a block or of a cell.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of a block's six sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Face {
    /// 0, 1 or 2 for i, j or k.
    pub axis: usize,
    /// The side of the last index rather than the first.
    pub high: bool,
}

impl Face {
    /// The sides of a block, from imin to jmax in 2-D and to kmax in 3-D.
    pub fn all(dimensions: usize) -> impl Iterator<Item = Self> {
        (0..2 * dimensions).map(|side| Self { axis: side / 2, high: side % 2 == 1 })
    }

    /// Its place in [`all`](Self::all).
    #[inline(always)]
    pub fn number(self) -> usize {
        2 * self.axis + usize::from(self.high)
    }

    /// The indices just past this side of a cell.
    pub fn beyond(self, cell: [usize; 3]) -> [isize; 3] {
        let mut beyond = cell.map(usize::cast_signed);
        beyond[self.axis] += if self.high { 1 } else { -1 };
        beyond
    }

    /// The nodes of this side of a cell, in order round it.
    pub(crate) fn corners(self, cell: [usize; 3], dimensions: usize) -> impl Iterator<Item = [usize; 3]> {
        [[0, 0], [1, 0], [1, 1], [0, 1]].into_iter().take(1 << (dimensions - 1)).map(move |steps| {
            let mut node = cell;
            node[self.axis] += usize::from(self.high);
            (0..2).for_each(|n| node[(self.axis + 1 + n) % dimensions] += steps[n]);
            node
        })
    }

    /// The two axes along the face, in cyclic order after its own.
    #[inline(always)]
    pub fn tangents(self) -> [usize; 2] {
        [(self.axis + 1) % 3, (self.axis + 2) % 3]
    }
}

/// The name in a case file, such as `jmin`.
impl fmt::Display for Face {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", INDEX_NAMES[self.axis], if self.high { "max" } else { "min" })
    }
}

/// The letters of the three index directions.
pub const INDEX_NAMES: [char; 3] = ['i', 'j', 'k'];
