//! Neutral map files.

use fulmar::case::{BoundaryEntry, Condition};
use fulmar::grid::Block;
use fulmar::internals::grid::{Grid, GridError, Source, load};
use proptest::prelude::*;

use crate::common::reference;
use crate::support::*;
use crate::writers::plot3d::Records;
use crate::writers::saved;

/// The map of the C-grid's twin, whose j and k are the 2-D i and j.
const TWIN: &str = "# Block# IDIM JDIM KDIM \\
  1 \\
 \\
  1  2 17 4 \\
'symmetry_y_strong' 1 3 1 17 1 4 \\
'symmetry_y_strong' 1 4 1 17 1 4 \\
'farfield_extr' 1 5 1 4 1 2 \\
'farfield_extr' 1 6 1 4 1 2 \\
'viscous_solid' 1 1 1 2 5 13 \\
'farfield_riem' 1 2 1 2 1 17 \\
'one-to-one' 1 1 1 2 1 5 1 1 1 2 17 13 false";

fn with_map(blocks: &[Block], map: &str, entries: &[BoundaryEntry]) -> Result<Grid, GridError> {
    let dimensions = blocks[0].dimensions();
    let (file, map) = (saved(Records::new(blocks, dimensions, true, None).text(0)), saved(map));
    let source = Source { file: file.path().into(), map: Some(map.path().into()), up: (dimensions == 3).then_some(2) };
    load(&source, entries).inspect(assert_sound)
}

fn edited(from: &str, to: &str, entries: &[BoundaryEntry]) -> Result<Grid, GridError> {
    assert!(TWIN.contains(from));
    with_map(&[slit(1)], &TWIN.replace(from, to), entries)
}

#[test]
fn a_twins_map_serves_the_2d_grid_however_it_is_written() {
    let expected = [
        "1 imax 1-4 farfield_extr",
        "1 imin 1-4 farfield_extr",
        "1 jmax 1-17 farfield_riem",
        "1 jmin 1-5 to 1",
        "1 jmin 13-17 to 1",
        "1 jmin 5-13 viscous_solid",
    ];
    let span_in_k = "1\n17 4 2\nfarfield_extr 1 3 1 4 1 2\nfarfield_extr 1 4 1 4 1 2\nviscous_solid 1 5 1 2 5 13\n\
                     farfield_riem 1 6 1 2 1 17\none-to-one 1 5 1 2 1 5 1 5 1 2 17 13 F";
    for map in [
        TWIN.to_owned(),
        TWIN.replace(['\'', '\\'], "").replace("one-to-one", "ONE_TO_ONE").to_uppercase(),
        format!("\u{feff}Slit plate\r\n{}\r\n", TWIN.replace('\n', "\r\n\r\n").replace(' ', "\t")),
        TWIN.replace("  1  2 17", "  7, 2, 17,").replace('\'', "\"").replace("false", ".FALSE. # the wake"),
        TWIN.replace("'one-to-one'", "# "),
        format!("{TWIN}\n'one-to-one' 1 1 2 1 13 17 1 1 2 1 5 1 false"),
        TWIN.replace('\n', "\r"),
        span_in_k.to_owned(),
        TWIN.replace("false", "\0\0\0\0"),
    ] {
        assert_eq!(outline(&with_map(&[slit(1)], &map, &[]).unwrap()), expected, "{map}");
    }
}

#[test]
fn construct2d_numbers_the_faces_of_a_plane_in_its_own_way() {
    let c_grid = "1\n1 17 4 1\nFARFIELD 1 1 1 4 1 1\nFARFIELD 1 2 1 4 1 1\nONE_TO_ONE 1 3 1 5 1 1 1 3 17 13 1 1 FALSE\n\
                  VISCOUS 1 3 5 13 1 1 TRUE\nFARFIELD 1 4 1 17 1 1";
    let with = |from, to| with_map(&[slit(1)], &c_grid.replace(from, to), &[]);
    let expected = ["1 imin 1-4 farfield", "1 jmax 1-17 farfield", "1 jmin 1-5 to 1", "1 jmin 5-13 viscous"];
    for (flag, in_forces) in [("TRUE", true), ("FALSE", false)] {
        let grid = with("TRUE", flag).unwrap();
        assert_has(&grid, &expected);
        let wall = grid.boundaries.iter().find(|boundary| boundary.name == "viscous").unwrap();
        assert_eq!((wall.condition, wall.in_forces), (WALL, in_forces));
    }
    refused(with("17 13", "13 17"), &["line 5", "do not meet"]);
    refused(with("5 13", "5 23"), &["line 6", "i = [5, 23] is outside"]);
    refused(with("TRUE", "300"), &["line 6", "true or false"]);

    let ring = Block::from_fn([9, 4, 1], |[i, j, _]| {
        let (sin, cos) = (-(i as f64) * std::f64::consts::FRAC_PI_4).sin_cos();
        [(1 + j) as f64 * cos, (1 + j) as f64 * sin, 0.0]
    });
    let o_grid = "1\n1 9 4 1\nONE_TO_ONE 1 1 1 4 1 1 1 2 1 4 1 1 FALSE\nVISCOUS 1 3 1 9 1 1 TRUE\nFARFIELD 1 4 1 9 1 1";
    assert_has(
        &with_map(&[ring], o_grid, &[]).unwrap(),
        &["1 imin 1-4 to 1", "1 jmin 1-9 viscous", "1 jmax 1-9 farfield"],
    );
}

