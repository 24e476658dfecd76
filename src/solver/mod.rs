//! The solver, for steady flows and for flows in time.
//!
//! A steady run solves on a sequence of ever finer grids with damped defect correction, and finishes on the user's grid with
//! Newton's method and flexible GMRES. Both stages share one preconditioner: a cycle of aggregation multigrid, smoothed
//! along lines. A run in time takes explicit steps, or implicit ones with that same Newton's method.
//!
//! [`Solver`] lives on the master. It turns each call into an order that every rank, itself included, carries out on
//! its own share of the grid.

mod attempt;
mod cgroup;
mod clock;
mod continuation;
mod controls;
mod course;
mod crew;
mod defect_correction;
mod device;
mod discretisation;
mod equations;
mod exit;
mod forces;
mod gmres;
mod hand;
mod initial;
mod integrator;
mod lone;
mod master;
mod memory;
mod multigrid;
mod newton;
mod orders;
mod probes;
mod progress;
mod quantities;
mod report;
mod results;
mod scales;
mod separation;
mod setting;
mod shelf;
mod steady;
mod stream;
mod surveyor;
#[cfg(test)]
mod tests;
mod trim;
mod unsteady;
mod vortex;
mod walls;
mod whole;

pub use controls::Controls;
pub(crate) use crew::Member;
pub(crate) use device::open_gpu;
pub use device::{Device, DeviceChoice, GpuLimits};
pub use hand::{dismiss, serve};
pub(crate) use lone::residual_of;
pub use master::Solver;
pub(crate) use memory::Bytes;
pub use memory::{Need, Room, Shortage};
pub use orders::Purpose;
pub(crate) use orders::{Order, Reply};
pub use quantities::Quantities;
pub use results::{Coefficients, Iteration, LiftPeak, Moment, Outcome, Stage, Status, WallFace, WorstCell};
pub(crate) use separation::LARGE_SEPARATION;
pub(crate) use surveyor::{SolvedPoint, Surveyor};
pub use whole::{Field, Solution};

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
    Memory(Shortage),
    #[error("the starting field has other unknowns or other blocks than the case")]
    ForeignField,
    #[error("the formulas of [initial] give no finite velocity, or no positive pressure and temperature, at {0:?}")]
    NoGas([f64; 3]),
    /// From one of several devices of this process.
    #[error("{0}")]
    Crew(String),
    #[error(transparent)]
    Device(#[from] fulmar_kernels::Error),
}

type Result<T> = std::result::Result<T, SolverError>;
