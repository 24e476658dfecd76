//! No command replaces or removes a file that Fulmar did not write, or one that the case reads.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::project::{Project, printed};
use crate::samples::assert_mentions;

const MINE: &str = "alpha,cl,cd\n0,0.0,0.0081\n2,0.21,0.0083\n";
/// The results that take another name if a user's file has theirs.
const RENAMED: [&str; 3] = ["report.html", "boundary_layer.csv", "characteristics.csv"];
const BRIEFLY: &str = "wing.toml --device cpu --threads 1 --set solver.max_iterations=1";
const IN_TIME: &str = "run --set flow.model=euler --set time.end=1 --set time.probes=[[2,1,0]]";

/// `command` is its name, then its options.
#[track_caller]
fn solve(project: &Project, command: &str, exit: i32) -> String {
    printed(&mut project.command(&format!("{command} {BRIEFLY}")), exit)
}

/// The bytes of every file under a folder, but for the locks.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read =
        |path: PathBuf| if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() };
    paths.filter(|path| !path.ends_with(".fulmar.lock")).flat_map(read).collect()
}

#[track_caller]
fn assert_refused(project: &Project, command: &str, phrases: &[&str]) {
    let before = contents(project.path());
    assert_mentions(solve(project, command, 2), phrases);
    assert!(contents(project.path()) == before, "{command} has changed a file");
}

/// It also shows that each result is recognised, or the folder could not be overwritten at the end.
#[test]
fn a_users_file_in_the_place_of_any_result_is_refused_before_any_change() {
    for (command, least) in [("run", 9), (IN_TIME, 12), ("polar --alpha 1,2", 4), ("refine", 20)] {
        let project = Project::new();
        solve(&project, command, 3);
        solve(&project, &format!("{command} --resume"), 3);
        let results = contents(&project.result(""));
        let results: Vec<_> =
            results.iter().filter(|(path, _)| !RENAMED.iter().any(|name| path.ends_with(name))).collect();
        assert!(results.len() >= least, "{command}: {}", results.len());
        for (&(path, bytes), flag) in results.iter().zip(["--overwrite", "--resume"].iter().cycle()) {
            fs::write(path, MINE).unwrap();
            let name = path.strip_prefix(project.path()).unwrap().to_str().unwrap();
            assert_refused(&project, &format!("{command} {flag}"), &[name, "not written by Fulmar"]);
            fs::write(path, bytes).unwrap();
        }
        solve(&project, &format!("{command} --overwrite"), 3);
    }
}

#[test]
fn files_of_other_programs_in_the_same_formats_are_not_taken_for_results() {
    let vtk = "<?xml version=\"1.0\"?>\n<VTKFile type=\"vtkMultiBlockDataSet\" version=\"1.0\" byte_order=\"LittleEndian\" \
               header_type=\"UInt64\">\n  <vtkMultiBlockDataSet>\n    <Block index=\"0\" name=\"volume\">";
    for (name, text) in [
        ("summary.json", "{\n  \"status\": \"done\",\n  \"cl\": 0.4\n}\n"),
        ("history.csv", "iteration,seconds,residual\n1,0.1,1\n"),
        ("flow.vtm", vtk),
    ] {
        let project = Project::new();
        fs::write(project.path().join(name), text).unwrap();
        assert_refused(&project, "run --out . --overwrite", &[name, "not written by Fulmar"]);
    }
    let project = Project::new();
    solve(&project, "run", 3);
    hdf5::File::create(project.result("checkpoint.h5")).unwrap().create_group("weights").unwrap();
    assert_refused(&project, "run --overwrite", &["checkpoint.h5 was not written by Fulmar"]);
}

#[test]
fn a_checkpoint_of_zeros_is_still_the_runs_own() {
    let project = Project::new();
    solve(&project, "run", 3);
    solve(&project, "run --resume", 3);
    fs::write(project.result("checkpoint.h5"), [0; 4096]).unwrap();
    assert_mentions(solve(&project, "run --resume", 3), &["damaged", "resuming after iteration 1\n"]);
}

