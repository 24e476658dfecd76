//! Checkpoints and polars that releases wrote keep opening. Those in `released/` are never to be written again.

use std::fs;
use std::path::Path;

use crate::project::{Project, printed};
use crate::samples::{Channel, assert_mentions, column};

/// A project whose case is `name`, with that case's checkpoint among its results and as `old.h5`.
fn stopped_long_ago(name: &str) -> Project {
    let (project, stored) =
        (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released").join(name));
    fs::copy(stored.with_extension("toml"), project.path().join("wing.toml")).unwrap();
    fs::create_dir_all(project.result("")).unwrap();
    for copy in [project.result("checkpoint.h5"), project.path().join("old.h5")] {
        fs::copy(stored.with_extension("h5"), copy).unwrap();
    }
    project
}

fn nodes(checkpoint: &Path) -> Vec<f64> {
    hdf5::File::open(checkpoint).unwrap().dataset("block_1/nodes").unwrap().read_raw().unwrap()
}

/// Both hold the values that their preconditioners were built from.
#[test]
fn a_checkpoint_on_the_users_grid_resumes_to_the_same_answer() {
    for (name, channel) in [("thin", Channel::Thin), ("solid", Channel::Solid)] {
        let project = stopped_long_ago(name);
        fs::write(project.path().join(name).with_extension("xyz"), channel.plot3d(0.25)).unwrap();
        let text = project.run("--resume", 0);
        // These crude cases earn warnings of their own, which have nothing to do with their checkpoints.
        assert!(text.contains("resuming after iteration") && !text.contains("checkpoint"), "{text}");
        let resumed = ["cl", "cd"].map(|key| project.number(key));
        project.run("--overwrite", 0);
        assert!((resumed[0] - project.number("cl")).abs() < 1e-8 && (resumed[1] - project.number("cd")).abs() < 1e-8);
    }
}

#[test]
fn a_generated_grid_stays_as_its_checkpoint_has_it() {
    // What version 0.1.0 converged to.
    const LIFT: f64 = 0.39985073;
    let project = stopped_long_ago("airfoil");
    assert_mentions(project.run("--resume --set solver.max_iterations=2", 3), &["resuming after iteration 14\n"]);
    for options in ["--resume", "--overwrite --set initial.checkpoint=old.h5"] {
        project.run(options, 0);
        assert!(nodes(&project.result("checkpoint.h5")) == nodes(&project.path().join("old.h5")));
        assert_eq!(column(&project.result("surface.csv"), "boundary"), ["airfoil"; 32]);
        assert!((project.number("cl") - LIFT).abs() < 1e-5, "{}", project.number("cl"));
    }
}

/// Version 0.1.0 enlarged this file by 2%, and its checkpoint had converged.
#[test]
fn the_flow_round_a_file_is_carried_over_to_todays_grid() {
    let (project, points) = (stopped_long_ago("drooped"), include_str!("released/drooped.dat"));
    fs::write(project.path().join("drooped.dat"), points).unwrap();
    let lifts = ["--resume", "--resume", "--overwrite --set initial.checkpoint=old.h5", "--overwrite"]
        .map(|options| (project.run(options, 0).contains("carried over"), project.number("cl")));
    assert_eq!(lifts.map(|lift| lift.0), [true, false, true, false]);
    assert!(lifts.iter().all(|lift| (lift.1 - lifts[3].1).abs() < 1e-7), "{lifts:?}");

    fs::write(project.path().join("drooped.dat"), points.replace("0.4900", "0.4901")).unwrap();
    assert_mentions(project.run("--resume", 2), &["another grid"]);
}

#[test]
fn other_grid_keys_are_not_taken_for_another_version_of_the_mesher() {
    let project = stopped_long_ago("airfoil");
    let run = |options: String| printed(&mut project.command(&format!("run wing.toml --device cpu {options}")), 2);
    for (key, value) in [("grid.airfoil", "naca0012"), ("grid.farfield", "100"), ("grid.cells", "[48,20]")] {
        assert_mentions(run(format!("--resume --set {key}={value}")), &["another grid", &format!("{key} was")]);
    }
    for change in ["flow.reynolds=2e5", "reference.length=2", "flow.model=euler"] {
        assert_mentions(run(format!("--overwrite --set initial.checkpoint=old.h5 --set {change}")), &["another grid"]);
    }
}

#[test]
fn a_polar_of_format_1_keeps_its_points_and_gains_others() {
    let project = stopped_long_ago("airfoil");
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released/airfoil.jsonl");
    fs::copy(&stored, project.result("polar.jsonl")).unwrap();
    let text = printed(&mut project.command("polar wing.toml --resume --alpha=1,2 --cl=0.3"), 0);
    assert_eq!(text.matches("degrees: CL").count(), 1, "{text}");
    let first: serde_json::Value =
        serde_json::from_str(fs::read_to_string(stored).unwrap().lines().nth(1).unwrap()).unwrap();
    let table = project.result("polar.csv");
    assert_eq!(column(&table, "cd")[0], first["forces"]["cd"].to_string());
    assert_eq!(column(&table, "status"), ["converged"; 3]);
}
