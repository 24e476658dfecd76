//! `checkpoint.h5`: the state from which a run can be resumed.

mod identity;
mod read;
mod write;

pub use read::{ResumeError, read};
pub use write::write;

use crate::solver::Field;

/// Raised whenever a reader of the last version would misread the file.
const FORMAT_VERSION: u32 = 1;

/// The dataset of a block's nodes.
pub(super) const NODES: &str = "nodes";

/// The work that led to a state, over all the runs that resumed one another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub iterations: usize,
    pub linear_iterations: usize,
    pub seconds: f64,
}

/// What a checkpoint gives back.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub field: Field,
    pub counts: Counts,
}

pub(super) fn group_name(block: usize) -> String {
    format!("block_{}", block + 1)
}

/// HDF5's own locks fail on many cluster file systems, and would stop a run whose checkpoint is open in a viewer.
fn unlocked() -> hdf5::FileBuilder {
    let mut builder = hdf5::File::with_options();
    builder.with_fapl(|access| access.file_locking(false));
    builder
}
