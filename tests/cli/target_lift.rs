//! `flow.target_cl`: the angle before the stall, or the peak of lift.

use std::fs;

use crate::loads::assert_close;
use crate::project::{Project, printed};
use crate::samples::{assert_mentions, column, numbers, read_json};

#[test]
fn a_target_lift_is_met_at_the_angle_that_gives_it_for_little_more_work() {
    let project = Project::new();
    project.run("", 0);
    let [cl, cd, work] = ["cl", "cd", "linear_iterations"].map(|key| project.number(key));
    let target = format!("--set flow.alpha=0 --set flow.target_cl={cl}");
    assert_mentions(project.run(&format!("--overwrite {target}"), 0), &["at an angle of attack of 4.00000"]);
    assert_close(&["cl", "cd", "alpha"].map(|key| project.number(key)), &[cl, cd, 4.0], 1e-6);
    assert!(project.number("linear_iterations") <= 1.5 * work);

    let (angles, whole) = (numbers(&project.result("history.csv"), "alpha"), project.number("alpha"));
    for stop in [10, angles.len() - 7, angles.len() - 2] {
        assert_mentions(
            project.run(&format!("--overwrite {target} --set solver.max_iterations={stop}"), 3),
            &["not been found"],
        );
        project.run(&format!("--resume {target}"), 0);
        assert!(
            project.number("alpha") == whole && numbers(&project.result("history.csv"), "alpha") == angles,
            "{stop}"
        );
    }
}

#[test]
fn a_lift_beyond_the_stall_is_never_reported_as_met() {
    let project = Project::new();
    let ended = project
        .command("run wing.toml --device cpu --set flow.target_cl=4 --set solver.max_iterations=150")
        .output()
        .unwrap();
    assert!(matches!(ended.status.code(), Some(3 | 4)));
    assert_mentions(String::from_utf8_lossy(&ended.stdout), &["Not converged", "has not been found"]);
}

fn section(name: &str, cells: &str, mach: f64, reynolds: f64) -> Project {
    let flow = format!("model = 'sa-neg', mach = {mach}, reynolds = {reynolds}");
    Project::with(
        &format!("grid = {{ airfoil = '{name}', cells = {cells} }}\nflow = {{ {flow} }}\noutput.volume = false"),
        &[],
    )
}

fn lift_at(project: &Project, alpha: f64) -> f64 {
    project.run(&format!("--overwrite --threads 1 --set flow.alpha={alpha}"), 0);
    project.number("cl")
}

/// The coarse grids of the first two stall before these angles. The last three flows are partly separated.
#[test]
fn a_lift_before_the_stall_gives_its_own_angle_from_any_first_guess() {
    for (name, cells, mach, alpha, guess) in [
        ("naca0006", "[224, 64]", 0.15, 8.3, 0),
        ("naca0012", "[96, 32]", 0.15, 11.65, 4),
        ("naca0012", "[96, 32]", 0.15, 6.0, 30),
        ("naca0012", "[96, 32]", 0.15, 14.5, 0),
        ("naca2424", "[96, 32]", 0.3, -11.0, 0),
        ("naca0012", "[128, 48]", 0.75, 3.2, 0),
    ] {
        let project = section(name, cells, mach, 6e6);
        let cl = lift_at(&project, alpha);
        project.run(&format!("--overwrite --threads 1 --set flow.alpha={guess} --set flow.target_cl={cl}"), 0);
        assert!((project.number("alpha") - alpha).abs() < 1e-5, "{name} at {alpha}: {}", project.number("alpha"));
    }
}

#[test]
fn a_lift_beyond_the_stall_gives_the_first_peak_also_across_resumes() {
    let project = section("naca0012", "[96, 32]", 0.15, 6e6);
    let target = "--threads 1 --set flow.target_cl=1.6";
    let text = project.run(target, 3);
    let summary = project.summary();
    let [alpha, cl] = ["alpha", "cl"].map(|key| summary["lift_peak"][key].as_f64().unwrap());
    assert!(summary["status"] == "beyond_stall" && project.number("alpha") == alpha, "{summary}");
    assert!((project.number("cl") - cl).abs() < 1e-4);
    assert_mentions(text, &["Not converged", &format!("first peak at CL {cl:.4} and {alpha:.2} degrees")]);

    project.run(&format!("--overwrite {target} --set solver.max_iterations=25"), 3);
    for _ in 0..40 {
        if project.summary()["status"] == "iteration_limit" {
            project.run(&format!("--resume {target} --set solver.max_iterations=25"), 3);
        }
    }
    let again = &project.summary()["lift_peak"];
    assert!((again["cl"].as_f64().unwrap() - cl).abs() < 2e-3 && again["lift_falls"] == true, "{again}");

    let [before, at, after] = [-0.5, 0.0, 0.5].map(|step| lift_at(&project, alpha + step));
    assert!((at - cl).abs() < 1e-4 && before < at && after < at, "{before} {at} {after}");
}

#[test]
fn studies_stop_at_the_peak_too() {
    let project = section("naca0012", "[96, 32]", 0.15, 6e6);
    let text = printed(&mut project.command("polar wing.toml --cl=1.2,1.45,1.6,-1.6 --threads 1"), 3);
    let table = project.result("polar.csv");
    assert_eq!(column(&table, "status"), ["converged", "converged", "beyond_stall", "beyond_stall"]);
    let (alpha, cl) = (numbers(&table, "alpha"), numbers(&table, "cl"));
    assert!(alpha[0] < alpha[1] && alpha[1] < alpha[2] && (cl[2] + cl[3]).abs() < 2e-3, "{alpha:?} {cl:?}");
    assert_mentions(text, &["CL 1.6: a CL of 1.6 is not reached", "CL -1.6: a CL of -1.6 is not reached"]);

    let refine = "refine wing.toml --out study --threads 1 --set grid.cells=[64,16] --finer 2 --set flow.target_cl=2.5";
    assert_mentions(printed(&mut project.command(refine), 3), &["no estimate", "cells: a CL of 2.5 is not reached"]);
    let study = read_json(&project.path().join("study/refine.json"));
    assert!(study["levels"].as_array().unwrap().iter().all(|level| level["status"] == "beyond_stall"));
    assert_mentions(fs::read_to_string(project.path().join("study/report.html")).unwrap(), &["is not reached"]);
}
