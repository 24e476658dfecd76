//! A checkpoint on its way from the ranks to the disk.
//!
//! Only the thread that steps the solver may talk to other ranks. So it fetches the slabs of their snapshot between
//! steps, and hands them through a short queue to a thread that writes them.

use std::panic;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::{Scope, ScopedJoinHandle};

use ndarray::Array4;

use crate::api::Solver;
use crate::case::Setup;
use crate::output::{self, Folder, OutputError, checkpoint};
use crate::runtime::RuntimeError;
use crate::solver::Slab;
use crate::warnings::inheriting;

/// The slabs that may wait for the disk.
const QUEUE: usize = 6;

pub(super) struct Saving<'a> {
    /// Those that are still to be fetched.
    slabs: Box<dyn Iterator<Item = Slab> + 'a>,
    /// One that the queue had no room for.
    waiting: Option<Array4<f64>>,
    /// Until the writer needs no more.
    queue: Option<SyncSender<Array4<f64>>>,
    writer: ScopedJoinHandle<'a, Result<(), OutputError>>,
}

impl<'a> Saving<'a> {
    /// Takes a snapshot of the solver, and starts its writer.
    pub fn begin(
        scope: &'a Scope<'a, '_>,
        folder: &'a Folder,
        setup: &'a Setup,
        solver: &mut Solver,
    ) -> Result<Self, RuntimeError> {
        let (checkpoint, folder) = (solver.checkpoint()?, folder.path());
        let (queue, state) = mpsc::sync_channel(QUEUE);
        let writer = scope.spawn(inheriting(move || checkpoint::write(folder, setup, &checkpoint, state.into_iter())));
        Ok(Self { slabs: Box::new(output::slabs(&setup.grid)), waiting: None, queue: Some(queue), writer })
    }

    /// Hands over slabs for as long as the queue has room.
    pub fn feed(&mut self, solver: &mut Solver) -> Result<(), RuntimeError> {
        self.feed_by(solver, SyncSender::try_send)
    }

    /// Hands over all the slabs that are left, as fast as the writer takes them.
    pub fn feed_all(&mut self, solver: &mut Solver) -> Result<(), RuntimeError> {
        self.feed_by(solver, |queue, values| Ok(queue.send(values)?))
    }

    pub fn has_ended(&self) -> bool {
        self.queue.is_none() && self.writer.is_finished()
    }

    /// Waits for the writer. If it has not been given every slab, the checkpoint is withdrawn.
    pub fn wait(self) -> Result<(), OutputError> {
        drop(self.queue);
        self.writer.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    pub fn wait_and_warn(self) {
        self.wait().unwrap_or_else(|error| tracing::warn!("{error}"));
    }

    fn feed_by(
        &mut self,
        solver: &mut Solver,
        send: impl Fn(&SyncSender<Array4<f64>>, Array4<f64>) -> Result<(), TrySendError<Array4<f64>>>,
    ) -> Result<(), RuntimeError> {
        let Some(queue) = &self.queue else { return Ok(()) };
        solver.flow.await_snapshot()?;
        while let Some(values) = self.waiting.take().or_else(|| Some(solver.flow.fetch(&self.slabs.next()?))) {
            match send(queue, values) {
                Ok(()) => {}
                Err(TrySendError::Full(values)) => {
                    self.waiting = Some(values);
                    return Ok(());
                }
                // The writer has failed, and tells why when it is waited for.
                Err(TrySendError::Disconnected(_)) => break,
            }
        }
        self.queue = None;
        solver.flow.release()
    }
}
