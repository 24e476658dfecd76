//! The steady solver.
//!
//! It solves on a sequence of ever finer grids with damped defect correction, and finishes on the user's grid with
//! Newton's method and flexible GMRES. Both stages share one preconditioner: a cycle of aggregation multigrid, smoothed
//! along lines.

mod defect_correction;
mod device;
mod discretisation;
mod forces;
mod gmres;
mod multigrid;
mod newton;
mod progress;
mod report;
mod results;
mod scales;
mod steady;
#[cfg(test)]
mod tests;

pub use device::{Device, DeviceChoice};
pub use results::{Coefficients, Field, Iteration, Outcome, Stage, Status, WallFace, WorstCell};
pub use steady::Solver;

/// The most cells that one device solves for. Its tables hold 32-bit indices.
pub const MAX_CELLS: usize = 100_000_000;

/// Why the solver could not go on. A run that diverges or stalls is no error: it ends with a [`Status`].
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("a GPU was asked for, and none can be used: {0}")]
    NoGpu(#[from] fulmar_kernels::Absence),
    #[error("the grid has {0} cells, and the limit is {MAX_CELLS}")]
    TooLarge(usize),
    #[error("the starting field has other unknowns or other blocks than the case")]
    ForeignField,
    #[error(transparent)]
    Device(#[from] fulmar_kernels::Error),
}

type Result<T> = std::result::Result<T, SolverError>;
