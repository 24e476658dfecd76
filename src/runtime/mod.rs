//! Where the solver runs: ranks and their workers, devices, memory and scheduling.
//!
//! [`DistributedSolver`] lives on rank 0, the master. It turns each call into a command that every rank's worker, its own
//! included, executes on its share of the grid.

mod cgroup;
mod derivatives;
mod device;
mod devices;
mod distributed;
mod environment;
mod error;
pub(crate) mod gather;
mod load_balancing;
mod memory;
mod outcome;
mod profile;
mod protocol;
mod residual;
pub mod schedule;
mod staging;
mod stepping;
mod worker;
mod workers;

pub use device::{DeviceChoice, GpuLimits};
pub use devices::Devices;
pub use distributed::DistributedSolver;
pub use environment::Environment;
pub use error::RuntimeError;
pub use gather::Field;
#[cfg(any(test, feature = "internals"))]
pub use gather::Solution;
pub(crate) use memory::Bytes;
pub use memory::{AvailableMemory, RequiredMemory, Shortage};
pub use profile::DeviceProfile;
pub(crate) use protocol::serve;
pub use protocol::shut_down;
pub(crate) use residual::residual_of;
pub(crate) use stepping::{Observer, break_if_set, step_to_end};
pub use stepping::{Step, Stepper};
pub use worker::Purpose;
