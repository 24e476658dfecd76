//! The result files, read back with other people's readers.

use std::fs;

use fulmar::internals::output::{self, Folder, History};
use fulmar::internals::solver::{Coefficients, Quantities, WorstCell};
use fulmar::output::{Earlier, Execution, Summary};
use fulmar::{Iteration, Stage, Status};
use serde_json::json;
use tempfile::tempdir;

use crate::project::vtk_script;
use crate::samples::{AWKWARD_NAME, Channel, State, column, made_up, numbers, outcome, read_json};

#[test]
fn the_summary_has_the_forces_and_the_resolved_case() {
    let folder = tempdir().unwrap();
    let setup = Channel::Solid.setup(folder.path(), &["flow.alpha=2"]);
    Summary::new(&setup, &outcome(&setup), Execution::default()).write(folder.path()).unwrap();
    let summary = read_json(&folder.path().join("summary.json"));
    let forces = json!({ "cl": 0.5, "cd": 0.03, "cd_pressure": 0.01, "cd_viscous": 0.02, "cm": -0.1 });
    let rest = json!({
        "status": "converged", "alpha": 2.0, "iterations": 12, "linear_iterations": 34, "residual_drop": 10.5,
        "cells": 60, "worst_cell": null, "boundaries": { AWKWARD_NAME: forces }, "case": setup.settings,
    });
    for (key, value) in [forces, rest].iter().flat_map(|keys| keys.as_object().unwrap()) {
        assert_eq!(&summary[key], value, "{key}");
    }
}

#[test]
fn a_diverged_summary_is_valid_json_and_places_the_cell_as_the_file_does() {
    let folder = tempdir().unwrap();
    let setup = Channel::Thin.setup(folder.path(), &[]);
    let mut outcome = outcome(&setup);
    outcome.status = Status::Diverged;
    (outcome.coefficients.cl, outcome.residual_drop) = (f64::NAN, f64::NEG_INFINITY);
    outcome.worst_cell = Some(WorstCell { block: 0, cell: [3, 1, 0], position: [3.5, 0.375, 0.0] });
    Summary::new(&setup, &outcome, Execution::default()).write(folder.path()).unwrap();
    let summary = read_json(&folder.path().join("summary.json"));
    assert_eq!(json!([summary["status"], summary["cl"], summary["residual_drop"]]), json!(["diverged", null, null]));
    assert_eq!(summary["worst_cell"], json!({ "block": 1, "i": 1, "j": 4, "k": 2, "position": [3.5, 0.0, 0.375] }));
}

#[test]
fn the_surface_keeps_the_files_axes_and_its_names_stay_text() {
    let folder = tempdir().unwrap();
    let setup = Channel::Thin.setup(folder.path(), &[]);
    output::write_surface(folder.path(), &setup.grid, &outcome(&setup).surface).unwrap();
    let path = folder.path().join("surface.csv");
    assert_eq!(column(&path, "boundary"), vec![format!("'{AWKWARD_NAME}"); 5]);
    assert_eq!(numbers(&path, "j"), [1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(numbers(&path, "x"), [0.5, 1.5, 2.5, 3.5, 4.5]);
    let uniform = [("block", 1.0), ("i", 1.0), ("k", 1.0), ("cfx", 0.003), ("cfy", 0.0), ("cfz", 0.001)];
    for (name, value) in uniform.into_iter().chain([("yplus", 0.7), ("area_y", 0.0), ("area_z", 1.0)]) {
        assert_eq!(numbers(&path, name), [value; 5], "{name}");
    }
}

#[test]
fn the_history_is_written_as_it_goes_and_cut_back_to_a_checkpoint() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("history.csv");
    let step = |iteration| Iteration {
        time_step: None,
        alpha: None,
        iteration,
        level: 0,
        stage: Stage::Newton,
        residual: 1e-3,
        turbulence_residual: None,
        cfl: 10.0,
        linear_iterations: 7,
        coefficients: Coefficients { cl: 0.1, cd: 0.2, cd_pressure: 0.3, cd_viscous: 0.4, cm: 0.5 },
    };
    let setup = Channel::Plane.setup(folder.path(), &[]);
    let write = |resumed: usize, rows: usize, seconds| {
        let mut history = History::open(folder.path(), &setup, resumed).unwrap();
        (1..=rows).for_each(|row| history.append(&step(resumed + row), seconds));
        history.flush().unwrap();
    };
    write(0, 3, 0.25);
    let expected = [("seconds", 0.25), ("residual", 1e-3), ("cl", 0.1), ("cd", 0.2), ("cd_viscous", 0.4), ("cm", 0.5)];
    for (name, value) in expected {
        assert_eq!(numbers(&path, name), [value; 3], "{name}");
    }

    fs::write(&path, fs::read_to_string(&path).unwrap() + "4,0.2").unwrap();
    write(4, 0, 0.0);
    assert_eq!(numbers(&path, "iteration"), [1.0, 2.0, 3.0]);
    write(1, 1, 9.0);
    assert_eq!(numbers(&path, "seconds"), [0.25, 9.0]);
}

#[test]
fn vtk_reads_the_flow_and_the_checkpoint() {
    let Some(mut reader) = vtk_script("read_back.py") else { return };
    let root = tempdir().unwrap();
    reader.arg(AWKWARD_NAME);
    for channel in Channel::ALL {
        let folder = Folder::claim(&root.path().join(format!("{channel:?}")), Earlier::Refuse).unwrap();
        let setup = channel.setup(folder.path(), &[]);
        let quantities = Quantities::new(&setup.grid, &setup.problem);
        let results = quantities.results();
        let fetch = |slab: &_| made_up(&setup.grid, &results, slab);
        output::write_flow(folder.path(), &setup, &outcome(&setup).surface, fetch).unwrap();
        State::new(&setup).write(folder.path(), &setup);
        reader.arg(folder.path());
    }
    let read = reader.output().unwrap();
    assert!(read.status.success() && read.stderr.is_empty(), "{}", String::from_utf8_lossy(&read.stderr));
}
