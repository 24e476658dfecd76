//! Cases whose grid comes from a recipe.

use std::fs;

use fulmar::case::{Case, CaseError, Condition, Setup};
use serde_json::json;

use crate::project::Project;
use crate::samples::assert_mentions;

const CASE: &str = "[grid]\nrecipe = 'meshes/a.toml'\n[flow]\nmodel = 'laminar'\nmach = 0.3\nreynolds = 100\n";
const CYLINDER: &str = "reynolds = 1e5\n[cylinder]\ncells = [32, 16]\nfarfield = 20\n";

fn project(recipe: &str) -> Project {
    let project = Project::new();
    fs::create_dir(project.path().join("meshes")).unwrap();
    fs::write(project.path().join("meshes/a.toml"), recipe).unwrap();
    fs::write(project.path().join("wing.toml"), CASE).unwrap();
    project
}

fn load(recipe: &str, overrides: &[&str]) -> Result<Setup, CaseError> {
    Case::read(&project(recipe).path().join("wing.toml"), overrides)?.load()
}

#[test]
fn the_case_sets_the_resolution_the_reynolds_number_and_the_inflow() {
    let blocks = |recipe: &str, overrides| load(recipe, overrides).unwrap().grid.blocks;
    let usual = blocks(CYLINDER, &[]);
    assert_eq!(usual[0].cells(), [32, 16, 1]);
    assert_eq!(blocks(CYLINDER, &["grid.cells=[48, 24]"])[0].cells(), [48, 24, 1]);
    assert!(blocks(&CYLINDER.replace("1e5", "7"), &[]) == usual);
    assert!(blocks(CYLINDER, &["flow.reynolds=1e5"]) != usual);
    assert!(blocks(&format!("\u{feff}{}", CYLINDER.to_uppercase().replace('\n', "\r\n\t\r\n")), &[]) == usual);

    let plate = load("[plate]\ncells = [34, 24]", &[]).unwrap();
    let heating = plate.grid.boundaries.iter().find_map(|boundary| match boundary.condition {
        Condition::Inflow { total_temperature_ratio, .. } => total_temperature_ratio,
        _ => None,
    });
    assert!((heating.unwrap() - 1.018).abs() < 1e-12);
    assert_eq!((plate.problem.reference.area, plate.problem.flow.unit_reynolds), (2.0, 100.0));
}

#[test]
fn a_mistake_is_shown_in_the_file_that_has_it() {
    for (recipe, set, phrases) in [
        (CYLINDER.replace("farfield", "farfeld"), "flow.alpha=0", ["a.toml:4:1", "did you mean `farfield`?"]),
        (CYLINDER.replace("20", "-1"), "flow.alpha=0", ["a.toml:4:12", "farfield"]),
        (CYLINDER.replace("32", "1"), "flow.alpha=0", ["a.toml:3:", "cells"]),
        (CYLINDER.into(), "grid.cells=[1, 16]", ["--set", "cells"]),
        (CYLINDER.into(), "grid.cells=[32]", ["--set", "2 numbers"]),
        (CYLINDER.into(), "grid.recipe=absent.toml", ["--set", "cannot read the recipe"]),
        (CYLINDER.into(), "grid.up=z", ["--set", "only with `file`"]),
    ] {
        assert_mentions(load(&recipe, &[set]).unwrap_err(), &phrases);
    }
}

#[test]
fn the_results_tell_when_the_recipe_has_changed() {
    let project = project(CYLINDER);
    project.run("--threads 1 --set solver.max_iterations=1 --set grid.cells=[48,16]", 3);
    let resolved = &project.summary()["case"];
    assert_eq!(resolved["grid"]["recipe_keys"]["cylinder"]["cells"], json!([48, 16]));
    let again = Case::parse(&toml::to_string(resolved).unwrap(), &project.path().join("again.toml"), &[]).unwrap();
    assert_eq!(&json!(again.load().unwrap().settings), resolved);

    fs::write(project.path().join("meshes/a.toml"), CYLINDER.replace("20", "30")).unwrap();
    assert_mentions(again.load().unwrap_err(), &["the recipe has changed"]);
    assert_mentions(project.run("--resume --set grid.cells=[48,16]", 2), &["grid"]);
}
