//! The cells that one launch covers.

use crate::cpu::Tile;
use crate::device::{Device, Result};
use crate::memory::Buffer;

/// Ghost layers round each part.
pub const GHOSTS: usize = 2;

/// A box of cells, and where it lies in the fields that all parts of a device share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Along each axis, the first fastest. A 2-D part has one cell along the third.
    pub cells: [usize; 3],
    /// The place of its first cell in a field of cells alone.
    pub first_cell: usize,
    /// The place of its first cell in a field with ghost layers, and the steps along each axis there.
    pub origin: usize,
    pub strides: [usize; 3],
}

impl Part {
    /// Lays boxes of cells out one after another, and gives the length of a field with ghost layers.
    pub fn pack(dimensions: usize, boxes: impl IntoIterator<Item = [usize; 3]>) -> (Vec<Part>, usize) {
        /// Rows start on a multiple of this.
        const ALIGNMENT: usize = 4;
        let (mut first_cell, mut end) = (0, 0);
        let mut parts = Vec::new();
        for cells in boxes {
            let row = (cells[0] + 2 * GHOSTS).next_multiple_of(ALIGNMENT);
            let plane = row * (cells[1] + 2 * GHOSTS);
            let ghost_planes = if dimensions == 3 { GHOSTS } else { 0 };
            let origin = end + ALIGNMENT + GHOSTS * row + ghost_planes * plane;
            parts.push(Part { cells, first_cell, origin, strides: [1, row, plane] });
            first_cell += cells.iter().product::<usize>();
            end += ALIGNMENT + plane * (cells[2] + 2 * ghost_planes);
        }
        (parts, end)
    }

    pub fn cell_count(&self) -> usize {
        self.cells.iter().product()
    }

    /// A cell's place in a field of cells alone.
    #[inline]
    pub fn cell(&self, [i, j, k]: [usize; 3]) -> usize {
        self.first_cell + i + self.cells[0] * (j + self.cells[1] * k)
    }

    /// A cell's place in a field with ghost layers.
    #[inline]
    pub fn at(&self, [i, j, k]: [usize; 3]) -> usize {
        self.origin + i + j * self.strides[1] + k * self.strides[2]
    }
}

/// The parts of a device, in the forms that the back ends launch over.
pub struct Domain {
    pub parts: Vec<Part>,
    pub cell_count: usize,
    pub tiles: Vec<Tile>,
    /// For each part: first cell, origin, cells along the first two axes, strides along the last two.
    pub table: Buffer<u32>,
}

impl Domain {
    pub fn new(device: &Device, dimensions: usize, parts: Vec<Part>) -> Result<Self> {
        let rows = parts.iter().flat_map(|part| {
            [part.first_cell, part.origin, part.cells[0], part.cells[1], part.strides[1], part.strides[2]]
        });
        let table = Buffer::from_slice(device, 1, &rows.map(|entry| entry as u32).collect::<Vec<_>>())?;
        let cell_count = parts.iter().map(Part::cell_count).sum();
        Ok(Self { tiles: Tile::cover(dimensions, &parts), parts, cell_count, table })
    }

    /// Consecutive elements with no neighbours.
    pub fn flat(device: &Device, length: usize) -> Result<Self> {
        const ROW: usize = 2048;
        let boxes = [[ROW, length / ROW, 1], [length % ROW, 1, 1]];
        Self::new(device, 2, Part::pack(2, boxes.into_iter().filter(|cells| !cells.contains(&0))).0)
    }
}
