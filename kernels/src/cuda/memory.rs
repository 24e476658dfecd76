//! Memory on the GPU. It is allocated and freed on the main stream, which waits for the others that use it.

use std::sync::Arc;

use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DriverError, sys};

use crate::device::{Error, Result};

pub struct GpuMemory {
    bytes: CudaSlice<u8>,
    address: usize,
}

impl GpuMemory {
    pub fn zeros(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        let bytes = stream.alloc_zeros(bytes).map_err(|error| match error {
            DriverError(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY) => Error::OutOfMemory { device: "GPU", bytes },
            error => error.into(),
        })?;
        let address = bytes.device_ptr(stream).0 as usize;
        Ok(Self { bytes, address })
    }

    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    pub fn address(&self) -> usize {
        self.address
    }

    /// A copy from pageable memory has left `bytes` when the call returns.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let stream = self.bytes.stream().clone();
        Ok(stream.memcpy_htod(bytes, &mut self.bytes.slice_mut(offset..offset + bytes.len()))?)
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.read_on(self.bytes.stream(), offset, bytes)
    }

    pub fn read_on(&self, stream: &Arc<CudaStream>, offset: usize, bytes: &mut [u8]) -> Result<()> {
        stream.memcpy_dtoh(&self.bytes.slice(offset..offset + bytes.len()), bytes)?;
        Ok(stream.synchronize()?)
    }

    pub fn clear(&mut self) -> Result<()> {
        let stream = self.bytes.stream().clone();
        Ok(stream.memset_zeros(&mut self.bytes)?)
    }
}
