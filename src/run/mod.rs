//! A whole run: from a case to a folder of results.

mod march;
mod memory;
mod prepare;
mod recorder;
mod saving;
mod start;
mod stepping;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::thread::{self, Scope};
use std::time::Instant;

use crate::case::{Case, CaseError, Setup};
use crate::exchange::{self, Comm};
use crate::output::checkpoint::{Counts, ResumeError};
use crate::output::{self, Earlier, Execution, Folder, FolderError, OutputError, ReportData, Seconds, Summary};
use crate::runtime::{DeviceChoice, Devices, DistributedSolver, GpuLimits};
use crate::solver::{Iteration, Outcome, SolverError, Status};
use crate::warnings::{self, Warnings};
pub use memory::{Solved, solve};
pub(crate) use prepare::{prepare, prepare_points};
use recorder::Recorder;
use saving::Saving;
use start::Origin;
pub(crate) use start::check;
pub(crate) use stepping::{heed, step_to_end};

/// Where to solve. By default: in this process, on whatever devices suit the case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Machine {
    pub device: DeviceChoice,
    pub gpu: GpuLimits,
    /// As in [`Options`].
    pub ranks: Comm,
    pub threads: Option<NonZeroUsize>,
}

/// How to run a case.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The folder for the results.
    pub out: &'a Path,
    pub earlier: Earlier,
    pub device: DeviceChoice,
    pub gpu: GpuLimits,
    /// [`Comm::alone`], or those of a job whose master this is. The others must be in [`serve`].
    pub ranks: Comm,
    /// By default, this rank's share of the cores that it may use.
    pub threads: Option<NonZeroUsize>,
    /// Once this is set, the run ends after the present iteration, with a checkpoint.
    pub interrupt: &'a AtomicBool,
}

impl<'a> Options<'a> {
    /// For one process, on whatever devices suit the case, into a folder that has no results yet.
    pub fn new(out: &'a Path) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let (earlier, device, gpu, threads) = Default::default();
        Self { out, earlier, device, gpu, ranks: Comm::alone(), threads, interrupt: &NEVER }
    }

    pub fn machine(&self) -> Machine {
        Machine { device: self.device, gpu: self.gpu, ranks: self.ranks, threads: self.threads }
    }
}

/// Why a run left no summary.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Case(#[from] CaseError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error(transparent)]
    Resume(#[from] ResumeError),
    #[error(transparent)]
    Solver(#[from] SolverError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl RunError {
    /// Whether the cure lies in the case, the grid or the command line.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::Case(_)
                | Self::Folder(_)
                | Self::Resume(_)
                | Self::Solver(SolverError::Memory(_) | SolverError::NoGas(_))
        )
    }
}

/// Solves a case and writes its results. `watch` sees every iteration.
pub fn run(case: &Case, options: &Options, mut watch: impl FnMut(&Iteration) + Send) -> Result<Summary, RunError> {
    Ok(run_and_show(case, options, &mut watch)?.0)
}

/// The same, with what its report shows.
pub(crate) fn run_and_show(
    case: &Case,
    options: &Options,
    watch: &mut (dyn FnMut(&Iteration) + Send),
) -> Result<(Summary, ReportData), RunError> {
    let (started, warnings) = (Instant::now(), Warnings::new());
    let pool = warnings.during(|| thread_pool(options.ranks, options.threads))?;
    let (mut setup, device) = pool.install(|| prepare(case, options.machine()))?;
    let folder = warnings.during(|| start::claim(case, options))?;
    let origin = warnings.during(|| Origin::find(case, &mut setup, &folder, options.earlier))?;
    let mut run = Run { setup: &setup, options, folder, started, warnings, before: Counts::default() };
    pool.install(|| exchange::catch_abort(|| run.solve(device, origin, watch))).map_err(SolverError::Rank)?
}

/// The part of every rank but the master in a run. It returns the exit status with which the master calls
/// [`shut_down`](crate::runtime::shut_down). Setting `interrupt` does what setting the master's does.
pub fn serve(ranks: Comm, threads: Option<NonZeroUsize>, interrupt: &AtomicBool) -> Result<u8, RunError> {
    Ok(thread_pool(ranks, threads)?.install(|| crate::runtime::serve(ranks, interrupt)))
}

