//! Dividing the blocks among ranks, from the topology alone.
//!
//! The blocks are laid side by side in one index space, with each wall-normal line straight (`unfold`). That space is
//! halved again and again by planes, which therefore line up from block to block (`bisect`).

mod bisect;
mod boxes;
mod chunk;
mod planes;
mod topology;
mod unfold;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;

use bisect::Group;
use chunk::{Chunk, Rules};

pub use planes::Planes;
pub use topology::{Piece, Topology};

/// The most by which a rank's cells should exceed its share.
const TOLERANCE: f64 = 0.049;
/// Lines are kept whole even if a rank then exceeds its share by this much: cutting them costs iterations.
const TOLERANCE_FOR_WHOLE_LINES: f64 = 0.25;
/// A piece thinner than this is a sliver.
const THICKNESS: usize = 4;

/// Cuts the blocks into pieces, and gives each rank cells in proportion to its weight.
///
/// `normals` has each block's wall-normal axis. In a run that `is_implicit`, lines along it stay on one rank, also through
/// interfaces, unless a rank would be over 25% above its share, or a 3-D grid has under 16 lines to a rank. The pieces are
/// in the order of their ranks, then of their blocks.
pub fn split(topology: &Topology, normals: &[usize], weights: &[f64], is_implicit: bool) -> Vec<Piece> {
    assert!(!weights.is_empty() && weights.iter().all(|weight| weight.is_finite() && *weight > 0.0));
    let (chunks, lines) = unfold::unfold(topology, normals);
    let planes = Planes::new(topology, |_| true);
    let scale = chunks.iter().map(Chunk::cell_count).sum::<usize>() as f64 / weights.iter().sum::<f64>();
    let shares: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();

    // Each try gives up some of the shape of the pieces for a better balance.
    let best = |whole_lines| {
        let mut best = RankAssignment { pieces: Vec::new(), excess: f64::INFINITY };
        for (tolerance_exponent, thickness) in
            [(0.5, THICKNESS), (1.0, THICKNESS), (3.0, THICKNESS), (1.0, 1), (3.0, 1)]
        {
            let decomposition = RankAssignment::new(
                chunks.clone(),
                planes.clone(),
                &shares,
                Rules { is_implicit, whole_lines, thickness, tolerance_exponent },
            );
            if decomposition.excess <= best.excess {
                best = decomposition;
            }
            if best.excess <= TOLERANCE {
                break;
            }
        }
        best
    };
    let enough_lines = topology.dimensions == 2 || lines >= THICKNESS * THICKNESS * weights.len();
    let whole = (is_implicit && enough_lines)
        .then(|| best(true))
        .filter(|decomposition| decomposition.excess <= TOLERANCE_FOR_WHOLE_LINES);
    joined(whole.unwrap_or_else(|| best(false)).pieces)
}

/// One way to divide the grid.
struct RankAssignment {
    pieces: Vec<Piece>,
    /// The most by which a rank exceeds its share. Infinite if a rank has no cells.
    excess: f64,
}

impl RankAssignment {
    fn new(chunks: Vec<Chunk>, mut planes: Planes, shares: &[f64], rules: Rules) -> Self {
        let mut decomposition = Self { pieces: Vec::new(), excess: 0.0 };
        let mut groups = VecDeque::from([Group { chunks, ranks: 0..shares.len() }]);
        while let Some(group) = groups.pop_front() {
            if let Some(halves) = group.bisect(shares, &mut planes, rules) {
                groups.extend(halves);
                continue;
            }
            let (rank, alone) = (group.ranks.start, group.ranks.len() == 1);
            let excess = if alone { group.cell_count() as f64 / shares[rank] - 1.0 } else { f64::INFINITY };
            decomposition.excess = decomposition.excess.max(excess);
            decomposition.pieces.extend(group.chunks.iter().map(|chunk| chunk.piece(rank)));
        }
        decomposition
    }
}

/// Joins a rank's pieces wherever two make a box, and sorts them.
fn joined(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let row = |piece: &Piece, axis: usize| {
        let ends = |Range { start, end }| (start, end);
        (piece.rank, piece.block, [2, 1].map(|turn| ends(piece.cells[(axis + turn) % 3].clone())))
    };
    loop {
        let count = pieces.len();
        for axis in [2, 1, 0] {
            pieces.sort_by_key(|piece| (row(piece, axis), piece.cells[axis].start));
            pieces.dedup_by(|next, piece| {
                let joins = row(piece, axis) == row(next, axis) && piece.cells[axis].end == next.cells[axis].start;
                if joins {
                    piece.cells[axis].end = next.cells[axis].end;
                }
                joins
            });
        }
        if pieces.len() == count {
            return pieces;
        }
    }
}
