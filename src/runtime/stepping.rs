//! The one loop that steps a solver to its end, with its time limit and interruptions.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::error::{Result, RuntimeError};
use crate::solver::{Iteration, Status};

/// What a step has led to, on all ranks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub iteration: Iteration,
    /// Why the solver would end here.
    pub status: Option<Status>,
    /// Whether a signal has reached any rank.
    pub is_interrupted: bool,
    /// Each rank's seconds, less those of waiting for the others.
    pub busy_seconds: Vec<f64>,
}

pub trait Stepper {
    fn step(&mut self) -> Result<Step>;
}

/// What is done between the steps of a solver.
pub trait Observer<S> {
    type Error: From<RuntimeError>;

    /// Sees every step, and may interrupt the run.
    fn after_step(&mut self, solver: &mut S, step: &Step) -> std::result::Result<ControlFlow<()>, Self::Error>;

    /// Comes before every step but the first.
    fn before_next_step(&mut self, _solver: &mut S) -> std::result::Result<(), Self::Error> {
        Ok(())
    }
}

impl<S, F: FnMut(&Iteration) -> ControlFlow<()>> Observer<S> for F {
    type Error = RuntimeError;

    fn after_step(&mut self, _: &mut S, step: &Step) -> Result<ControlFlow<()>> {
        Ok(self(&step.iteration))
    }
}

/// Takes at least one step, so that there is always a result to report. The time limit counts from `started`.
pub fn step_to_end<S: Stepper, O: Observer<S>>(
    solver: &mut S,
    max_seconds: Option<f64>,
    started: Instant,
    observer: &mut O,
) -> std::result::Result<Status, O::Error> {
    loop {
        let step = solver.step()?;
        let is_interrupted = observer.after_step(solver, &step)?.is_break() || step.is_interrupted;
        let is_late = max_seconds.is_some_and(|limit| started.elapsed().as_secs_f64() >= limit);
        let stop = is_interrupted.then_some(Status::Interrupted).or(is_late.then_some(Status::TimeLimit));
        if let Some(status) = step.status.or(stop) {
            return Ok(status);
        }
        observer.before_next_step(solver)?;
    }
}

/// An interruption, if that has been asked for.
pub fn break_if_set(interrupt: &AtomicBool) -> ControlFlow<()> {
    if interrupt.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
