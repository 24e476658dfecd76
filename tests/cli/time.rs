//! What a run in time writes and prints.

use std::fs;

use serde_json::{Value, json};

use crate::project::{Project, printed, vtk_script};
use crate::samples::{Channel, assert_mentions, column, numbers};

pub const TIME: &str =
    "[time]\nend = 1.1\nframe_every = 0.25\naverage_from = 0.3\nprobes = [[0.7, 0.2, 0], [-0.2, -0.9, 0]]\n";
pub const DUAL: &str = "--set time.method=dual --set time.step=0.05";

/// A coarse cylinder, with these further tables.
pub fn cylinder(tables: &str) -> Project {
    let case = "[grid]\nrecipe = 'a.toml'\n[flow]\nmodel = 'laminar'\nmach = 0.3\nalpha = 10\nreynolds = 30\n";
    let recipe = "[cylinder]\ncells = [32, 16]\nfarfield = 10\nwall_spacing = 0.05\n";
    Project::with(&format!("{case}{tables}"), &[("a.toml", recipe)])
}

/// The mean and the variance of a column of the history or the probes, from a time on.
pub fn moments(project: &Project, file: &str, name: &str, from: f64) -> [f64; 2] {
    let [times, values] = ["time", name].map(|name| numbers(&project.result(file), name));
    let starts = [0.0].iter().chain(&times);
    let weights: Vec<_> = times.iter().zip(starts).map(|(end, start)| (end - start.max(from)).max(0.0)).collect();
    let mean = |of: &dyn Fn(f64) -> f64| {
        values.iter().zip(&weights).map(|(&value, weight)| of(value) * weight).sum::<f64>()
            / weights.iter().sum::<f64>()
    };
    let first = mean(&|value| value);
    [first, mean(&|value| (value - first).powi(2))]
}

#[track_caller]
pub fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= 1e-9 * expected.abs() + 1e-20, "{found} for {expected}");
}

#[test]
fn the_summary_averages_the_history_over_time() {
    for options in ["", DUAL] {
        let project = cylinder(TIME);
        let text = project.run(options, 0);
        assert_mentions(
            &text,
            &["Finished at time 1.1, step", "Over the last 0.8 units of time", "standard deviation"],
        );
        assert!(text.lines().count() < 22 && !text.contains("residual"), "{text}");

        let (summary, history) = (project.summary(), project.result("history.csv"));
        let keys = ["status", "time", "residual_drop", "spread"].map(|key| &summary[key]);
        assert_eq!(json!(keys), json!(["finished", 1.1, null, null]));
        for name in ["cl", "cd", "cd_pressure", "cd_viscous"] {
            let [mean, variance] = moments(&project, "history.csv", name, 0.3);
            assert_close(&summary["averages"]["mean"][name], mean);
            assert_close(&summary["averages"]["standard_deviation"][name], variance.sqrt());
            assert_eq!(numbers(&history, name).last(), Some(&project.number(name)));
        }
        assert_close(&summary["time"], numbers(&history, "step").iter().sum());
        assert_eq!(numbers(&history, "time"), numbers(&project.result("probes.csv"), "time"));
        let [absent, present] = if options == DUAL { ["cfl", "residual"] } else { ["residual", "cfl"] };
        assert!(column(&history, absent).iter().all(String::is_empty));
        assert!(numbers(&history, present).iter().all(|&value| value > 0.0 && value < 0.81));
    }
}

/// The grid lies in the x-z plane, and the probe is in its twelfth cell.
#[test]
fn vtk_reads_frames_that_agree_with_a_probe() {
    let time = "[time]\nend = 1.1\nframe_every = 0.5\naverage_from = 0.6\nprobes = [[1.4, 0, 0.6]]\n";
    let case = Channel::Thin.case().replace("sa-neg", "laminar") + time + "[initial]\nvelocity = ['1', '0', 'z / 5']";
    let project = Project::with(&case, &[("channel.xyz", &Channel::Thin.plot3d(0.25))]);
    project.run("", 0);
    assert!(!project.result("flow.vtm").exists());
    let Some(mut reader) = vtk_script("read_frames.py") else { return };
    let frames: Vec<Value> = serde_json::from_str(&printed(reader.arg(project.result("flow.pvd")), 0)).unwrap();
    assert!(frames.iter().map(|frame| &frame["time"]).eq(&[0.0, 0.5, 1.0, 1.1].map(Value::from)));
    assert!(frames.iter().map(|frame| frame["volume"].get("mean_pressure").is_some()).eq([false, false, true, true]));
    assert_close(&frames[0]["volume"]["velocity"][11][2], 0.2 * 0.625 / 5.0);

    let probe = |name| numbers(&project.result("probes.csv"), name);
    for (array, axis, name) in
        [("pressure", 0, "pressure_1"), ("velocity", 0, "velocity_x_1"), ("velocity", 2, "velocity_z_1")]
    {
        for frame in &frames[1..] {
            let row = probe("time").iter().position(|&time| frame["time"] == time).unwrap();
            assert_eq!(frame["volume"][array][11][axis], probe(name)[row]);
        }
        for (moment, expected) in ["mean", "variance"].iter().zip(moments(&project, "probes.csv", name, 0.6)) {
            assert_close(&frames[3]["volume"][format!("{moment}_{array}")][11][axis], expected);
        }
    }
    assert_eq!(frames[3]["wall"]["cp"][2][0], numbers(&project.result("surface.csv"), "cp")[2]);
}

