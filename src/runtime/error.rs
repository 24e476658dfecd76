//! Why the ranks could not go on.

use std::io;

use super::environment::BadVariable;
use super::memory::Shortage;
use crate::solver::SolverError;

/// A run that diverges or stalls is no error: it ends with a [`Status`](crate::Status).
#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error("a GPU was asked for, and none can be used: {0}")]
    NoGpu(String),
    #[error("a rank would have {0} cells, and the limit is {1}: use more ranks")]
    TooLarge(usize, usize),
    #[error("{0}")]
    Memory(Shortage),
    #[error("{0}")]
    Environment(String),
    #[error("cannot read the grid back from its temporary file: {0}")]
    Grid(#[from] io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// From one of several ranks that are threads of this process.
    #[error("{0}")]
    Rank(String),
    #[error(transparent)]
    Solver(#[from] SolverError),
}

impl RuntimeError {
    /// Whether the cure lies in the case or the environment.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Memory(_) | Self::Environment(_) | Self::Solver(SolverError::NoGas(_)))
    }
}

impl From<BadVariable> for RuntimeError {
    fn from(bad: BadVariable) -> Self {
        Self::Environment(bad.to_string())
    }
}

impl From<fulmar_kernels::Error> for RuntimeError {
    fn from(error: fulmar_kernels::Error) -> Self {
        Self::Solver(error.into())
    }
}

pub type Result<T> = std::result::Result<T, RuntimeError>;
