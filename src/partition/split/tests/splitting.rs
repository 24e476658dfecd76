use std::collections::HashMap;

use super::super::boxes::Cells;
use super::super::planes::Planes;
use super::super::{Piece, split};
use super::shapes::{Random, Shape};
use super::{Cell, all_cells, indices, step};
use crate::grid::{Face, PatchKind};

const RANKS: [usize; 6] = [2, 3, 4, 7, 8, 16];

fn evenly(shape: &Shape, ranks: usize) -> Vec<Piece> {
    split(&shape.topology, &shape.normals, &vec![1.0; ranks], true)
}

/// Each cell's rank, having checked that it has exactly one.
fn owners(shape: &Shape, pieces: &[Piece]) -> HashMap<Cell, usize> {
    let mut owners = HashMap::new();
    for piece in pieces {
        assert!(piece.cells.iter().all(|range| !range.is_empty()));
        for index in indices(piece.cells.clone()) {
            assert_eq!(owners.insert((piece.block, index), piece.rank), None);
        }
    }
    let cells = all_cells(&shape.topology);
    assert!(cells.len() == owners.len() && cells.iter().all(|cell| owners.contains_key(cell)));
    owners
}

fn loads(pieces: &[Piece], ranks: usize) -> Vec<usize> {
    let mut loads = vec![0; ranks];
    pieces.iter().for_each(|piece| loads[piece.rank] += Cells::new(&piece.cells).count());
    loads
}

fn imbalance(pieces: &[Piece], weights: &[f64]) -> f64 {
    let loads = loads(pieces, weights.len());
    let mean = loads.iter().sum::<usize>() as f64 / weights.iter().sum::<f64>();
    loads.iter().zip(weights).map(|(&load, weight)| load as f64 / weight / mean - 1.0).fold(0.0, f64::max)
}

/// The cell faces between two ranks.
fn surface(shape: &Shape, pieces: &[Piece]) -> usize {
    let patches = shape.topology.cut(pieces).patches.into_iter().filter(
        |patch| matches!(patch.beyond, PatchKind::Interface(map) if pieces[map.block].rank < pieces[patch.block].rank),
    );
    patches.map(|patch| Cells::new(&patch.cells).count()).sum()
}

fn lines_are_whole(shape: &Shape, pieces: &[Piece]) -> bool {
    let owners = owners(shape, pieces);
    let uncut = pieces.iter().all(|piece| {
        let normal = shape.normals[piece.block];
        piece.cells[normal].len() == shape.topology.cells[piece.block][normal]
    });
    let goes_on = |cell: Cell, high| {
        let axis = shape.normals[cell.0];
        let (next, axes) = step(&shape.topology, cell, Face { axis, high }).ok()?;
        (axes[axis].0 == shape.normals[next.0]).then_some(next)
    };
    let ranks_agree = |cell, high| goes_on(cell, high).is_none_or(|next| owners[&next] == owners[&cell]);
    uncut && owners.keys().all(|&cell| ranks_agree(cell, false) && ranks_agree(cell, true))
}

/// Grids of a size that is worth many ranks.
fn reasonable(random: &mut Random) -> Vec<Shape> {
    let mut lengths = |blocks: usize| (0..blocks).map(|_| random.within(8..33)).collect::<Vec<_>>();
    let mut mixed = Shape::lattice(3, [lengths(4), lengths(3), lengths(3)]);
    mixed.normals = lengths(36).iter().map(|length| length % 3).collect();
    let shapes = [
        mixed,
        Shape::apart(3, vec![[97, 61, 45]]),
        Shape::apart(3, lengths(30).chunks(3).map(|cells| [cells[0], cells[1], cells[2]]).collect()),
        Shape::lattice(2, [lengths(30), lengths(4), vec![1]]),
        Shape::lattice(3, [lengths(8), lengths(7), lengths(3)]),
        Shape::c_grid([896, 256, 1], 128),
        Shape::c_grid([192, 64, 48], 32),
        Shape::star(5, [40, 30]),
        Shape::wing(16),
    ];
    shapes.map(|shape| shape.turned(random)).to_vec()
}

#[test]
fn pieces_tile_the_blocks_repeatably_and_every_rank_has_some() {
    let mut random = Random::new(4);
    for (ranks, is_implicit) in [2, 3, 7, 16, 50, 130].into_iter().flat_map(|ranks| [(ranks, true), (ranks, false)]) {
        for shape in Shape::assorted(&mut random) {
            let weights: Vec<f64> = (0..ranks).map(|_| random.within(1..30).pow(2) as f64).collect();
            let pieces = split(&shape.topology, &shape.normals, &weights, is_implicit);
            assert!(owners(&shape, &pieces).len() >= ranks && !loads(&pieces, ranks).contains(&0));
            assert!(pieces.is_sorted_by_key(|piece| (piece.rank, piece.block)));
            assert_eq!(pieces, split(&shape.topology, &shape.normals, &weights, is_implicit));
        }
    }
}

#[test]
fn ranks_are_idle_only_when_cells_run_out() {
    for (shape, cells) in [(Shape::star(6, [1, 2]), 12), (Shape::c_grid([6, 2, 1], 2), 12)] {
        for ranks in [cells, cells + 1, 4 * cells] {
            let pieces = evenly(&shape, ranks);
            assert_eq!(owners(&shape, &pieces).len(), cells);
            assert_eq!(loads(&pieces, ranks).into_iter().max(), Some(1));
        }
    }
}

