//! Faces that the case or a map declares periodic.

use std::f64::consts::TAU;

use fulmar::case::Condition::{Farfield, Periodic, Symmetry};
use fulmar::case::{BoundaryEntry, Motion, Selector};
use fulmar::grid::{Block, Point};
use fulmar::internals::grid::{Grid, PatchKind, Source, load};
use glam::{DAffine3, DVec3};
use proptest::prelude::*;

use crate::support::*;
use crate::writers::plot3d::Records;
use crate::writers::saved;

pub const AXIS_POINT: Point = [0.0, 0.1, -0.7];

/// One of so many sectors round an axis along x, with twisted sides: i is axial, j radial and k the angle.
pub fn sector(count: usize, nk: usize) -> Block {
    Block::from_fn([3, 4, nk], |[i, j, k]| {
        let angle = 0.1 * i as f64 + TAU / count as f64 * k as f64 / (nk - 1) as f64;
        let radius = 1.0 + 0.5 * j as f64;
        [i as f64, AXIS_POINT[1] + radius * angle.cos(), AXIS_POINT[2] + radius * angle.sin()]
    })
}

/// The motion that brings the ghosts to a side of the first block.
pub fn motion_into(grid: &Grid, side: &str) -> DAffine3 {
    let patch = grid.patches.iter().find(|patch| patch.face.to_string() == side).unwrap();
    let PatchKind::Interface(map) = patch.beyond else { panic!("{patch:?} is no interface") };
    grid.motions[map.motion]
}

fn periodic(motion: Option<Motion>, on: Vec<Selector>) -> BoundaryEntry {
    entry(Periodic { motion }, on)
}

fn turn(axis: Point, degrees: f64) -> Option<Motion> {
    Some(Motion::Rotation { axis, center: AXIS_POINT, degrees })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_translations_of_a_box_are_found(
        size in [3..7usize, 3..7, 3..7],
        (shear, ripple) in (prop_oneof![Just(0.0), -0.5..0.5f64], prop_oneof![Just(0.0), 0.0..0.15f64]),
        cut in any::<bool>(),
    ) {
        let place = |index: [usize; 3]| {
            let wave = |axis: usize| ripple * (TAU * index[axis] as f64 / (size[axis] - 1) as f64).sin();
            let [x, y, z] = index.map(|n| n as f64);
            [x + shear * y + wave(1), y + wave(2), z + wave(0)]
        };
        let (mut blocks, mut on) = (vec![Block::from_fn(size, place)], faces(1, "imin imax jmin jmax kmin kmax"));
        if cut {
            let rest = Block::from_fn([size[2], size[1], size[0] - 1], |[i, j, k]| place([k + 1, j, i]));
            blocks = vec![Block::from_fn([2, size[1], size[2]], place), rest];
            on = [faces(1, "imin jmin jmax kmin kmax"), faces(2, "imin imax jmin jmax kmax")].concat();
        }
        let grid = sound(blocks, &[periodic(None, on)]).unwrap();
        prop_assert_eq!((grid.motions.len(), grid.boundaries.len()), (7, 0));
        for (axis, side) in ["imin", "jmin", "kmin"].into_iter().enumerate() {
            let far = std::array::from_fn(|a| if a == axis { size[a] - 1 } else { 0 });
            prop_assert!(motion_into(&grid, side).abs_diff_eq(DAffine3::from_translation(-DVec3::from(place(far))), 1e-13));
        }
    }
}

#[test]
fn a_given_motion_may_have_either_sense_and_select_either_side() {
    for (degrees, on) in [(360.0 / 7.0, "kmin kmax"), (-51.4286, "kmin kmax"), (51.4286, "kmax")] {
        let entries =
            [entry(Farfield, faces(1, "imin imax jmin jmax")), periodic(turn([2.0, 0.0, 0.0], degrees), faces(1, on))];
        let grid = sound(vec![sector(7, 5)], &entries).unwrap();
        let ghost = motion_into(&grid, "kmax").transform_point3(grid.blocks[0].node([2, 3, 0]).into());
        assert!(distance(ghost.into(), grid.blocks[0].node([2, 3, 4])) < 1e-14);
    }
}

