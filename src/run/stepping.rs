//! The one loop that steps a solver to its end, with its time limit, interruptions and moves of cells.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::model::Problem;
use crate::runtime::DistributedSolver;
use crate::runtime::schedule::Balance;
use crate::solver::{Iteration, SolverError, Status};

/// What a solver's owner does between its steps.
pub(crate) trait Owner {
    type Error: From<SolverError>;

    /// Sees every step, and may interrupt the run.
    fn follow(&mut self, solver: &mut DistributedSolver, step: Iteration) -> Result<ControlFlow<()>, Self::Error>;

    /// Whether the solver has a frozen copy, so that no cells can move.
    fn is_saving(&self) -> bool {
        false
    }

    /// Comes before every step but the first.
    fn go_on(&mut self, _solver: &mut DistributedSolver) -> Result<(), Self::Error> {
        Ok(())
    }
}

impl<F: FnMut(Iteration) -> ControlFlow<()>> Owner for F {
    type Error = SolverError;

    fn follow(&mut self, _: &mut DistributedSolver, step: Iteration) -> Result<ControlFlow<()>, SolverError> {
        Ok(self(step))
    }
}

/// Takes at least one step, so that there is always a result to report. The run's set-up was `started` then.
pub(crate) fn step_to_end<O: Owner>(
    solver: &mut DistributedSolver,
    problem: &Problem,
    started: Instant,
    owner: &mut O,
) -> Result<Status, O::Error> {
    let seconds = || started.elapsed().as_secs_f64();
    let mut balance = Balance::new(solver, seconds());
    loop {
        let step = solver.step()?;
        balance.iter_mut().for_each(|balance| balance.record(solver, &step));
        let is_interrupted = owner.follow(solver, step)?.is_break() || solver.is_interrupted();
        let is_late = problem.limits.max_seconds.is_some_and(|limit| seconds() >= limit);
        let stop = is_interrupted.then_some(Status::Interrupted).or(is_late.then_some(Status::TimeLimit));
        if let Some(status) = solver.status().or(stop) {
            return Ok(status);
        }
        balance.as_mut().filter(|_| !owner.is_saving()).map_or(Ok(()), |balance| balance.adjust(solver))?;
        owner.go_on(solver)?;
    }
}

/// An interruption, if that has been asked for.
pub(crate) fn heed(interrupt: &AtomicBool) -> ControlFlow<()> {
    if interrupt.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
