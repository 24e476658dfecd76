//! Refuses blocks that cannot be solved on.

use std::array::from_fn;
use std::io;

use rayon::prelude::*;

use super::error::{extent, indices, position};
use super::{Block, BrokenCell, Frame, GridError};
use crate::geometry::{FaceMetrics, Hexahedron, cell_volume, span};

/// The most nodes that a grid may have, over all its blocks. Their temporary file then takes 48 GB.
pub const MAX_NODES: usize = 2_000_000_000;
/// The most nodes on the sides of all blocks, which one rank holds and connects.
pub const MAX_SIDE_NODES: usize = 200_000_000;
/// The most blocks that a grid may have.
pub const MAX_BLOCKS: usize = 100_000;

/// A cell is folded when a face points against the opposite one and its pyramid takes more than this share from the
/// volume. The margin is for collapsed faces, whose pyramids are rounding error of either sign.
const FOLD: f64 = 0.01;
/// The most broken cells that an error lists.
const LISTED: usize = 5000;
/// Counting a block's broken cells stops past this many.
const COUNTED: usize = 100_000;

/// The nodes in blocks of these sizes, or `usize::MAX` if there are more.
pub(super) fn node_count(sizes: impl IntoIterator<Item = [usize; 3]>) -> usize {
    sizes.into_iter().map(|size| size.into_iter().fold(1, usize::saturating_mul)).fold(0, usize::saturating_add)
}

/// Holds blocks of these sizes to the stated limits.
pub(super) fn limits(sizes: &[[usize; 3]]) -> Result<(), String> {
    let (blocks, nodes) = (sizes.len(), node_count(sizes.iter().copied()));
    if blocks > MAX_BLOCKS || nodes > MAX_NODES {
        return Err(format!(
            "the grid has {nodes} nodes in {blocks} block(s); the limits are {MAX_NODES} nodes and {MAX_BLOCKS} blocks"
        ));
    }
    let sides = |&[ni, nj, nk]: &[usize; 3]| [[2, nj, nk], [ni, 2, nk], [ni, nj, if nk == 1 { 0 } else { 2 }]];
    match node_count(sizes.iter().flat_map(sides)) {
        0..=MAX_SIDE_NODES => Ok(()),
        nodes => Err(format!("the grid has {nodes} nodes on the sides of its blocks; the limit is {MAX_SIDE_NODES}")),
    }
}

/// Checks the blocks' sizes and that their nodes are finite; gives the number of dimensions.
pub(super) fn nodes(blocks: &[Block]) -> Result<usize, GridError> {
    let first = blocks.first().ok_or_else(|| GridError::Geometry("the grid has no blocks".into()))?;
    limits(&blocks.iter().map(Block::size).collect::<Vec<_>>()).map_err(GridError::Geometry)?;
    let dimensions = first.dimensions();
    for (block, number) in blocks.iter().zip(1..) {
        if let Some(fault) = size_fault(block, dimensions).or_else(|| node_fault(block)) {
            return Err(GridError::Geometry(format!("block {number} {fault}")));
        }
    }
    Ok(dimensions)
}

/// Checks that no cell is folded, empty, or of the other handedness than its block.
pub(super) fn cells(blocks: &[Block], frame: &Frame) -> Result<(), GridError> {
    let sound: Vec<bool> = blocks.par_iter().map(is_sound).collect::<io::Result<_>>()?;
    let (mut problem, mut cells) = (None, Vec::new());
    for number in (0..blocks.len()).filter(|&number| !sound[number]) {
        if cells.len() < LISTED {
            let (count, faults) = broken_cells(&blocks[number], number, frame)?;
            problem.get_or_insert_with(|| describe(&blocks[number], count, &faults[0]));
            cells.extend(faults.into_iter().take(LISTED - cells.len()));
        }
    }
    let Some(problem) = problem else { return Ok(()) };
    let problem = match sound.iter().filter(|&&sound| !sound).count() - 1 {
        0 => problem,
        others => format!("{problem}; {others} more block(s) have broken cells"),
    };
    Err(GridError::Cells { problem, cells })
}

