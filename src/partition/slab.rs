//! Boxes of bounded size, in which fields travel between the ranks and the files.

use std::ops::Range;

use ndarray::{Array4, Ix3, Ix4, SliceInfo, SliceInfoElem};
use serde::{Deserialize, Serialize};

/// The most cells of a slab that [`Slab::cover`] gives: few enough that all their quantities stay in the cache.
const MAX_SLAB: usize = 1 << 14;

/// A box of one block's cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slab {
    pub block: usize,
    /// Along i, j and k, counted from 0.
    pub cells: [Range<usize>; 3],
}

impl Slab {
    /// Covers a block of this size with slabs that follow one another as i runs fastest and k slowest.
    pub fn cover(block: usize, size: [usize; 3]) -> impl Iterator<Item = Self> + Send {
        crate::grid::boxes(size, MAX_SLAB).map(move |cells| Self { block, cells })
    }

    /// Those of its cells, with i fastest.
    pub fn indices(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        crate::grid::indices(self.cells.clone())
    }

    /// An array `[quantity, k, j, i]` of its size.
    pub fn zeros(&self, quantities: usize) -> Array4<f64> {
        Array4::zeros(self.shape(quantities))
    }

    pub fn shape(&self, quantities: usize) -> [usize; 4] {
        let [i, j, k] = &self.cells;
        [quantities, k.len(), j.len(), i.len()]
    }

    /// Its place in a block's array `[k, j, i]`.
    pub fn in_quantity(&self) -> SliceInfo<[SliceInfoElem; 3], Ix3, Ix3> {
        let [i, j, k] = self.cells.clone();
        [k, j, i].map(SliceInfoElem::from).try_into().expect("there are three axes")
    }

    /// Its place in a block's array `[quantity, k, j, i]`.
    pub fn in_block(&self) -> SliceInfo<[SliceInfoElem; 4], Ix4, Ix4> {
        let [i, j, k] = self.cells.clone();
        [(..).into(), k.into(), j.into(), i.into()].try_into().expect("there are four axes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slabs_are_bounded_and_give_every_cell_in_order() {
        for size in [[1, 1, 1], [7, 5, 3], [40_000, 2, 2], [300, 170, 2], [MAX_SLAB, 3, 1], [33, 31, 50]] {
            let mut next = 0;
            for slab in Slab::cover(0, size) {
                assert!(slab.zeros(1).len() <= MAX_SLAB);
                let [i, j, k] = slab.cells;
                for row in k.flat_map(|k| j.clone().map(move |j| k * size[1] + j)) {
                    assert_eq!(row * size[0] + i.start, next);
                    next += i.len();
                }
            }
            assert_eq!(next, size.iter().product::<usize>());
        }
    }
}
