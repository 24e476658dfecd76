//! Blocks that fill the same space, and blocks that only touch.

use std::f64::consts::TAU;

use fulmar::case::Condition;
use fulmar::case::Condition::Farfield;
use fulmar::grid::{Block, Face};
use fulmar::internals::grid::{Grid, GridError, assemble};
use proptest::prelude::*;

use crate::support::*;

/// Gives every face the condition.
fn closed(blocks: Vec<Block>, condition: Condition) -> Result<Grid, GridError> {
    let sides = |block| Face::all(blocks[0].dimensions()).flat_map(move |face| faces(block, &face.to_string()));
    let all = entry(condition, (1..=blocks.len()).flat_map(sides).collect());
    sound(blocks, &[all])
}

/// Part of a ring, whose layers start thin at `radius` and grow inwards or outwards.
fn arc(turns: f64, ni: usize, radius: f64, growth: f64) -> Block {
    Block::from_fn([ni, 21, 1], |[i, j, _]| {
        let (angle, radius) =
            (TAU * turns * i as f64 / (ni - 1) as f64, radius + growth * 1e-6 * (1.9f64.powi(j as i32) - 1.0));
        [radius * angle.cos(), radius * angle.sin(), 0.0]
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn boxes_are_refused_just_if_they_share_cells(
        (solid, mirrored, walled) in any::<(bool, bool, bool)>(),
        offset in [-4..=4i32, -4..=4, -4..=4],
        angle in prop_oneof![Just(0.0), 0.0..TAU],
    ) {
        let turned = |[x, y, z]: [f64; 3]| [x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos(), z];
        let first = lattice([4, 4, if solid { 4 } else { 1 }]);
        let offset = [offset[0], offset[1], offset[2] * i32::from(solid)].map(f64::from);
        let second = moved(&first, |[x, y, z]| turned([if mirrored { 3.0 - x } else { x } + offset[0], y + offset[1], z + offset[2]]));
        let result = closed(vec![moved(&first, turned), second], if walled { WALL } else { Farfield });
        if offset.iter().all(|shift| shift.abs() < 3.0) {
            refused(result, &["overlap", "of block 1", "inside block 2"]);
        } else {
            prop_assert!(result.is_ok(), "{result:?}");
        }
    }
}

#[test]
fn an_embedded_block_is_refused_before_its_faces_are_asked_for() {
    let patch = moved(&lattice([5, 5, 1]), |[x, y, z]| [3.0 + 0.5 * x, 0.5 * y, z]);
    refused(assemble(vec![lattice([9, 9, 1]), patch], None, &[], &[]), &["embedded", "block 1", "block 2"]);
}

#[test]
fn a_block_that_wraps_past_itself_is_refused() {
    refused(closed(vec![arc(1.2, 60, 1.0, 1.0)], Farfield), &["overlap", "another part of that block"]);
    assert!(closed(vec![arc(1.0, 60, 1.0, 1.0)], Farfield).is_ok());
}

#[test]
fn the_sides_of_a_curved_plate_need_not_share_nodes() {
    assert!(closed(vec![arc(0.3, 17, 1.0, 1.0), arc(0.3, 24, 1.0, -1.0)], WALL).is_ok());
    refused(closed(vec![arc(0.3, 17, 1.0, 1.0), arc(0.3, 24, 1.1, -1.0)], WALL), &["overlap"]);
}
