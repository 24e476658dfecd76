//! A grid without its nodes, and the one that results from cutting it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::boxes::{Cells, Index, chain, shift};
use crate::grid::{Face, Patch, PatchKind};

/// The sizes of the blocks, and how they are joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    /// 2 or 3.
    pub dimensions: usize,
    /// For each block, its cells along i, j and k: 1 along k in 2-D.
    pub cells: Vec<[usize; 3]>,
    /// As in a [`Grid`](crate::grid::Grid).
    pub patches: Vec<Patch>,
}

/// A box of a block's cells, and the rank that has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub block: usize,
    pub cells: [Range<usize>; 3],
    pub rank: usize,
}

/// A piece's part of one patch, or one of its cut faces, in the indices of the uncut blocks.
struct Side {
    /// The patch's number. Cut faces come after all patches.
    order: usize,
    face: Face,
    cells: Cells,
    beyond: PatchKind,
}

impl Topology {
    /// The topology whose block `n` is piece `n`, with its block's index directions. The pieces must tile the blocks.
    ///
    /// Patches keep their order, and the cuts follow as interfaces. Each interface patch has an exact mirror.
    pub fn cut(&self, pieces: &[Piece]) -> Topology {
        let boxes: Vec<Cells> = pieces.iter().map(|piece| Cells::new(&piece.cells)).collect();
        let mut indices = vec![Index::default(); self.cells.len()];
        for (number, piece) in pieces.iter().enumerate() {
            indices[piece.block].insert(boxes[number], number);
        }
        let by_block = self.patches_by_block();
        let sides: Vec<_> = pieces.iter().map(|piece| self.sides(piece, &by_block[piece.block])).collect();
        let to_piece = |number: usize| shift(number, boxes[number].start.map(|start| -start));

        let mut patches = Vec::new();
        for (block, side) in sides.iter().enumerate().flat_map(|(n, sides)| sides.iter().map(move |side| (n, side))) {
            let mut add = |cells: Cells, beyond| {
                let cells = cells.image(&to_piece(block)).ranges();
                patches.push((side.order, Patch { block, face: side.face, cells, beyond }));
            };
            let PatchKind::Interface(map) = side.beyond else {
                add(side.cells, side.beyond);
                continue;
            };
            let (image, met) = (side.cells.past(side.face).image(&map), map.meets(side.face));
            let from_piece = chain(&shift(0, boxes[block].start), &map);
            for other in indices[map.block].overlapping(image) {
                // The two sides of an interface need not have been divided into the same rectangles.
                let facing = sides[other].iter().filter(|facing| facing.face == met);
                for shared in facing.filter_map(|facing| facing.cells.overlap(image)) {
                    let beyond = PatchKind::Interface(chain(&from_piece, &to_piece(other)));
                    add(shared.past(met).image(&map.inverse(block)), beyond);
                }
            }
        }
        patches.sort_by_key(|(order, _)| *order);
        Topology {
            dimensions: self.dimensions,
            cells: boxes.iter().map(|cells| [0, 1, 2].map(|axis| cells.length(axis))).collect(),
            patches: patches.into_iter().map(|(_, patch)| patch).collect(),
        }
    }

    /// For each block, the numbers of its patches.
    pub fn patches_by_block(&self) -> Vec<Vec<usize>> {
        let mut numbers = vec![Vec::new(); self.cells.len()];
        for (number, patch) in self.patches.iter().enumerate() {
            numbers[patch.block].push(number);
        }
        numbers
    }

    fn sides(&self, piece: &Piece, patches: &[usize]) -> Vec<Side> {
        let own = Cells::new(&piece.cells);
        let clipped = patches.iter().filter_map(|&order| {
            let Patch { face, ref cells, beyond, .. } = self.patches[order];
            Some(Side { order, face, cells: Cells::new(cells).overlap(own)?, beyond })
        });
        let block = Cells::new(&self.cells[piece.block].map(|count| 0..count));
        let cuts = Face::all(self.dimensions).filter_map(|face| {
            let (cells, beyond) = (own.layer(face), PatchKind::Interface(shift(piece.block, [0; 3])));
            cells.past(face).overlap(block).map(|_| Side { order: usize::MAX, face, cells, beyond })
        });
        clipped.chain(cuts).collect()
    }
}
