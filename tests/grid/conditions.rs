//! Which condition a face gets, and under what name.

use fulmar::case::Condition::{Farfield, SlipWall, Symmetry};
use fulmar::case::{BoundaryEntry, Condition};
use fulmar::internals::grid::{Grid, GridError, assemble};

use crate::support::*;

const HOT: Condition = Condition::Wall { temperature_ratio: Some(1.2) };

fn along(from: usize, to: usize) -> Vec<fulmar::case::Selector> {
    vec![part(1, "jmin", [Some([from, to]), None, None])]
}

/// The C-grid with a generator's conditions.
fn plate(entries: &[BoundaryEntry]) -> Result<Grid, GridError> {
    let defaults = [called("plate", WALL, along(5, 13)), called("outer", Farfield, faces(1, "imin imax jmax"))];
    assemble(vec![slit(1)], None, &defaults, entries).inspect(assert_sound)
}

#[test]
fn a_plate_of_no_thickness_is_a_wall_on_both_sides() {
    assert_has(&plate(&[]).unwrap(), &["1 jmin 1-5 to 1", "1 jmin 5-13 plate", "1 jmin 13-17 to 1"]);
}

#[test]
fn a_condition_on_one_side_of_an_interface_leaves_the_other_bare() {
    let message = refused(plate(&[entry(WALL, along(3, 5))]), &["no condition", "Give both sides one", "(5.5, 0.0)"]);
    assert_eq!(offered(&message), along(13, 15));
}

#[test]
fn the_case_overrides_the_defaults() {
    let grid = plate(&[called("heater", HOT, along(10, 7))]).unwrap();
    assert_has(&grid, &["1 jmin 5-7 plate", "1 jmin 7-10 heater", "1 jmin 10-13 plate"]);
    for (selector, name) in [("Plate", "plate"), ("wall", "wall")] {
        let grid = plate(&[BoundaryEntry { in_forces: false, ..entry(HOT, named(selector)) }]).unwrap();
        let boundaries: Vec<_> =
            grid.boundaries.iter().map(|it| (it.name.as_str(), it.condition, it.in_forces)).collect();
        assert_eq!(boundaries, [(name, HOT, false), ("outer", Farfield, true)]);
    }
}

#[test]
fn names_are_unique_and_shared_by_like_entries() {
    let grid = plate(&[
        entry(WALL, along(5, 6)),
        entry(HOT, along(6, 7)),
        entry(WALL, along(7, 8)),
        called("plate", SlipWall, along(8, 9)),
        called("plate", SlipWall, along(9, 10)),
    ]);
    let expected =
        ["5-6 wall", "6-7 wall_2", "7-8 wall", "8-10 plate", "10-13 plate_2"].map(|it| format!("1 jmin {it}"));
    assert_has(&grid.unwrap(), &expected.each_ref().map(String::as_str));
    let twice = [called("skin", WALL, along(5, 9)), called("skin", HOT, along(9, 13))];
    refused(plate(&twice), &["[[boundary]] 2 (\"skin\")", "rename"]);
}

#[test]
fn bare_faces_are_offered_as_toml_that_completes_the_case() {
    let blocks = vec![lattice([5, 4, 3])];
    let given = entry(WALL, vec![part(1, "kmin", [Some([2, 4]), Some([2, 3]), None])]);
    let message = refused(sound(blocks.clone(), std::slice::from_ref(&given)), &["no condition", "(0.0, 0.5, 0.5)"]);
    assert_eq!(sound(blocks, &[given, entry(Farfield, offered(&message))]).unwrap().patches.len(), 5 + 4 + 1);
}

#[test]
fn two_conditions_from_the_case_are_refused() {
    let overlap = "{ block = 1, face = \"jmin\", i = [7, 9] }";
    refused(
        plate(&[entry(WALL, along(5, 9)), entry(Symmetry, along(7, 13))]),
        &["two conditions", overlap, "(1.5, 0.0)"],
    );
    refused(
        plate(&[entry(HOT, named("plate")), entry(HOT, along(7, 9))]),
        &["[[boundary]] 1", "[[boundary]] 2", overlap],
    );
    assert!(plate(&[entry(HOT, [named("plate"), along(7, 9)].concat())]).is_ok());
}

#[test]
fn a_selector_must_match_something() {
    for (on, phrase) in [
        (named("wing"), "\"wing\" matches nothing; the grid's names are \"outer\", \"plate\""),
        (faces(2, "imin"), "no block 2"),
        (faces(0, "imin"), "no block 0"),
        (faces(1, "kmin"), "no face kmin"),
        (along(0, 4), "i = [0, 4] is outside block 1"),
        (along(4, 18), "from 1 to 17"),
        (along(4, 4), "holds no cell face"),
        (vec![part(1, "jmin", [None, Some([1, 3]), None])], "does not lie along face jmin"),
        (vec![], "on no face"),
    ] {
        refused(plate(&[entry(WALL, on)]), &["[[boundary]] 1", phrase]);
    }
    refused(sound(vec![slit(1)], &[entry(WALL, named("wing"))]), &["names no faces"]);
}
