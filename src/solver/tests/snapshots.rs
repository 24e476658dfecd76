//! What the tests put into a solver, and take out of it, whole.

use ndarray::Array4;

use crate::solver::{Controls, Field, Purpose, Result, Solver};

/// All that a run needs to go on exactly as it would have.
///
/// While a coarser grid is being solved, each cell of the user's grid has its ancestor's values.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub field: Field,
    /// For each block, the values of `Quantities::memory`.
    pub memory: Vec<Array4<f64>>,
    pub controls: Controls,
}

impl Solver<'_> {
    /// They are laid out as the blocks of a [`Field`].
    pub(super) fn add_sources(&mut self, sources: Vec<Array4<f64>>) -> Result<()> {
        self.deal_whole(&[(&sources, self.quantities().unknowns.len())], Purpose::Sources)
    }

    pub(super) fn resume(&mut self, Snapshot { field, memory, controls }: &Snapshot) -> Result<()> {
        let parts = [self.checked(field)?, (memory, self.quantities().memory(controls).len())];
        self.deal_whole(&parts, Purpose::Resume(controls.clone()))
    }

    pub(super) fn snapshot(&mut self) -> Result<Snapshot> {
        let controls = self.freeze()?;
        let (field, memory) = self.collect(self.quantities().memory(&controls).len());
        self.release().map(|()| Snapshot { field, memory, controls })
    }
}
