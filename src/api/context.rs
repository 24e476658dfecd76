//! Where a job runs: its devices and ranks, its threads, and its list of warnings.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::error::RunError;
use crate::exchange::{self, Comm};
use crate::runtime::{self, DeviceChoice, GpuLimits, RuntimeError};
use crate::warnings::{Warnings, inheriting};

/// Where to solve. By default: in this process, on whatever devices suit the case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Machine {
    /// The CPU, a GPU or both.
    pub device: DeviceChoice,
    /// How much of each GPU may be taken.
    pub gpu: GpuLimits,
    /// This process alone, or the ranks of a [`Job`](crate::Job) whose rank 0 this is. The others must [`serve`].
    pub ranks: Comm,
    /// By default, this rank's share of the cores that it may use.
    pub threads: Option<NonZeroUsize>,
}

/// A job's threads and its list of warnings.
#[derive(Clone)]
pub struct Context {
    pool: Arc<ThreadPool>,
    pub warnings: Warnings,
}

impl Context {
    pub fn new(machine: Machine) -> Result<Self, RunError> {
        Self::with_pool(Warnings::new(), machine.threads.map_or(machine.ranks.default_threads(), usize::from))
    }

    /// For a part of the same job, on threads of its own.
    pub fn with_threads(&self, threads: usize) -> Result<Self, RunError> {
        Self::with_pool(self.warnings.clone(), threads)
    }

    fn with_pool(warnings: Warnings, threads: usize) -> Result<Self, RunError> {
        let spawn = |worker: ThreadBuilder| thread::Builder::new().spawn(inheriting(|| worker.run())).map(drop);
        let pool = warnings.during(|| ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build());
        Ok(Self { pool: Arc::new(pool.map_err(RuntimeError::from)?), warnings })
    }

    /// Does work on its threads. The failure of a rank that is another thread of this process comes back as an error.
    pub fn run<T: Send, E: Send + From<RuntimeError>>(
        &self,
        work: impl FnOnce() -> Result<T, E> + Send,
    ) -> Result<T, E> {
        self.pool.install(|| exchange::catch_abort(work)).map_err(RuntimeError::Rank)?
    }
}

/// The part of every rank of a job but rank 0. It returns the number with which rank 0 calls
/// [`shut_down`](crate::shut_down). Setting `interrupt` ends the present solve on all ranks.
pub fn serve(ranks: Comm, threads: Option<NonZeroUsize>, interrupt: Arc<AtomicBool>) -> Result<u8, RunError> {
    Context::new(Machine { ranks, threads, ..Machine::default() })?.run(|| Ok(runtime::serve(ranks, None, interrupt)))
}