/// The row of its pole ends in a direction.
#[test]
fn the_map_of_nasas_hemisphere_cylinder_reads() {
    let Some(folder) = reference("suite/hemisphere_cylinder") else { return };
    let source = Source { file: folder.join("level4.p3d.gz"), map: Some(folder.join("level4.nmf")), up: Some(2) };
    let exit = entry(Condition::Outflow { pressure_ratio: 1.0 }, named("back_pressure"));
    let grid = load(&source, &[exit]).inspect(assert_sound).unwrap();
    assert_has(&grid, &["1 jmin 1-21 1-17 viscous_solid", "1 imax 1-37 1-17 back_pressure"]);
}

#[test]
fn types_that_take_no_values_become_conditions() {
    for (name, condition) in [
        ("viscous_solid", WALL),
        ("tangency", Condition::SlipWall),
        ("Symmetry-Z", Condition::Symmetry),
        ("symmetry_x_weak", Condition::Symmetry),
        ("extrapolation", Condition::Extrapolate),
        ("farfield_roe", Condition::Farfield),
    ] {
        let grid = edited("viscous_solid", name, &[]).unwrap();
        let boundary = grid.boundaries.iter().find(|it| it.name == name.to_lowercase().replace('-', "_")).unwrap();
        assert_eq!(boundary.condition, condition);
    }
}

#[test]
fn other_types_must_be_given_by_the_case() {
    let outflow = Condition::Outflow { pressure_ratio: 0.9 };
    for (name, key) in
        [("back_pressure", "pressure_ratio"), ("subsonic_inflow_pt", "total_temp"), ("my \\ exit", "type")]
    {
        let message = refused(edited("farfield_extr", name, &[]), &["the case must give", key]);
        let grid = edited("farfield_extr", name, &[called("exit", outflow, offered(&message))]).unwrap();
        assert_has(&grid, &["1 imin 1-4 exit", "1 imax 1-4 exit"]);
    }
    refused(edited("farfield_extr", "back_pressure", &[entry(outflow, faces(1, "imin"))]), &["\"back_pressure\""]);
    assert!(edited("farfield_extr", "back_pressure", &[entry(outflow, faces(1, "imin imax"))]).is_ok());
}

#[test]
fn the_case_overrides_a_mapped_interface() {
    let grid = edited("false", "false", &[called("splitter", WALL, named("one-to-one"))]).unwrap();
    assert_has(&grid, &["1 jmin 1-5 splitter", "1 jmin 13-17 splitter"]);
    let one_side = entry(WALL, vec![part(1, "jmin", [Some([13, 17]), None, None])]);
    refused(edited("false", "false", &[one_side]), &["no condition", "i = [1, 5]"]);
}

#[test]
fn swap_pairs_the_first_range_with_the_second() {
    let turned = Block::from_fn([4, 3, 5], |[i, j, k]| [2.0 + j as f64, 3.0 - i as f64, k as f64]);
    let blocks = [lattice([3, 4, 5]), turned];
    let outer = [entry(WALL, [faces(1, "imin jmin jmax kmin kmax"), faces(2, "imin imax jmax kmin kmax")].concat())];
    let map = |rest: &str| format!("2\n1 3 4 5\n2 4 3 5\none-to-one 1 4 1 4 1 5 2 5 {rest}");
    assert_has(&with_map(&blocks, &map("1 5 4 1 true"), &outer).unwrap(), &["1 imax 1-4 1-5 to 2"]);
    refused(with_map(&blocks, &map("1 5 1 4 true"), &outer), &["line 4", "do not meet"]);
    refused(with_map(&blocks, &map("1 5 4 1 false"), &outer), &["line 4", "4 x 5 nodes on one side, but 5 x 4"]);
}

#[test]
fn a_wrong_map_is_refused_at_its_line() {
    for (from, to, phrases) in [
        ("17 13 false", "13 17 false", &["line 11", "do not meet", "block 1, face jmin, cell i = 1", "(7.5, 0.0)"][..]),
        ("2 17 4 ", "2 19 4 ", &["line 4", "2 x 19 x 4 nodes in the map, but 17 x 4 in the grid"]),
        ("  1 \\", "  2 \\", &["line 2", "2 block(s)"]),
        ("2 5 13", "2 5 23", &["line 9", "j = [5, 23] is outside"]),
        ("2 5 13", "2 5 l3", &["line 9", "\"l3\""]),
        ("2 5 13", "2 5", &["line 9", "six numbers"]),
        ("2 5 13", "2 4 13", &["two conditions", "line 9", "line 11", "i = [4, 5]"]),
        ("1 2 1 2 1 17", "1 7 1 2 1 17", &["line 10", "no face 7"]),
        ("1 2 1 2 1 17", "3 2 1 2 1 17", &["line 10", "no block 3"]),
        ("false", "no", &["line 11", "true or false"]),
        ("one-to-one", "Patched", &["line 11", "not supported"]),
        ("farfield_riem", "pole_dir1", &["line 10", "collapsed face that has area"]),
        ("farfield_riem", "UNPROCESSED", &["no condition", "jmax"]),
        (TWIN, "", &["no block count"]),
    ] {
        refused(edited(from, to, &[]), phrases);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_mistyped_map_is_refused_or_gives_a_sound_grid(
        slips in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"0123456 '-\n".to_vec())), 1..4),
    ) {
        let mut map = TWIN.as_bytes().to_vec();
        let digits: Vec<_> = (0..map.len()).filter(|&at| map[at].is_ascii_digit()).collect();
        slips.iter().for_each(|(place, byte)| map[*place.get(&digits)] = *byte);
        if let Ok(grid) = with_map(&[slit(1)], str::from_utf8(&map).unwrap(), &[]) {
            assert_sound(&grid);
        }
    }
}
