//! The numerical method, as one rank carries it out. All ranks make the same calls together.
//!
//! A steady run sequences ever finer grids with damped defect correction, and finishes on the user's grid with the
//! Newton-Krylov method; both are pseudo-transient continuation. They share one preconditioner: a cycle of aggregation
//! multigrid, smoothed by line Gauss-Seidel. A run in time takes explicit Runge-Kutta steps, or BDF2 steps that the same
//! Newton-Krylov method solves.

mod adjoint;
mod boundary;
mod clock;
mod config;
mod diagnostics;
pub(crate) mod discretisation;
mod driver;
mod equations;
mod error;
pub(crate) mod exit;
mod initial;
pub(crate) mod linear;
pub(crate) mod nonlinear;
mod quantities;
pub(crate) mod restart;
mod results;
pub(crate) mod scales;
mod steady;
mod unsteady;

use fulmar_kernels::Device;

use crate::exchange::Comm;
use crate::partition::{GlobalTopology, Hierarchy, Nodes};
pub(crate) use adjoint::{ConditionDerivatives, DerivativeRequest, Functional, Perturbation};
pub(crate) use config::SolverConfig;
pub(crate) use discretisation::LARGE_SEPARATION;
pub(crate) use driver::{Driver, RankResults};
pub use error::SolverError;
pub use quantities::Quantities;
pub use restart::RestartState;
pub use results::{
    Coefficients, Iteration, LiftPeak, Outcome, Stage, Status, TimeStepInfo, WallFace, WallIntegrals, WorstCell,
};

pub use crate::partition::Slab;

/// The most cells that one device solves for. The entries of all their diagonal blocks must have 32-bit indices.
pub fn max_cells(unknowns: usize) -> usize {
    (u32::MAX as usize / unknowns.pow(2)).min(87_000_000)
}

/// Sets up this rank's part of a run.
pub(crate) fn driver(
    device: &Device,
    comm: Comm,
    config: SolverConfig,
    topology: GlobalTopology,
    nodes: Nodes,
) -> error::Result<Box<dyn Driver>> {
    let hierarchy = Hierarchy::new(topology, comm.rank(), config.scales.equations.scheme.ghosts());
    Ok(match config.time {
        Some(_) => Box::new(unsteady::Unsteady::new(device, comm, config, hierarchy, nodes)?),
        None => Box::new(steady::Steady::new(device, comm, config, hierarchy, nodes)?),
    })
}
