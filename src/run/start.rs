//! Where a run starts from: its own checkpoint, another run's flow, or the free stream.
//!
//! Earlier results go only when nothing is left that could refuse the new run.

use std::path::Path;

use super::{Run, RunError};
use crate::case::Setup;
use crate::output::Earlier;
use crate::output::checkpoint::{self, Before, Checkpoint, Counts, Found};
use crate::solver::{Device, Field, Solver};

impl<'a> Run<'a> {
    /// Gives a solver that is ready for its first step, and clears the folder of all that it does not carry on.
    pub(super) fn start(&mut self, device: Device, initial: Option<&Path>) -> Result<Solver<'a>, RunError> {
        let Setup { grid, problem, .. } = self.setup;
        tracing::info!("{}-D grid: cells {}, blocks {}", grid.dimensions, grid.cell_count(), grid.blocks.len());
        let resume = self.options.earlier == Earlier::Resume;
        let found = if resume { checkpoint::read(self.folder.path(), self.setup)? } else { None };
        if resume && found.is_none() {
            tracing::info!("there is no checkpoint yet: starting afresh");
        }
        let initial = initial.filter(|_| found.is_none());
        let flow = initial.map(|path| checkpoint::read_initial(path, self.setup)).transpose()?;
        let mut solver = Solver::new(grid, problem, device)?;
        match (found, initial.zip(flow)) {
            (Some(found), _) => self.resume(&mut solver, found)?,
            (None, Some((path, flow))) => self.start_from(&mut solver, path, flow)?,
            (None, None) => self.folder.clear(false)?,
        }
        Ok(solver)
    }

    fn resume(&mut self, solver: &mut Solver, Found { checkpoint, is_previous }: Found) -> Result<(), RunError> {
        solver.resume(&checkpoint.snapshot)?;
        self.before = checkpoint.counts;
        tracing::info!("resuming after iteration {}", self.before.iterations);
        self.folder.clear(true)?;
        if is_previous {
            self.folder.reinstate_previous()?;
        }
        Ok(())
    }

    /// A flow from one of the folder's own checkpoints must be on disk at every moment. So they are not removed, but
    /// replaced by the new case's checkpoint of that same flow.
    fn start_from(&self, solver: &mut Solver, path: &Path, flow: Field) -> Result<(), RunError> {
        solver.start_from(&flow)?;
        drop(flow);
        tracing::info!("starting from the flow in {}", path.display());
        let is_own = self.folder.has_as_checkpoint(path);
        self.folder.clear(is_own)?;
        if is_own {
            let first = Checkpoint { snapshot: solver.snapshot()?, counts: Counts::default() };
            checkpoint::write(self.folder.path(), self.setup, &first, Before::Discard)?;
        }
        Ok(())
    }
}
