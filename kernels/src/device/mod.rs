//! One interface to both back ends.

mod dispatch;
mod domain;
mod handle;
mod hooks;
mod probe;

pub use domain::Domain;
pub use handle::{Device, LaunchGraph};
pub use hooks::Slowdown;
pub use probe::{LinkSpeeds, Speeds};