/// With this rank's share of the cores, unless a number is given. Its threads log as the caller does.
pub fn thread_pool(ranks: Comm, threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool, RunError> {
    let spawn =
        |thread: rayon::ThreadBuilder| thread::Builder::new().spawn(warnings::inheriting(|| thread.run())).map(drop);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(ranks.default_threads(), usize::from));
    Ok(pool.spawn_handler(spawn).build()?)
}

/// A valid case with a folder of its own.
struct Run<'a> {
    setup: &'a Setup,
    options: &'a Options<'a>,
    folder: Folder,
    started: Instant,
    warnings: Warnings,
    /// The work of the runs that this one resumes.
    before: Counts,
}

impl Run<'_> {
    fn solve(
        &mut self,
        device: Devices,
        origin: Origin,
        watch: &mut dyn FnMut(&Iteration),
    ) -> Result<(Summary, ReportData), RunError> {
        let execution = Execution::on(&device);
        let (mut solver, tally) = self.start(device, origin)?;
        let mut journal = Recorder::open(self, &mut solver, tally)?;
        let (started, setup) = (solver.usage()?.1, self.seconds());
        let marched = self.march(&mut solver, &mut journal, watch);
        let solve = self.seconds() - setup;
        let (recorded, status, solved) = (journal.flush(), marched?, solver.usage()?.1);
        let (outcome, exhibits) = self.conclude(&mut solver, status, &mut journal)?;
        recorded?;

        let execution =
            execution.ended(&mut solver, [started, solved], Seconds { setup, solve, total: self.seconds() })?;
        let mut summary =
            Summary::new(self.setup, &outcome, execution).after(journal.time, &journal.tally, self.warnings.texts());
        let reported = exhibits.report(self.folder.path(), &summary, &journal.stages);
        summary.execution.seconds.total = self.seconds();
        summary.write(self.folder.path()).and(reported)?;
        Ok((summary, exhibits))
    }

    /// Writes the last checkpoint and the results. If one of the two fails, the other is still written.
    fn conclude(
        &self,
        solver: &mut DistributedSolver,
        status: Status,
        journal: &mut Recorder,
    ) -> Result<(Outcome, ReportData), RunError> {
        if status == Status::Diverged {
            return self.write_results(solver, status, journal);
        }
        thread::scope(|scope| {
            let mut saving = self.save(scope, solver, journal)?;
            saving.feed_all(solver)?;
            let (saved, outcome) = if matches!(status, Status::Converged | Status::Finished) {
                let outcome = self.write_results(solver, status, journal);
                (saving.wait(), outcome)
            } else {
                // A scheduler may be about to kill the job, so nothing competes with the checkpoint.
                (saving.wait(), self.write_results(solver, status, journal))
            };
            saved?;
            outcome
        })
    }

    fn save<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        solver: &mut DistributedSolver,
        journal: &Recorder,
    ) -> Result<Saving<'s>, SolverError> {
        Saving::begin(scope, self, solver, journal.counts, journal.tally.clone())
    }

    fn write_results(
        &self,
        solver: &mut DistributedSolver,
        status: Status,
        journal: &mut Recorder,
    ) -> Result<(Outcome, ReportData), RunError> {
        let Counts { iterations, linear_iterations, .. } = journal.counts;
        let outcome = Outcome { iterations, linear_iterations, ..solver.conclude(status)? };
        output::write_surface(self.folder.path(), &self.setup.grid, &outcome.surface)?;
        journal.write_end(solver, &outcome.surface)?;
        let exhibits = ReportData::gather(self.folder.path(), self.setup, &outcome, &mut |slab| solver.fetch(slab))?;
        Ok((outcome, exhibits))
    }

    fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Adds this run's work to that of the runs before it.
    fn in_all(&self, iterations: usize, linear_iterations: usize) -> Counts {
        Counts {
            iterations: self.before.iterations + iterations,
            linear_iterations: self.before.linear_iterations + linear_iterations,
            seconds: self.before.seconds + self.seconds(),
        }
    }
}
