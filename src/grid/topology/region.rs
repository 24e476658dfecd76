//! Addresses on the outside of the blocks: one cell face, or a rectangle of them.

use std::array::from_fn;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::geometry::Hexahedron;
use crate::grid::error::{indices, position};
use crate::grid::{Block, CellMap, Face, Patch, PatchKind, Point};
use crate::model::INDEX_NAMES;

/// One cell face on the outside of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Facet {
    pub block: usize,
    pub face: Face,
    pub cell: [usize; 3],
}

impl Facet {
    pub fn shape(&self, blocks: &[Block]) -> Hexahedron {
        blocks[self.block].outer_cell(self.face, self.cell)
    }

    pub fn center(&self, blocks: &[Block]) -> Point {
        self.shape(blocks).face(self.face).centre().into()
    }

    /// The facet's block, face, cell and position, for a message.
    pub fn describe(&self, blocks: &[Block]) -> String {
        let dimensions = blocks[self.block].dimensions();
        let (cell, at) = (indices(self.cell, dimensions), position(self.center(blocks), dimensions));
        format!("block {}, face {}, cell {cell}, at {at}", self.block + 1, self.face)
    }

    /// The map that takes this facet to `other`, and each of its tangents to an axis there, reversed or not.
    pub fn map_to(&self, other: &Self, axes: [usize; 2], reversed: [bool; 2]) -> CellMap {
        let (mut axis, mut flipped) = ([other.face.axis; 3], [self.face.high == other.face.high; 3]);
        for (n, tangent) in self.face.tangents().into_iter().enumerate() {
            (axis[tangent], flipped[tangent]) = (axes[n], reversed[n]);
        }
        let (sign, ghost) = (flipped.map(|flipped| if flipped { -1 } else { 1 }), self.face.beyond(self.cell));
        let offset = from_fn(|a| other.cell[axis[a]] as isize - sign[a] * ghost[a]);
        CellMap { block: other.block, axis, sign, offset, motion: 0 }
    }

    /// The facet that a map leads to, unless that is off the neighbour.
    pub fn across(&self, map: &CellMap, blocks: &[Block]) -> Option<Self> {
        let (cell, cells) = (map.apply(self.face.beyond(self.cell)), blocks[map.block].cells());
        let inside = (0..3).all(|a| (0..cells[a] as isize).contains(&cell[a]));
        inside.then(|| Self { block: map.block, face: map.meets(self.face), cell: cell.map(|index| index as usize) })
    }
}

/// A rectangle of facets, laid out like a [`Patch`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub block: usize,
    pub face: Face,
    pub cells: [Range<usize>; 3],
}

impl Region {
    /// A whole side of a block that has `cells` along each axis.
    pub fn side(block: usize, face: Face, cells: [usize; 3]) -> Self {
        let mut ranges = cells.map(|count| 0..count);
        ranges[face.axis] = if face.high { cells[face.axis] - 1..cells[face.axis] } else { 0..1 };
        Self { block, face, cells: ranges }
    }

    /// The part of a side between two nodes, counted from 1 and in either order, along each axis that has a pair.
    pub fn between(block: usize, face: Face, size: [usize; 3], nodes: [Option<[usize; 2]>; 3]) -> Result<Self, String> {
        let mut region = Self::side(block, face, size.map(|count| (count - 1).max(1)));
        for (axis, ends) in nodes.into_iter().enumerate() {
            let Some([from, to]) = ends else { continue };
            let (first, last, count) = (from.min(to), from.max(to), size[axis]);
            let range = format!("{} = [{from}, {to}]", INDEX_NAMES[axis]);
            if first < 1 || last > count {
                return Err(format!("{range} is outside block {}, whose nodes run from 1 to {count}", block + 1));
            } else if axis == face.axis {
                if first != last || first != if face.high { count } else { 1 } {
                    return Err(format!("{range} does not lie along face {face}"));
                }
            } else if first < last {
                region.cells[axis] = first - 1..last - 1;
            } else if count > 1 {
                return Err(format!("{range} holds no cell face: ranges are of nodes, so their ends must differ"));
            }
        }
        Ok(region)
    }

    /// The smallest region that holds two facets of one side.
    pub fn spanning(a: Facet, b: Facet) -> Self {
        let cells = from_fn(|axis| a.cell[axis].min(b.cell[axis])..a.cell[axis].max(b.cell[axis]) + 1);
        Self { block: a.block, face: a.face, cells }
    }

    /// The facets with the lowest and the highest indices.
    pub fn ends(&self) -> [Facet; 2] {
        [from_fn(|a| self.cells[a].start), from_fn(|a| self.cells[a].end - 1)].map(|cell| self.facet(cell))
    }

    pub fn count(&self) -> usize {
        self.cells.iter().map(Range::len).product()
    }

    /// The facets at its corners, some of which may be the same.
    pub fn corners(&self) -> [Facet; 4] {
        let ([first, last], [u, _]) = (self.ends(), self.face.tangents());
        let (mut second, mut third) = (first, last);
        (second.cell[u], third.cell[u]) = (last.cell[u], first.cell[u]);
        [first, second, third, last]
    }

    pub fn middle(&self) -> Facet {
        self.facet(from_fn(|a| self.cells[a].start.midpoint(self.cells[a].end)))
    }

    /// Every facet, with i running fastest.
    pub fn facets(&self) -> impl Iterator<Item = Facet> + use<> {
        let Self { block, face, cells } = self.clone();
        crate::grid::block::indices(cells).map(move |cell| Facet { block, face, cell })
    }

    /// The region in the 2-D form of its block, whose old axes are listed in their new order; nothing on a span face.
    pub fn flattened(&self, order: [usize; 3]) -> Option<Self> {
        let axis = order[..2].iter().position(|&axis| axis == self.face.axis)?;
        let cells = order.map(|axis| self.cells[axis].clone());
        Some(Self { block: self.block, face: Face { axis, ..self.face }, cells })
    }

    pub fn leading_to(self, beyond: PatchKind) -> Patch {
        Patch { block: self.block, face: self.face, cells: self.cells, beyond }
    }

    fn facet(&self, cell: [usize; 3]) -> Facet {
        Facet { block: self.block, face: self.face, cell }
    }
}

impl From<&Patch> for Region {
    fn from(patch: &Patch) -> Self {
        Self { block: patch.block, face: patch.face, cells: patch.cells.clone() }
    }
}
