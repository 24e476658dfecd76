//! Opening one rank's device.

use std::sync::Arc;

use fulmar_kernels::{Cluster, Device, GpuIdentity, GpuUnavailable, SharedHostMemory};
use serde::{Deserialize, Serialize};

use super::environment::{BadVariable, Environment};
use super::memory::AvailableMemory;
use crate::exchange::Comm;

/// Where to solve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// Whichever of the others is predicted to be fastest.
    #[default]
    Auto,
    /// The CPU's cores.
    Cpu,
    /// A GPU for each rank.
    Gpu,
    /// The CPU and the GPUs at once.
    Hybrid,
}

/// How much of each GPU a run may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GpuLimits {
    /// Bytes for fields. By default, what is free.
    pub memory: Option<u64>,
    /// Of its multiprocessors, up to 1.
    pub share: Option<f64>,
}

/// What a rank has opened.
#[derive(Clone, Serialize, Deserialize)]
pub struct DeviceInfo {
    /// The first rank on its machine.
    pub machine: usize,
    pub name: String,
    pub gpu: Option<GpuIdentity>,
    pub threads: usize,
    /// Why `auto` took no GPU, and whether the user can change that.
    pub passed_over: Option<(String, bool)>,
    /// Its share of the cells is in proportion to this, or else to 1.
    pub weight: Option<f64>,
    pub memory: AvailableMemory,
}

/// Why a rank has no device.
#[derive(Serialize, Deserialize)]
pub enum OpenError {
    NoGpu(String),
    Environment(BadVariable),
}

impl DeviceInfo {
    pub fn new(device: &Device, machine: usize, gpu_memory: Option<u64>) -> Self {
        /// Kernels' code and the pool's gaps take some of what is free.
        const USABLE: f64 = 0.93;
        let gpu = device.free_memory().map(|free| ((USABLE * free as f64) as u64).min(gpu_memory.unwrap_or(u64::MAX)));
        let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
        let (name, memory) = (device.name().to_owned(), AvailableMemory { gpu, ..AvailableMemory::of_host() });
        Self { machine, name, gpu: device.gpu_identity(), threads, passed_over: None, weight: None, memory }
    }
}

/// One of the GPUs, within the limits. Numbers past the last GPU begin again at the first.
pub fn open_gpu(number: usize, limits: GpuLimits) -> Result<Device, GpuUnavailable> {
    let Environment { halo_sms, gpu, .. } =
        Environment::get().map_err(|bad| GpuUnavailable::Unusable(bad.to_string()))?;
    Ok(Device::gpu(number, gpu.clone())?.confined(limits.share.unwrap_or(1.0), halo_sms.unwrap_or(0)))
}

/// Opens this rank's device. The ranks of a machine take its GPUs in turn; in a hybrid job, one each while they last.
pub fn open(choice: DeviceChoice, limits: GpuLimits, comm: Comm) -> Result<(Device, DeviceInfo), OpenError> {
    let ((machine, local_rank), environment) = (comm.machine(), Environment::get().map_err(OpenError::Environment)?);
    let wants_gpu = match choice {
        DeviceChoice::Hybrid => comm.count() == 1 || local_rank < Device::gpu_count().max(1),
        _ => choice != DeviceChoice::Cpu,
    };
    let may_fall_back = choice == DeviceChoice::Auto || (choice == DeviceChoice::Hybrid && comm.count() > 1);
    let (device, passed_over) = match wants_gpu.then(|| open_gpu(local_rank, limits)) {
        None => (Device::cpu(), None),
        Some(Ok(gpu)) => (gpu, None),
        Some(Err(reason)) if may_fall_back => {
            (Device::cpu(), Some((reason.to_string(), matches!(reason, GpuUnavailable::Unusable(_)))))
        }
        Some(Err(reason)) => return Err(OpenError::NoGpu(reason.to_string())),
    };
    let info =
        DeviceInfo { passed_over, weight: environment.weight, ..DeviceInfo::new(&device, machine, limits.memory) };
    Ok((connect(device, comm, None, environment), info))
}

/// Lets a device exchange halos and sums with the other ranks'.
pub fn connect(
    device: Device,
    comm: Comm,
    shared_memory: Option<SharedHostMemory>,
    environment: &Environment,
) -> Device {
    if comm.count() == 1 {
        return device;
    }
    let Environment { ipc, device_pointers, overlap, .. } = *environment;
    let ipc_group = (ipc != Some(false) && !comm.is_threads()).then_some(comm.machine().0 as u64);
    let device_pointers =
        device.is_gpu() && device_pointers != Some(false) && comm.takes_device_pointers(device_pointers == Some(true));
    // A batch that is streamed would be brought in once for its interior, and again for the cells beside its halos.
    let overlap = overlap != Some(false) && device.peak_within_limit().is_none();
    device.in_cluster(Cluster { transport: Arc::new(comm), shared_memory, ipc_group, device_pointers, overlap })
}
