//! Valid cases.

use std::path::Path;

use fulmar::case::{Case, Condition, Gas, Limits, Model, Reference, Settings, Setup};
use serde_json::json;
use tempfile::tempdir;

use crate::samples::{AIRFOIL, Channel};

fn parse(text: &str, overrides: &[&str]) -> Case {
    Case::parse(text, Path::new("case.toml"), overrides).unwrap()
}

fn settings(text: &str) -> Settings {
    parse(text, &[]).settings().clone()
}

#[test]
fn an_airfoil_case_gets_every_default() {
    let Setup { grid, problem, settings, .. } = parse(AIRFOIL, &[]).load().unwrap();
    assert_eq!(grid.cell_count(), 96 * 32);
    assert_eq!(
        (problem.flow.unit_reynolds, problem.flow.temperature, problem.turbulence.nu_tilde_ratio),
        (1e6, 288.15, 3.0)
    );
    assert_eq!(
        (problem.gas, problem.limits),
        (Gas::default(), Limits { max_iterations: Some(2000), ..Limits::default() })
    );
    assert_eq!(problem.reference, Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] });
    let resolved = json!(settings);
    assert_eq!(
        resolved["grid"],
        json!({ "airfoil": "naca0012", "topology": "c", "cells": [96, 32], "farfield": 500.0 })
    );
    assert_eq!(resolved["flow"]["reynolds_length"], 1.0);
    assert_eq!(resolved["output"]["checkpoint_seconds"], 600.0);
}

#[test]
fn the_reynolds_number_is_per_reference_length_unless_it_has_its_own() {
    let folder = tempdir().unwrap();
    let unit_reynolds = |overrides| Channel::Plane.setup(folder.path(), overrides).problem.flow.unit_reynolds;
    assert_eq!(unit_reynolds(&[]), 500.0);
    assert_eq!(unit_reynolds(&["flow.reynolds_length=0.1"]), 1e4);
    assert_eq!(unit_reynolds(&["flow.model=euler"]), f64::INFINITY);
}

#[test]
fn the_resolved_case_is_a_case_for_the_same_run() {
    let folder = tempdir().unwrap();
    for setup in [Channel::Solid.setup(folder.path(), &[]), parse(AIRFOIL, &[]).load().unwrap()] {
        let text = toml::to_string(&setup.settings).unwrap();
        let again = Case::parse(&text, &folder.path().join("again.toml"), &[]).unwrap();
        assert_eq!(again.settings(), &setup.settings);
        let again = again.load().unwrap();
        assert_eq!((again.problem, again.grid.blocks), (setup.problem, setup.grid.blocks));
    }
}

#[test]
fn overrides_replace_add_and_apply_in_order() {
    let overrides = [
        "flow.alpha=1",
        "flow.alpha = -2.5",
        "flow.model=Laminar",
        "grid.airfoil=\"naca2412\"",
        "grid.cells=[64, 24]",
        "solver.max_seconds=60",
        "reference.moment_center=[0, 0, 0]",
    ];
    let Setup { grid, problem, settings, .. } = parse(AIRFOIL, &overrides).load().unwrap();
    assert_eq!((problem.flow.alpha, problem.flow.model), (-2.5, Model::Laminar));
    assert_eq!((settings.grid.airfoil.clone(), grid.cell_count()), (Some("naca2412".into()), 64 * 24));
    assert_eq!(problem.limits, Limits { max_iterations: Some(2000), max_seconds: Some(60.0), ..Limits::default() });
    assert_eq!(problem.reference, Reference { area: 1.0, length: 1.0, moment_center: [0.0; 3] });
}

#[test]
fn boundary_values_reach_the_grid() {
    let folder = tempdir().unwrap();
    let overrides = [
        "boundary.1.in_forces=false",
        "boundary.1.temperature_ratio=1.5",
        "boundary.2.direction=[4, 0, 3]",
        "boundary.3.pressure_ratio=0.9",
    ];
    let boundaries = Channel::Thin.setup(folder.path(), &overrides).grid.boundaries;
    let with = |condition| boundaries.iter().find(|boundary| boundary.condition == condition);
    assert!(!with(Condition::Wall { temperature_ratio: Some(1.5) }).unwrap().in_forces);
    assert!(with(Condition::Outflow { pressure_ratio: 0.9 }).is_some());
    let direction = Some([0.8, 0.6, 0.0]);
    assert!(
        with(Condition::Inflow {
            total_pressure_ratio: Some(1.02828),
            total_temperature_ratio: Some(1.008),
            direction
        })
        .is_some()
    );
}

#[test]
fn types_without_values_map_to_their_conditions() {
    let folder = tempdir().unwrap();
    for (word, condition) in [
        ("slip_wall", Condition::SlipWall),
        ("symmetry", Condition::Symmetry),
        ("farfield", Condition::Farfield),
        ("supersonic_inflow", Condition::SupersonicInflow),
        ("supersonic_outflow", Condition::SupersonicOutflow),
        ("extrapolate", Condition::Extrapolate),
    ] {
        let overrides = ["flow.mach=2", "boundary.4.name=top", &format!("boundary.4.type={word}")];
        let boundaries = Channel::Plane.setup(folder.path(), &overrides).grid.boundaries;
        assert_eq!(boundaries.iter().find(|boundary| boundary.name == "top").unwrap().condition, condition);
    }
}

#[test]
fn a_case_reads_the_same_however_it_was_saved() {
    let clean = Channel::Solid.case();
    for variant in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace(" = ", "\t=\t").replace('\n', " \n\n"),
        clean.trim_end().to_owned(),
        clean.replace("[flow]", "[Flow]").replace("mach", "Mach").replace("sa-neg", "SA-neg").replace("min", "Min"),
        clean.replace("'wall'", "'WALL'").replace("'z'", "'Z'"),
    ] {
        assert_eq!(settings(&variant), settings(&clean), "{variant}");
    }
}
