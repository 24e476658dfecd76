//! Boxes of cells, whose indices may lie outside a block.

use std::array::from_fn;
use std::ops::Range;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use crate::grid::{CellMap, Face};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cells {
    pub start: [isize; 3],
    pub end: [isize; 3],
}

impl Cells {
    pub fn new(ranges: &[Range<usize>; 3]) -> Self {
        Self { start: from_fn(|a| ranges[a].start.cast_signed()), end: from_fn(|a| ranges[a].end.cast_signed()) }
    }

    pub fn ranges(self) -> [Range<usize>; 3] {
        from_fn(|a| self.start[a].cast_unsigned()..self.end[a].cast_unsigned())
    }

    pub fn length(self, axis: usize) -> usize {
        (self.end[axis] - self.start[axis]).cast_unsigned()
    }

    pub fn count(self) -> usize {
        (0..3).map(|axis| self.length(axis)).product()
    }

    /// The cells in one layer across an axis.
    pub fn section(self, axis: usize) -> usize {
        self.length((axis + 1) % 3) * self.length((axis + 2) % 3)
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (start, end) = (from_fn(|a| self.start[a].max(other.start[a])), from_fn(|a| self.end[a].min(other.end[a])));
        (0..3).all(|a| start[a] < end[a]).then_some(Self { start, end })
    }

    /// The smallest box that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { start: from_fn(|a| self.start[a].min(other.start[a])), end: from_fn(|a| self.end[a].max(other.end[a])) }
    }

    pub fn image(self, map: &CellMap) -> Self {
        let [first, last] = [self.start, self.end.map(|end| end - 1)].map(|cell| map.apply(cell));
        Self { start: from_fn(|a| first[a].min(last[a])), end: from_fn(|a| first[a].max(last[a]) + 1) }
    }

    /// The layer of cells that touches one side.
    pub fn layer(mut self, face: Face) -> Self {
        if face.high {
            self.start[face.axis] = self.end[face.axis] - 1;
        } else {
            self.end[face.axis] = self.start[face.axis] + 1;
        }
        self
    }

    /// The box moved by one cell towards a side.
    pub fn past(self, face: Face) -> Self {
        let step = from_fn(|axis| isize::from(axis == face.axis) * if face.high { 1 } else { -1 });
        self.image(&shift(0, step))
    }

    /// The box that holds the cells' centres, so that boxes which only touch do not meet.
    fn centres(self) -> Rectangle<[f64; 3]> {
        Rectangle::from_corners(self.start.map(|start| start as f64), self.end.map(|end| (end - 1) as f64))
    }
}

/// The map into `block` that only adds an offset.
pub fn shift(block: usize, offset: [isize; 3]) -> CellMap {
    CellMap { block, axis: [0, 1, 2], sign: [1; 3], offset, motion: 0 }
}

/// One map followed by another, of which at most one is periodic.
pub fn chain(first: &CellMap, second: &CellMap) -> CellMap {
    let (axis, origin) = (first.axis.map(|axis| second.axis[axis]), second.apply(first.apply([0; 3])));
    let sign = from_fn(|a| first.sign[a] * second.sign[first.axis[a]]);
    let motion = first.motion.max(second.motion);
    CellMap { block: second.block, axis, sign, offset: axis.map(|axis| origin[axis]), motion }
}

/// Numbered boxes, to be found by position.
#[derive(Clone, Default)]
pub struct Index(RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>);

impl Index {
    pub fn insert(&mut self, cells: Cells, number: usize) {
        self.0.insert(GeomWithData::new(cells.centres(), number));
    }

    /// The numbers of the boxes that share a cell with this one.
    pub fn overlapping(&self, cells: Cells) -> impl Iterator<Item = usize> {
        self.0.locate_in_envelope_intersecting(cells.centres().envelope()).map(|found| found.data)
    }
}
