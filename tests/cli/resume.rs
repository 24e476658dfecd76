//! However a run is stopped, `--resume` ends with the bits of the unbroken run.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::project::{FULMAR, Project, printed};
use crate::samples::{assert_mentions, column, numbers};

const NEWEST: &str = "checkpoint.h5";
const PREVIOUS: &str = "checkpoint.previous.h5";
const EAGER: &str = "--set output.checkpoint_seconds=0";

/// What a finished run leaves that does not depend on the clock.
struct Answer {
    /// The rows without their seconds.
    history: Vec<String>,
    volume: Vec<u8>,
    surface: Vec<u8>,
    summary: [f64; 6],
}

impl Answer {
    fn of(project: &Project) -> Self {
        let untimed = |row: &str| {
            let mut cells: Vec<_> = row.split(',').collect();
            cells.remove(1);
            cells.join(",")
        };
        Self {
            history: fs::read_to_string(project.result("history.csv")).unwrap().lines().map(untimed).collect(),
            volume: fs::read(project.result("flow/block-1.vts")).unwrap(),
            surface: fs::read(project.result("surface.csv")).unwrap(),
            summary: ["cl", "cd", "cm", "iterations", "linear_iterations", "residual_drop"]
                .map(|key| project.number(key)),
        }
    }
}

struct Unbroken {
    answer: Answer,
    seconds: f64,
    /// The last iteration on a coarse grid, and the last of defect correction.
    last_coarse: usize,
    last_correction: usize,
}

static UNBROKEN: LazyLock<Unbroken> = LazyLock::new(|| {
    let project = Project::new();
    project.run("", 0);
    let before = |name, value| column(&project.result("history.csv"), name).iter().position(|cell| cell == value);
    Unbroken {
        answer: Answer::of(&project),
        seconds: project.summary()["seconds"]["total"].as_f64().unwrap(),
        last_coarse: before("level", "0").unwrap(),
        last_correction: before("stage", "newton").unwrap(),
    }
});

#[track_caller]
fn assert_unbroken(project: &Project) {
    let (answer, expected) = (Answer::of(project), &UNBROKEN.answer);
    answer.history.iter().zip(&expected.history).for_each(|(row, expected)| assert_eq!(row, expected));
    assert_eq!((answer.history.len(), answer.summary), (expected.history.len(), expected.summary));
    assert!(answer.volume == expected.volume && answer.surface == expected.surface, "the fields differ");
}

/// Resumes to the end, and gives what was printed.
#[track_caller]
fn finish(project: &Project) -> String {
    let text = project.run("--resume", 0);
    assert_unbroken(project);
    text
}

#[track_caller]
fn advance(project: &Project, iterations: usize) -> String {
    project.run(&format!("--resume --set solver.max_iterations={iterations}"), 3)
}

/// A folder with the checkpoints of iterations 5 and 9.
fn stopped_twice() -> Project {
    let project = Project::new();
    advance(&project, 5);
    advance(&project, 4);
    project
}

fn flip_a_bit(project: &Project, name: &str) {
    let mut bytes = fs::read(project.result(name)).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(project.result(name), bytes).unwrap();
}

fn cut_off(project: &Project, name: &str, bytes: u64) {
    let file = fs::File::options().write(true).open(project.result(name)).unwrap();
    file.set_len(file.metadata().unwrap().len() - bytes).unwrap();
}

/// A preconditioner serves up to four steps, so four stops in a row meet it at every age.
#[test]
fn a_stop_in_any_stage_changes_no_bit() {
    let Unbroken { last_coarse, last_correction, .. } = *UNBROKEN;
    assert!(last_coarse > 3 && last_correction > last_coarse + 4);
    let lagged = last_correction - 3..=last_correction;
    for stop in
        [3, last_coarse - 1, last_coarse, last_coarse + 1].into_iter().chain(lagged).chain([last_correction + 2])
    {
        let project = Project::new();
        assert_mentions(advance(&project, stop), &["starting afresh", "max_iterations", "--resume"]);
        assert_eq!(project.summary()["status"], "iteration_limit");
        assert_mentions(finish(&project), &[&format!("resuming after iteration {stop}\n")]);
    }
}

#[test]
fn a_stop_after_every_iteration_changes_no_bit() {
    let project = Project::new();
    for row in 2..UNBROKEN.answer.history.len() {
        project.run(&format!("--resume --set solver.max_iterations=1 --threads {}", 1 + row % 3), 3);
    }
    finish(&project);
}

#[test]
fn resuming_a_converged_run_changes_nothing() {
    let project = Project::new();
    project.run(EAGER, 0);
    assert_unbroken(&project);
    finish(&project);
}

#[test]
fn a_resumed_run_can_converge_further() {
    let project = Project::new();
    project.run("--set solver.residual_drop=6", 0);
    assert!(project.number("residual_drop") < 10.0);
    project.run("--resume", 0);
    assert!(project.number("residual_drop") >= 10.0);
    assert!((project.number("cl") - UNBROKEN.answer.summary[0]).abs() < 1e-8);
}