#[test]
fn part_of_a_face_may_be_periodic() {
    let of_sides = |i| ["jmin", "jmax"].map(|side| part(1, side, [Some(i), None, None])).to_vec();
    let entries = [
        entry(Farfield, faces(1, "imin imax")),
        entry(WALL, of_sides([3, 5])),
        periodic(None, [of_sides([1, 3]), of_sides([5, 8])].concat()),
    ];
    let cascade = sound(vec![moved(&lattice([8, 4, 1]), |[x, y, z]| [x, y + 0.6 * x, z])], &entries).unwrap();
    assert_has(&cascade, &["1 jmin 1-3 to 1", "1 jmax 3-5 wall", "1 jmax 5-8 to 1"]);
    assert!(motion_into(&cascade, "jmax").abs_diff_eq(DAffine3::from_translation(3.0 * DVec3::Y), 1e-14));
}

#[test]
fn faces_that_do_not_pair_are_refused() {
    let round = |motion, nk| {
        sound(
            vec![sector(7, nk)],
            &[entry(Farfield, faces(1, "imin imax jmin jmax")), periodic(motion, faces(1, "kmin kmax"))],
        )
    };
    refused(round(None, 5), &["[[boundary]] 2", "no twin", "give `rotation`"]);
    refused(round(turn([1.0, 0.0, 0.0], 50.0), 5), &["no twin", "face kmin"]);
}

#[test]
fn a_wedge_one_cell_thick_is_its_own_neighbour() {
    let sides = periodic(turn([1.0, 0.0, 0.0], 5.0), faces(1, "kmin kmax"));
    let wedge = sound(vec![sector(72, 2)], &[entry(Farfield, faces(1, "imin imax jmin jmax")), sides]).unwrap();
    assert_eq!(wedge.dimensions, 3);
    assert!(motion_into(&wedge, "kmax").matrix3.abs_diff_eq(DAffine3::from_rotation_x(TAU / 72.0).matrix3, 1e-14));
}

#[test]
fn a_thin_grid_with_periodic_faces_is_2d() {
    let slab = || vec![Block::from_fn([4, 2, 5], |[i, j, k]| [i as f64, 0.25 * j as f64, 1.5 * k as f64])];
    let (ends, across) = (entry(Farfield, faces(1, "imin imax")), periodic(None, faces(1, "kmin kmax")));
    for span in [Symmetry, Periodic { motion: None }] {
        let grid = sound(slab(), &[ends.clone(), across.clone(), entry(span, faces(1, "jmin jmax"))]).unwrap();
        assert_eq!((grid.dimensions, grid.motions.len()), (2, 3));
        assert_eq!(motion_into(&grid, "jmax"), DAffine3::from_translation(6.0 * DVec3::Y));
    }
    let plane = Block::from_fn([4, 5, 1], |[i, j, _]| [i as f64, 7.0, 1.5 * j as f64]);
    let entries = [ends, periodic(Some(Motion::Translation([0.0, 0.0, 6.0])), faces(1, "jmin jmax"))];
    let grid = fulmar::internals::grid::assemble(vec![plane], Some(2), &[], &entries).inspect(assert_sound).unwrap();
    assert_eq!(motion_into(&grid, "jmax"), DAffine3::from_translation(6.0 * DVec3::Y));
}

#[test]
fn a_map_may_call_faces_periodic() {
    let file = saved(Records::new(&[lattice([4, 3, 1])], 2, true, None).text(0));
    for rows in ["periodic 1 3 1 3 1 2\n'PERIODIC' 1 4 1 3 1 2", "periodic 1 3 1 3 1 2  1 4 1 3 1 2 false"] {
        let map = saved(format!("1\n1 4 3 2\nwall 1 5 1 2 1 4\nwall 1 6 1 2 1 4\n{rows}\n"));
        let grid = load(&Source { file: file.path().into(), map: Some(map.path().into()), up: None }, &[]).unwrap();
        assert_eq!(motion_into(&grid, "imax"), DAffine3::from_translation(3.0 * DVec3::X));
    }
}
