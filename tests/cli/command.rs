//! `fulmar run`, as a user or a job script calls it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use assert_cmd::assert::OutputAssertExt;
use fulmar::internals::output::Folder;
use fulmar::output::Earlier;

use crate::project::{Project, printed, send};
use crate::samples::{AIRFOIL, assert_mentions, numbers};

const BRIEF: &str = "--set solver.max_iterations=2";

#[test]
fn a_run_converges_and_its_files_agree() {
    let project = Project::new();
    let text = project.run("--threads 1", 0);
    let summary = project.summary();
    assert_mentions(&text, &["Converged", &format!("{:.8}", project.number("cl")), "CD =", "CM =", "results/wing"]);
    assert!(!text.contains(['\x1b', '\r']), "terminal codes in a pipe:\n{text}");
    assert!(summary["status"] == "converged" && summary["device"] == "cpu");
    assert!(summary["cells"] == 96 * 32 && summary["ranks"] == 1 && summary["threads"] == 1);
    let [setup, solve, total] = ["setup", "solve", "total"].map(|key| summary["seconds"][key].as_f64().unwrap());
    assert!(setup + solve <= total);
    for name in ["flow.vtm", "flow/block-1.vts", "flow/wall-1.vtp", "checkpoint.h5", "checkpoint.xdmf"] {
        assert!(project.result(name).exists(), "{name}");
    }

    let lift = numbers(&project.result("history.csv"), "cl");
    assert_eq!(lift.len() as f64, project.number("iterations"));
    assert!((lift[lift.len() - 1] - project.number("cl")).abs() < 1e-8);

    let [cp, cfx, cfy, ax, ay] =
        ["cp", "cfx", "cfy", "area_x", "area_y"].map(|name| numbers(&project.result("surface.csv"), name));
    let force = |cf: &[f64], area: &[f64]| -> f64 {
        (0..cp.len()).map(|face| cf[face] * ax[face].hypot(ay[face]) - cp[face] * area[face]).sum()
    };
    let (x, y, (sin, cos)) = (force(&cfx, &ax), force(&cfy, &ay), 4f64.to_radians().sin_cos());
    assert!((y * cos - x * sin - project.number("cl")).abs() < 1e-10);
    assert!((x * cos + y * sin - project.number("cd")).abs() < 1e-10);
}

#[track_caller]
fn assert_names_the_worst_cell(project: &Project, text: &str, status: &str) {
    let summary = project.summary();
    let [block, i, j, k] = ["block", "i", "j", "k"].map(|key| summary["worst_cell"][key].as_u64().unwrap());
    assert_eq!(summary["status"], status);
    assert!((block, k) == (1, 1) && (1..=96).contains(&i) && (1..=32).contains(&j));
    assert_mentions(text, &[status, &format!("The worst cell is in block 1, i = {i}, j = {j}, k = 1, at (")]);
}

/// The gas conducts heat so well that the rounding of its temperature keeps the residual high.
#[test]
fn a_stalled_run_names_its_worst_cell() {
    let project = Project::new();
    let text = project.run("--set gas.prandtl=1e-10 --set grid.cells=[48,16]", 3);
    assert_names_the_worst_cell(&project, &text, "stalled");
    assert!(project.result("checkpoint.h5").exists());
}

/// The gas conducts heat so well that every step overflows.
#[test]
fn a_diverged_run_names_its_worst_cell_and_keeps_the_last_good_checkpoint() {
    let (project, absurd) = (Project::new(), "--resume --set gas.prandtl=1e-300");
    project.run(&format!("{absurd} {BRIEF}"), 3);
    let good = fs::read(project.result("checkpoint.h5")).unwrap();
    assert_names_the_worst_cell(&project, &project.run(absurd, 4), "diverged");
    assert!(fs::read(project.result("checkpoint.h5")).unwrap() == good);
}

#[test]
fn the_time_limit_ends_with_a_checkpoint() {
    let project = Project::new();
    project.run("--set solver.max_seconds=1e-9", 3);
    assert_eq!(project.summary()["status"], "time_limit");
    assert!(project.result("checkpoint.h5").exists());
}

/// The case comes through a named pipe, which holds the run still until the signal has been sent.
#[test]
fn a_signal_ends_with_a_checkpoint() {
    for signal in ["INT", "TERM", "USR1"] {
        let project = Project::new();
        let pipe = project.path().join("pipe");
        Command::new("mkfifo").arg(&pipe).assert().success();
        let mut command = project.command("run pipe --device cpu --out results/wing");
        let run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut case = fs::File::options().write(true).open(&pipe).unwrap();
        send(signal, run.id());
        case.write_all(AIRFOIL.as_bytes()).unwrap();
        drop(case);
        run.wait_with_output().unwrap().assert().code(3);
        assert_eq!(project.summary()["status"], "interrupted");
        assert!(project.result("checkpoint.h5").exists());
    }
}

#[test]
fn earlier_results_go_only_when_asked_and_for_a_valid_case() {
    let project = Project::new();
    project.run(BRIEF, 3);
    fs::write(project.result("notes.txt"), "mine").unwrap();
    let first = project.summary();
    assert_mentions(project.run(BRIEF, 2), &["earlier results", "--overwrite"]);
    project.run("--overwrite --set flow.mach=-1", 2);
    project.run("--overwrite --set grid.airfoil=none", 2);
    project.run("--overwrite --resume", 2);
    assert_eq!(project.summary(), first);

    project.run("--overwrite --set solver.max_iterations=1", 3);
    assert_eq!(numbers(&project.result("history.csv"), "iteration"), [1.0]);
    assert!(project.result("notes.txt").exists());
}

#[test]
fn an_unusable_folder_is_reported_before_the_solve() {
    let project = Project::new();
    let _other_run = Folder::claim(&project.result(""), Earlier::Refuse).unwrap();
    for (options, phrase) in [("--overwrite", "in use by another run"), ("--out wing.toml/out", "cannot write")] {
        let text = project.run(options, 2);
        assert_mentions(&text, &[phrase]);
        assert!(!text.contains("residual"), "{text}");
    }
}

#[test]
fn bad_input_exits_with_2_and_writes_nothing() {
    let project = Project::new();
    for (arguments, phrase) in [
        ("run absent.toml", "absent.toml"),
        ("run wing.toml --set flow.mahc=0.2", "did you mean `mach`?"),
        ("run wing.toml --threads 0", "from 1 to"),
        ("run wing.toml --device tpu", "auto, cpu, gpu or hybrid"),
    ] {
        assert_mentions(printed(&mut project.command(arguments), 2), &[phrase]);
    }
    assert!(!project.path().join("results").exists());
}

#[test]
fn ranks_that_mpi_cannot_reach_are_refused() {
    let project = Project::new();
    let run = |variable, ranks, exit| {
        printed(project.command(&format!("run wing.toml --device cpu {BRIEF}")).env(variable, ranks), exit)
    };
    for variable in ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"] {
        assert_mentions(run(variable, "4", 2), &["4 ranks"]);
    }
    run("OMPI_COMM_WORLD_SIZE", "1", 3);
}
