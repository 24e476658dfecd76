//! `checkpoint.h5`: the state from which a run can be resumed.

mod arrays;
mod continuity;
mod generated;
mod header;
mod identity;
mod read;
mod write;
mod xdmf;

pub(crate) use identity::Identity;
pub use read::{ResumeError, StoredCheckpoint, read, read_initial};
pub use write::write;

use super::ForceStatistics;
use crate::solver::RestartState;

/// The dataset of a block's nodes.
pub(super) const NODES: &str = "nodes";
/// The group, in a block's, of the arrays that only the solver has a use for.
const MEMORY: &str = "memory";

/// The key, among the controls, of the tally of the forces. A checkpoint need not have one.
const TALLY: &str = "tally";

/// The work that led to a state, over all the runs that resumed one another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub iterations: usize,
    pub linear_iterations: usize,
    pub seconds: f64,
}

/// What a checkpoint holds beside its arrays and its case.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub restart: RestartState,
    pub counts: Counts,
    pub statistics: ForceStatistics,
}

pub(super) fn group_name(block: usize) -> String {
    format!("block_{}", block + 1)
}

/// HDF5's own locks fail on many cluster file systems, and would stop a run whose checkpoint is open in a viewer.
///
/// From the format of HDF5 1.8 on, a file's structure has checksums, so damage to it is an error rather than a crash.
/// Without a sieve buffer, no write is put off until a dataset is dropped, where its error would be lost.
fn builder() -> hdf5::FileBuilder {
    let mut builder = hdf5::File::with_options();
    builder.with_fapl(|access| access.file_locking(false).libver_v18().sieve_buf_size(0));
    builder
}
