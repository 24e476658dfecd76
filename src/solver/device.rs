//! Choosing where to solve.

use fulmar_kernels::Absence;

use super::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if one can be used, and otherwise the CPU.
    Auto,
    Cpu,
    Gpu,
}

/// The CPU, with the threads of the current `rayon` pool, or one GPU.
pub struct Device(pub(super) fulmar_kernels::Device);

impl Device {
    /// Logs the choice, and the reason if a GPU was passed over. Starting a GPU takes some tenths of a second.
    pub fn open(choice: DeviceChoice) -> Result<Self> {
        let device = match choice {
            DeviceChoice::Cpu => fulmar_kernels::Device::cpu(),
            DeviceChoice::Gpu => fulmar_kernels::Device::gpu()?,
            DeviceChoice::Auto => fulmar_kernels::Device::gpu().unwrap_or_else(|absence| {
                match absence {
                    Absence::Unusable(_) => tracing::warn!("falling back on the CPU: {absence}"),
                    Absence::NoDriver | Absence::NoDevice => tracing::info!("using the CPU, since {absence}"),
                }
                fulmar_kernels::Device::cpu()
            }),
        };
        let device = Self(device);
        tracing::info!("device: {} ({})", device.kind(), device.name());
        Ok(device)
    }

    /// `cpu` or `gpu`.
    pub fn kind(&self) -> &'static str {
        if self.0.is_gpu() { "gpu" } else { "cpu" }
    }

    /// The GPU's model, or the CPU's instruction set.
    pub fn name(&self) -> String {
        self.0.name().to_owned()
    }
}

impl From<fulmar_kernels::Device> for Device {
    fn from(device: fulmar_kernels::Device) -> Self {
        Self(device)
    }
}
