//! A box of one block's cells, placed in the index space that all blocks share.

use super::Piece;
use super::boxes::Cells;
use crate::grid::CellMap;

#[derive(Clone, Copy)]
pub struct Chunk {
    /// In the shared space, as are all axes and planes here.
    pub cells: Cells,
    pub to_block: CellMap,
    pub normal: usize,
    /// Twice the middle of the wall-normal lines, which may run through other chunks. Those have the same section.
    pub line_middle: isize,
}

impl Chunk {
    pub fn cell_count(&self) -> usize {
        self.cells.count()
    }

    pub fn piece(&self, rank: usize) -> Piece {
        Piece { block: self.to_block.block, cells: self.cells.image(&self.to_block).ranges(), rank }
    }

    /// The block, its axis and its plane that a plane of the shared space is.
    pub fn block_plane(&self, axis: usize, plane: isize) -> (usize, usize, usize) {
        let CellMap { block, axis: axes, sign, offset, .. } = self.to_block;
        (block, axes[axis], (sign[axis] * plane + offset[axis] + isize::from(sign[axis] < 0)).cast_unsigned())
    }

    /// How many layers go to the low side of a plane. If the rules forbid that cut, the chunk follows its middle.
    pub fn layers_below(&self, axis: usize, plane: isize, rules: Rules) -> usize {
        let (start, end) = (self.cells.start[axis], self.cells.end[axis]);
        if !rules.keeps_whole(self, axis) && (plane - start).min(end - plane) >= rules.thickness.cast_signed() {
            return (plane - start).cast_unsigned();
        }
        if plane < self.turning_plane(axis, rules) { 0 } else { self.cells.length(axis) }
    }

    /// The first plane that has the chunk below it, if it is not cut.
    pub fn turning_plane(&self, axis: usize, rules: Rules) -> isize {
        let own_middle = self.cells.start[axis] + self.cells.end[axis];
        (if rules.keeps_whole(self, axis) { self.line_middle } else { own_middle }).div_euclid(2) + 1
    }

    /// The first `layers` along an axis, and the rest.
    pub fn divided(self, axis: usize, layers: usize) -> [Option<Self>; 2] {
        let (mut low, mut high) = (self, self);
        high.cells.start[axis] += layers.cast_signed();
        low.cells.end[axis] = high.cells.start[axis];
        [low, high].map(|part| (part.cell_count() > 0).then_some(part))
    }
}

/// Which cuts are allowed.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Whether lines and multigrid count.
    pub is_implicit: bool,
    pub whole_lines: bool,
    /// No cut leaves fewer layers of a chunk.
    pub thickness: usize,
    /// A group of `n` ranks may use `n` to the power of minus this of the tolerance. The rest is left for later cuts.
    pub tolerance_exponent: f64,
}

impl Rules {
    pub fn keeps_whole(self, chunk: &Chunk, axis: usize) -> bool {
        self.whole_lines && axis == chunk.normal
    }
}
