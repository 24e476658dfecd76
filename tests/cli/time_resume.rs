//! However a run in time is stopped, `--resume` ends with the bits of the unbroken run.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::project::{Project, send};
use crate::samples::{assert_mentions, column, numbers};
use crate::time::{DUAL, TIME, assert_close, cylinder, moments};

const METHODS: [&str; 3] = ["", "--set time.method=rk4 --set numerics.precision=f32", DUAL];

/// All that a run leaves that does not depend on the clock, by file.
fn answer(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let read = |name: &str| fs::read(project.result(name)).unwrap();
    let pieces = fs::read_dir(project.result("flow")).unwrap();
    let pieces = pieces.map(|file| format!("flow/{}", file.unwrap().file_name().display()));
    let names = ["flow.pvd", "probes.csv", "surface.csv"].map(String::from).into_iter().chain(pieces);
    let (history, summary) = (String::from_utf8(read("history.csv")).unwrap(), project.summary());
    let untimed = history.lines().flat_map(|row| row.splitn(3, ',').step_by(2)).collect::<Vec<_>>().join("\n");
    let numbers =
        ["status", "time", "cl", "cd", "averages", "iterations", "linear_iterations"].map(|key| &summary[key]);
    let texts = [("history".into(), untimed.into()), ("summary".into(), json!(numbers).to_string().into())];
    names.map(|name| (name.clone(), read(&name))).chain(texts).collect()
}

#[track_caller]
fn assert_same(project: &Project, unbroken: &Project) {
    let [found, expected] = [project, unbroken].map(answer);
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
    found.iter().for_each(|(name, bytes)| assert!(*bytes == expected[name], "{name} differs"));
}

fn after(options: &str, exit: i32) -> Project {
    let project = cylinder(TIME);
    project.run(options, exit);
    project
}

/// Resumes a run, and waits until it has taken a step.
fn under_way(project: &Project, options: &str) -> Child {
    let mut command = project.command(&format!("run wing.toml --device cpu --resume {options}"));
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(run.stderr.take().unwrap()).lines().find(|line| line.as_ref().unwrap().contains("  time "));
    run
}

/// The stops are before, on and after the first frame, while averaging, and at the end.
#[test]
fn stops_change_no_bit() {
    for method in METHODS {
        let (unbroken, project) = (after(method, 0), cylinder(TIME));
        let frame = 1 + numbers(&unbroken.result("history.csv"), "time").iter().position(|&time| time == 0.25).unwrap();
        for steps in [1, frame - 2, 1, 1, frame, 1] {
            let text = project.run(&format!("--resume {method} --set solver.max_iterations={steps}"), 3);
            assert_mentions(text, &["Not finished", "--resume"]);
        }
        for _ in 0..2 {
            project.run(&format!("--resume {method}"), 0);
            assert_same(&project, &unbroken);
        }
    }
}

#[test]
fn rows_and_frames_past_the_checkpoint_are_dropped() {
    let project = after(&format!("{DUAL} --set solver.max_iterations=7"), 3);
    project.run(&format!("--resume {DUAL} --set time.frame_every=0.11"), 0);
    fs::remove_file(project.result("checkpoint.h5")).unwrap();
    assert_mentions(project.run(&format!("--resume {DUAL}"), 0), &["resuming after iteration 7\n"]);
    assert_same(&project, &after(DUAL, 0));
}

#[test]
fn signals_and_kills_change_no_bit_and_leave_a_valid_series() {
    for method in METHODS {
        let options = format!("{method} --set time.end=2 --set time.frame_every=0.1 --set output.checkpoint_seconds=0");
        let (unbroken, project) = (after(&options, 0), cylinder(TIME));
        let seconds = unbroken.summary()["seconds"]["solve"].as_f64().unwrap();
        for (round, signal) in ["KILL", "KILL", "TERM", "KILL", "USR1", "KILL", "KILL"].into_iter().enumerate() {
            let mut run = under_way(&project, &options);
            sleep(Duration::from_secs_f64(seconds * 0.03 * round as f64));
            send(signal, run.id());
            assert!(matches!(run.wait().unwrap().code(), None | Some(0 | 3)));
            let list = fs::read_to_string(project.result("flow.pvd")).unwrap();
            for stem in list.split("file=\"").skip(1).map(|rest| rest.split_once(".vtm").unwrap().0) {
                let block = fs::read(project.result(&format!("{stem}-block-1.vts"))).unwrap();
                assert!(block.ends_with(b"</VTKFile>\n") && project.result(&format!("{stem}.vtm")).exists());
            }
        }
        project.run(&format!("--resume {options}"), 0);
        assert_same(&project, &unbroken);
    }
}

