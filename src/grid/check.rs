//! Refuses blocks that cannot be solved on.

use rayon::prelude::*;

use super::cell::{Cell, dot};
use super::error::{extent, indices, position};
use super::{Block, Face, GridError};

/// The most nodes that a grid may have, over all its blocks.
pub const MAX_NODES: usize = 250_000_000;
/// The most blocks that a grid may have.
pub const MAX_BLOCKS: usize = 100_000;

/// A cell is folded when a face points against the opposite one and its pyramid takes more than this share from the
/// volume. The margin is for collapsed faces, whose pyramids are rounding error of either sign.
const FOLD: f64 = 0.01;

/// Holds the grid to the stated limits.
pub(super) fn limits(blocks: usize, nodes: usize) -> Result<(), String> {
    if blocks > MAX_BLOCKS || nodes > MAX_NODES {
        return Err(format!(
            "the grid has {nodes} nodes in {blocks} block(s); the limits are {MAX_NODES} nodes and {MAX_BLOCKS} blocks"
        ));
    }
    Ok(())
}

/// Checks the blocks' sizes and that their nodes are finite; gives the number of dimensions.
pub(super) fn nodes(blocks: &[Block]) -> Result<usize, GridError> {
    let first = blocks.first().ok_or_else(|| GridError::Geometry("the grid has no blocks".into()))?;
    limits(blocks.len(), blocks.iter().map(|block| block.nodes.len()).sum()).map_err(GridError::Geometry)?;
    let dimensions = first.dimensions();
    each_block(blocks, |block| size_fault(block, dimensions).or_else(|| node_fault(block)))?;
    Ok(dimensions)
}

/// Checks that no cell is folded, empty, or of the other handedness than its block.
pub(super) fn cells(blocks: &[Block]) -> Result<(), GridError> {
    each_block(blocks, cell_fault)
}

fn each_block(blocks: &[Block], fault: impl Fn(&Block) -> Option<String> + Sync) -> Result<(), GridError> {
    let faults = blocks.par_iter().enumerate().filter_map(|(number, block)| Some((number + 1, fault(block)?)));
    match faults.find_first(|_| true) {
        Some((number, fault)) => Err(GridError::Geometry(format!("block {number} {fault}"))),
        None => Ok(()),
    }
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
    let broken = |node: &[f64; 3]| !node.iter().all(|value| value.is_finite());
    let place = block.nodes.iter().position(broken)?;
    let [ni, nj, _] = block.size();
    let index = [place % ni, place / ni % nj, place / (ni * nj)];
    let (at, dimensions) = (block.node(index), block.dimensions());
    Some(format!("has a node that is not finite: {}, at {}", indices(index, dimensions), position(at, dimensions)))
}

fn cell_fault(block: &Block) -> Option<String> {
    let [ni, nj, nk] = block.cells();
    let cells = || (0..nj * nk).into_par_iter().flat_map_iter(|row| (0..ni).map(move |i| [i, row % nj, row / nj]));
    let faults = |right_handed| {
        cells().filter_map(move |index| Some((index, shape_fault(&Cell::new(block, index), right_handed)?)))
    };
    faults(block.is_right_handed()).find_any(|_| true)?;

    // The first cell may be the broken one, so the majority decides which way the block turns.
    let (count, right_handed) = [true, false].map(|hand| (faults(hand).count(), hand)).into_iter().min()?;
    let (index, fault) = faults(right_handed).find_first(|_| true)?;
    let (center, dimensions) = (block.centre(index), block.dimensions());
    Some(format!(
        "has {count} broken cell(s): cell {}, at {}, {fault}",
        indices(index, dimensions),
        position(center, dimensions)
    ))
}

#[inline]
fn shape_fault(cell: &Cell, right_handed: bool) -> Option<&'static str> {
    let sign = if right_handed { 1.0 } else { -1.0 };
    let pyramids = cell.pyramids();
    let volume = sign * pyramids.as_flattened().iter().sum::<f64>();
    if !volume.is_finite() {
        Some("is too large to compute with")
    } else if volume == 0.0 {
        Some("has zero volume")
    } else if volume < 0.0 {
        Some("has negative volume: the grid is folded there")
    } else {
        let inverted = |axis: usize| pyramids[axis].iter().any(|part| sign * part < -FOLD * volume);
        let opposed = |axis| dot(cell.area(Face { axis, high: false }), cell.area(Face { axis, high: true })) < 0.0;
        (0..3).any(|axis| inverted(axis) && opposed(axis)).then_some("is folded over itself")
    }
}
