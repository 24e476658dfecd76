//! The job scripts, against mocks of NVIDIA's and Slurm's commands.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::project::{FULMAR, Project, printed, send};
use crate::samples::assert_mentions;

/// Each mock notes its calls in the file `calls`.
const MOCKS: [(&str, &str); 6] = [
    (
        "nvidia-cuda-mps-control",
        r#"[ -d "$CUDA_MPS_PIPE_DIRECTORY" ] && [ -d "$CUDA_MPS_LOG_DIRECTORY" ] || exit 9
           echo "$CUDA_MPS_PIPE_DIRECTORY" >>folders
           [ "$1" = -d ] || { cat >>calls; exit; }
           echo "start on $CUDA_VISIBLE_DEVICES" >>calls
           [ ! -e broken ] || { echo "no GPU here" >"$CUDA_MPS_LOG_DIRECTORY/control.log"; exit 1; }"#,
    ),
    // It has the interfaces to MPI that `OFFERED` names.
    (
        "srun",
        r#"case $1 in --mpi=*) interface=${1#*=}; shift; esac
           case $OFFERED in *"$interface"*) ;; *) exit 1; esac
           [ "$1" = true ] || echo "srun ${interface:+by $interface }with $SRUN_CPUS_PER_TASK" >>calls; exec "$@""#,
    ),
    ("mpirun", r#"echo mpirun >>calls; exec "$@""#),
    ("ldd", r#"echo "$LINKED""#),
    ("scontrol", r#"if [ "$1" = show ]; then echo "MpiDefault   = $DEFAULT"; else echo "scontrol $*" >>calls; fi"#),
    // Says that it is ready, and waits for a signal. Then it becomes its arguments.
    (
        "patient",
        r#"for name in HUP INT QUIT TERM USR1 USR2; do trap "caught=$name" $name; done
           sleep 0.1; echo ready
           for _ in $(seq 3000); do [ -z "$caught" ] || break; sleep 0.01; done
           sleep 0.05; echo "caught $caught" >>calls; exec "$@""#,
    ),
];

fn with_mocks() -> Project {
    let project = Project::new();
    for (name, body) in MOCKS {
        // A file that this process held open for writing could be busy, in another test's child, when it is run.
        let path = project.path().join(name);
        printed(Command::new("sh").args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#]).arg(&path).arg(body), 0);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    project
}

fn script(project: &Project, name: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts").join(name));
    command.current_dir(project.path()).args(arguments).env_clear();
    command.env("PATH", format!("{}:{}", project.path().display(), env::var("PATH").unwrap()));
    command.envs(env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)));
    command.envs([("CUDA_VISIBLE_DEVICES", "2"), ("SLURM_JOB_ID", "77"), ("SLURM_CPUS_PER_TASK", "3")]);
    command
}

fn job(project: &Project, options: &str) -> Command {
    let mut command = script(project, "fulmar.sbatch", &["wing.toml", "my results", "--device", "cpu"]);
    command.args(options.split_whitespace()).env("FULMAR", FULMAR);
    command
}

/// The lines of a mocks' file since it was last taken.
fn take(project: &Project, name: &str) -> Vec<String> {
    let text = fs::read_to_string(project.path().join(name)).unwrap();
    fs::remove_file(project.path().join(name)).unwrap();
    text.lines().map(str::to_owned).collect()
}

/// Signals the script once `patient` is waiting, and gives its exit status.
fn signalled(command: &mut Command, signal: &str) -> Option<i32> {
    let mut script: Child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(script.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "ready\n");
    send(signal, script.id());
    script.wait_with_output().unwrap().status.code()
}

#[test]
fn a_command_runs_between_the_start_and_the_end_of_a_private_daemon() {
    let project = with_mocks();
    let body =
        r#"echo "$CUDA_MPS_PIPE_DIRECTORY" >>folders; echo "$0, $(cat), ${CUDA_VISIBLE_DEVICES-all}" >>calls; exit 3"#;
    fs::write(project.path().join("input"), "typed").unwrap();
    let mut command = script(&project, "with-mps", &["sh", "-c", body, "two  words *"]);
    command.env("CUDA_MPS_PIPE_DIRECTORY", project.path()).stdin(fs::File::open(project.path().join("input")).unwrap());
    assert_eq!(printed(&mut command, 3), "");
    assert_eq!(take(&project, "calls"), ["start on 2", "two  words *, typed, all", "quit"]);
    let folders = take(&project, "folders");
    assert_eq!(folders, [folders[0].as_str(); 3]);
    assert!(!Path::new(&folders[0]).parent().unwrap().exists());
}

#[test]
fn the_daemon_is_stopped_whatever_fails() {
    let project = with_mocks();
    for (command, exit) in [(&["./absent"][..], 127), (&["sh", "-c", "kill -s KILL $$"], 137)] {
        printed(&mut script(&project, "with-mps", command), exit);
        assert_eq!(take(&project, "calls"), ["start on 2", "quit"]);
    }
    fs::write(project.path().join("broken"), "").unwrap();
    assert_mentions(printed(&mut script(&project, "with-mps", &["srun"]), 1), &["no GPU here", "did not start"]);
    assert_eq!(take(&project, "calls"), ["start on 2", "quit"]);
    assert_mentions(printed(&mut script(&project, "with-mps", &[]), 2), &["usage"]);
}

#[test]
fn signals_reach_the_command_and_the_daemon_waits_for_it() {
    let project = with_mocks();
    for signal in ["INT", "TERM", "USR1"] {
        assert_eq!(signalled(&mut script(&project, "with-mps", &["patient", "sh", "-c", "exit 3"]), signal), Some(3));
        assert_eq!(take(&project, "calls"), ["start on 2", &format!("caught {signal}"), "quit"]);
    }
}

#[test]
fn a_job_is_requeued_only_when_this_run_ran_out_of_time() {
    let project = with_mocks();
    let requeued = ["srun with 3", "scontrol requeue Incomplete 77"];
    for (options, exit, calls) in [
        ("--set solver.max_seconds=1e-9", 3, &requeued[..]),
        ("--set flow.alpha=5", 2, &requeued[..1]),
        ("--set solver.max_seconds=1e-9", 3, &requeued),
        ("--set solver.max_iterations=1", 3, &requeued[..1]),
    ] {
        printed(&mut job(&project, options), exit);
        assert_eq!(take(&project, "calls"), calls, "{options}");
    }
    assert_mentions(printed(&mut job(&project, ""), 0), &["resuming after iteration 3", "Converged", "my results"]);
    assert_eq!(take(&project, "calls"), requeued[..1]);
    assert_mentions(printed(&mut script(&project, "fulmar.sbatch", &["wing.toml", "--device", "cpu"]), 2), &["usage"]);
}

#[test]
fn a_job_starts_its_ranks_in_the_way_that_the_programs_mpi_needs() {
    let (project, open_mpi, mpich) = (with_mocks(), "libopen-pal.so.40", "libmpich.so.12");
    for (linked, offered, default, launcher) in [
        (open_mpi, "pmi2 pmix", "none", "srun by pmix with 3"),
        (open_mpi, "pmi2", "pmi2", "mpirun"),
        (mpich, "pmi2 pmix", "none", "srun by pmi2 with 3"),
        (mpich, "pmi2 pmix", "(null)", "srun by pmi2 with 3"),
        (mpich, "pmi2 cray_shasta", "cray_shasta", "srun with 3"),
    ] {
        let mut job = job(&project, "");
        printed(job.envs([("FULMAR", "echo"), ("LINKED", linked), ("OFFERED", offered), ("DEFAULT", default)]), 0);
        assert_eq!(take(&project, "calls"), [launcher]);
    }
}

#[test]
fn a_warned_job_is_requeued_and_a_cancelled_one_is_not() {
    let project = with_mocks();
    let interrupted = format!("{FULMAR:?} \"$@\"; sed -i s/time_limit/interrupted/ \"$4/summary.json\"; exit 3");
    fs::write(project.path().join("interrupted"), interrupted).unwrap();
    let requeued = ["caught USR1", "scontrol requeue Incomplete 70_7"];
    for (signal, calls) in [("USR1", &requeued[..]), ("TERM", &requeued[..1])] {
        let mut job = job(&project, "--set solver.max_seconds=1e-9");
        job.envs([("FULMAR_LAUNCHER", "patient sh"), ("FULMAR", "interrupted")]);
        job.envs([("SLURM_ARRAY_JOB_ID", "70"), ("SLURM_ARRAY_TASK_ID", "7")]);
        assert_eq!(signalled(&mut job, signal), Some(3));
        assert_eq!(take(&project, "calls"), calls);
    }
}
