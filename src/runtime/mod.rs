//! Where the solver runs: ranks and their workers, devices, memory and scheduling.

mod cgroup;
mod devices;
mod distributed;
pub(crate) mod gather;
mod memory;
mod profile;
mod protocol;
mod residual;
pub mod schedule;
mod staging;
mod surveyor;
mod threads;
mod worker;

pub(crate) use devices::open_gpu;
pub use devices::{DeviceChoice, Devices, GpuLimits};
pub use distributed::DistributedSolver;
pub use gather::{Field, Solution};
pub(crate) use memory::Bytes;
pub use memory::{AvailableMemory, RequiredMemory, Shortage};
pub use profile::DeviceProfile;
pub use protocol::Purpose;
pub(crate) use protocol::{Command, Response};
pub(crate) use residual::residual_of;
pub(crate) use surveyor::{SolvedPoint, Surveyor};
pub(crate) use threads::ThreadRank;
pub use worker::{serve, shut_down};
