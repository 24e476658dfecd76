//! What can go wrong on a device.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {device} is out of memory: a further {} MB could not be allocated", bytes.div_ceil(1_000_000))]
    OutOfMemory { device: &'static str, bytes: usize },
    #[error("the CUDA driver failed: {0}")]
    Driver(#[from] cudarc::driver::DriverError),
    #[error("{0}")]
    Compile(String),
}

pub type Result<T> = std::result::Result<T, Error>;
