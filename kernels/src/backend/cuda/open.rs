//! Finding a GPU, or the reason that there is none.

use std::sync::Arc;

use cudarc::driver::{CudaContext, DriverError, sys};

use super::compile::Compiler;
use super::nvrtc::{self, Target, Version};

/// Why no GPU can be used.
#[derive(Debug, thiserror::Error)]
pub enum GpuUnavailable {
    #[error("no NVIDIA driver is installed")]
    NoDriver,
    #[error("the NVIDIA driver shows no GPU to this process")]
    NoDevice,
    /// There is a GPU, and the user can do something to make it work.
    #[error("this machine has an NVIDIA GPU, but {0}")]
    Unusable(String),
}

/// The oldest GPUs that the skeletons are written for.
const OLDEST_CAPABILITY: i32 = 70;
/// The oldest driver that has every function that is called.
const OLDEST_DRIVER: Version = Version(12, 0);

/// The context of a visible GPU, counting round them, and what its code must suit.
pub fn nth_gpu(number: usize) -> Result<(Arc<CudaContext>, Target), GpuUnavailable> {
    // SAFETY: this only tries to load NVIDIA's library. cudarc panics if it is called without one.
    if !unsafe { sys::is_culib_present() } {
        let missing = "its driver's library, libcuda.so.1, was not found";
        return Err(if has_nvidia_card() {
            GpuUnavailable::Unusable(missing.into())
        } else {
            GpuUnavailable::NoDriver
        });
    }
    let context = match CudaContext::device_count().and_then(|count| CudaContext::new(number % count.max(1) as usize)) {
        Err(DriverError(sys::CUresult::CUDA_ERROR_NO_DEVICE)) => return Err(GpuUnavailable::NoDevice),
        Err(DriverError(sys::CUresult::CUDA_ERROR_STUB_LIBRARY)) if !has_nvidia_card() => {
            return Err(GpuUnavailable::NoDriver);
        }
        context => context.map_err(cannot_start)?,
    };
    let (major, minor) = context.compute_capability().map_err(cannot_start)?;
    let capability = 10 * major + minor;
    if capability < OLDEST_CAPABILITY {
        return Err(GpuUnavailable::Unusable(format!(
            "its compute capability is {major}.{minor}, and 7.0 or more is needed"
        )));
    }
    let driver = driver_version().map_err(cannot_start)?;
    if driver < OLDEST_DRIVER {
        let cure = format!("install NVIDIA's driver 525 or later, for CUDA {OLDEST_DRIVER} or later");
        return Err(GpuUnavailable::Unusable(format!("its driver is for CUDA {driver}: {cure}")));
    }
    Ok((context, Target { capability, driver: Some(driver) }))
}

fn driver_version() -> Result<Version, DriverError> {
    let mut number = 0;
    // SAFETY: the driver's library is present, and writes one number.
    unsafe { sys::cuDriverGetVersion(&mut number) }.result()?;
    Ok(Version(number / 1000, number % 1000 / 10))
}

/// The first suitable NVRTC whose code the driver loads.
pub fn compiler(context: &Arc<CudaContext>, target: Target) -> Result<Compiler, GpuUnavailable> {
    let with = |nvrtc| Compiler { nvrtc, capability: target.capability };
    let trial = |nvrtc| with(nvrtc).load(context, "extern \"C\" __global__ void run() {}", &["run".into()]).map(drop);
    nvrtc::choose(target, trial).map(with).map_err(GpuUnavailable::Unusable)
}

/// The GPUs that the process sees.
pub fn count() -> usize {
    // SAFETY: as in `nth_gpu`.
    if unsafe { sys::is_culib_present() } { CudaContext::device_count().unwrap_or(0) as usize } else { 0 }
}

pub fn cannot_start(error: impl std::fmt::Display) -> GpuUnavailable {
    GpuUnavailable::Unusable(format!("it could not be started: {error}"))
}

/// Whether the PCI bus has a display or 3-D controller from NVIDIA.
fn has_nvidia_card() -> bool {
    std::fs::read_dir("/sys/bus/pci/devices").into_iter().flatten().flatten().any(|device| {
        let attribute = |name| std::fs::read_to_string(device.path().join(name)).unwrap_or_default();
        attribute("vendor").trim() == "0x10de" && attribute("class").starts_with("0x03")
    })
}
