//! `fulmar mesh`.

use std::fs;
use std::sync::atomic::AtomicBool;

use fulmar::internals::grid;
use fulmar::internals::mesher::Export;

use crate::support::{Folder, NAMES_RECIPE, mesh};
use crate::wing::RECTANGLE;

const BOX: &str = "box = { cells = [5, 4, 3], blocks = [2, 2, 1], waviness = 0.05 }";

fn write(folder: &Folder, options: &[&str], exit: i32) -> String {
    folder.fulmar(&[&["mesh", "recipe.toml", "-o"], options].concat(), exit)
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.0.path()).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_case_on_the_files_gives_the_forces_of_one_that_names_the_recipe() {
    let viscous = "model = 'laminar'\nmach = 0.2\nreynolds = 40";
    let lifting = "model = 'euler'\nmach = 0.5\nalpha = 2";
    let airfoil = "inviscid = true\nairfoil = { section = 'naca2412', cells = [56, 16] }\n";
    for (recipe, file, flow) in [
        ("plate.cells = [17, 12]".to_owned(), "plate.p2dfmt", "model = 'laminar'\nmach = 0.2\nreynolds = 1e5"),
        ("reynolds = 40\ncylinder.cells = [24, 16]".to_owned(), "a \"b\".xyz.gz", viscous),
        (airfoil.to_owned(), "grids/airfoil.xyz", lifting),
        (format!("{airfoil}span = {{ width = 2, cells = 1 }}"), "slab.FMT", lifting),
        (format!("inviscid = true\n{RECTANGLE}"), "wing.xyz", lifting),
    ] {
        let folder = Folder::with_recipe(&recipe);
        let [written, named] = [&write(&folder, &[file], 0), NAMES_RECIPE]
            .map(|tables| folder.solve(&format!("{tables}\n[flow]\n{flow}")));
        for key in ["cl", "cd", "cm"] {
            let [written, named] = [&written, &named].map(|summary| summary[key].as_f64().unwrap());
            assert!((written - named).abs() < 1e-9, "{file}: {key} is {written} and {named}");
        }
    }
}

#[test]
fn every_form_holds_the_exact_nodes() {
    let folder = Folder::with_recipe(BOX);
    for (file, start) in [("a.xyz", &[4, 0, 0, 0][..]), ("b.fmt", b"4\n"), ("c.p3dfmt.gz", &[0x1f, 0x8b])] {
        write(&folder, &[file], 0);
        assert!(fs::read(folder.file(file)).unwrap().starts_with(start), "{file}");
        assert_eq!(grid::read_blocks(&folder.file(file)).unwrap(), mesh(BOX).blocks);
    }
    assert_eq!(fs::read_to_string(folder.file("c.nmf")).unwrap().matches("'one-to-one'").count(), 4);
}

#[test]
fn only_an_earlier_grid_is_replaced_and_only_if_that_is_asked_for() {
    let folder = Folder::with_recipe(BOX);
    for (file, out) in [("a.xyz", "a.xyz"), ("b.nmf", "b.xyz")] {
        fs::write(folder.file(file), "mine").unwrap();
        assert!(write(&folder, &[out, "--overwrite"], 2).contains("not written by Fulmar"));
        assert_eq!(fs::read_to_string(folder.file(file)).unwrap(), "mine");
    }
    for out in ["recipe.toml", "c.nmf", "c.cgns", ".", "new/"] {
        assert!(write(&folder, &[out, "--overwrite"], 2).contains("not a name for a Plot3D grid"));
    }
    fs::remove_file(folder.file("a.xyz")).unwrap();
    write(&folder, &["a.xyz"], 0);
    assert!(write(&folder, &["a.xyz"], 2).contains("--overwrite"));
    assert!(write(&folder, &["a.xyz", "--overwrite", "--set", "box.waviness=1"], 2).contains("waviness"));
    assert_eq!(names(&folder), ["a.nmf", "a.xyz", "b.nmf", "recipe.toml"]);

    assert!(write(&folder, &["a.xyz", "--overwrite", "--set", "box.cells=[4, 4, 4]"], 0).contains("64 cells"));
    assert_eq!(grid::read_blocks(&folder.file("a.xyz")).unwrap()[0].size(), [3, 3, 5]);
}

#[test]
fn a_map_vouches_only_for_the_grids_that_were_written_with_it() {
    let folder = Folder::with_recipe(BOX);
    ["a.xyz", "a.fmt", "a.xyz", "a.fmt"].iter().for_each(|file| drop(write(&folder, &[file, "--overwrite"], 0)));
    let edited = fs::read_to_string(folder.file("a.fmt")).unwrap().replacen("e0", "e-1", 1);
    fs::write(folder.file("a.fmt"), edited).unwrap();
    assert!(write(&folder, &["a.fmt", "--overwrite"], 2).contains("not written by Fulmar"));

    // As version 0.1.0 wrote it.
    let map = fs::read_to_string(folder.file("a.nmf")).unwrap();
    fs::write(folder.file("a.nmf"), map.split_once("# CRC-32").unwrap().0).unwrap();
    fs::write(folder.file("a.txt"), "1 0\n0 0\n1 0\n").unwrap();
    assert!(write(&folder, &["a.txt", "--overwrite"], 2).contains("not written by Fulmar"));
    write(&folder, &["a.xyz", "--overwrite"], 0);
}

#[test]
fn an_interrupted_write_leaves_the_old_files_and_nothing_else() {
    let folder = Folder::with_recipe(BOX);
    write(&folder, &["a.xyz", "--set", "box.waviness=0"], 0);
    let old = fs::read(folder.file("a.xyz")).unwrap();
    let export = Export::new(&folder.file("a.xyz"), true).unwrap();
    assert!(export.write(&mesh(BOX), &AtomicBool::new(true)).unwrap_err().to_string().contains("interrupted"));
    assert_eq!(names(&folder), ["a.nmf", "a.xyz", "recipe.toml"]);
    assert_eq!(fs::read(folder.file("a.xyz")).unwrap(), old);
}
