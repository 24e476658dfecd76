//! MPI launchers, under which every rank would solve the whole case into the same folder.

/// Where Open MPI, MPICH and its kin, MVAPICH and `srun` put the number of ranks. `SLURM_NTASKS` is not among them:
/// a batch script has it too, and may well run one process.
const RANK_COUNTS: [&str; 4] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"];

/// The first variable that is set decides, since `mpirun -n 1` may run inside a larger Slurm step.
pub fn require_one_rank() -> Result<(), String> {
    let count = RANK_COUNTS.into_iter().find_map(|name| Some((name, std::env::var(name).ok()?.parse::<u64>().ok()?)));
    match count {
        Some((name, ranks)) if ranks > 1 => Err(format!(
            "started by an MPI launcher with {ranks} ranks ({name}), but this version of Fulmar runs as one process: \
             start it once, and use --threads"
        )),
        _ => Ok(()),
    }
}