/// Each folder is killed again and again, until one of its runs gets to the end.
#[test]
fn a_hundred_kills_change_no_bit() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[3; 32]);
    let (mut project, mut span, mut kills) = (Project::new(), UNBROKEN.seconds, 0);
    while kills < 100 {
        let mut command = project.command(&format!("run wing.toml --device cpu --resume {EAGER}"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        sleep(Duration::from_secs_f64(span * f64::from(random.next_u32()) / f64::from(u32::MAX)));
        run.kill().unwrap();
        let output = run.wait_with_output().unwrap();
        assert!(!String::from_utf8_lossy(&output.stderr).contains("damaged"), "{output:?}");
        // The span follows the machine's load, so that about three runs in four are killed.
        if output.status.signal().is_some() {
            (kills, span) = (kills + 1, span * 1.1);
        } else {
            output.assert().success();
            assert_unbroken(&project);
            (project, span) = (Project::new(), span * 0.75);
        }
    }
    finish(&project);
}

/// Those moments are too short for a random kill to find.
#[test]
fn a_kill_between_renames_or_inside_a_row_changes_no_bit() {
    let project = stopped_twice();
    let [newest, history] = [NEWEST, "history.csv"].map(|name| fs::read(project.result(name)).unwrap());
    advance(&project, 2);
    fs::rename(project.result(NEWEST), project.result("checkpoint.h5.part")).unwrap();
    cut_off(&project, "history.csv", 30);
    assert_eq!(fs::read(project.result(PREVIOUS)).unwrap(), newest);
    assert_mentions(finish(&project), &["WARN", "no such file", "resuming after iteration 9\n"]);
    assert!(fs::read(project.result("history.csv")).unwrap().starts_with(&history));
    assert!(!project.result("checkpoint.h5.part").exists());
}

#[test]
fn a_damaged_checkpoint_gives_way_to_the_one_before() {
    for damage in [flip_a_bit, |project: &Project, name: &str| cut_off(project, name, 1000)] {
        let project = stopped_twice();
        let good = fs::read(project.result(PREVIOUS)).unwrap();
        damage(&project, NEWEST);
        assert_mentions(advance(&project, 1), &["WARN", "damaged", PREVIOUS, "resuming after iteration 5\n"]);
        assert!(fs::read(project.result(PREVIOUS)).unwrap() == good, "the good checkpoint is lost");
        assert_eq!(numbers(&project.result("history.csv"), "iteration").len(), 6);
        finish(&project);
    }
}

#[test]
fn a_refusal_leaves_the_folder_as_it_was() {
    let project = stopped_twice();
    let contents = || [NEWEST, PREVIOUS, "history.csv", "summary.json"].map(|name| fs::read(project.result(name)).ok());
    let refused = |options: &str, phrases: &[&str]| {
        let before = contents();
        assert_mentions(project.run(&format!("--resume {options}"), 2), phrases);
        assert!(contents() == before);
    };
    refused("--set flow.alpha=5", &["flow.alpha was 4.0, and is now 5.0"]);

    // The one before would suit this case, but the newest is sound.
    project.run("--out other --set flow.alpha=5 --set solver.max_iterations=1", 3);
    fs::copy(project.path().join("other").join(NEWEST), project.result(NEWEST)).unwrap();
    refused("", &["flow.alpha was 5.0, and is now 4.0"]);

    flip_a_bit(&project, PREVIOUS);
    cut_off(&project, NEWEST, 1000);
    refused("", &["checkpoint.h5: it is damaged", "previous.h5: it is damaged", "--overwrite"]);
    fs::remove_file(project.result(NEWEST)).unwrap();
    refused("", &["previous.h5: it is damaged"]);
}

/// Runs a shell script in the project, in which `"$@"` resumes the run with a checkpoint at every chance.
fn resume_within(project: &Project, shell: &[&str], script: &str) -> Command {
    let mut command = Command::new(shell[0]);
    command.current_dir(project.path()).args(&shell[1..]).args(["-c", script, "script", FULMAR]);
    command.args(format!("run wing.toml --device cpu --resume {EAGER}").split(' '));
    command
}

/// The limits, in KiB, are met in a row of the history and in a checkpoint.
#[test]
fn a_file_size_limit_leaves_a_folder_that_resumes() {
    for (limit, name) in [(4, "history.csv"), (100, NEWEST)] {
        let project = stopped_twice();
        let script = format!("trap '' XFSZ; ulimit -f {limit}; exec \"$@\"");
        let text = printed(&mut resume_within(&project, &["bash"], &script), 1);
        assert_mentions(text, &[&format!("WARN cannot write results/wing/{name}"), "error: cannot write"]);
        assert!(!project.result("summary.json").exists());
        assert_mentions(finish(&project), &["resuming after iteration 9\n"]);
    }
}

/// The results move to a small file system that only the script sees, and back.
#[test]
fn a_full_disk_leaves_a_folder_that_resumes() {
    const SHELL: [&str; 4] = ["unshare", "--map-root-user", "--mount", "bash"];
    const MOUNT: &str = "mount -t tmpfs -o size=8m tmpfs results";
    for free in [8 << 10, 100 << 10] {
        let project = stopped_twice();
        if !resume_within(&project, &SHELL, MOUNT).output().is_ok_and(|trial| trial.status.success()) {
            eprintln!("skipped: this system does not allow a tmpfs to be mounted");
            return;
        }
        let script = format!(
            "set -e; rm results/wing/{{summary.json,surface.csv,boundary_layer.csv,flow.vtm,flow/*}}
             mv results/wing kept; {MOUNT}
             mv kept results/wing; cat /dev/zero >results/filler 2>&- || truncate -s -{free} results/filler
             \"$@\" || status=$?; mv results/wing kept; exit $status"
        );
        let text = printed(&mut resume_within(&project, &SHELL, &script), 1);
        assert_mentions(text, &["WARN cannot write", "error: cannot write", "No space left on device"]);
        fs::rename(project.path().join("kept"), project.result("")).unwrap();
        assert_mentions(finish(&project), &["resuming after iteration 9\n"]);
    }
}
