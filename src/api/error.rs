//! Why a call gave no result.

use crate::case::CaseError;
use crate::output::checkpoint::ResumeError;
use crate::output::{FolderError, OutputError};
use crate::runtime::RuntimeError;
use crate::solver::Status;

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
    /// A coefficient's name is not known.
    #[error("{0}")]
    BadCoefficient(String),
    /// Derivatives were asked for after a solve that ended in this way.
    #[error("there are no gradients, since the flow has not converged: its status is {}", .0.word())]
    NotConverged(Status),
    /// An adjoint or a tangent has not converged.
    #[error(
        "there are no gradients, since the {system} stalled: its residual fell {orders:.1} orders in {iterations} iterations, \
         and solver.adjoint_drop asks for {wanted}"
    )]
    LinearSolve {
        /// Which it is.
        system: String,
        /// By which its residual fell.
        orders: f64,
        /// By which it was to fall.
        wanted: f64,
        /// That it took.
        iterations: usize,
    },
}

impl RunError {
    /// Whether the cure lies in the case, the grid, the command line or the environment.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Solver(error) => error.is_bad_input(),
            other => !matches!(other, Self::Output(_) | Self::NotConverged(_) | Self::LinearSolve { .. }),
        }
    }
}
