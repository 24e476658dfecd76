//! What a run with files does between its steps: history, frames and periodic checkpoints.

use std::ops::ControlFlow;
use std::thread::{self, Scope};
use std::time::Instant;

use super::recorder::Recorder;
use super::saving::Saving;
use super::stepping::{Owner, heed, step_to_end};
use super::{Run, RunError};
use crate::runtime::DistributedSolver;
use crate::solver::{Iteration, Status};

/// A checkpoint is handed to its writer within this part of the time between checkpoints, or within a second if that
/// is longer, even if the solve must then wait for the disk.
const PATIENCE: f64 = 0.1;

/// A full disk does not stop the solve, which is worth more than a row or a checkpoint: there may be room later. But a
/// frame cannot wait, so one that fails ends the run, and a resumed run writes it.
struct March<'scope, 'env, 'j> {
    run: &'scope Run<'scope>,
    scope: &'scope Scope<'scope, 'env>,
    journal: &'scope mut Recorder<'j>,
    watch: &'scope mut dyn FnMut(&Iteration),
    saving: Option<Saving<'scope>>,
    /// When the last checkpoint, and the last step, began.
    saved: Instant,
    stepped: Instant,
}

impl Run<'_> {
    /// When this returns, no checkpoint is being written.
    pub(super) fn march(
        &self,
        solver: &mut DistributedSolver,
        journal: &mut Recorder,
        watch: &mut dyn FnMut(&Iteration),
    ) -> Result<Status, RunError> {
        thread::scope(|scope| {
            let now = Instant::now();
            let mut march = March { run: self, scope, journal, watch, saving: None, saved: now, stepped: now };
            let status = step_to_end(solver, &self.setup.problem, self.started, &mut march)?;
            if let Some(mut saving) = march.saving {
                // Any other ending has a newer checkpoint to write.
                if status == Status::Diverged {
                    saving.feed_all(solver)?;
                }
                saving.wait_and_warn();
            }
            Ok(status)
        })
    }

    /// Whether the run resumed from the answer itself, or at its end. Its first step then did no work, and is no
    /// iteration.
    fn had_ended(&self, step: &Iteration, status: Option<Status>) -> bool {
        let is_idle = step.iteration == 1 && step.linear_iterations == 0;
        step.iteration == 0 || (self.before.iterations > 0 && is_idle && status == Some(Status::Converged))
    }
}

impl Owner for March<'_, '_, '_> {
    type Error = RunError;

    fn follow(&mut self, solver: &mut DistributedSolver, step: Iteration) -> Result<ControlFlow<()>, RunError> {
        let is_idle = self.run.had_ended(&step, solver.status());
        let step = self.journal.follow(step, is_idle);
        if !is_idle {
            (self.watch)(&step);
        }
        if let Some(moment) = step.moment.filter(|at| at.is_frame && solver.status() != Some(Status::Diverged)) {
            self.saving.as_mut().map_or(Ok(()), |saving| saving.feed_all(solver))?;
            self.journal.write_frame(solver, moment.time)?;
        }
        self.journal.refresh();
        self.saving.take_if(|saving| saving.has_ended()).into_iter().for_each(Saving::wait_and_warn);
        Ok(heed(self.run.options.interrupt))
    }

    fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    fn go_on(&mut self, solver: &mut DistributedSolver) -> Result<(), RunError> {
        let interval = self.run.setup.settings.output.checkpoint_seconds;
        let age_after_next_step = (self.saved.elapsed() + self.stepped.elapsed()).as_secs_f64();
        match &mut self.saving {
            Some(saving) if age_after_next_step > (PATIENCE * interval).max(1.0) => saving.feed_all(solver)?,
            Some(saving) => saving.feed(solver)?,
            // A checkpoint that is ahead of the history would leave a gap in it. A new one is first fed after the next
            // step, during which a GPU copies its state to the host.
            None if self.saved.elapsed().as_secs_f64() >= interval && self.journal.catch_up() => {
                self.saved = Instant::now();
                self.saving = Some(self.run.save(self.scope, solver, self.journal)?);
            }
            None => {}
        }
        self.stepped = Instant::now();
        Ok(())
    }
}
