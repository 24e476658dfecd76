//! The iteration loop, with its frames, periodic checkpoints, time limit and interruptions.

use std::sync::atomic::Ordering;
use std::thread;
use std::time::Instant;

use super::journal::Journal;
use super::saving::Saving;
use super::{Run, RunError};
use crate::case::Problem;
use crate::schedule::Balance;
use crate::solver::{Iteration, Solver, Status};

/// A checkpoint is handed to its writer within this part of the time between checkpoints, or within a second if that
/// is longer, even if the solve must then wait for the disk.
const PATIENCE: f64 = 0.1;

impl Run<'_> {
    /// Takes at least one step, so that there is always a result to report. When it returns, no checkpoint is being
    /// written.
    ///
    /// A full disk does not stop the solve, which is worth more than a row or a checkpoint: there may be room later.
    /// But a frame cannot wait, so one that fails ends the run, and a resumed run writes it.
    pub(super) fn march(
        &self,
        solver: &mut Solver,
        journal: &mut Journal,
        watch: &mut dyn FnMut(&Iteration),
    ) -> Result<Status, RunError> {
        let interval = self.setup.settings.output.checkpoint_seconds;
        let mut balance = Balance::new(solver, self.seconds());
        thread::scope(|scope| {
            let mut saving: Option<Saving> = None;
            let mut saved = Instant::now();
            loop {
                let stepped = Instant::now();
                let step = solver.step()?;
                balance.iter_mut().for_each(|balance| balance.record(solver, &step));
                let is_idle = self.had_ended(&step, solver.status());
                let step = journal.follow(step, is_idle);
                if !is_idle {
                    watch(&step);
                }
                if let Some(moment) = step.moment.filter(|at| at.is_frame && solver.status() != Some(Status::Diverged))
                {
                    saving.as_mut().map_or(Ok(()), |saving| saving.feed_all(solver))?;
                    journal.write_frame(solver, moment.time)?;
                }
                journal.refresh();
                let is_interrupted = self.options.interrupt.load(Ordering::Relaxed) || solver.is_interrupted();
                if let Some(status) =
                    solver.status().or(reason_to_stop(&self.setup.problem, self.seconds(), is_interrupted))
                {
                    if let Some(mut saving) = saving {
                        // Any other ending has a newer checkpoint to write.
                        if status == Status::Diverged {
                            saving.feed_all(solver)?;
                        }
                        saving.wait_and_warn();
                    }
                    return Ok(status);
                }
                saving.take_if(|saving| saving.has_ended()).into_iter().for_each(Saving::wait_and_warn);
                balance.as_mut().filter(|_| saving.is_none()).map_or(Ok(()), |balance| balance.adjust(solver))?;
                let age_after_next_step = (saved.elapsed() + stepped.elapsed()).as_secs_f64();
                match &mut saving {
                    Some(saving) if age_after_next_step > (PATIENCE * interval).max(1.0) => saving.feed_all(solver)?,
                    Some(saving) => saving.feed(solver)?,
                    // A checkpoint that is ahead of the history would leave a gap in it. A new one is first fed after
                    // the next step, during which a GPU copies its state to the host.
                    None if saved.elapsed().as_secs_f64() >= interval && journal.catch_up() => {
                        saved = Instant::now();
                        saving = Some(self.save(scope, solver, journal)?);
                    }
                    None => {}
                }
            }
        })
    }

    /// Whether the run resumed from the answer itself, or at its end. Its first step then did no work, and is no
    /// iteration.
    fn had_ended(&self, step: &Iteration, status: Option<Status>) -> bool {
        let is_idle = step.iteration == 1 && step.linear_iterations == 0;
        step.iteration == 0 || (self.before.iterations > 0 && is_idle && status == Some(Status::Converged))
    }
}

/// Other than the solver's own, after so many seconds.
pub(super) fn reason_to_stop(problem: &Problem, seconds: f64, is_interrupted: bool) -> Option<Status> {
    let is_late = problem.limits.max_seconds.is_some_and(|limit| seconds >= limit);
    is_interrupted.then_some(Status::Interrupted).or(is_late.then_some(Status::TimeLimit))
}
