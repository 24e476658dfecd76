//! The published grids.

use std::fs;
use std::path::{Path, PathBuf};

use fulmar::case::{BoundaryEntry, Condition};
use fulmar::grid::Block;
use fulmar::internals::grid::{Grid, Source, load, read_blocks};

use crate::common::reference;
use crate::support::*;

const PLATE: &str = "flatplate/grids/flatplate_35x25";
const AIRFOIL: &str = "naca0012/grids/n0012_113-33";

fn mapped(file: &Path, map: &Path, up: Option<usize>) -> Grid {
    let channel = [
        entry(inflow(None), named("subsonic_inflow_pt")),
        entry(Condition::Outflow { pressure_ratio: 1.0 }, named("back_pressure")),
    ];
    let entries: &[_] = if fs::read_to_string(map).unwrap().contains("back_pressure") { &channel } else { &[] };
    load(&Source { file: file.into(), map: Some(map.into()), up }, entries).inspect(assert_sound).unwrap()
}

fn unmapped(file: PathBuf, up: Option<usize>, entries: &[BoundaryEntry]) -> Grid {
    load(&Source { file, map: None, up }, entries).inspect(assert_sound).unwrap()
}

fn files_in(folder: PathBuf) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "gz")).collect()
}

/// The sums are from NumPy's reading: each coordinate times its axis (1 to 3) times 1 + its node's place modulo 7.
#[test]
fn sizes_and_values_match_an_independent_reading() {
    let Some(root) = reference("") else { return };
    let files: [(&str, &[[usize; 3]], f64); 9] = [
        (
            "formats/plot3d/ramp_embed_6block.fmt.gz",
            &[[2, 73, 45], [2, 33, 21], [2, 33, 25], [2, 29, 21], [2, 49, 25], [2, 29, 29]],
            7.90485203474e5,
        ),
        ("formats/plot3d/nozzle_3block.p3dfmt.gz", &[[2, 31, 41], [2, 31, 71], [2, 101, 121]], -7.44825230484e4),
        ("formats/plot3d/grdflat5_nocount.fmt.gz", &[[65, 97, 2]], -1.06325457685e3),
        ("formats/plot3d/driver_3block_be_r8.p3dbin.gz", &[[2, 29, 49], [2, 113, 49], [2, 39, 49]], 1.43575515871e4),
        ("formats/plot3d/sduct_2block_be_r4.bin.gz", &[[25, 31, 21], [123, 31, 21]], 3.08598406396e5),
        ("rae2822/grids/rae10_2x257x97.fmt.gz", &[[2, 257, 97]], 5.54517066721e4),
        ("rae2822/grids/raetaf_369x65.x.gz", &[[369, 65, 1]], 4.20265112281e4),
        ("onera_m6/grids/m6_section_257x321.p2dfmt.gz", &[[257, 321, 1]], 2.34528199914e6),
        ("onera_m6/grids/m6_16x20x20.xyz.gz", &[[17, 9, 21], [17, 5, 21], [17, 9, 21]], 2.59482071526e5),
    ];
    for (file, sizes, expected) in files {
        let blocks = read_blocks(&root.join(file)).unwrap();
        assert_eq!(blocks.iter().map(Block::size).collect::<Vec<_>>(), sizes, "{file}");
        let nodes = blocks.iter().flat_map(|block| block.read_all().unwrap()).enumerate();
        let sum: f64 = nodes.map(|(place, [x, y, z])| (1 + place % 7) as f64 * (x + 2.0 * y + 3.0 * z)).sum();
        assert!((sum / expected - 1.0).abs() < 1e-10, "{file}: {sum:e}");
    }
}

#[test]
fn the_plate_is_the_same_in_every_flavour() {
    let Some(root) = reference("") else { return };
    let plate = &read_blocks(&root.join(format!("{PLATE}.p2dfmt.gz"))).unwrap()[0];
    let files = files_in(root.join("formats/plot3d/made"));
    assert!(files.len() >= 4);
    for file in files {
        let single = file.to_string_lossy().contains("_r4_");
        let block = &read_blocks(&file).unwrap()[0];
        assert_eq!(block.size()[..2], [35, 25]);
        for ((_, j, i), node) in block.read_all().unwrap().indexed_iter() {
            let expected = plate.node([i, j, 0]).map(|value| if single { f64::from(value as f32) } else { value });
            assert_eq!(node[..2], expected[..2], "{file:?}");
        }
    }
}

#[test]
fn a_twin_reduces_to_the_2d_grid() {
    let Some(root) = reference("") else { return };
    for (stem, twin) in [(PLATE, "flatplate_2x35x25"), (AIRFOIL, "n0012_2x113x33")] {
        let map = root.join(format!("{stem}.nmf"));
        let flat = mapped(&root.join(format!("{stem}.p2dfmt.gz")), &map, None);
        let thick = mapped(&root.join(format!("formats/plot3d/{twin}.p3dfmt.gz")), &map, Some(2));
        assert_eq!((thick.dimensions, thick.frame.axes, &thick.frame.indices[..]), (2, [0, 2, 1], &[[1, 2, 0]][..]));
        assert_eq!((&thick.patches, &thick.boundaries), (&flat.patches, &flat.boundaries));
        assert!(thick.blocks == flat.blocks);
    }
}

