//! Whether a launcher has started this process as one of several.

use std::env;

use super::placement::own_status;

/// Where Open MPI, MVAPICH, MPICH and its kin, and `srun` put the number of ranks, and each one's own. `SLURM_NTASKS` is
/// not among them: a batch script has it too, and may well run one process.
const VARIABLES: [[&str; 2]; 4] = [
    ["OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"],
    ["MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"],
    ["PMI_SIZE", "PMI_RANK"],
    ["SLURM_STEP_NUM_TASKS", "SLURM_PROCID"],
];

#[derive(Clone, Copy)]
pub struct Launch {
    /// The one that holds the count.
    pub variable: &'static str,
    pub count: usize,
    /// Whether this process is rank 0.
    pub is_first: bool,
}

impl Launch {
    /// `srun --mpi=pmi2` sets the variables of MPICH's launcher too, but not its `MPI_LOCALNRANKS`.
    fn is_srun(self) -> bool {
        is_set("SLURM_STEP_NUM_TASKS")
            && (self.variable.starts_with("SLURM") || (self.variable == "PMI_SIZE" && !is_set("MPI_LOCALNRANKS")))
    }

    pub fn is_srun_without_pmix(self) -> bool {
        self.is_srun() && !is_set("PMIX_NAMESPACE")
    }
}

/// The first variable that is set decides, since `mpirun -n 1` may run inside a larger Slurm step.
pub fn several_ranks() -> Option<Launch> {
    let number = |name| env::var(name).ok()?.parse::<usize>().ok();
    let launch = VARIABLES.into_iter().find_map(|[variable, rank]| {
        Some(Launch { variable, count: number(variable)?, is_first: number(rank).unwrap_or(0) == 0 })
    })?;
    (launch.count > 1 && !(launch.is_srun() && is_typed_in_slurm_shell())).then_some(launch)
}

/// A command typed in `srun -n 2 --pty bash` has the variables of a step of two tasks, but runs once.
///
/// `SLURM_PTY_PORT` alone does not tell: the tasks of an `srun` in that shell inherit it, and those of `srun --pty fulmar`
/// have it. But the former have no terminal, and only an interactive shell gives its commands their own process groups.
fn is_typed_in_slurm_shell() -> bool {
    let task = env::var("SLURM_TASK_PID").unwrap_or_default();
    let input = std::fs::read_link(format!("/proc/{task}/fd/0"));
    is_set("SLURM_PTY_PORT")
        && input.ok().is_none_or(|input| input.starts_with("/dev/pts"))
        && own_status("NSpgid:") != Some(task)
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some()
}
