//! The solver, for steady flows and for flows in time.
//!
//! A steady run solves on a sequence of ever finer grids with damped defect correction, and finishes on the user's grid with
//! Newton's method and flexible GMRES. Both stages share one preconditioner: a cycle of aggregation multigrid, smoothed
//! along lines. A run in time takes explicit steps, or implicit ones with that same Newton's method.
//!
//! [`DistributedSolver`] lives on the master. It turns each call into an order that every rank, itself included, carries out on
//! its own share of the grid.

pub(crate) mod clock;
pub(crate) mod config;
pub(crate) mod diagnostics;
pub(crate) mod discretisation;
pub(crate) mod driver;
pub(crate) mod equations;
pub(crate) mod exit;
pub(crate) mod initial;
pub(crate) mod linear;
pub(crate) mod nonlinear;
pub(crate) mod quantities;
pub(crate) mod restart;
pub(crate) mod results;
pub(crate) mod scales;
pub(crate) mod steady;
pub(crate) mod unsteady;

pub(crate) use discretisation::separation::LARGE_SEPARATION;
pub use quantities::Quantities;
pub use restart::RestartState;
pub use results::{Coefficients, Iteration, LiftPeak, Outcome, Stage, Status, TimeStepInfo, WallFace, WorstCell};

pub use crate::partition::Slab;

/// The most cells that one device solves for. The 49 entries of each one's block in Menter's model have 32-bit indices.
pub const MAX_CELLS: usize = 87_000_000;

/// Why the solver could not go on. A run that diverges or stalls is no error: it ends with a [`Status`].
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("a GPU was asked for, and none can be used: {0}")]
    NoGpu(String),
    #[error("a rank would have {0} cells, and the limit is {MAX_CELLS}: use more ranks")]
    TooLarge(usize),
    #[error("{0}")]
    Memory(crate::runtime::Shortage),
    #[error("the starting field has other unknowns or other blocks than the case")]
    ForeignField,
    #[error("the formulas of [initial] give no finite velocity, or no positive pressure and temperature, at {0:?}")]
    NoGas([f64; 3]),
    /// From one of several devices of this process.
    #[error("{0}")]
    Rank(String),
    #[error(transparent)]
    Device(#[from] fulmar_kernels::Error),
}

pub(crate) type Result<T> = std::result::Result<T, SolverError>;
