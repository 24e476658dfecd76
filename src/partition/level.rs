//! Where the cells of one grid lie in the solver's fields.

use fulmar_kernels::Part;
use serde::{Deserialize, Serialize};

use super::split::Topology;
use crate::grid::{Face, Patch, PatchKind};

/// What stays true of a block on every level.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BlockPlacement {
    pub rank: usize,
    /// The block's axis that each of its part's axes is.
    pub axes: [usize; 3],
    pub right_handed: bool,
    /// For each of the block's axes, how many levels of [semi-coarsening](super::anisotropy) merge cells along it.
    pub semi_coarsenings: [usize; 3],
}

/// A cell, by its block and its indices there, in the user's directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub block: usize,
    pub index: [usize; 3],
}

/// The topology of a level, and the layout of one rank's blocks. Only those have numbers and places.
pub struct Level {
    pub topology: Topology,
    pub blocks: Vec<BlockPlacement>,
    /// The rank's blocks, and the part of each.
    pub own: Vec<usize>,
    pub parts: Vec<Part>,
    /// The ghost layers round each part, and the length of a field that has them.
    pub ghosts: usize,
    pub places: usize,
    /// For each block: its part, if it is the rank's; and its patches.
    part_of: Vec<Option<usize>>,
    patches: Vec<Vec<usize>>,
}

impl Level {
    pub fn new(topology: Topology, blocks: Vec<BlockPlacement>, rank: usize, ghosts: usize) -> Self {
        let own: Vec<usize> = (0..blocks.len()).filter(|&block| blocks[block].rank == rank).collect();
        let boxes = own.iter().map(|&block| blocks[block].axes.map(|axis| topology.cells[block][axis]));
        let (parts, places) = Part::pack(topology.dimensions, ghosts, boxes);
        let part_of = (0..blocks.len()).map(|block| own.binary_search(&block).ok()).collect();
        let patches = topology.patches_by_block();
        Self { topology, blocks, own, parts, ghosts, places, part_of, patches }
    }

    pub fn dimensions(&self) -> usize {
        self.topology.dimensions
    }

    pub fn owns(&self, block: usize) -> bool {
        self.part_of[block].is_some()
    }

    pub fn own_patches(&self) -> impl Iterator<Item = &Patch> {
        self.topology.patches.iter().filter(|patch| self.owns(patch.block))
    }

    /// The rank's blocks, each with its part.
    pub fn own_parts(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.own.iter().copied().zip(&self.parts)
    }

    #[inline]
    pub fn part(&self, block: usize) -> &Part {
        &self.parts[self.part_number(block)]
    }

    #[inline]
    pub fn part_number(&self, block: usize) -> usize {
        self.part_of[block].expect("the block is this rank's")
    }

    /// Of all ranks.
    pub fn whole_cell_count(&self) -> usize {
        self.topology.cells.iter().map(|cells| cells.iter().product::<usize>()).sum()
    }

    /// Of this rank.
    pub fn cell_count(&self) -> usize {
        self.parts.last().map_or(0, |part| part.first_cell + part.cell_count())
    }

    /// A cell's indices in its part.
    #[inline]
    pub fn in_part(&self, cell: Cell) -> [usize; 3] {
        let [a, b, c] = self.blocks[cell.block].axes;
        [cell.index[a], cell.index[b], cell.index[c]]
    }

    /// The cell with these indices in a part.
    #[inline]
    pub fn in_block(&self, block: usize, in_part: [usize; 3]) -> Cell {
        let mut index = [0; 3];
        for (axis, value) in self.blocks[block].axes.into_iter().zip(in_part) {
            index[axis] = value;
        }
        Cell { block, index }
    }

    /// A cell's number, in a field of cells alone.
    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        self.part(cell.block).cell(self.in_part(cell))
    }

    /// The cell that has this number.
    pub fn cell(&self, index: usize) -> Cell {
        let part = self.parts.partition_point(|part| part.first_cell <= index) - 1;
        let Part { cells: [ni, nj, _], first_cell, .. } = self.parts[part];
        let local = index - first_cell;
        self.in_block(self.own[part], [local % ni, local / ni % nj, local / ni / nj])
    }

    /// A cell's place in a field with ghost layers.
    #[inline]
    pub fn place(&self, cell: Cell) -> usize {
        self.part(cell.block).at(self.in_part(cell))
    }

    /// The place `steps` cells past one of a cell's sides.
    pub fn place_beyond(&self, cell: Cell, face: Face, steps: usize) -> usize {
        let (place, reach) = (self.place(cell), steps * self.stride(cell.block, face.axis));
        if face.high { place + reach } else { place - reach }
    }

    /// The part's axis that is this axis of the block.
    #[inline]
    pub fn part_axis(&self, block: usize, axis: usize) -> usize {
        let [_, b, c] = self.blocks[block].axes;
        usize::from(b == axis) + 2 * usize::from(c == axis)
    }

    /// The step between places along an axis of the block.
    #[inline]
    pub fn stride(&self, block: usize, axis: usize) -> usize {
        self.part(block).strides[self.part_axis(block, axis)]
    }

    /// The number of the matrix link through one of a cell's sides.
    pub fn link(&self, cell: Cell, face: Face) -> usize {
        2 * (self.index(cell) * self.dimensions() + self.part_axis(cell.block, face.axis)) + usize::from(face.high)
    }

    /// A value for each cell, in the order of their numbers.
    pub fn map_cells<T: Send + Clone + Default>(&self, value: impl Fn(Cell) -> T + Sync) -> Vec<T> {
        let mut values = vec![T::default(); self.cell_count()];
        Part::fill_rows(&self.parts, &mut values, |part, [j, k], row| {
            (0..).zip(row).for_each(|(i, slot)| *slot = value(self.in_block(self.own[part], [i, j, k])));
        });
        values
    }

    /// The cell past one of a cell's sides, its side that leads on in the same direction, and the number of the
    /// motion between the two. `None` at a boundary.
    pub fn step(&self, cell: Cell, face: Face) -> Option<(Cell, Face, usize)> {
        let mut index = cell.index;
        index[face.axis] = index[face.axis].wrapping_add_signed(if face.high { 1 } else { -1 });
        if index[face.axis] < self.topology.cells[cell.block][face.axis] {
            return Some((Cell { index, ..cell }, face, 0));
        }
        let mut patches = self.patches[cell.block].iter().map(|&patch| &self.topology.patches[patch]);
        let patch = patches.find(|patch| patch.face == face && (0..3).all(|a| patch.cells[a].contains(&cell.index[a])));
        let patch = patch.expect("every outer face lies in a patch");
        let PatchKind::Interface(map) = patch.beyond else { return None };
        cross(patch, cell).map(|(cell, face)| (cell, face, map.motion))
    }
}

/// The cells that touch a patch.
pub fn cells_of(patch: &Patch) -> impl Iterator<Item = Cell> {
    patch.indices().map(|index| Cell { block: patch.block, index })
}

/// The cell past an interface from one that touches it, and its side that leads on in the same direction.
pub fn cross(patch: &Patch, cell: Cell) -> Option<(Cell, Face)> {
    let PatchKind::Interface(map) = patch.beyond else { return None };
    let index = patch.face.beyond(cell.index);
    Some((
        Cell { block: map.block, index: map.apply(index).map(isize::cast_unsigned) },
        opposite(map.meets(patch.face)),
    ))
}

pub fn opposite(face: Face) -> Face {
    Face { high: !face.high, ..face }
}
