//! What the tests put into a solver, and take out of it, whole.

use ndarray::Array4;

use crate::runtime::{DistributedSolver, Field, Purpose};
use crate::solver::RestartState;

type Result<T> = std::result::Result<T, crate::runtime::RuntimeError>;

/// All that a run needs to go on exactly as it would have.
///
/// While a coarser grid is being solved, each cell of the user's grid has its ancestor's values.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedRun {
    pub field: Field,
    /// For each block, the values of `Quantities::memory`.
    pub memory: Vec<Array4<f64>>,
    pub controls: RestartState,
}

impl DistributedSolver {
    /// They are laid out as the blocks of a [`Field`].
    pub(super) fn add_sources(&mut self, sources: Vec<Array4<f64>>) -> Result<()> {
        self.scatter_whole(&[(&sources, self.quantities().unknowns.len())], Purpose::Sources)
    }

    pub(super) fn resume(&mut self, SavedRun { field, memory, controls }: &SavedRun) -> Result<()> {
        let parts = [self.checked(field)?, (memory, self.quantities().memory(controls).len())];
        self.scatter_whole(&parts, Purpose::Resume(controls.clone().into()))
    }

    pub(super) fn save_run(&mut self) -> Result<SavedRun> {
        let controls = self.snapshot()?;
        self.await_snapshot()?;
        let (field, memory) = self.collect(self.quantities().memory(&controls).len());
        self.release().map(|()| SavedRun { field, memory, controls })
    }
}
