//! `fulmar polar`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::project::{Project, printed};
use crate::samples::{AIRFOIL, assert_mentions, column, numbers};

#[track_caller]
fn polar(project: &Project, options: &str, exit: i32) -> String {
    printed(&mut project.command(&format!("polar wing.toml {options}")), exit)
}

/// Checks each row that converged against a run of its own, and gives the iterations of those runs.
fn cold_work(project: &Project) -> f64 {
    let table = project.result("polar.csv");
    let [mach, alpha, status] = ["mach", "alpha", "status"].map(|name| column(&table, name));
    let check = |row: usize| {
        project.run(&format!("--overwrite --set flow.mach={} --set flow.alpha={}", mach[row], alpha[row]), 0);
        for key in ["cl", "cd", "cm"] {
            let found: f64 = column(&table, key)[row].parse().unwrap();
            assert!((found - project.number(key)).abs() < 1e-7, "{key} of row {row}: {found}");
        }
        project.number("iterations")
    };
    (0..status.len()).filter(|&row| status[row] == "converged").map(check).sum()
}

#[test]
fn warm_points_equal_cold_runs_and_cost_less() {
    let project = Project::new();
    polar(&project, "--alpha=-2:7:1 --threads 1", 0);
    let table = project.result("polar.csv");
    assert_eq!(numbers(&table, "alpha"), Vec::from_iter((-2..=7).map(f64::from)));
    assert_eq!(column(&table, "start").iter().filter(|start| *start == "warm").count(), 9);
    assert!(numbers(&table, "iterations").iter().sum::<f64>() < 0.5 * cold_work(&project));
    assert_eq!(
        numbers(&project.result(&column(&table, "surface")[9]), "cp").len(),
        numbers(&project.result("surface.csv"), "cp").len()
    );
}

#[test]
fn workers_share_angles_lifts_and_mach_numbers() {
    let project = Project::new();
    polar(&project, "--mach 0.5,0.2 --alpha 2,0 --cl 0.3:0.4:0.1 --workers 3", 0);
    let table = project.result("polar.csv");
    assert_eq!(numbers(&table, "mach"), [[0.5; 4], [0.2; 4]].concat());
    assert_eq!(column(&table, "target_cl"), [["", "", "0.3", "0.4"]; 2].concat());
    assert!((numbers(&table, "cl")[3] - 0.4).abs() < 1e-6 && cold_work(&project) > 0.0);
}

#[test]
fn an_altitude_gives_each_mach_number_its_own_grid_and_reynolds_number() {
    let project = Project::with(
        &AIRFOIL.replace("reynolds = 1e6", "altitude = 5000").replace("[flow]", "metres_per_unit = 0.5\n[flow]"),
        &[],
    );
    polar(&project, "--mach 0.2,0.4 --threads 1", 0);
    assert!(numbers(&project.result("polar.csv"), "alpha") == [4.0; 2] && cold_work(&project) > 0.0);
}

#[test]
fn a_failed_point_is_marked_and_spoils_no_other() {
    let project = Project::new();
    let options = "--alpha=1,2 --cl=-9,0.3 --threads 1 --set solver.max_iterations=90";
    let ended = project.command(&format!("polar wing.toml {options}")).output().unwrap();
    assert!(matches!(ended.status.code(), Some(3 | 4)));
    let converged: Vec<_> =
        column(&project.result("polar.csv"), "status").iter().map(|status| status == "converged").collect();
    assert!(converged == [true, true, false, true] && cold_work(&project) > 0.0, "{converged:?}");
    assert_mentions(fs::read_to_string(project.result("report.html")).unwrap(), &["3 of 4 points converged"]);
}

#[test]
fn a_killed_polar_resumes_without_repeating_a_point() {
    let (project, sweep) = (Project::new(), "--alpha 0:5:0.25 --threads 1");
    let mut running = project.command(&format!("polar wing.toml {sweep}")).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(running.stderr.take().unwrap()).lines();
    lines.by_ref().filter(|line| line.as_ref().unwrap().contains("converged")).nth(2).unwrap().unwrap();
    running.kill().and(running.wait()).unwrap();
    let journal = fs::read_to_string(project.result("polar.jsonl")).unwrap();
    fs::write(project.result("polar.jsonl"), journal.clone() + "{\"mach\":0.1").unwrap();

    assert_mentions(polar(&project, sweep, 2), &["holds earlier results"]);
    assert_mentions(polar(&project, &format!("{sweep} --resume --set flow.reynolds=2e6"), 2), &["flow.reynolds was"]);
    let solved = polar(&project, &format!("{sweep} --resume"), 0).matches("degrees: CL").count();
    assert_eq!(solved + journal.matches('\n').count() - 1, 21);
    polar(&project, "--alpha 6 --resume", 0);
    assert_eq!(numbers(&project.result("polar.csv"), "alpha").len(), 22);
    polar(&project, "--alpha 6 --overwrite", 0);
    assert_eq!(fs::read_dir(project.result("polar")).unwrap().count(), 1);
}

#[test]
fn a_sweep_that_cannot_be_solved_is_refused_before_any_point() {
    let project = Project::new();
    for (options, cause) in [
        ("", "--alpha"),
        ("--alpha 0:4", "FIRST:LAST:STEP"),
        ("--alpha 0,200", "flow.alpha"),
        ("--mach 0.2,0", "flow.mach"),
        ("--alpha 0:99:0.1 --mach 0.1:0.5:0.01", "at most 10000"),
        ("--alpha 0 --set time.end=1 --set time.step=0.1", "steady runs"),
    ] {
        assert_mentions(polar(&project, options, 2), &[cause]);
    }
    assert!(!project.path().join("results").exists());
}

#[test]
fn a_generated_inflow_follows_each_points_mach_number_across_the_speed_of_sound() {
    let case = "[grid]\nrecipe = 'a.toml'\n[flow]\nmodel = 'laminar'\nmach = 1.5\nreynolds = 1e3\n";
    let project = Project::with(case, &[("a.toml", "[plate]\ncells = [34, 24]")]);
    polar(&project, "--mach 0.5", 0);
    assert!(cold_work(&project) > 0.0);
}
