//! What one device can do: measured, remembered from an earlier run on this machine, or taken to be typical.

use std::path::PathBuf;

use fulmar_kernels::{Device, LinkSpeeds, Speeds, cache};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceProfile {
    /// The GPU's model, or the CPU's instruction set.
    pub name: String,
    /// Those of a CPU; a GPU has none.
    pub threads: Option<usize>,
    /// Of a GPU's multiprocessors. The speeds are those of the whole.
    pub share: f64,
    pub speeds: Speeds,
    /// Of a GPU, by the size of a copy.
    pub transfers: Vec<LinkSpeeds>,
    /// The seconds that it takes to open.
    pub start: f64,
    pub is_measured: bool,
}

/// What stands in for a GPU's time to open until it has been measured.
const TYPICAL_START: f64 = 0.25;

impl DeviceProfile {
    /// A CPU has the threads of the current pool. Keeps the result for later runs.
    pub fn measure(device: &Device, start: Option<f64>) -> fulmar_kernels::Result<Self> {
        let (device, threads) = (device.bare()?, (!device.is_gpu()).then(rayon::current_num_threads));
        let ordinal = device.gpu_identity().map_or(0, |gpu| gpu.ordinal);
        let start = start.or_else(|| Self::remembered(threads, ordinal).map(|known| known.start));
        let abilities = Self {
            name: device.name().to_owned(),
            threads,
            share: 1.0,
            speeds: device.speeds()?,
            transfers: device.link_speeds()?,
            start: start.unwrap_or(if device.is_gpu() { TYPICAL_START } else { 0.0 }),
            is_measured: true,
        };
        let text = serde_json::json!(abilities).to_string();
        if let Some(Err(error)) = entry(threads, ordinal).map(|path| cache::write(&path, text.as_bytes())) {
            tracing::warn!("what this machine can do could not be cached: {error}");
        }
        Ok(abilities)
    }

    /// Of an open device: what is remembered, or else a new measurement if it `may_measure`, or else what is typical.
    pub fn of(device: &Device, may_measure: bool) -> fulmar_kernels::Result<Self> {
        let threads = (!device.is_gpu()).then(rayon::current_num_threads);
        let known = Self::remembered(threads, device.gpu_identity().map_or(0, |gpu| gpu.ordinal));
        let abilities = match known.filter(|known| known.name == device.name()) {
            Some(known) => known,
            None if may_measure => Self::measure(device, None)?,
            None => Self { name: device.name().to_owned(), ..Self::typical(threads) },
        };
        Ok(Self { share: device.share(), ..abilities })
    }

    /// Of a CPU with so many threads, or of the first GPU, without opening it.
    pub fn expected(threads: Option<usize>) -> Self {
        Self::remembered(threads, 0).unwrap_or_else(|| Self::typical(threads))
    }

    /// A server's cores, or a data centre's GPU, of about 2023.
    pub fn typical(threads: Option<usize>) -> Self {
        let (speeds, transfers, start) = match threads.map(|threads| threads as f64) {
            Some(cores) => {
                let (bandwidth, launch) = ((15e9 * cores).min(120e9), 1e-6 * (2.0 + cores));
                (
                    Speeds { bandwidth, f64_rate: 40e9 * cores, f32_rate: 80e9 * cores, launch, round_trip: launch },
                    Vec::new(),
                    0.0,
                )
            }
            None => {
                let link = LinkSpeeds {
                    bytes: 1 << 26,
                    pinned_up: 25e9,
                    pinned_down: 25e9,
                    pageable_up: 1e10,
                    pageable_down: 1e10,
                };
                (
                    Speeds { bandwidth: 2e12, f64_rate: 20e12, f32_rate: 40e12, launch: 3e-6, round_trip: 1e-5 },
                    vec![link],
                    TYPICAL_START,
                )
            }
        };
        Self { name: String::new(), threads, share: 1.0, speeds, transfers, start, is_measured: false }
    }

    /// Bytes a second to a GPU, in long copies.
    pub fn link(&self) -> f64 {
        self.transfers.last().map_or(f64::INFINITY, |link| link.pinned_up)
    }

    fn remembered(threads: Option<usize>, ordinal: usize) -> Option<Self> {
        serde_json::from_slice(&cache::read(&entry(threads, ordinal)?)?).ok()
    }
}

/// Machines may share a home folder, and a job may be shown other GPUs than the last.
fn entry(threads: Option<usize>, ordinal: usize) -> Option<PathBuf> {
    let device = match threads {
        Some(threads) => format!("cpu {threads}"),
        None => format!("gpu {ordinal} of {:?}", std::env::var_os("CUDA_VISIBLE_DEVICES")),
    };
    let key = crc32fast::hash(format!("{device} on {:?}", sysinfo::System::host_name()).as_bytes());
    Some(cache::folder()?.join(format!("{key:08x}.abilities")))
}
