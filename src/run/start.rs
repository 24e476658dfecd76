//! Where a run starts from: its own checkpoint, another run's flow, or the free stream.
//!
//! Earlier results go only when nothing is left that could refuse the new run.

use ndarray::Axis;
use tracing::subscriber::{NoSubscriber, with_default};

use super::{Options, Run, RunError, prepare, thread_pool};
use crate::case::{Case, Setup};
use crate::grid::Grid;
use crate::output::checkpoint::{self, Found, ResumeError};
use crate::output::{Earlier, Folder, FolderError, ForceStatistics};
use crate::runtime::{Devices, DistributedSolver, Purpose};

pub(super) fn claim(case: &Case, options: &Options) -> Result<Folder, FolderError> {
    Folder::check(options.out, case, options.earlier)?;
    Folder::claim(options.out, options.earlier)
}

/// Refuses what a run of `case` would refuse: its grid, its size, its folder or its checkpoint. It changes no result,
/// and leaves the logs to the run itself.
pub(crate) fn check(case: &Case, options: &Options) -> Result<(), RunError> {
    thread_pool(options.ranks, options.threads)?.install(|| {
        with_default(NoSubscriber::new(), || {
            let (mut setup, _) = prepare(case, options.machine())?;
            if options.out.symlink_metadata().is_ok() {
                Origin::find(case, &mut setup, &claim(case, options)?, options.earlier)?;
            }
            Ok(())
        })
    })
}

pub(super) enum Origin {
    Own(Found),
    Initial(Found),
    FreeStream,
}

impl Origin {
    /// A checkpoint may bring its own grid into `setup`.
    pub fn find(case: &Case, setup: &mut Setup, folder: &Folder, earlier: Earlier) -> Result<Self, ResumeError> {
        if earlier == Earlier::Resume {
            match checkpoint::read(folder.path(), case, setup)? {
                // What a steady solver remembers of its convergence holds only for the nodes that it had.
                Some(found) if found.is_remeshed && setup.problem.time.is_none() => return Ok(Self::Initial(found)),
                Some(found) => return Ok(Self::Own(found)),
                None => tracing::info!("there is no checkpoint yet: starting afresh"),
            }
        }
        Self::initial(case, setup)
    }

    /// Of a run that resumes nothing.
    pub fn initial(case: &Case, setup: &mut Setup) -> Result<Self, ResumeError> {
        let initial = case.initial_checkpoint().map(|path| checkpoint::read_initial(&path, case, setup));
        Ok(initial.transpose()?.map_or(Self::FreeStream, Self::Initial))
    }
}

impl<'a> Run<'a> {
    /// Gives a solver that is ready for its first step, with the tally so far, and clears the folder of all that it does
    /// not carry on.
    pub(super) fn start(
        &mut self,
        device: Devices,
        origin: Origin,
    ) -> Result<(DistributedSolver<'a>, ForceStatistics), RunError> {
        let Setup { grid, problem, .. } = self.setup;
        tracing::info!("{}-D grid: cells {}, blocks {}", grid.dimensions, grid.cell_count(), grid.blocks.len());
        let mut solver = DistributedSolver::new(grid, problem, device)?;
        match origin {
            Origin::Own(found) => return self.resume(&mut solver, found).map(|tally| (solver, tally)),
            Origin::Initial(found) => take_flow(&mut solver, grid, found)?,
            Origin::FreeStream => {}
        }
        self.folder.clear(false)?;
        Ok((solver, ForceStatistics::default()))
    }

    fn resume(&mut self, solver: &mut DistributedSolver, found: Found) -> Result<ForceStatistics, RunError> {
        let (checkpoint, is_previous) = (found.checkpoint.clone(), found.is_previous);
        found.deal(&self.setup.grid, |slab, state| solver.put(slab, state))?;
        solver.take_up(Purpose::Resume(checkpoint.controls))?;
        self.before = checkpoint.counts;
        tracing::info!("resuming after iteration {}", self.before.iterations);
        self.folder.clear(true)?;
        if is_previous {
            self.folder.reinstate_previous()?;
        }
        Ok(checkpoint.tally)
    }
}

/// Starts a solver from the flow in another run's checkpoint.
pub(super) fn take_flow(solver: &mut DistributedSolver, grid: &Grid, found: Found) -> Result<(), RunError> {
    let unknowns = solver.quantities().unknowns.len();
    tracing::info!("starting from the flow in {}", found.path.display());
    found.deal(grid, |slab, state| solver.put(slab, state.split_at(Axis(0), unknowns).0))?;
    Ok(solver.take_up(Purpose::Start)?)
}
