//! Messages between ranks.

pub mod buffers;
pub mod shared_memory;
pub mod transport;
