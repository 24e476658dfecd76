//! Why a call gave no result.

use crate::case::CaseError;
use crate::output::checkpoint::ResumeError;
use crate::output::{FolderError, OutputError};
use crate::runtime::RuntimeError;

/// Why a call gave no result. A solve that does not converge is no error: it ends with a [`Status`](crate::Status).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The case, its grid, or new conditions or nodes are not valid.
    #[error(transparent)]
    Case(#[from] CaseError),
    /// The results folder cannot be used.
    #[error(transparent)]
    Folder(#[from] FolderError),
    /// A checkpoint is damaged, or belongs to another case.
    #[error(transparent)]
    Resume(#[from] ResumeError),
    /// A device, a rank or the memory has failed.
    #[error(transparent)]
    Solver(#[from] RuntimeError),
    /// A result could not be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// Results were asked for before a solve.
    #[error("there are no results: the solver has not solved its present conditions and nodes")]
    NotSolved,
}

impl RunError {
    /// Whether the cure lies in the case, the grid, the command line or the environment.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Solver(error) => error.is_bad_input(),
            other => !matches!(other, Self::Output(_)),
        }
    }
}
