//! `fulmar refine`.

use std::fs;

use crate::project::{Project, from_recipe, printed};
use crate::samples::{Channel, assert_mentions, column, numbers, read_json};

#[track_caller]
fn refine(project: &Project, options: &str, exit: i32) -> String {
    printed(&mut project.command(&format!("refine wing.toml --device cpu {options}")), exit)
}

/// NASA's Turbulence Modeling Resource extrapolates CL to 1.0909 - 1.0911, and CD to 0.012270 - 0.012275.
#[test]
fn the_intervals_of_the_naca_0012_hold_nasas_values() {
    let project =
        Project::with(&include_str!("../../cases/naca0012.toml").replace("\"naca0012\"", "\"naca0012-tmr\""), &[]);
    refine(&project, "--set output.volume=false", 0);
    let study = read_json(&project.result("refine.json"));
    for (name, published, widest) in [("cl", [1.0909, 1.0911], 0.02), ("cd", [0.012_270, 0.012_275], 2e-4)] {
        let [low, high] = [0, 1].map(|end| study["estimates"][name]["interval"][end].as_f64().unwrap());
        assert!(low <= published[0] && published[1] <= high && high - low <= 2.0 * widest, "{name}: {low} to {high}");
    }
    assert_eq!(Vec::from_iter((0..3).map(|level| study["levels"][level]["cells"].clone())), [14_336, 57_344, 229_376]);
}

#[test]
fn a_grid_file_is_halved_as_its_generator_would_halve_it() {
    let project = Project::with("[bump]\ncells = [88, 40]\n", &[]);
    let tables = printed(&mut project.command("mesh wing.toml -o bump.p2d"), 0);
    fs::rename(project.path().join("wing.toml"), project.path().join("bump.toml")).unwrap();
    let flow = "\n[flow]\nmodel = 'laminar'\nmach = 0.2\nreynolds = 1e3\n";
    let drags = [tables, "[grid]\nrecipe = 'bump.toml'".into()].map(|grid| {
        fs::write(project.path().join("wing.toml"), grid + flow).unwrap();
        refine(&project, "--finer 0 --overwrite", 0);
        [1, 2, 3]
            .map(|level| read_json(&project.result(&format!("level-{level}/summary.json")))["cd"].as_f64().unwrap())
    });
    assert!((0..3).all(|level| (drags[0][level] / drags[1][level] - 1.0).abs() < 1e-6), "{drags:?}");
    assert_eq!(numbers(&project.result("refine.csv"), "finest")[1], drags[1][0]);
}

#[test]
fn grids_that_are_too_coarse_or_unconverged_say_so() {
    let project = Project::new();
    assert_mentions(refine(&project, "--set solver.max_iterations=5", 3), &["no estimate", "solver.max_iterations"]);
    assert!(column(&project.result("refine.csv"), "error").is_empty());
    assert_mentions(refine(&project, "", 2), &["holds earlier results"]);
    assert_mentions(refine(&project, "--resume", 0), &["not in the asymptotic range"]);
    assert_mentions(
        fs::read_to_string(project.result("report.html")).unwrap(),
        &["not in the asymptotic range", "observed order"],
    );
}

#[test]
fn a_family_that_cannot_be_made_is_refused_before_any_run() {
    let (airfoil, file) =
        (Project::new(), Project::with(&Channel::Plane.case(), &[("channel.xyz", &Channel::Plane.plot3d(0.25))]));
    for (project, options, cause) in [
        (&airfoil, "--levels 2", "3 to 8"),
        (&airfoil, "--set grid.cells=[97,32]", "cannot be halved"),
        (&airfoil, "--levels 5", "grid.cells"),
        (&file, "", "only odd nodes"),
        (&file, "--finer 1", "cannot be made finer"),
    ] {
        assert_mentions(refine(project, options, 2), &[cause]);
        assert!(!project.path().join("results").exists());
    }
}

#[test]
fn a_span_is_not_halved_into_a_plane() {
    let project = from_recipe("[airfoil]\nsection = 'naca0012'\n[span]\nwidth = 0.2\ncells = 4");
    assert_mentions(refine(&project, "", 2), &["cannot be halved 2 time(s)", "from 8 on"]);
}
