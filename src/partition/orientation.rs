//! The order of each part's axes: the wall-normal one last, and alike on both sides of an interface where that can be.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::grid::{Grid, PatchKind};
use crate::model::Condition;

/// For each block, its axis that each of its part's axes is.
pub fn choose(grid: &Grid) -> Vec<[usize; 3]> {
    let (blocks, last) = (grid.blocks.len(), grid.dimensions - 1);
    // For each block and axis, the no-slip and the slip wall faces across it.
    let mut walls = vec![[(0, 0); 3]; blocks];
    let mut interfaces = vec![Vec::new(); blocks];
    for patch in &grid.patches {
        let faces: usize = patch.cells.iter().map(ExactSizeIterator::len).product();
        let (no_slip, slip) = &mut walls[patch.block][patch.face.axis];
        match patch.beyond {
            PatchKind::Interface(map) => interfaces[patch.block].push(map),
            PatchKind::Boundary(index) if grid.boundaries[index].condition.is_no_slip() => *no_slip += faces,
            PatchKind::Boundary(index) if grid.boundaries[index].condition == Condition::SlipWall => *slip += faces,
            PatchKind::Boundary(_) | PatchKind::Collapsed => {}
        }
    }
    let with_own_wall_last = |block: usize, mut axes: [usize; 3]| {
        let normal = (0..=last).max_by_key(|&n| walls[block][axes[n]]).unwrap_or(last);
        axes.swap(normal, last);
        axes
    };

    let mut chosen = vec![None; blocks];
    let mut seeds: Vec<usize> = (0..blocks).collect();
    seeds.sort_by_key(|&block| Reverse(walls[block].into_iter().max()));
    for seed in seeds {
        let mut axes = with_own_wall_last(seed, [0, 1, 2]);
        // Long rows fill the vector lanes.
        axes[..last].sort_by_key(|&axis| Reverse(grid.blocks[seed].cells()[axis]));
        let mut queue = VecDeque::from([(seed, axes)]);
        while let Some((block, axes)) = queue.pop_front() {
            if chosen[block].is_none() {
                let axes = *chosen[block].insert(with_own_wall_last(block, axes));
                queue.extend(interfaces[block].iter().map(|map| (map.block, axes.map(|axis| map.axis[axis]))));
            }
        }
    }
    chosen.into_iter().flatten().collect()
}
