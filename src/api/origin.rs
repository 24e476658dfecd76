//! The flow that a solver starts from.

use ndarray::Axis;

use super::error::RunError;
use crate::case::{Case, Setup};
use crate::output::checkpoint::{self, Checkpoint, ResumeError, StoredCheckpoint};
use crate::runtime::{DistributedSolver, Purpose};

pub(crate) enum Origin {
    /// A checkpoint of the same run.
    Resume(StoredCheckpoint),
    /// The flow in another run's.
    Initial(StoredCheckpoint),
    FreeStream,
}

impl Origin {
    /// Of a run that resumes nothing. A checkpoint may bring its own grid into `setup`.
    pub fn initial(case: &Case, setup: &mut Setup) -> Result<Self, ResumeError> {
        let initial = case.initial_checkpoint().map(|path| checkpoint::read_initial(&path, case, setup));
        Ok(initial.transpose()?.map_or(Self::FreeStream, Self::Initial))
    }

    /// Gives the solver this flow. A run that resumes also gets the rest of its checkpoint.
    pub fn load(self, solver: &mut DistributedSolver) -> Result<Option<Checkpoint>, RunError> {
        let (found, resumed) = match self {
            Self::FreeStream => return Ok(None),
            Self::Initial(found) => (found, None),
            Self::Resume(found) => {
                let checkpoint = found.checkpoint.clone();
                (found, Some(checkpoint))
            }
        };
        let (grid, unknowns, mut put) = (solver.grid().clone(), solver.quantities().unknowns.len(), Ok(()));
        match &resumed {
            Some(checkpoint) => tracing::info!("resuming after iteration {}", checkpoint.counts.iterations),
            None => tracing::info!("starting from the flow in {}", found.path.display()),
        }
        found.scatter(&grid, |slab, state| {
            let state = if resumed.is_some() { state } else { state.split_at(Axis(0), unknowns).0 };
            put = std::mem::replace(&mut put, Ok(())).and_then(|()| solver.put(slab, state));
        })?;
        put?;
        solver.load(
            resumed.as_ref().map_or(Purpose::Start, |checkpoint| Purpose::Resume(checkpoint.restart.clone().into())),
        )?;
        Ok(resumed)
    }
}