#[test]
fn a_finished_run_can_be_extended() {
    let project = after(&format!("{DUAL} --set time.end=0.5"), 0);
    project.run(&format!("--resume {DUAL}"), 0);
    assert_same(&project, &after(DUAL, 0));
    project.run(&format!("--resume {DUAL} --set time.end=1.2 --set time.step=0.1 --set time.inner_drop=2"), 0);
    assert_eq!([project.number("time"), project.number("iterations")], [1.2, 23.0]);
}

#[test]
fn averages_start_anew_only_from_a_time_to_come() {
    let later = "--set time.average_from=0.75";
    let project = after("--set time.end=0.5", 0);
    let before = answer(&project);
    for (change, phrase) in [
        ("time.average_from=0.4", "reached time 0.5"),
        ("time.end=0.4", "reached time 0.5"),
        ("reference.area=2", "have been averaged"),
        ("time.probes=[[1,1,0],[2,2,0]]", "probes.csv"),
        ("time.method=rk4", "time.method was"),
    ] {
        assert_mentions(project.run(&format!("--resume --set {change}"), 2), &[phrase]);
    }
    assert!(answer(&project) == before);
    assert_mentions(project.run(&format!("--resume {later}"), 0), &["WARN", "averages so far are dropped"]);
    let unbroken = after(later, 0);
    assert!(["flow/last-block-1.vts", "summary"].iter().all(|&name| answer(&project)[name] == answer(&unbroken)[name]));
}

#[test]
fn probes_and_averages_can_be_added_but_not_forgotten() {
    let project = cylinder("[time]\nend = 0.2\n");
    project.run("--set time.end=0.1", 0);
    let (first, probes) = (project.number("iterations") + 1.0, "--resume --set time.probes=[[1,1,0]]");
    assert_mentions(project.run("--resume --set time.average_from=0", 2), &["0.1 or more"]);
    project.run(&format!("{probes} --set time.average_from=0.1"), 0);
    assert_eq!(numbers(&project.result("probes.csv"), "iteration")[0], first);
    assert_close(&project.summary()["averages"]["mean"]["cd"], moments(&project, "history.csv", "cd", 0.1)[0]);
    assert_mentions(project.run(probes, 2), &["time.average_from was 0.1, and is now not given"]);
}

/// A step in time leaves a steady flow nearly as it is.
#[test]
fn steady_runs_and_runs_in_time_start_from_each_other_but_do_not_resume_each_other() {
    let project = cylinder("");
    let go_on = |options: &str| {
        fs::copy(project.result("checkpoint.h5"), project.path().join("start.h5")).unwrap();
        project.run(&format!("--overwrite --set initial.checkpoint=start.h5 {options}"), 0);
    };
    project.run("", 0);
    let drag = project.number("cd");
    for method in ["", DUAL] {
        let time = format!("--set time.end=0.05 --set time.average_from=0 {method}");
        assert_mentions(project.run(&format!("--resume {time}"), 2), &["of a steady run", "[initial] checkpoint"]);
        go_on(&time);
        assert!((project.number("cd") / drag - 1.0).abs() < 0.05);
        assert_mentions(project.run("--resume", 2), &["of a run in time", "[initial] checkpoint"]);
        go_on("");
        assert!((project.number("cd") - drag).abs() < 1e-7);
        assert_eq!(column(&project.result("history.csv"), "level")[0], "0");
        assert!(!project.result("flow.pvd").exists() && !project.result("flow/step-0.vtm").exists());
    }
}
