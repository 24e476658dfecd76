//! Starting a new case from an old solution.

use std::fs;

use crate::project::{Project, printed};
use crate::samples::{AIRFOIL, assert_mentions, column, numbers};

const STEEPER: &str = "--set flow.alpha=4.5";

/// A project with the solution at 4 degrees in `old`.
fn with_old_solution() -> Project {
    let project = Project::new();
    project.run("--out old", 0);
    project
}

fn steeper_lift() -> f64 {
    let project = Project::new();
    project.run(STEEPER, 0);
    project.number("cl")
}

#[test]
fn a_new_case_starts_from_an_old_flow_and_resumes_from_its_own() {
    let project = with_old_solution();
    fs::create_dir(project.path().join("cases")).unwrap();
    fs::write(
        project.path().join("cases/wing.toml"),
        format!("{AIRFOIL}[initial]\ncheckpoint = '../old/checkpoint.h5'"),
    )
    .unwrap();
    let run = |options: &str, exit| {
        printed(&mut project.command(&format!("run cases/wing.toml --device cpu --resume {STEEPER} {options}")), exit)
    };
    assert_mentions(run("--set solver.max_iterations=3", 3), &["starting from the flow in", "old/checkpoint.h5"]);
    let history = project.result("history.csv");
    assert_eq!(numbers(&history, "iteration"), [1.0, 2.0, 3.0]);
    assert_eq!(column(&history, "level"), ["0"; 3]);

    fs::remove_dir_all(project.path().join("old")).unwrap();
    assert_mentions(run("", 0), &["resuming after iteration 3"]);
    assert!((project.number("cl") - steeper_lift()).abs() < 1e-8);
}

#[test]
fn an_old_flow_that_does_not_fit_is_refused_before_results_go() {
    let project = with_old_solution();
    project.run("--set solver.max_iterations=1", 3);
    let summary = project.summary();
    for (change, phrase) in [
        ("grid.airfoil=naca2412", "another grid"),
        ("flow.reynolds=2e6", "changes with [grid] and with the Reynolds number"),
        ("flow.model=laminar", "its unknowns are nu_tilde, pressure, temperature, velocity_x, velocity_y, and this"),
        ("initial.checkpoint=absent.h5", "no such file"),
        ("initial.checkpoint=wing.toml", "no checkpoint"),
        ("initial.checkpoint=old", "no checkpoint"),
    ] {
        let text = project.run(&format!("--overwrite --set initial.checkpoint=old/checkpoint.h5 --set {change}"), 2);
        assert_mentions(text, &["initial.checkpoint", phrase]);
    }
    assert_eq!(project.summary(), summary);
}

#[test]
fn a_copy_of_the_folders_own_checkpoint_starts_a_new_case_there() {
    let (lift, project) = (steeper_lift(), Project::new());
    project.run("--set solver.residual_drop=6", 0);
    fs::hard_link(project.result("checkpoint.h5"), project.result("start.h5")).unwrap();
    let (old, start) =
        (fs::read(project.result("start.h5")).unwrap(), "--set initial.checkpoint=results/wing/start.h5");
    assert_mentions(project.run(&format!("{STEEPER} {start}"), 2), &["--overwrite"]);
    project.run(&format!("--overwrite --set turbulence.nu_tilde_ratio=1e100 {start}"), 4);
    assert!(!project.result("checkpoint.previous.h5").exists());

    project.run(&format!("--overwrite {STEEPER} {start}"), 0);
    assert!((numbers(&project.result("history.csv"), "cl")[0] - lift).abs() < 0.1);
    assert!((project.number("cl") - lift).abs() < 1e-8);
    assert!(fs::read(project.result("start.h5")).unwrap() == old);
}
