//! One interface to both back ends.

mod dispatch;
mod domain;
mod handle;
mod hooks;
mod probe;
mod tape_kernel;
mod trace;

pub use domain::Domain;
pub use handle::{Device, LaunchGraph};
pub use hooks::Slowdown;
pub use probe::{LinkSpeeds, Speeds};
pub use tape_kernel::TapeKernel;
pub use trace::{Items, Step};