#[test]
fn ranks_have_their_share_in_chunky_pieces() {
    let mut random = Random::new(5);
    for ranks in RANKS {
        for shape in reasonable(&mut random) {
            for heaviest in [1, 3] {
                let weights: Vec<f64> = (0..ranks).map(|_| random.within(10..10 * heaviest + 1) as f64).collect();
                let pieces = split(&shape.topology, &shape.normals, &weights, true);
                assert!(imbalance(&pieces, &weights) < 0.05);
                let axes = shape.topology.dimensions;
                assert!(pieces.iter().all(|piece| piece.cells[..axes].iter().all(|range| range.len() >= 4)));
            }
        }
    }
}

#[test]
fn an_explicit_run_is_cut_across_its_slowest_axis_at_the_nearest_plane() {
    let Shape { topology, .. } = Shape::lattice(3, [vec![160], vec![160], vec![160]]);
    let pieces = split(&topology, &[2], &[83.2, 76.8], false);
    assert_eq!(
        Vec::from_iter(pieces.into_iter().map(|piece| piece.cells)),
        [0..83, 83..160].map(|k| [0..160, 0..160, k])
    );
}

#[test]
fn a_slow_rank_beside_a_fast_one_has_its_share() {
    let (Shape { topology, normals }, weights) = (Shape::wing(16), [60.0, 1.0, 1.0, 1.0]);
    assert!(imbalance(&split(&topology, &normals, &weights, true), &weights) < 0.05);
}

#[test]
fn lines_stay_whole_across_wake_cuts_and_stacked_blocks() {
    let mut random = Random::new(6);
    for ranks in RANKS {
        let mut mixed = Shape::lattice(3, [vec![12, 9], vec![10, 14], vec![8, 11]]);
        mixed.normals = (0..8).map(|_| random.within(0..3)).collect();
        let shapes = [
            mixed,
            Shape::c_grid([150, 6, 1], 23),
            Shape::c_grid([40, 4, 21], 9),
            Shape::c_grid([40, 4, 21], 20),
            Shape::lattice(2, [vec![50, 37, 41], vec![3, 9, 2], vec![1]]),
            Shape::lattice(3, [vec![13, 11], vec![20], vec![2, 5, 3]]),
            Shape::ring([20, 19, 6]),
        ];
        for shape in shapes.map(|shape| shape.turned(&mut random)) {
            assert!(lines_are_whole(&shape, &evenly(&shape, ranks)));
        }
    }
}

#[test]
fn lines_are_cut_when_there_are_too_few() {
    for shape in [Shape::apart(2, vec![[5, 400, 1]]), Shape::apart(3, vec![[8, 8, 300]])] {
        let pieces = evenly(&shape, 16);
        assert!(!lines_are_whole(&shape, &pieces) && imbalance(&pieces, &[1.0; 16]) < 0.05);
    }
}

#[test]
fn the_surface_is_near_that_of_square_columns() {
    let blocks = Shape::lattice(3, [vec![8; 12], vec![12; 8], vec![10; 2]]).turned(&mut Random::new(7));
    for shape in [Shape::apart(3, vec![[96, 96, 20]]), blocks] {
        for ranks in RANKS.into_iter().chain([36, 50]) {
            let squares = 2.0 * ((ranks as f64).sqrt() - 1.0) * 96.0 * 20.0;
            assert!(surface(&shape, &evenly(&shape, ranks)) as f64 <= 1.3 * squares, "{ranks} ranks");
        }
    }
}

#[test]
fn cuts_line_up_and_halve_well() {
    let planes = |shape: &Shape, ranks: usize| {
        let mut planes = Planes::new(&shape.topology, |_| true);
        for piece in evenly(shape, ranks) {
            (0..3).for_each(|axis| planes.add(piece.block, axis, piece.cells[axis].start));
        }
        planes.planes.swap_remove(0)
    };
    assert_eq!(planes(&Shape::wing(16), 16), [vec![0, 16, 32, 48, 64], vec![0, 20, 32], vec![0, 80]]);
    assert_eq!(planes(&Shape::c_grid([448, 128, 1], 64), 7)[0], [0, 32, 64, 128, 192, 256, 320, 384, 416, 448]);
    assert_eq!(planes(&Shape::apart(2, vec![[250, 40, 1]]), 2)[0], [0, 122, 250]);
    assert_eq!(planes(&Shape::apart(2, vec![[384, 40, 1]]), 5)[0].iter().filter(|&plane| plane % 4 != 0).count(), 0);
}

#[test]
fn a_billion_cells_go_to_4096_ranks() {
    let mut random = Random::new(8);
    let lengths = [10, 10, 5].map(|blocks| (0..blocks).map(|_| 4 * random.within(24..42)).collect());
    let shape = Shape::lattice(3, lengths).turned(&mut random);
    let cells: usize = shape.topology.cells.iter().map(|cells| cells.iter().product::<usize>()).sum();
    let pieces = evenly(&shape, 4096);
    assert!(cells >= 1_000_000_000 && loads(&pieces, 4096).iter().sum::<usize>() == cells);
    assert!(imbalance(&pieces, &[1.0; 4096]) < 0.05);
    let cut = shape.topology.cut(&pieces);
    let faces: usize = cut.cells.iter().map(|[i, j, k]| 2 * (i * j + j * k + k * i)).sum();
    assert_eq!(cut.patches.iter().map(|patch| Cells::new(&patch.cells).count()).sum::<usize>(), faces);
}
