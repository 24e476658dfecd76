//! Laying the blocks out in one index space, like the net of a solid: neighbours side by side where they fit, each
//! wall-normal line straight, and no two cells in one place.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::boxes::{Cells, Index, chain, shift};
use super::chunk::Chunk;
use super::planes::Planes;
use super::{Piece, Topology};
use crate::grid::{CellMap, Patch, PatchKind};

/// The placed chunks, and the number of wall-normal lines.
pub fn unfold(topology: &Topology, normals: &[usize]) -> (Vec<Chunk>, usize) {
    let pieces = columns(topology, normals);
    let cut = topology.cut(&pieces);
    let mut net = Net {
        patches: cut.patches_by_block(),
        normals: pieces.iter().map(|piece| normals[piece.block]).collect(),
        placed: vec![false; pieces.len()],
        topology: cut,
        pieces,
        lines: 0,
    };
    // Sheets that could not be joined lie in a row.
    let (mut chunks, mut row_end) = (Vec::new(), 0);
    for seed in 0..net.pieces.len() {
        let sheet = net.sheet(seed);
        let Some(hull) = sheet.iter().map(|chunk| chunk.cells).reduce(Cells::hull) else { continue };
        let moved = shift(0, [row_end - hull.start[0], 0, 0]);
        chunks.extend(sheet.iter().map(|chunk| Chunk {
            cells: chunk.cells.image(&moved),
            to_block: chain(&moved.inverse(0), &chunk.to_block),
            line_middle: chunk.line_middle + 2 * moved.offset[chunk.normal],
            ..*chunk
        }));
        row_end += hull.length(0).cast_signed() + 1;
    }
    (chunks, net.lines)
}

fn carries_lines(patch: &Patch, normals: &[usize]) -> bool {
    let normal = normals[patch.block];
    patch.face.axis == normal
        && matches!(patch.beyond, PatchKind::Interface(map) if map.axis[normal] == normals[map.block])
}

/// Divides the blocks, without cutting a line, so that at each end of a piece either no line goes on, or all go on into
/// one other piece and fill it.
fn columns(topology: &Topology, normals: &[usize]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (block, planes) in Planes::new(topology, |patch| carries_lines(patch, normals)).planes.iter().enumerate() {
        let runs = |axis: usize| planes[axis].windows(2).map(|ends| ends[0]..ends[1]);
        for (j, k) in runs(2).flat_map(|k| runs(1).map(move |j| (j, k.clone()))) {
            pieces.extend(runs(0).map(|i| Piece { block, cells: [i, j.clone(), k.clone()], rank: 0 }));
        }
    }
    pieces
}

/// The columns, as the blocks of a topology of their own.
struct Net {
    topology: Topology,
    pieces: Vec<Piece>,
    patches: Vec<Vec<usize>>,
    normals: Vec<usize>,
    placed: Vec<bool>,
    lines: usize,
}

impl Net {
    /// Places as many columns as fit round one, through the largest interfaces first. Nothing if it is placed already.
    fn sheet(&mut self, seed: usize) -> Vec<Chunk> {
        let mut upright = shift(seed, [0; 3]);
        upright.axis.swap(self.normals[seed], self.topology.dimensions - 1);
        // A frame is a map from the shared space into a column.
        let (mut frames, mut waiting) = (vec![upright], BinaryHeap::from([(0, Reverse(0))]));
        let (mut sheet, mut taken) = (Vec::new(), Index::default());
        while let Some((_, Reverse(next))) = waiting.pop() {
            if self.placed[frames[next].block] {
                continue;
            }
            let stack = self.stack(frames[next]);
            if stack.iter().any(|frame| taken.overlapping(self.cells(frame)).next().is_some()) {
                continue;
            }
            let hull = stack.iter().map(|frame| self.cells(frame)).fold(self.cells(&stack[0]), Cells::hull);
            let normal = stack[0].inverse(0).axis[self.normals[stack[0].block]];
            self.lines += hull.section(normal);
            taken.insert(hull, next);
            for frame in stack {
                let piece = &self.pieces[frame.block];
                let to_block = chain(&frame, &shift(piece.block, Cells::new(&piece.cells).start));
                let line_middle = hull.start[normal] + hull.end[normal];
                sheet.push(Chunk { cells: self.cells(&frame), to_block, normal, line_middle });
                self.placed[frame.block] = true;
                for (patch, beyond) in self.neighbours(frame) {
                    waiting.push((Cells::new(&patch.cells).count(), Reverse(frames.len())));
                    frames.push(beyond);
                }
            }
        }
        sheet
    }

    /// The frames of all the columns that a column's lines run through.
    fn stack(&self, frame: CellMap) -> Vec<CellMap> {
        let (mut stack, mut seen, mut done) = (vec![frame], BTreeSet::from([frame.block]), 0);
        while let Some(&frame) = stack.get(done) {
            let onward = self.neighbours(frame).filter(|(patch, _)| carries_lines(patch, &self.normals));
            stack.extend(onward.map(|(_, beyond)| beyond).filter(|beyond| seen.insert(beyond.block)));
            done += 1;
        }
        stack
    }

    /// A column's interfaces, each with the frame that puts the neighbour beside it.
    fn neighbours(&self, frame: CellMap) -> impl Iterator<Item = (&Patch, CellMap)> {
        self.patches[frame.block].iter().filter_map(move |&number| match &self.topology.patches[number] {
            patch @ Patch { beyond: PatchKind::Interface(map), .. } => Some((patch, chain(&frame, map))),
            _ => None,
        })
    }

    /// Where a frame puts its column.
    fn cells(&self, frame: &CellMap) -> Cells {
        Cells::new(&self.topology.cells[frame.block].map(|count| 0..count)).image(&frame.inverse(0))
    }
}
