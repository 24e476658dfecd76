//! Whether a launcher has started this process as one of several.

/// Where Open MPI, MPICH and its kin, MVAPICH and `srun` put the number of ranks. `SLURM_NTASKS` is not among them:
/// a batch script has it too, and may well run one process.
const RANK_COUNTS: [&str; 4] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"];

/// The variable and the count. The first that is set decides, since `mpirun -n 1` may run inside a larger Slurm step.
pub fn several_ranks() -> Option<(&'static str, usize)> {
    let count = RANK_COUNTS.into_iter().find_map(|name| Some((name, std::env::var(name).ok()?.parse().ok()?)));
    count.filter(|&(_, ranks)| ranks > 1)
}
