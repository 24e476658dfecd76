//! Arrays on a device.

pub mod allocation;
mod buffer;
pub mod paging;
pub mod raw;
pub mod transfers;

pub use buffer::{Buffer, by_component};
