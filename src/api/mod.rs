//! [`Solver`], and what it takes and gives.

mod context;
pub(crate) mod derivatives;
mod error;
mod nodes;
mod origin;
mod prepare;
mod solved;
mod solver;
mod surface;

use std::ops::ControlFlow;
use std::time::Instant;

pub use context::{Context, Machine, serve};
pub use error::RunError;
pub(crate) use origin::Origin;
pub(crate) use prepare::prepare;
pub use solved::Solved;
pub use solver::Solver;

use crate::case::Case;
use crate::solver::Iteration;

/// Solves a case once, and writes no file. `watch` sees every iteration, and can end the run as an interruption would.
///
/// A run that fails to converge is no error, so look at the summary's status.
pub fn solve(
    case: &Case,
    machine: Machine,
    watch: impl FnMut(&Iteration) -> ControlFlow<()> + Send,
) -> Result<Solved, RunError> {
    let (started, mut solver) = (Instant::now(), Solver::open(case, machine, false)?);
    solver.solve(watch)?;
    let mut solved = solver.results()?;
    solved.summary.execution.seconds.total = started.elapsed().as_secs_f64();
    Ok(solved)
}
