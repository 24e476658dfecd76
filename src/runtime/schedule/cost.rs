//! What a job will cost, to be said before it begins.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::Work;
use super::time_steps::time_steps;
use crate::case::{Case, Setup};
use crate::grid::{Point, temporary_folder};
use crate::model::Size;
use crate::runtime::device::DeviceChoice;
use crate::runtime::devices::Devices;
use crate::runtime::memory::{Bytes, RequiredMemory};
use crate::runtime::profile::DeviceProfile;

/// A job states its cost if it is predicted to take more seconds than this; and a grid, if its nodes take more bytes.
const LONG_JOB: f64 = 60.0;
const LARGE_GRID: f64 = 1e9;

/// A rough prediction for a whole job.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Forecast {
    /// Of a run in time.
    pub steps: Option<f64>,
    pub frames: Option<f64>,
    pub seconds: f64,
    /// The CPU threads and the GPUs that it is for.
    pub threads: usize,
    pub gpus: usize,
}

impl Forecast {
    /// Of some solves, one after another, that differ from `setup` at most in their size. Each of `devices` is so many
    /// threads of a CPU, or else a GPU.
    pub(crate) fn new(setup: &Setup, solves: &[Work], devices: &[Option<usize>]) -> Self {
        let profile = Vec::from_iter(devices.iter().map(|&threads| DeviceProfile::expected(threads)));
        let (threads, limit) = (devices.iter().flatten().sum(), setup.problem.limits.max_seconds.unwrap_or(f64::MAX));
        let seconds = |work: &Work| {
            let rate = |device| work.on(device, work.size.cells as f64).seconds().recip();
            work.set_up(rayon::current_num_threads()) + work.iterations / profile.iter().map(rate).sum::<f64>()
        };
        Self {
            steps: time_steps(setup),
            frames: setup.problem.time.as_ref().and_then(|time| Some((time.end / time.frame_every?).ceil() + 1.0)),
            seconds: solves.iter().map(|work| seconds(work).min(limit * work.solves)).sum(),
            threads,
            gpus: devices.iter().filter(|threads| threads.is_none()).count(),
        }
    }

    /// On the devices that are open.
    pub(crate) fn on(device: &Devices, setup: &Setup, work: Work) -> Self {
        let devices = Vec::from_iter(device.ranks.iter().map(|info| info.gpu.is_none().then_some(info.threads)));
        Self::new(setup, &[work], &devices)
    }

    /// Of a study on so many grids, each with twice the cells of the last along every index, before a device is open.
    /// `ranks` has the threads of each.
    pub(crate) fn of_family(coarsest: &Setup, levels: usize, choice: DeviceChoice, ranks: &[usize]) -> Self {
        let size = coarsest.size();
        let is_refined = |axis: &usize| coarsest.grid.blocks.iter().any(|block| block.cells()[*axis] > 1);
        let growth: usize = 1 << (0..3).filter(is_refined).count();
        let cells = (0..levels as u32).map(|level| size.cells.saturating_mul(growth.pow(level)));
        let solves = Vec::from_iter(cells.map(|cells| Work::new(Size { cells, ..size }, &coarsest.settings)));
        let on_cpus = Self::new(coarsest, &solves, &Vec::from_iter(ranks.iter().copied().map(Some)));
        let gpus =
            if choice != DeviceChoice::Cpu && on_cpus.is_long() { fulmar_kernels::Device::gpu_count() } else { 0 };
        if gpus == 0 { on_cpus } else { Self::new(coarsest, &solves, &vec![None; gpus.min(ranks.len())]) }
    }

    fn is_long(&self) -> bool {
        self.seconds > LONG_JOB
    }

    /// Logs it, if it is long. `job` begins the sentence.
    pub(crate) fn announce(&self, job: &str) {
        if self.is_long() {
            tracing::info!("{job} is predicted to take {self}");
        }
    }
}

impl Display for Forecast {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (unit, name) = match self.seconds {
            ..120.0 => (1.0, "s"),
            ..7200.0 => (60.0, "minutes"),
            ..172_800.0 => (3600.0, "hours"),
            _ => (86_400.0, "days"),
        };
        let devices =
            [(self.threads, "CPU thread(s)"), (self.gpus, "GPU(s)")].into_iter().filter(|(count, _)| *count > 0);
        let devices = Vec::from_iter(devices.map(|(count, kind)| format!("{count} {kind}")));
        write!(out, "about {} {name} on {}", Roughly(self.seconds / unit), devices.join(" and "))?;
        self.steps.map_or(Ok(()), |steps| write!(out, ", for {} steps in time", Roughly(steps)))?;
        self.frames.map_or(Ok(()), |frames| write!(out, " and {frames} frames"))
    }
}

/// A count, to two digits.
pub(crate) struct Roughly(pub f64);

impl Display for Roughly {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match format!("{:.1e}", self.0.ceil()).parse().unwrap_or(self.0) {
            rounded @ ..1e6 => write!(out, "{rounded}"),
            rounded @ ..1e9 => write!(out, "{} million", rounded / 1e6),
            rounded => write!(out, "{rounded:e}"),
        }
    }
}

/// What it costs to generate or read a case's grid, if that is very large.
pub fn large_grid(case: &Case) -> Option<String> {
    let folder = || temporary_folder().display().to_string();
    let Some(size) = case.size() else {
        let bytes = case.grid_file_bytes().map(|bytes| bytes as f64).filter(|&bytes| bytes > LARGE_GRID)?;
        return Some(format!("the grid file has {}: reading it writes a temporary copy in {}", Bytes(bytes), folder()));
    };
    let (cells, bytes) = (size.cells as f64, size.cells as f64 * size_of::<Point>() as f64);
    (bytes > LARGE_GRID).then(|| {
        format!(
            "the grid has {} cells: generating it writes a temporary file of {} in {}, and solving it takes {} of memory",
            Roughly(cells),
            Bytes(bytes),
            folder(),
            RequiredMemory::of(size)
        )
    })
}
