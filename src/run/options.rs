//! How to run a case.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use crate::api::Machine;
use crate::exchange::Comm;
use crate::output::Earlier;
use crate::runtime::{DeviceChoice, GpuLimits};

/// How to run a case. Write it as `Options { threads, ..Options::new(out) }`: later versions add fields.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The folder for the results.
    pub out: &'a Path,
    /// What to do with results that it has.
    pub earlier: Earlier,
    /// As in a [`Machine`].
    pub device: DeviceChoice,
    /// As in a [`Machine`].
    pub gpu: GpuLimits,
    /// As in a [`Machine`].
    pub ranks: Comm,
    /// As in a [`Machine`].
    pub threads: Option<NonZeroUsize>,
    /// Once this is set, the run ends after the present iteration, with a checkpoint.
    pub interrupt: &'a AtomicBool,
}

impl<'a> Options<'a> {
    /// For one process, on whatever devices suit the case, into a folder that has no results yet.
    pub fn new(out: &'a Path) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let (earlier, device, gpu, threads) = Default::default();
        Self { out, earlier, device, gpu, ranks: Comm::alone(), threads, interrupt: &NEVER }
    }

    /// Where it runs.
    pub fn machine(&self) -> Machine {
        Machine { device: self.device, gpu: self.gpu, ranks: self.ranks, threads: self.threads }
    }
}
