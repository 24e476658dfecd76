#!/usr/bin/env bash
# A Slurm job that solves a case over as many time limits as it needs.
#
#   sbatch [options of sbatch] scripts/fulmar.sbatch CASE.toml RESULTS [options of `fulmar run`]
#
# FULMAR names the program (by default `fulmar`), and FULMAR_LAUNCHER what starts its ranks (by default `srun`,
# with the `--mpi` that suits the program).
#
#SBATCH --job-name=fulmar
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if (($# < 2)) || [[ $1 == -* || $2 == -* || -z ${SLURM_JOB_ID:-} ]]; then
    echo "usage: sbatch [options of sbatch] fulmar.sbatch CASE.toml RESULTS [options of fulmar run]" >&2
    exit 2
fi
case_file=$1 results=$2
shift 2
program=${FULMAR:-fulmar}
# In some versions of Slurm, srun does not take this from the job.
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

srun_offers() { srun --mpi="$1" true </dev/null &>/dev/null; }
# Slurm's own default is to give MPI no way of reaching the other ranks. Open MPI needs PMIx, and MPICH takes PMI-2.
usual_launcher() {
    if [[ -n ${SLURM_MPI_TYPE:-} || ${SLURM_NTASKS:-} == 1 ]]; then
        echo srun
    elif [[ $(ldd "$(command -v "$program")" 2>/dev/null) == *libopen-pal* ]]; then
        if srun_offers pmix; then echo srun --mpi=pmix; else echo mpirun; fi
    elif [[ $(scontrol show config) =~ MpiDefault\ +=\ (none|\(null\)) ]] && srun_offers pmi2; then
        echo srun --mpi=pmi2
    else
        echo srun
    fi
}
read -ra launcher <<<"${FULMAR_LAUNCHER:-$(usual_launcher)}"

# One task of an array has the whole array's number as its own.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

# A run that is refused leaves the last run's summary. No two runs write the same one, since it holds their times.
summary() { cat -- "$results/summary.json" 2>/dev/null || true; }
stale=$(summary)

"${launcher[@]}" "$program" run "$case_file" --out "$results" --resume "$@" &
ranks=$!
# SIGUSR1 comes to this shell alone. SIGTERM is Slurm ending the whole job, which is then not ours to bring back.
ended=false
trap 'signalled=true; kill -s USR1 "$ranks" 2>/dev/null || true' USR1
trap 'signalled=true ended=true; kill -s USR1 "$ranks" 2>/dev/null || true' TERM
signalled=true
while $signalled; do
    signalled=false status=0
    wait "$ranks" || status=$?
done

latest=$(summary)
if ! $ended && [[ $latest != "$stale" ]] && grep -Eq '^  "status": "(interrupted|time_limit)"' <<<"$latest"; then
    echo "The case is not finished: requeueing job $job"
    # `Incomplete` leaves alone a job that has just been cancelled.
    scontrol requeue Incomplete "$job"
fi
exit "$status"
