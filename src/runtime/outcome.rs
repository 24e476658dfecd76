//! Joining each rank's results, by the user's blocks.

use crate::grid::Grid;
use crate::partition::{Cell, Decomposition};
use crate::solver::{Outcome, RankResults, Status, WallFace, WorstCell};

/// `ranks` are in their order, and there is at least one.
pub fn combine(grid: &Grid, decomposition: &Decomposition, status: Status, mut ranks: Vec<RankResults>) -> Outcome {
    let in_users_block = |face: WallFace| {
        let Cell { block, index } = decomposition.user_cell(Cell { block: face.block, index: face.cell });
        WallFace { block, cell: index, ..face }
    };
    let mut surface: Vec<_> =
        ranks.iter_mut().flat_map(|rank| std::mem::take(&mut rank.surface)).map(in_users_block).collect();
    surface.sort_by_key(|face| (face.boundary, face.block, face.face, face.cell[2], face.cell[1], face.cell[0]));
    let worst_cell = ranks.iter().filter_map(|rank| rank.worst).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, cell)| {
        let Cell { block, index } = decomposition.user_cell(cell);
        WorstCell { block, cell: index, position: grid.blocks[block].centre(index) }
    });
    let shared = ranks.swap_remove(0);
    Outcome {
        status,
        coefficients: shared.coefficients,
        boundaries: shared.boundaries,
        mass_flows: shared.mass_flows,
        alpha: shared.alpha,
        lift_peak: shared.lift_peak,
        separated_fraction: shared.separated_fraction,
        is_warm: shared.is_warm,
        iterations: shared.iterations,
        linear_iterations: shared.linear_iterations,
        residual_drop: shared.residual_drop,
        worst_cell,
        surface,
    }
}
