mod cutting;
mod shapes;
mod splitting;

use std::ops::Range;

use super::Topology;
use crate::grid::{Face, PatchKind};

/// A block, and indices in it.
type Cell = (usize, [usize; 3]);

fn indices([along_i, along_j, along_k]: [Range<usize>; 3]) -> Vec<[usize; 3]> {
    let rows = along_k.flat_map(|k| along_j.clone().map(move |j| (j, k)));
    rows.flat_map(|(j, k)| along_i.clone().map(move |i| [i, j, k])).collect()
}

fn all_cells(topology: &Topology) -> Vec<Cell> {
    let of_block = |block: usize| indices(topology.cells[block].map(|n| 0..n)).into_iter().map(move |at| (block, at));
    (0..topology.cells.len()).flat_map(of_block).collect()
}

/// The cell past a face, with the way that each axis runs there; or what else lies there.
fn step(topology: &Topology, (block, index): Cell, face: Face) -> Result<(Cell, [(usize, isize); 3]), PatchKind> {
    let mut next = index.map(usize::cast_signed);
    next[face.axis] += if face.high { 1 } else { -1 };
    if (0..topology.cells[block][face.axis].cast_signed()).contains(&next[face.axis]) {
        return Ok(((block, next.map(isize::cast_unsigned)), [(0, 1), (1, 1), (2, 1)]));
    }
    let on_side = topology.patches.iter().filter(|patch| patch.block == block && patch.face == face);
    let found: Vec<_> = on_side.filter(|patch| (0..3).all(|axis| patch.cells[axis].contains(&index[axis]))).collect();
    assert_eq!(found.len(), 1, "patches on face {face} of cell {index:?} in block {block}");
    let PatchKind::Interface(map) = found[0].beyond else { return Err(found[0].beyond) };
    Ok(((map.block, map.apply(next).map(isize::cast_unsigned)), [0, 1, 2].map(|a| (map.axis[a], map.sign[a]))))
}
