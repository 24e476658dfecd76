//! A value for every cell face on the outside of the blocks.

use std::ops::{Index, IndexMut};

use ndarray::Array3;

use super::region::{Facet, Region};
use crate::grid::{Block, Face};

/// Every side of every block, in order.
pub fn sides(blocks: &[Block]) -> impl Iterator<Item = Region> {
    blocks.iter().enumerate().flat_map(|(number, block)| {
        Face::all(block.dimensions()).map(move |face| Region::side(number, face, block.cells()))
    })
}

/// Every facet of every block, in order.
pub fn facets(blocks: &[Block]) -> impl Iterator<Item = Facet> {
    sides(blocks).flat_map(|side| side.facets())
}

/// A value for each [`Facet`] of a grid.
pub struct FaceMap<T> {
    sides_per_block: usize,
    /// Indexed `[k, j, i]`, and one layer thick.
    sides: Vec<Array3<T>>,
}

impl<T: Copy> FaceMap<T> {
    pub fn new(blocks: &[Block], value: T) -> Self {
        let filled = |side: Region| Array3::from_elem([2, 1, 0].map(|axis| side.cells[axis].len()), value);
        Self { sides_per_block: 2 * blocks[0].dimensions(), sides: sides(blocks).map(filled).collect() }
    }

    fn place(&self, Facet { block, face, mut cell }: Facet) -> (usize, [usize; 3]) {
        cell[face.axis] = 0;
        (block * self.sides_per_block + face.number(), [cell[2], cell[1], cell[0]])
    }
}

impl<T: Copy> Index<Facet> for FaceMap<T> {
    type Output = T;

    fn index(&self, facet: Facet) -> &T {
        let (side, index) = self.place(facet);
        &self.sides[side][index]
    }
}

impl<T: Copy> IndexMut<Facet> for FaceMap<T> {
    fn index_mut(&mut self, facet: Facet) -> &mut T {
        let (side, index) = self.place(facet);
        &mut self.sides[side][index]
    }
}

/// Covers the facets that have a key with few rectangles, each of one key.
pub fn rectangles<K: PartialEq>(blocks: &[Block], key: impl Fn(Facet) -> Option<K>) -> Vec<(Region, K)> {
    let mut covered = FaceMap::new(blocks, false);
    let mut found = Vec::new();
    for facet in facets(blocks) {
        let Some(own) = (!covered[facet]).then(|| key(facet)).flatten() else { continue };
        let mut region = Region::spanning(facet, facet);
        for axis in (0..3).filter(|&axis| axis != facet.face.axis) {
            for layer in facet.cell[axis] + 1..blocks[facet.block].cells()[axis] {
                let mut strip = region.clone();
                strip.cells[axis] = layer..layer + 1;
                if !strip.facets().all(|next| !covered[next] && key(next).as_ref() == Some(&own)) {
                    break;
                }
                region.cells[axis].end += 1;
            }
        }
        region.facets().for_each(|facet| covered[facet] = true);
        found.push((region, own));
    }
    found
}