fn size_fault(block: &Block, dimensions: usize) -> Option<String> {
    let size = block.size();
    if size[..block.dimensions()].iter().any(|&nodes| nodes < 2) {
        let need = "a block needs at least 2 along i and j, and in 3-D along k";
        return Some(format!("has too few nodes, {}: {need}", extent(&size)));
    }
    (block.dimensions() != dimensions)
        .then(|| format!("is {}-D ({} nodes), but block 1 is {dimensions}-D", block.dimensions(), extent(&size)))
}

fn node_fault(block: &Block) -> Option<String> {
    let index = block.broken_node()?;
    let (at, dimensions) = (block.node(index), block.dimensions());
    Some(format!("has a node that is not finite: {}, at {}", indices(index, dimensions), position(at, dimensions)))
}

fn is_sound(block: &Block) -> io::Result<bool> {
    let right_handed = block.is_right_handed();
    for slab in block.slabs() {
        let (nodes, [ni, nj, nk]) = (block.read_cells(&slab)?, slab.map(|cells| cells.len()));
        let fault = |cell| shape_fault(&Hexahedron::new(&nodes, cell), right_handed).is_some();
        if (0..nj * nk).into_par_iter().any(|row| (0..ni).any(|i| fault([i, row % nj, row / nj]))) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The number of a block's broken cells, and the first of them.
///
/// The first cell may be a broken one, so the majority decides which way the block turns.
fn broken_cells(block: &Block, number: usize, frame: &Frame) -> io::Result<(usize, Vec<BrokenCell>)> {
    let mut hands = [(false, 0, Vec::new()), (true, 0, Vec::new())];
    for slab in block.slabs() {
        let nodes = block.read_cells(&slab)?;
        for (k, j, i) in ndarray::indices((slab[2].len(), slab[1].len(), slab[0].len())) {
            let cell = Hexahedron::new(&nodes, [i, j, k]);
            for (right_handed, count, listed) in &mut hands {
                let Some(fault) = shape_fault(&cell, *right_handed) else { continue };
                *count += 1;
                if listed.len() < LISTED {
                    let corners =
                        cell.corners[..1 << block.dimensions()].iter().map(|&at| frame.to_file(at.into())).collect();
                    let index = from_fn(|axis| slab[axis].start + [i, j, k][axis]);
                    listed.push(BrokenCell { block: number, index, corners, fault });
                }
            }
        }
        if hands.iter().all(|hand| hand.1 > COUNTED) {
            break;
        }
    }
    let [left, right] = hands;
    let (_, count, listed) = if left.1 <= right.1 { left } else { right };
    Ok((count, listed))
}

fn describe(block: &Block, count: usize, first: &BrokenCell) -> String {
    let count = if count > COUNTED { format!("over {COUNTED}") } else { count.to_string() };
    let (cell, at) =
        (indices(first.index, block.dimensions()), position(block.centre(first.index), block.dimensions()));
    format!("block {} has {count} broken cell(s): cell {cell}, at {at}, {}", first.block + 1, first.fault)
}

#[inline]
fn shape_fault(cell: &Hexahedron, right_handed: bool) -> Option<&'static str> {
    let sign = if right_handed { 1.0 } else { -1.0 };
    let faces = [cell.opposite_faces(0), cell.opposite_faces(1), cell.opposite_faces(2)];
    let volume = sign * cell_volume(3, |axis| faces[axis]);
    if !volume.is_finite() {
        Some("is too large to compute with")
    } else if volume == 0.0 {
        Some("has zero volume")
    } else if volume < 0.0 {
        Some("has negative volume: the grid is folded there")
    } else {
        let is_folded = |faces @ [low, high]: [FaceMetrics; 2]| {
            let pyramid = |face: FaceMetrics| sign * span(faces).dot(face.area) / 6.0;
            low.area.dot(high.area) < 0.0 && pyramid(low).min(pyramid(high)) < -FOLD * volume
        };
        faces.into_iter().any(is_folded).then_some("is folded over itself")
    }
}
