//! The iteration loop, with its history, periodic checkpoints, time limit and interruptions.

use std::sync::atomic::Ordering;
use std::thread::{self, ScopedJoinHandle};
use std::time::Instant;

use super::{Run, RunError};
use crate::output::checkpoint::{self, Before, Checkpoint, Counts};
use crate::output::{History, OutputError};
use crate::solver::{Iteration, Solver, Status};

impl Run<'_> {
    /// Takes at least one step, so that there is always a result to report. When it returns, no checkpoint is being
    /// written.
    ///
    /// A full disk does not stop the solve, which is worth more than a row or a checkpoint: there may be room later.
    pub(super) fn march(
        &self,
        solver: &mut Solver,
        history: &mut History,
        watch: &mut dyn FnMut(&Iteration),
    ) -> Result<(Status, Counts), RunError> {
        thread::scope(|scope| {
            let mut writer: Option<ScopedJoinHandle<_>> = None;
            let mut saved = Instant::now();
            loop {
                let step = solver.step()?;
                if self.had_converged(&step, solver.status()) {
                    return Ok((Status::Converged, self.in_all(0, 0)));
                }
                let counts = self.in_all(step.iteration, step.linear_iterations);
                let step =
                    Iteration { iteration: counts.iterations, linear_iterations: counts.linear_iterations, ..step };
                history.append(&step, counts.seconds);
                watch(&step);
                if let Some(status) = solver.status().or_else(|| self.reason_to_stop()) {
                    return Ok((status, counts));
                }
                let is_due = saved.elapsed().as_secs_f64() >= self.setup.settings.output.checkpoint_seconds;
                // A checkpoint that is ahead of the history would leave a gap in it.
                if is_due && history.is_written() && writer.as_ref().is_none_or(ScopedJoinHandle::is_finished) {
                    let checkpoint = Checkpoint { snapshot: solver.snapshot()?, counts };
                    writer = Some(scope.spawn(move || {
                        self.save(&checkpoint).unwrap_or_else(|error| tracing::warn!("{error}"));
                    }));
                    saved = Instant::now();
                }
            }
        })
    }

    pub(super) fn save(&self, checkpoint: &Checkpoint) -> Result<(), OutputError> {
        checkpoint::write(self.folder.path(), self.setup, checkpoint, Before::Keep)
    }

    /// Whether the run resumed from the answer itself. Its first step then did no work, and is no iteration.
    fn had_converged(&self, step: &Iteration, status: Option<Status>) -> bool {
        let is_idle = step.iteration == 1 && step.linear_iterations == 0;
        self.before.iterations > 0 && is_idle && status == Some(Status::Converged)
    }

    fn reason_to_stop(&self) -> Option<Status> {
        let out_of_time = self.setup.problem.limits.max_seconds.is_some_and(|limit| self.seconds() >= limit);
        let interrupted = self.options.interrupt.load(Ordering::Relaxed);
        interrupted.then_some(Status::Interrupted).or(out_of_time.then_some(Status::TimeLimit))
    }
}
