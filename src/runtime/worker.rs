//! One rank: its device, its part of the solver, and its copy of a field on the way to or from the master.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use fulmar_kernels::{Device, Transport};
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::staging::StagingBuffer;
use super::stepping::{Step, Stepper};
use crate::exchange::{self, Comm};
use crate::partition::{GlobalTopology, Nodes};
use crate::solver::{self, Driver, RankResults, RestartState, SolverConfig, SolverError, Status};

pub struct Worker {
    pub comm: Comm,
    pub device: Option<Device>,
    /// The bytes of its GPU that the next solver must stream its fields through, if it must.
    pub memory_limit: Option<u64>,
    /// Set by a signal.
    pub interrupt: Arc<AtomicBool>,
    driver: Option<Box<dyn Driver>>,
    staging: StagingBuffer,
    /// That of the last solver, while its values move to their new ranks.
    former_staging: Option<StagingBuffer>,
    /// Brings a snapshot from the device to the staging buffer.
    download: Option<JoinHandle<std::result::Result<Vec<f64>, SolverError>>>,
}

/// What the values that have been scattered to the ranks are for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Purpose {
    /// What a unit volume gains in the balance of each unknown, in the unknowns' units and the grid's length.
    Sources,
    /// Unknowns to start from on the user's grid, instead of from the free stream on the coarsest.
    Start,
    /// A snapshot of the same case. With the same ranks and devices, the run takes the same steps from there.
    Resume(Box<RestartState>),
}

impl Worker {
    pub fn new(comm: Comm, device: Option<Device>) -> Self {
        let (memory_limit, interrupt, driver, staging, former_staging, download) = Default::default();
        Self { comm, device, memory_limit, interrupt, driver, staging, former_staging, download }
    }

    pub fn device(&self) -> &Device {
        self.device.as_ref().expect("a device is open")
    }

    pub fn driver(&mut self) -> &mut dyn Driver {
        self.driver.as_deref_mut().expect("a solver has been set up")
    }

    /// Replaces the solver. The last one's snapshot can be [read](Self::staged) until values are [loaded](Self::load).
    pub fn set_up(&mut self, config: SolverConfig, topology: GlobalTopology, nodes: Nodes) -> Result<()> {
        self.finish_download()?;
        let within = |bytes| self.device().within(bytes as usize, !config.is_implicit());
        let device = self.memory_limit.map_or_else(|| Ok(self.device().clone()), within)?;
        // The last solver's memory goes first.
        self.former_staging = self.driver.take().map(|_| std::mem::take(&mut self.staging));
        self.former_staging.take_if(|former| former.values.is_empty());
        let driver = self.driver.insert(solver::driver(&device, self.comm, config, topology, nodes)?);
        self.staging = StagingBuffer::new(&driver.hierarchy().levels[0]);
        Ok(())
    }

    /// The buffer that the master fills.
    pub fn staging(&mut self) -> &mut StagingBuffer {
        &mut self.staging
    }

    /// The buffer that the master reads. A snapshot is there once its [download](Self::finish_download) has finished.
    pub fn staged(&self) -> &StagingBuffer {
        self.former_staging.as_ref().unwrap_or(&self.staging)
    }

    /// Empties the staging buffer, and gives what it held.
    pub fn unstage(&mut self) -> Result<Vec<f64>> {
        self.finish_download()?;
        self.former_staging = None;
        Ok(self.staging.take())
    }

    /// Hands the staged values to the solver.
    pub fn load(&mut self, purpose: Purpose) -> Result<()> {
        let values = self.unstage()?;
        Ok(match purpose {
            Purpose::Sources => self.driver().add_sources(values),
            Purpose::Start => self.driver().start_from(&values),
            Purpose::Resume(restart) => self.driver().resume(&restart, values),
        }?)
    }

    /// Begins to stage the solver's state. It can go on stepping meanwhile.
    pub fn snapshot(&mut self) -> Result<RestartState> {
        self.unstage()?;
        let (restart, values) = self.driver().save()?;
        self.download = Some(thread::spawn(values));
        Ok(restart)
    }

    /// `status` is how the solve has ended, if it has. The volume is staged if it is asked for.
    pub fn results(&mut self, status: Option<Status>, with_volume: bool) -> Result<RankResults> {
        self.unstage()?;
        let results = self.driver().results(status)?;
        if with_volume {
            self.staging.values = self.driver().volume()?;
        }
        Ok(results)
    }

    pub fn finish_download(&mut self) -> Result<()> {
        if let Some(download) = self.download.take() {
            self.staging.values = download.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    }
}

/// All ranks step together.
impl Stepper for Worker {
    fn step(&mut self) -> Result<Step> {
        let (stepped, busy) = exchange::busy(|| self.driver().step());
        let (iteration, status) = stepped?;
        let all = self.comm.gather(&[f64::from(self.interrupt.load(Ordering::Relaxed)), busy]);
        let all = all.as_chunks::<2>().0;
        let (is_interrupted, busy_seconds) =
            (all.iter().any(|rank| rank[0] != 0.0), all.iter().map(|rank| rank[1]).collect());
        Ok(Step { iteration, status, is_interrupted, busy_seconds })
    }
}
