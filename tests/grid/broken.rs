//! Grids that cannot be solved on.

use fulmar::case::Condition::Farfield;
use fulmar::grid::{Block, Point};
use fulmar::internals::grid::GridError;

use crate::support::*;

/// A sound block, then one whose node `index` is at `place`.
fn displaced(size: [usize; 3], index: [usize; 3], place: Point) -> Vec<Block> {
    vec![lattice(size), Block::from_fn(size, |at| if at == index { place } else { at.map(|n| n as f64) })]
}

#[test]
fn nodes_must_be_finite() {
    refused(
        sound(displaced([4, 3, 2], [3, 1, 1], [3.0, f64::NAN, 1.0]), &[]),
        &["block 2", "i = 4, j = 2, k = 2", "NaN"],
    );
    refused(sound(displaced([4, 3, 1], [0, 2, 0], [f64::INFINITY, 2.0, 0.0]), &[]), &["i = 1, j = 3, at (inf, 2.0)"]);
    refused(sound(vec![moved(&lattice([2; 3]), |node| node.map(|x| 1e200 * x))], &[]), &["too large"]);
}

#[test]
fn blocks_need_cells() {
    refused(sound(vec![], &[]), &["no blocks"]);
    refused(sound(vec![lattice([3, 3, 3]), lattice([3, 1, 3])], &[]), &["block 2 has too few nodes, 3 x 1 x 3"]);
    refused(sound(vec![lattice([3, 3, 0])], &[]), &["too few nodes"]);
    refused(sound(vec![lattice([3, 3, 3]), lattice([3, 3, 1])], &[]), &["block 2 is 2-D"]);
}

#[test]
fn broken_cells_are_located() {
    let layers = |heights: [f64; 5], nk| vec![moved(&lattice([3, 5, nk]), |[x, y, z]| [x, heights[y as usize], z])];
    let negative = ["block 1 has 2 broken", "cell i = 1, j = 1, at (0.5, 0.75)", "negative volume"];
    refused(sound(layers([1.0, 0.5, 2.0, 3.0, 4.0], 1), &[]), &negative);
    let zero = ["4 broken", "cell i = 1, j = 3, k = 1, at (0.5, 2.0, 0.5)", "zero volume"];
    refused(sound(layers([0.0, 1.0, 2.0, 2.0, 4.0], 3), &[]), &zero);
    refused(
        sound(displaced([4, 4, 1], [1, 0, 0], [2.5, 0.0, 0.0]), &[]),
        &["block 2", "i = 2, j = 1", "folded over itself"],
    );
}

#[test]
fn the_broken_cells_of_all_blocks_are_listed() {
    let folded = moved(&lattice([3, 5, 2]), |[x, y, z]| [x, [0.0, 1.0, 0.5, 3.0, 4.0][y as usize], z]);
    let Err(GridError::Cells { problem, cells }) = sound(vec![folded.clone(), lattice([2; 3]), folded], &[]) else {
        panic!("the cells are not listed")
    };
    assert!(problem.contains("block 1 has 2 broken") && problem.contains("1 more block"), "{problem}");
    let places: Vec<_> = cells.iter().map(|cell| (cell.block, cell.index)).collect();
    assert_eq!(places, [(0, [0, 1, 0]), (0, [1, 1, 0]), (2, [0, 1, 0]), (2, [1, 1, 0])]);
    assert_eq!([cells[1].corners[0], cells[1].corners[7]], [[1.0, 1.0, 0.0], [2.0, 0.5, 1.0]]);
}

#[test]
fn a_concave_cell_is_not_folded() {
    let dart = displaced([2, 2, 1], [1, 1, 0], [0.45, 0.45, 0.0]).split_off(1);
    assert!(sound(dart, &[entry(Farfield, faces(1, "imin imax jmin jmax"))]).is_ok());
}

#[test]
fn a_block_may_be_left_handed() {
    for (nk, sides) in [(1, "imin imax jmin jmax"), (3, "imin imax jmin jmax kmin kmax")] {
        for sign in [1.0, -1.0] {
            let block = moved(&lattice([3, 4, nk]), |[x, y, z]| [x, sign * y, z]);
            let grid = sound(vec![block], &[entry(Farfield, faces(1, sides))]).unwrap();
            assert_eq!(grid.blocks[0].is_right_handed(), sign > 0.0);
        }
    }
}
