//! Dropping about every other grid plane, alike on both sides of every interface.

use std::array::from_fn;

use ndarray::{Array2, Array3, Axis};

use super::decomposition::Nodes;
use super::level::{Cell, Level, cross};
use super::split::{Planes, Topology};
use crate::grid::{CellMap, Patch, PatchKind};

/// The planes of a grid that the next coarser keeps.
pub struct Coarsening {
    blocks: Vec<[Merge; 3]>,
}

/// How the cells along one axis of a block are merged.
struct Merge {
    /// The nodes that are kept.
    planes: Vec<usize>,
    /// The coarse cell of each fine one.
    parents: Vec<usize>,
}

impl Coarsening {
    /// Only along the axes of each block that it `merges`.
    pub fn new(topology: &Topology, merges: impl Fn(usize, usize) -> bool) -> Self {
        let merge = |block: usize, axis: usize, edges: &[usize]| {
            let all = || Vec::from_iter(0..=topology.cells[block][axis]);
            if merges(block, axis) { Merge::new(edges) } else { Merge::new(&all()) }
        };
        let edges = Planes::new(topology, |_| true).planes.into_iter().enumerate();
        Self { blocks: edges.map(|(block, edges)| from_fn(|axis| merge(block, axis, &edges[axis]))).collect() }
    }

    #[inline]
    pub fn parent(&self, cell: Cell) -> Cell {
        Cell { index: from_fn(|axis| self.blocks[cell.block][axis].parents[cell.index[axis]]), ..cell }
    }

    /// On which side of its parent's centre a cell lies along an axis: -1, 0 or 1.
    #[inline]
    pub fn lean(&self, cell: Cell, axis: usize) -> isize {
        let Merge { planes, parents } = &self.blocks[cell.block][axis];
        let (index, parent) = (cell.index[axis], parents[cell.index[axis]]);
        (2 * index + 1).cmp(&(planes[parent] + planes[parent + 1])) as isize
    }

    /// The coarser topology.
    pub fn topology(&self, fine: &Topology) -> Topology {
        Topology {
            dimensions: fine.dimensions,
            cells: self.blocks.iter().map(|merges| merges.each_ref().map(|merge| merge.planes.len() - 1)).collect(),
            patches: fine.patches.iter().map(|patch| self.patch(patch)).collect(),
        }
    }

    /// The nodes that are kept, of those that a rank holds on the finer level.
    pub fn nodes(&self, level: &Level, fine: &Nodes) -> Nodes {
        // Those among `count` planes from `first` on, counted from there.
        let kept = |block: usize, axis: usize, first: usize, count: usize| -> Vec<usize> {
            let planes = self.blocks[block][axis].planes.iter();
            planes.filter_map(|plane| plane.checked_sub(first)).filter(|&plane| plane < count).collect()
        };
        let own = level.own.iter().zip(&fine.own).map(|(&block, nodes)| {
            let [i, j, k] = from_fn(|axis| kept(block, axis, 0, nodes.len_of(Axis(2 - axis))));
            Array3::from_shape_fn((k.len(), j.len(), i.len()), |(c, b, a)| nodes[[k[c], j[b], i[a]]])
        });
        let walls = fine.walls.iter().map(|(index, nodes)| {
            let patch = &level.topology.patches[*index];
            let axes = [[2, 1], [2, 0], [1, 0]][patch.face.axis];
            let [rows, columns] =
                from_fn(|n| kept(patch.block, axes[n], patch.cells[axes[n]].start, nodes.len_of(Axis(n))));
            (
                *index,
                Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| nodes[[rows[row], columns[column]]]),
            )
        });
        Nodes { own: own.collect(), walls: walls.collect() }
    }

    fn patch(&self, patch: &Patch) -> Patch {
        let first = Cell { block: patch.block, index: from_fn(|axis| patch.cells[axis].start) };
        let last = Cell { index: from_fn(|axis| patch.cells[axis].end - 1), ..first };
        let (start, end) = (self.parent(first).index, self.parent(last).index);
        let mut coarse = Patch { cells: from_fn(|axis| start[axis]..end[axis] + 1), ..patch.clone() };
        if let (PatchKind::Interface(map), Some((neighbour, _))) = (patch.beyond, cross(patch, first)) {
            let ghost = patch.face.beyond(start);
            let target = self.parent(neighbour).index;
            let offset = from_fn(|axis| target[map.axis[axis]].cast_signed() - map.sign[axis] * ghost[axis]);
            coarse.beyond = PatchKind::Interface(CellMap { offset, ..map });
        }
        coarse
    }
}

impl Merge {
    /// Keeps the planes where patches end, on this block or on any that those planes run into.
    fn new(edges: &[usize]) -> Self {
        let (mut planes, mut parents) = (vec![0], Vec::new());
        for (from, to) in edges.iter().zip(edges.iter().skip(1)) {
            for size in group_sizes(to - from) {
                parents.extend(std::iter::repeat_n(planes.len() - 1, size));
                planes.push(parents.len());
            }
        }
        Self { planes, parents }
    }
}

/// Splits a run of cells into pairs, and a few threes in the middle if it is odd. The sizes read the same from either
/// end, so the two sides of an interface agree however they are turned.
fn group_sizes(cells: usize) -> Vec<usize> {
    let middle: &[usize] = match cells {
        _ if cells.is_multiple_of(2) => &[],
        1 | 5 => &[1],
        _ if cells % 4 == 3 => &[3],
        _ => &[3, 3, 3],
    };
    let pairs = (cells - middle.iter().sum::<usize>()) / 2;
    [&vec![2; pairs / 2], middle, &vec![2; pairs.div_ceil(2)]].concat()
}

#[cfg(test)]
mod tests {
    use super::group_sizes;

    #[test]
    fn groups_cover_a_run_symmetrically_and_about_halve_it() {
        for cells in 1..200 {
            let sizes = group_sizes(cells);
            assert_eq!(sizes.iter().sum::<usize>(), cells);
            assert!(sizes.iter().eq(sizes.iter().rev()));
            assert!(sizes.len() <= cells.div_ceil(2) && sizes.iter().all(|&size| size <= 3));
        }
    }
}