#[test]
fn a_shock_tube_keeps_its_mass_and_energy_and_has_no_forces() {
    let case =
        "[grid]\nrecipe = 'a.toml'\n[flow]\nmodel = 'euler'\nmach = 1\n[initial]\nproblem = 'sod'\n[time]\nend = 0.1";
    let project = Project::with(case, &[("a.toml", "[box]\ncells = [100]")]);
    assert!(!project.run("", 0).contains("CL"));
    for (name, total) in [("mass", 0.5625), ("energy", 0.55 / (1.4 * 0.4))] {
        assert!(numbers(&project.result("history.csv"), name).iter().all(|value| (value - total).abs() < 1e-12));
    }
    assert!(project.summary()["averages"].is_null() && !project.result("probes.csv").exists());
    assert_mentions(
        project.run("--overwrite --set time.cfl=3 --set time.end=1", 4),
        &["Not finished: diverged", "time.cfl"],
    );
}

#[test]
fn a_steady_run_overwrites_all_of_a_run_in_time_and_nothing_else() {
    let project = cylinder("");
    project.run("--set time.end=0.02 --set time.probes=[[1,1,0]]", 0);
    fs::write(project.result("flow/step-0.png"), "").unwrap();
    assert_mentions(project.run("--overwrite --set initial.pressure='x'", 2), &["no positive pressure"]);
    assert!(project.result("flow/last.vtm").exists());
    project.run("--overwrite --set solver.max_iterations=1", 3);
    let mut left: Vec<_> =
        fs::read_dir(project.result("flow")).unwrap().map(|file| file.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["block-1.vts", "step-0.png", "wall-1.vtp"]);
    assert!(!project.result("flow.pvd").exists() && !project.result("probes.csv").exists());
}

#[test]
fn a_steady_solution_of_a_shedding_flow_is_called_restless_also_across_a_resume() {
    let case = "[grid]\nairfoil = 'naca0012'\ncells = [128, 48]\n[flow]\nmodel = 'euler'\nmach = 0.15\nalpha = 2.0\n";
    let project = Project::with(case, &[]);
    project.run("", 0);
    assert!(project.summary()["restless_cl"].is_null());

    let laminar = "--set flow.model=laminar --set flow.reynolds=3e6 --set flow.alpha=6 --set solver.max_iterations";
    let stopped = project.command(&format!("run wing.toml --device cpu --overwrite {laminar}=400")).output().unwrap();
    assert_mentions(String::from_utf8(stopped.stdout).unwrap(), &["probably unsteady", "no time average"]);
    let range = || [0, 1].map(|n| project.summary()["restless_cl"][n].as_f64().unwrap());
    let [least, greatest] = range();
    project.command(&format!("run wing.toml --device cpu --resume {laminar}=1")).output().unwrap();
    assert!(greatest - least > 0.1 && range()[0] <= least && range()[1] >= greatest);
}

#[test]
fn a_steady_run_that_stops_short_gives_the_spread_of_its_forces_on_the_finest_grid() {
    let project = Project::new();
    let advance = |options| project.run(&format!("--resume --set solver.max_iterations=3 {options}"), 3);
    advance("");
    assert!(project.summary()["spread"].is_null());
    let finest = || column(&project.result("history.csv"), "level").iter().filter(|level| *level == "0").count();
    let mut text = String::new();
    while finest() < 4 {
        text = advance("");
    }
    assert_mentions(&text, &[&format!("last {} iteration", finest()), "greatest"]);
    assert!(!text.contains("no steady state"));
    let spread = &project.summary()["spread"];
    for name in ["cl", "cd", "cm"] {
        let last: Vec<_> = numbers(&project.result("history.csv"), name).into_iter().rev().take(finest()).collect();
        assert_close(&spread["mean"][name], last.iter().sum::<f64>() / last.len() as f64);
        assert_eq!(spread["least"][name], last.iter().copied().fold(f64::MAX, f64::min));
        assert_eq!(spread["greatest"][name], last.iter().copied().fold(f64::MIN, f64::max));
    }
    advance("--set reference.area=2");
    assert_eq!(project.summary()["spread"]["iterations"], 3);
}
