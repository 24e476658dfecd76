//! The command, on CGNS files.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use fulmar::grid::Block;
use serde_json::Value;

use super::*;
use crate::common::reference;

/// Takes a few steps on a grid with y up. Gives the summary too, if there is one.
fn run(grid: &Path) -> (Output, Option<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let file = toml::Value::from(grid.to_str().unwrap());
    let rest = "[flow]\nmodel = 'euler'\nmach = 0.5\nalpha = 2\n[reference]\narea = 1\nlength = 1\n[solver]\nmax_iterations = 3";
    fs::write(folder.path().join("case.toml"), format!("[grid]\nfile = {file}\nup = 'y'\n{rest}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_fulmar"));
    let output = command.args("run case.toml --device cpu --out out".split(' ')).current_dir(&folder).output().unwrap();
    let summary = fs::read(folder.path().join("out/summary.json")).ok();
    (output, summary.map(|summary| serde_json::from_slice(&summary).unwrap()))
}

fn forces(grid: &Path) -> [f64; 3] {
    let (output, summary) = run(grid);
    let summary = summary.unwrap_or_else(|| panic!("{output:?}"));
    ["cl", "cd", "cm"].map(|key| summary[key].as_f64().filter(|value| value.is_normal()).unwrap())
}

#[test]
fn the_wing_has_the_same_forces_from_both_containers() {
    let Some(folder) = reference("formats/cgns") else { return };
    assert_eq!(forces(&folder.join("717_wl_L2.cgns.gz")), forces(&folder.join("717_wl_L2.hdf5.cgns.gz")));
}

#[test]
fn a_zone_one_cell_thick_has_the_forces_of_its_2d_twin() {
    let ramp =
        |nk| Block::from_fn([5, 4, nk], |[i, j, k]| [i as f64, j as f64 + 0.02 * (i * i) as f64, 0.3 * k as f64]);
    let flat = zone(
        "A",
        &ramp(1),
        [far("imin imax jmax"), vec![condition("Floor", "BCWall", [[1, 1], [5, 1]])]].concat(),
        vec![],
    );
    let sides = [
        ("far", "BCFarfield", [[1, 1, 1], [1, 4, 2]]),
        ("far", "BCFarfield", [[5, 1, 1], [5, 4, 2]]),
        ("far", "BCFarfield", [[1, 4, 1], [5, 4, 2]]),
        ("Floor", "BCWall", [[1, 1, 1], [5, 1, 2]]),
        ("span", "BCSymmetryPlane", [[1, 1, 1], [5, 4, 1]]),
        ("span", "BCSymmetryPlane", [[1, 1, 2], [5, 4, 2]]),
    ];
    let side =
        |(family, kind, range)| condition(&format!("{range:?}"), kind, range).with([Node::word("FamilyName", family)]);
    let thick = zone("A", &ramp(2), sides.map(side).into(), vec![]);
    let [flat, thick] =
        [base("Base", 2, [flat]), base("Base", 3, [thick])].map(|base| saved(root([base]).file(Style::default())));
    assert_eq!(forces(flat.path()), forces(thick.path()));
}

/// HDF5 trusts the lengths that stand before an attribute's name, and old files have no checksum over them.
#[test]
fn a_file_that_crashes_the_hdf5_library_is_refused() {
    let sound = plate(vec![], vec![]).file(Style { hdf5: true, old: true, ..Style::default() });
    let label = sound.windows(10).position(|bytes| bytes == b"CGNSBase_t").unwrap();
    let name = sound[..label].windows(6).rposition(|bytes| bytes == b"label\0").unwrap();
    for at in name - 6..name {
        let mut damaged = sound.clone();
        damaged[at] = 0xff;
        let (output, _) = run(saved(damaged).path());
        assert_eq!(output.status.code(), Some(2), "{output:?}");
    }
}
