//! What a run with files does between its steps: history, frames and periodic checkpoints.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::thread::{self, Scope};
use std::time::Instant;

use super::recorder::Recorder;
use super::saving::Saving;
use crate::api::{RunError, Solver};
use crate::runtime::{Observer, Step, break_if_set};
use crate::solver::{Iteration, Status};

/// A checkpoint is handed to its writer within this part of the time between checkpoints, or within a second if that
/// is longer, even if the solve must then wait for the disk.
const LONGEST_SAVE: f64 = 0.1;

/// A full disk does not stop the solve, which is worth more than a row or a checkpoint: there may be room later. But a
/// frame cannot wait, so one that fails ends the run, and a resumed run writes it.
struct March<'scope, 'env, 'r> {
    scope: &'scope Scope<'scope, 'env>,
    recorder: &'scope mut Recorder<'r>,
    interrupt: &'scope AtomicBool,
    watch: &'scope mut dyn FnMut(&Iteration),
    saving: Option<Saving<'scope>>,
    /// When the last checkpoint, and the last step, began.
    saved: Instant,
    stepped: Instant,
}

/// When this returns, no checkpoint is being written.
pub(super) fn march(
    solver: &mut Solver,
    recorder: &mut Recorder,
    interrupt: &AtomicBool,
    watch: &mut dyn FnMut(&Iteration),
) -> Result<Status, RunError> {
    thread::scope(|scope| {
        let now = Instant::now();
        let mut march = March { scope, recorder, interrupt, watch, saving: None, saved: now, stepped: now };
        let status = solver.advance(&mut march)?;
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

impl Observer<Solver> for March<'_, '_, '_> {
    type Error = RunError;

    fn after_step(
        &mut self,
        solver: &mut Solver,
        Step { iteration, status, .. }: &Step,
    ) -> Result<ControlFlow<()>, RunError> {
        if self.recorder.add(iteration, solver.counts().seconds) {
            (self.watch)(iteration);
        }
        if let Some(step) =
            iteration.time_step.as_ref().filter(|step| step.is_frame && *status != Some(Status::Diverged))
        {
            self.saving.as_mut().map_or(Ok(()), |saving| saving.feed_all(solver))?;
            self.recorder.write_frame(solver, step.time)?;
        }
        self.recorder.refresh();
        self.saving.take_if(|saving| saving.has_ended()).into_iter().for_each(Saving::wait_and_warn);
        Ok(break_if_set(self.interrupt))
    }

    fn before_next_step(&mut self, solver: &mut Solver) -> Result<(), RunError> {
        let (folder, setup) = (self.recorder.folder, self.recorder.setup);
        let interval = setup.settings.output.checkpoint_seconds;
        let age_after_next_step = (self.saved.elapsed() + self.stepped.elapsed()).as_secs_f64();
        match &mut self.saving {
            Some(saving) if age_after_next_step > (LONGEST_SAVE * interval).max(1.0) => saving.feed_all(solver)?,
            Some(saving) => saving.feed(solver)?,
            // A checkpoint that is ahead of the history would leave a gap in it. A new one is first fed after the next
            // step, during which a GPU copies its state to the host.
            None if self.saved.elapsed().as_secs_f64() >= interval && self.recorder.catch_up() => {
                self.saved = Instant::now();
                self.saving = Some(Saving::begin(self.scope, folder, setup, solver)?);
            }
            None => {}
        }
        self.stepped = Instant::now();
        Ok(())
    }
}
