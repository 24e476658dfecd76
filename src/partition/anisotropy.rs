//! Where multigrid begins by semi-coarsening: along the short sides of a wall's elongated faces.
//!
//! The lines from the wall outweigh all other couplings in a boundary layer, so along the wall they smooth only as a point
//! method does. That leaves the errors that alternate along a face's long side, which a coarse level must therefore keep.

use crate::grid::{Grid, PatchKind};
use crate::model::Condition;

/// Semi-coarsening goes on while the faces would keep this mean aspect ratio, for at most so many levels. Each level adds
/// half of the last one's cost to a cycle.
const ASPECT_RATIO: f64 = 4.0;
const MOST_LEVELS: usize = 3;

/// For each block and axis, how many of the first levels merge cells along it. The two sides of an interface agree.
pub fn semi_coarsenings(grid: &Grid) -> Vec<[usize; 3]> {
    let directions = directions(grid);
    let mut totals = vec![Sides::default(); 3 * grid.blocks.len()];
    let is_wall = |condition: Condition| condition.is_no_slip() || condition == Condition::SlipWall;
    for patch in grid.patches_of(|boundary| grid.dimensions == 3 && is_wall(boundary.condition)) {
        let (block, axes) = (&grid.blocks[patch.block], patch.face.tangents());
        let counts = axes.map(|axis| block.cells()[axis] as f64);
        for index in patch.indices() {
            let [a, b, c, d] = block.outer_cell(patch.face, index).face(patch.face).0;
            let shortness = ((c - a + d - b).length() / (b - a + d - c).length()).log2();
            for (axis, sign) in axes.into_iter().zip([1.0, -1.0]).filter(|_| shortness.is_finite()) {
                let total = &mut totals[directions[patch.block][axis]];
                total.faces += 1.0;
                total.shortness += sign * shortness;
                total.excess_cells += sign * (counts[0] / counts[1]).log2();
            }
        }
    }
    directions.iter().map(|block| block.map(|direction| totals[direction].levels())).collect()
}

/// Sums over the wall faces that have a side along one direction.
#[derive(Clone, Copy, Default)]
struct Sides {
    faces: f64,
    /// Of the logarithms of the other side over this one, and of the block's cells along this one over those along the other.
    shortness: f64,
    excess_cells: f64,
}

impl Sides {
    /// Merging the few cells of a thin span first can make the cycle far worse.
    fn levels(self) -> usize {
        let levels = self.shortness / self.faces - ASPECT_RATIO.log2();
        if self.excess_cells > 0.0 { (levels as usize).min(MOST_LEVELS) } else { 0 }
    }
}

/// Numbers each block's axes, so that those that run side by side along an interface have the same number.
fn directions(grid: &Grid) -> Vec<[usize; 3]> {
    let mut beside = vec![Vec::new(); 3 * grid.blocks.len()];
    for patch in &grid.patches {
        if let PatchKind::Interface(map) = patch.beyond {
            for axis in patch.face.tangents() {
                beside[3 * patch.block + axis].push(3 * map.block + map.axis[axis]);
            }
        }
    }
    let mut numbers = vec![usize::MAX; beside.len()];
    for seed in 0..beside.len() {
        let mut pending = vec![seed];
        while let Some(next) = pending.pop() {
            if numbers[next] == usize::MAX {
                numbers[next] = seed;
                pending.extend(&beside[next]);
            }
        }
    }
    numbers.as_chunks().0.to_vec()
}
