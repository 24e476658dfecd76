//! The iteration loop, with its history, checkpoints, time limit and interruptions.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::{Run, RunError};
use crate::output::{History, checkpoint};
use crate::solver::{Iteration, Solver, Status};

impl Run<'_> {
    /// Takes at least one step, so that there is always a result to report.
    pub(super) fn march(&self, solver: &mut Solver, watch: &mut dyn FnMut(&Iteration)) -> Result<Status, RunError> {
        let mut history = History::open(self.folder.path(), self.before.iterations)?;
        let mut saved = Instant::now();
        loop {
            let step = solver.step()?;
            let counts = self.in_all(step.iteration, step.linear_iterations);
            let step = Iteration { iteration: counts.iterations, linear_iterations: counts.linear_iterations, ..step };
            history.append(&step, counts.seconds)?;
            watch(&step);
            if let Some(status) = solver.status().or_else(|| self.reason_to_stop()) {
                return Ok(status);
            }
            if saved.elapsed().as_secs_f64() >= self.setup.settings.output.checkpoint_seconds {
                // The solve is worth more than this checkpoint, and the disk may have room by the next.
                match checkpoint::write(self.folder.path(), self.setup, &solver.snapshot()?.field, counts) {
                    Ok(true) => tracing::debug!("wrote a checkpoint after iteration {}", step.iteration),
                    Ok(false) => tracing::warn!("the flow is not finite, so no checkpoint was written"),
                    Err(error) => tracing::warn!("{error}"),
                }
                saved = Instant::now();
            }
        }
    }

    fn reason_to_stop(&self) -> Option<Status> {
        let out_of_time = self.setup.problem.limits.max_seconds.is_some_and(|limit| self.seconds() >= limit);
        let interrupted = self.options.interrupt.load(Ordering::Relaxed);
        interrupted.then_some(Status::Interrupted).or(out_of_time.then_some(Status::TimeLimit))
    }
}
