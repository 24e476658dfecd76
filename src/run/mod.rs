//! A whole run: from a case to a folder of results.

mod march;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::case::{Case, CaseError, Setup};
use crate::exchange::Ranks;
use crate::output::checkpoint::{self, Counts, ResumeError};
use crate::output::{self, Earlier, Execution, Folder, FolderError, OutputError, Seconds, Summary};
use crate::solver::{Device, DeviceChoice, Iteration, Outcome, Solver, SolverError, Status};

/// How to run a case.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The folder for the results.
    pub out: &'a Path,
    pub earlier: Earlier,
    pub device: DeviceChoice,
    /// [`Ranks::alone`], or those of a job whose master this is. The others must be in [`serve`].
    pub ranks: Ranks,
    /// By default, this rank's share of the cores that it may use.
    pub threads: Option<NonZeroUsize>,
    /// Once this is set, the run ends after the present iteration, with a checkpoint.
    pub interrupt: &'a AtomicBool,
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
        matches!(self, Self::Case(_) | Self::Folder(_) | Self::Resume(_))
    }
}

/// Solves a case and writes its results. `watch` sees every iteration.
pub fn run(case: &Case, options: &Options, mut watch: impl FnMut(&Iteration) + Send) -> Result<Summary, RunError> {
    let started = Instant::now();
    let pool = thread_pool(options.ranks, options.threads)?;
    // Opening a GPU is mostly waiting for the driver, so it takes no thread from the pool.
    let mut setup = None;
    let device = pool.in_place_scope(|scope| {
        scope.spawn(|_| setup = Some(case.load()));
        Device::open(options.device, options.ranks)
    });
    let (setup, device) = (setup.expect("the scope has waited for the grid")?, device?);
    let folder = Folder::claim(options.out, options.earlier)?;
    let mut run = Run { setup: &setup, options, folder, started, before: Counts::default() };
    pool.install(|| run.solve(device, &mut watch))
}

/// The part of every rank but the master in a run. It returns when the master calls
/// [`dismiss`](crate::solver::dismiss).
pub fn serve(ranks: Ranks, threads: Option<NonZeroUsize>) -> Result<(), RunError> {
    thread_pool(ranks, threads)?.install(|| crate::solver::serve(ranks));
    Ok(())
}

fn thread_pool(ranks: Ranks, threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool, RunError> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(ranks.default_threads(), usize::from)).build()?)
}

/// A valid case with a folder of its own.
struct Run<'a> {
    setup: &'a Setup,
    options: &'a Options<'a>,
    folder: Folder,
    started: Instant,
    /// The work of the runs that this one resumes.
    before: Counts,
}

impl<'a> Run<'a> {
    fn solve(&mut self, device: Device, watch: &mut dyn FnMut(&Iteration)) -> Result<Summary, RunError> {
        let (kind, device_name) = (device.kind(), device.name());
        let mut solver = self.prepare(device)?;
        let setup = self.seconds();
        let status = self.march(&mut solver, watch)?;
        let solve = self.seconds() - setup;

        let mut outcome = solver.finish(status)?;
        let counts = self.in_all(outcome.iterations, outcome.linear_iterations);
        (outcome.iterations, outcome.linear_iterations) = (counts.iterations, counts.linear_iterations);
        self.write_results(&outcome, counts)?;

        let seconds = Seconds { setup, solve, total: self.seconds() };
        let execution = Execution {
            ranks: self.options.ranks.count(),
            threads: rayon::current_num_threads(),
            device: kind,
            device_name,
            seconds,
        };
        let summary = Summary::new(self.setup, &outcome, execution);
        summary.write(self.folder.path())?;
        Ok(summary)
    }

    /// Earlier results go only when nothing is left that could refuse the new run.
    fn prepare(&mut self, device: Device) -> Result<Solver<'a>, RunError> {
        let Setup { grid, problem, .. } = self.setup;
        tracing::info!("{}-D grid: cells {}, blocks {}", grid.dimensions, grid.cell_count(), grid.blocks.len());
        let resume = self.options.earlier == Earlier::Resume;
        let checkpoint = if resume { checkpoint::read(self.folder.path(), self.setup)? } else { None };
        let mut solver = Solver::new(grid, problem, device)?;
        if let Some(checkpoint) = &checkpoint {
            solver.start_from(&checkpoint.field)?;
            self.before = checkpoint.counts;
            tracing::info!("resuming after iteration {}", self.before.iterations);
        } else if resume {
            tracing::info!("there is no checkpoint yet: starting afresh");
        }
        self.folder.clear(checkpoint.is_some())?;
        Ok(solver)
    }

    /// The checkpoint comes first, since a scheduler may be about to kill the job.
    fn write_results(&self, outcome: &Outcome, counts: Counts) -> Result<(), OutputError> {
        let folder = self.folder.path();
        let (saved, shown) = rayon::join(
            || match outcome.status {
                Status::Diverged => Ok(false),
                _ => checkpoint::write(folder, self.setup, &outcome.field, counts),
            },
            || {
                output::write_surface(folder, &self.setup.grid, &outcome.surface)?;
                output::write_flow(folder, self.setup, outcome)
            },
        );
        saved.and(shown)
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
