use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Walls;
use crate::grid::{Block, Boundary, Face, Frame, Grid, Patch, PatchKind, Point};
use crate::model::Condition;

const WALL: Condition = Condition::Wall { temperature_ratio: None };
const J_MIN: Face = Face { axis: 1, high: false };

/// A grid with one patch to a block, which covers `face`.
fn grid(blocks: Vec<Block>, face: Face, condition: Condition) -> Grid {
    let patch = |(block, nodes): (usize, &Block)| {
        let mut cells = nodes.cells().map(|count| 0..count);
        let layer = if face.high { cells[face.axis].end - 1 } else { 0 };
        cells[face.axis] = layer..layer + 1;
        Patch { block, face, cells, beyond: PatchKind::Boundary(0) }
    };
    Grid {
        dimensions: if blocks[0].size()[2] == 1 { 2 } else { 3 },
        patches: blocks.iter().enumerate().map(patch).collect(),
        boundaries: vec![Boundary { name: "body".into(), condition, in_forces: true }],
        frame: Frame::unchanged(1, blocks.len()),
        blocks,
        motions: vec![glam::DAffine3::IDENTITY],
    }
}

fn walls_of(grid: &Grid) -> Walls {
    Walls::new(grid.patches.iter().map(|patch| grid.patch_nodes(patch)).collect())
}

fn distance(grid: &Grid, point: Point) -> f64 {
    walls_of(grid).distances(&[point])[0]
}

fn unit_cells(size: [usize; 3]) -> Block {
    Block::from_fn(size, |index| index.map(|index| index as f64))
}

/// A bumpy sphere, with poles where faces collapse, and its surface at j = 0.
fn lumpy_ball([i, j, k]: [usize; 3], lumps: f64) -> Point {
    let (around, down) = (TAU * i as f64 / 24.0, PI * k as f64 / 13.0);
    let radius = 1.0 + j as f64 + lumps * (3.0 * around + down).sin() * (2.0 * down).sin();
    [3.0 * radius * down.sin() * around.cos(), radius * down.sin() * around.sin(), 0.5 * radius * down.cos()]
}