#[test]
fn every_mapped_grid_loads_with_its_wall_where_published() {
    let Some(root) = reference("") else { return };
    let walls = [
        ("flatplate_137x97", "1 jmin 25-137 viscous_solid"),
        ("bump_353x161", "1 jmin 97-257 viscous_solid"),
        ("bump3d_17x177x81", "1 kmin 1-17 49-129 viscous_solid"),
        ("n0012_225-65", "1 jmin 49-177 viscous_solid"),
        ("m6_64x80x80", "2 kmin 1-65 1-17 viscous_solid"),
    ];
    let mut seen = 0;
    for case in ["flatplate", "bump2d", "bump3d", "naca0012", "onera_m6"] {
        for file in files_in(root.join(case).join("grids")) {
            let name = file.file_name().unwrap().to_str().unwrap();
            let stem = name.split('.').next().unwrap().trim_end_matches("_rebuilt").trim_end_matches("_reordered");
            let map = file.with_file_name(format!("{stem}.nmf"));
            if map.exists() {
                let grid = mapped(&file, &map, name.contains(".xyz").then_some(2));
                walls.iter().filter(|wall| wall.0 == stem).for_each(|wall| assert_has(&grid, &[wall.1]));
                seen += 1;
            }
        }
    }
    assert_eq!(seen, 17);
}

#[test]
fn the_wings_folds_and_poles_are_found_without_its_map() {
    let Some(folder) = reference("onera_m6/grids") else { return };
    let file = folder.join("m6_32x40x40.xyz.gz");
    let all = |face| (1..=3).flat_map(|block| faces(block, face)).collect();
    let entries = [
        called("viscous_solid", WALL, all("kmin")),
        called("farfield_riem", Condition::Farfield, all("kmax")),
        called("symmetry_y_strong", Condition::Symmetry, [faces(1, "jmin"), faces(3, "jmax")].concat()),
    ];
    let expected = mapped(&file, &folder.join("m6_32x40x40.nmf"), Some(2));
    assert_has(&expected, &["2 imin 1-9 1-41 collapsed", "2 imax 1-9 1-41 collapsed", "1 imax 1-17 1-41 to 3"]);
    assert_eq!(expected.patches.len(), 18);
    assert!(expected.blocks.iter().all(Block::is_right_handed));
    assert_eq!(unmapped(file, Some(2), &entries).patches, expected.patches);

    let single = expected.blocks.iter().map(|block| moved(block, |node| node.map(|x| f64::from((810.491 * x) as f32))));
    assert_eq!(sound(single.collect(), &entries).unwrap().patches, expected.patches);
}

#[test]
fn the_rae_2822_wake_cuts_are_found() {
    let Some(folder) = reference("rae2822/grids") else { return };
    let entries = [
        entry(WALL, vec![part(1, "jmin", [Some([33, 337]), None, None])]),
        entry(Condition::Farfield, faces(1, "imin imax jmax")),
    ];
    let grid = unmapped(folder.join("raetaf_369x65.x.gz"), None, &entries);
    assert_has(&grid, &["1 jmin 1-33 to 1", "1 jmin 33-337 wall", "1 jmin 337-369 to 1"]);

    let entries = [
        entry(WALL, vec![part(1, "kmin", [None, Some([41, 217]), None])]),
        entry(Condition::Farfield, faces(1, "jmin jmax kmax")),
        entry(Condition::Symmetry, faces(1, "imin imax")),
    ];
    let grid = unmapped(folder.join("rae10_2x257x97.fmt.gz"), Some(2), &entries);
    assert_has(&grid, &["1 jmin 1-41 to 1", "1 jmin 41-217 wall", "1 jmin 217-257 to 1"]);
}

/// With no entries a sound grid fails only for its bare faces, and the TOML offered for those completes it.
#[test]
fn grids_without_maps_pass_the_checks_and_list_their_open_faces() {
    let Some(root) = reference("") else { return };
    let interfaces = [("driver", 4), ("nozzle", 4), ("sduct", 2), ("m6_section", 0), ("grdflat5", 0)];
    let mut files = files_in(root.join("formats/plot3d"));
    files.push(root.join("onera_m6/grids/m6_section_257x321.p2dfmt.gz"));
    for (name, expected) in interfaces {
        let blocks = read_blocks(files.iter().find(|file| file.to_string_lossy().contains(name)).unwrap()).unwrap();
        let message = refused(sound(blocks.clone(), &[]), &["have no condition"]);
        let outline = outline(&sound(blocks, &[entry(Condition::Farfield, offered(&message))]).unwrap());
        assert_eq!(outline.iter().filter(|line| line.contains(" to ")).count(), expected, "{name}: {outline:#?}");
    }
}

#[test]
fn the_embedded_blocks_of_the_ramp_are_refused() {
    let Some(file) = reference("formats/plot3d/ramp_embed_6block.fmt.gz") else { return };
    refused(sound(read_blocks(&file).unwrap(), &[]), &["overlap", "embedded"]);
}
