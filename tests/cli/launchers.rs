//! Commands in the environments that launchers and Slurm's interactive shells give them.

use std::process::{Command, Stdio};

use crate::project::{FULMAR, Project, printed};
use crate::samples::assert_mentions;

/// Open MPI aborts if it is started with these.
const STEP: [(&str, &str); 4] =
    [("SLURM_JOBID", "7"), ("SLURM_NODELIST", "here"), ("SLURM_STEP_ID", "0"), ("SLURM_STEP_NUM_TASKS", "2")];
const SOLVE: &str = "run wing.toml --device cpu --threads 1 --overwrite --set solver.max_iterations=1";

#[test]
fn commands_that_solve_nothing_leave_mpi_alone_and_run_on_the_first_rank_only() {
    let project = Project::new();
    for (arguments, exit) in
        [("--version", 0), ("run --help", 0), ("new other.toml", 0), ("check wing.toml", 0), ("schema", 0), ("rnu", 2)]
    {
        let on_rank = |rank, exit| printed(project.command(arguments).envs(STEP).env("SLURM_PROCID", rank), exit);
        assert_eq!(on_rank("1", 0), "", "{arguments}");
        let text = on_rank("0", exit);
        assert!(!text.is_empty() && !text.contains("MPI_Init"), "{arguments}: {text}");
    }
}

/// `script` gives the shell a terminal, as `srun --pty` does. With `-m` it has job control, as an interactive one has.
#[test]
fn a_solve_typed_in_an_interactive_step_runs_alone() {
    if Command::new("script").arg("--version").output().is_err() {
        return eprintln!("skipped: there is no `script`");
    }
    let project = Project::new();
    for pmi in [None, Some(("PMI_SIZE", "2"))] {
        let mut shell = Command::new("script");
        let task = format!("bash -mc 'export SLURM_TASK_PID=$$; \"$FULMAR\" {SOLVE}; exit $?'");
        shell.args(["--quiet", "--return", "--command", &task, "/dev/null"]).current_dir(project.path());
        printed(shell.envs(STEP).envs(pmi).envs([("SLURM_PTY_PORT", "4000"), ("FULMAR", FULMAR)]), 3);
        assert_eq!(project.number("ranks"), 1.0);
    }
}

/// They inherit the shell's `SLURM_PTY_PORT`. Here MPI finds no other rank.
#[test]
fn the_tasks_of_a_step_that_is_started_from_that_shell_are_ranks() {
    let (project, mut task) = (Project::new(), Command::new("sh"));
    task.args(["-c", &format!("SLURM_TASK_PID=$$ \"$0\" {SOLVE}"), FULMAR]).current_dir(project.path());
    task.envs([("SLURM_STEP_NUM_TASKS", "2"), ("SLURM_PTY_PORT", "4000")]).stdin(Stdio::null());
    assert_mentions(printed(&mut task, 2), &["2 ranks (SLURM_STEP_NUM_TASKS)"]);
}