/// Written apart from the product's: the plane where the point is over the triangle, and otherwise its edges.
fn to_triangle(point: DVec3, corners: [DVec3; 3]) -> f64 {
    let edges = [0, 1, 2].map(|side| (corners[side], corners[(side + 1) % 3]));
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    if normal.length() > 1e-12 && edges.iter().all(|&(a, b)| (b - a).cross(point - a).dot(normal) >= 0.0) {
        return (point - corners[0]).dot(normal.normalize()).abs();
    }
    let to_edge = |(a, b): (DVec3, DVec3)| match ((point - a).dot(b - a) > 0.0, (point - b).dot(a - b) > 0.0) {
        (true, true) => (point - a).cross(b - a).length() / a.distance(b),
        _ => point.distance(a).min(point.distance(b)),
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// The distance to the j = 0 side of every block, by trying every triangle.
fn brute_force(blocks: &[Block], point: Point) -> f64 {
    let mut least = f64::INFINITY;
    for block in blocks {
        let ([ni, _, nk], top) = (block.cells(), block.size()[2] - 1);
        for (i, k) in ndarray::indices((ni, nk)) {
            let ring = [[i, k], [i + 1, k], [i + 1, k + 1], [i, k + 1]];
            let ring = ring.map(|[i, k]| DVec3::from(block.node([i, 0, k.min(top)])));
            let center = ring.iter().sum::<DVec3>() / 4.0;
            for side in 0..4 {
                least = least.min(to_triangle(point.into(), [center, ring[side], ring[(side + 1) % 4]]));
            }
        }
    }
    least
}

#[test]
fn no_wall_is_infinitely_far() {
    assert_eq!(Walls::new(Vec::new()).distances(&[[0.0; 3]]), [f64::INFINITY]);
}

#[test]
fn a_plate_ends_where_its_patch_does() {
    let mut plate = grid(vec![unit_cells([12, 3, 1])], J_MIN, WALL);
    plate.patches[0].cells[0] = 3..7;
    let points = [[0.0, 4.0, 0.0], [5.5, 0.25, 0.0], [12.0, 12.0, 0.0], [4.0, 0.0, 0.0]];
    assert_eq!(walls_of(&plate).distances(&points), [5.0, 0.25, 13.0, 0.0]);

    let mut tile = grid(vec![unit_cells([12, 3, 9])], J_MIN, WALL);
    tile.patches[0].cells = [3..7, 0..1, 2..5];
    assert_eq!(walls_of(&tile).distances(&[[2.0, 2.0, 0.0], [9.0, 3.0, 11.0], [4.25, 0.5, 3.5]]), [3.0, 7.0, 0.5]);
}

#[test]
fn a_regular_polygon_has_its_apothem_and_radius() {
    let polar = |radius: f64, side: f64| [radius * (TAU * side / 97.0).cos(), radius * (TAU * side / 97.0).sin(), 0.0];
    let ring = Block::from_fn([98, 2, 1], |[i, j, _]| polar(1.0 + j as f64, i as f64));
    let walls = walls_of(&grid(vec![ring], J_MIN, WALL));
    for (offset, surface) in [(0.0, 1.0), (0.5, (PI / 97.0).cos())] {
        for gap in [1e-8, 1e-3, 1.0, 500.0] {
            let points: Vec<_> = (0..97).map(|side| polar(surface + gap, side as f64 + offset)).collect();
            for found in walls.distances(&points) {
                assert!((found - gap).abs() < 2e-15 * (1.0 + gap), "{found} for {gap}");
            }
        }
    }
}

#[test]
fn first_cells_over_slender_tilted_faces_are_accurate_in_any_unit() {
    let tilt = DMat3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
    for unit in [1e-6, 1.0, 1e6] {
        let place = |x: f64, y: f64, z: f64| (unit * tilt * DVec3::new(1e-5 * x + 0.02 * z, y, 0.1 * z)).to_array();
        let plate = Block::from_fn([21, 2, 11], |[i, j, k]| place(i as f64, j as f64, k as f64));
        let points: Vec<_> = (1..400).map(|n| place(0.05 * n as f64, 1e-8, (0.37 * n as f64) % 10.0)).collect();
        for found in walls_of(&grid(vec![plate], J_MIN, WALL)).distances(&points) {
            assert!((found / (1e-8 * unit) - 1.0).abs() < 1e-6, "{found} in units of {unit}");
        }
    }
}

#[test]
fn faces_that_are_lines_or_points_are_safe() {
    let line = Block::from_fn([5, 2, 4], |[i, j, k]| [0.1 * (i + k) as f64, 0.3 * (i + k) as f64, j as f64]);
    let found = distance(&grid(vec![line], J_MIN, WALL), [0.25, 0.75, 2.0]);
    assert!((found - 2.0).abs() < 1e-15, "{found}");
    for size in [[3, 2, 1], [3, 2, 3]] {
        let point = Block::from_fn(size, |[_, j, _]| [1.0, j as f64, 0.0]);
        assert_eq!(distance(&grid(vec![point], J_MIN, WALL), [4.0, 4.0, 0.0]), 5.0);
    }
}

#[test]
fn the_order_and_direction_of_indices_do_not_matter() {
    let ball = Block::from_fn([25, 4, 14], |index| lumpy_ball(index, 0.2));
    let points: Vec<_> = ball.read_all().unwrap().iter().map(|node| node.map(|x| 1.01 * x + 0.02)).collect();
    let expected = walls_of(&grid(vec![ball.clone()], J_MIN, WALL)).distances(&points);
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for flips in 0..8 {
            let flipped = |axis: usize| flips >> axis & 1 == 1;
            let turned = Block::from_fn(order.map(|axis| ball.size()[axis]), |index| {
                let mut old = [0; 3];
                for (axis, index) in order.into_iter().zip(index) {
                    old[axis] = if flipped(axis) { ball.size()[axis] - 1 - index } else { index };
                }
                ball.node(old)
            });
            let face = Face { axis: order.iter().position(|&axis| axis == 1).unwrap(), high: flipped(1) };
            let found = walls_of(&grid(vec![turned], face, WALL)).distances(&points);
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-14), "{order:?}, {flips:03b}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_search_agrees_with_brute_force(
        planar: bool,
        lumps in 0.0..0.4,
        pieces in prop::sample::select(vec![1, 3, 8, 24]),
        samples in prop::collection::vec((prop::array::uniform3(-1.0..1.0), -1.0..2.5), 40),
    ) {
        let flatten = |[x, y, z]: Point| [x, y, if planar { 0.0 } else { z }];
        let piece = |n: usize| Block::from_fn([24 / pieces + 1, 2, if planar { 1 } else { 14 }], |[i, j, k]| {
            flatten(lumpy_ball([i + n * 24 / pieces, j, if planar { 4 } else { k }], lumps))
        });
        let blocks: Vec<_> = (0..pieces).map(piece).collect();
        let points: Vec<_> = samples.iter().map(|&(at, order)| flatten(at.map(|x| x * 10f64.powf(order)))).collect();
        let found = walls_of(&grid(blocks.clone(), J_MIN, WALL)).distances(&points);
        for (point, found) in points.into_iter().zip(found) {
            let expected = brute_force(&blocks, point);
            prop_assert!((found - expected).abs() < 1e-13 * (1.0 + expected), "{found} for {expected} at {point:?}");
        }
    }
}