#[test]
fn files_that_a_run_has_no_need_to_replace_stay() {
    let names = ["probes.csv", "flow.pvd", "report.html", "cuts.csv", "summary.json.part", "checkpoint.h5.part"];
    let project = Project::new();
    names.iter().for_each(|name| fs::write(project.path().join(name), MINE).unwrap());
    for flag in ["", "--resume", "--overwrite"] {
        solve(&project, &format!("run --out . {flag}"), 3);
        assert!(names.iter().all(|name| fs::read_to_string(project.path().join(name)).unwrap() == MINE));
    }
    fs::write(project.path().join("fulmar-run.html"), MINE).unwrap();
    assert_refused(&project, "run --out . --overwrite", &["fulmar-run.html"]);
}

#[test]
fn a_table_steps_aside_for_a_users_file_of_its_name() {
    for (command, name) in [("run", RENAMED[1]), ("polar --alpha 1,2", RENAMED[2])] {
        let project = Project::new();
        fs::write(project.path().join(name), MINE).unwrap();
        printed(&mut project.command(&format!("{command} wing.toml --out . --threads 1")), 0);
        assert_eq!(fs::read_to_string(project.path().join(name)).unwrap(), MINE);
        let own = format!("fulmar-{name}");
        assert!(project.path().join(&own).exists());
        fs::write(project.path().join(&own), MINE).unwrap();
        assert_refused(&project, &format!("{command} --out . --overwrite"), &[&own]);
    }
}

#[test]
fn a_result_that_the_case_reads_stays() {
    let project = Project::new();
    solve(&project, "polar --alpha 1 --out .", 3);
    symlink("polar.csv", project.path().join("before.csv")).unwrap();
    for (flag, name) in
        [("--resume", "polar.csv"), ("--overwrite", "before.csv"), ("--overwrite", "polar/mach-0.15_alpha-1.0.csv")]
    {
        let command = format!("polar --alpha 2 --out . {flag} --set output.measured=['{name}']");
        assert_refused(&project, &command, &["the case reads"]);
    }
    solve(&project, "refine", 3);
    let measured = "--set output.measured=['results/wing/level-1/surface.csv']";
    assert_refused(&project, &format!("refine --overwrite {measured}"), &["the case reads", "level-1/surface.csv"]);

    solve(&project, "run --out old", 3);
    solve(&project, "run --out old --resume", 3);
    for name in ["checkpoint.h5", "checkpoint.previous.h5"] {
        let command = format!("run --out old --overwrite --set initial.checkpoint=polar/../old/{name}");
        assert_refused(&project, &command, &["the case reads", name]);
    }
}

#[test]
fn nothing_is_written_through_a_link() {
    let project = Project::new();
    solve(&project, "run", 3);
    let results = contents(&project.result(""));
    let backup = |number: usize| project.path().join(format!("backup-{number}"));
    results.keys().zip(0..).for_each(|(path, number)| fs::hard_link(path, backup(number)).unwrap());
    solve(&project, "run --resume", 3);
    assert!(results.values().zip(0..).all(|(bytes, number)| fs::read(backup(number)).unwrap() == *bytes));

    fs::rename(project.result("history.csv"), project.path().join("kept.csv")).unwrap();
    symlink("../../kept.csv", project.result("history.csv")).unwrap();
    assert_refused(&project, "run --resume", &["history.csv is a link"]);
}

#[test]
fn every_grid_of_a_study_is_checked_before_any_is_solved() {
    let project = Project::new();
    solve(&project, "refine", 3);
    assert_refused(&project, "refine --resume --levels 4 --finer 2", &["another grid"]);
    assert!(!project.result("level-4").exists());
    let before = contents(project.path());
    let mut command = project.command(&format!("refine {BRIEFLY} --overwrite --levels 8 --finer 7"));
    printed(command.env("FULMAR_MEMORY_GB", "0.5"), 2);
    assert!(contents(project.path()) == before);
}

#[test]
fn validation_replaces_only_its_own_files() {
    let project = Project::new();
    let validate = |exit| printed(&mut project.command("validate sod --out . --device cpu --threads 1"), exit);
    for name in ["validation.csv", "sod.svg"] {
        fs::write(project.path().join(name), MINE).unwrap();
        assert_mentions(validate(2), &[name, "not written by Fulmar"]);
        fs::remove_file(project.path().join(name)).unwrap();
    }
    validate(0);
    validate(0);
}
