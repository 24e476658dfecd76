//! Memory on the GPU. It is freed on the stream that allocated it, which must have waited for the others that use it.

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::{CudaStream, DriverError, result, sys};

use crate::error::{Error, Result};

pub struct GpuMemory {
    stream: Arc<CudaStream>,
    address: sys::CUdeviceptr,
    length: usize,
}

impl GpuMemory {
    /// Its bytes are whatever was there.
    pub fn new(stream: &Arc<CudaStream>, length: usize) -> Result<Self> {
        stream.context().bind_to_thread()?;
        // SAFETY: only kernels and copies read the bytes, and any bits are numbers.
        let address = unsafe {
            if stream.context().has_async_alloc() {
                result::malloc_async(stream.cu_stream(), length)
            } else {
                result::malloc_sync(length)
            }
        };
        match address {
            Err(DriverError(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => {
                Err(Error::OutOfMemory { device: "GPU", bytes: length })
            }
            address => Ok(Self { stream: stream.clone(), address: address?, length }),
        }
    }

    pub fn zeros(stream: &Arc<CudaStream>, length: usize) -> Result<Self> {
        let mut memory = Self::new(stream, length)?;
        memory.clear(0..length).map(|()| memory)
    }

    pub fn address(&self) -> usize {
        self.address as usize
    }

    /// Works, and is freed, on another stream from now on.
    pub fn move_to(&mut self, stream: &Arc<CudaStream>) {
        self.stream = stream.clone();
    }

    /// The address of some of the bytes, in a context that is bound to this thread.
    pub fn span(&self, bytes: &Range<usize>) -> Result<sys::CUdeviceptr> {
        assert!(bytes.start <= bytes.end && bytes.end <= self.length);
        self.stream.context().bind_to_thread()?;
        Ok(self.address + bytes.start as u64)
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let to = self.span(&(offset..offset + bytes.len()))?;
        // SAFETY: the span is in bounds, and a copy from pageable memory has left `bytes` when the call returns.
        Ok(unsafe { result::memcpy_htod_async(to, bytes, self.stream.cu_stream()) }?)
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.read_on(&self.stream, offset, bytes)
    }

    pub fn read_on(&self, stream: &Arc<CudaStream>, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let from = self.span(&(offset..offset + bytes.len()))?;
        // SAFETY: the span is in bounds, and the copy is waited for.
        unsafe { result::memcpy_dtoh_async(bytes, from, stream.cu_stream()) }?;
        Ok(stream.synchronize()?)
    }

    pub fn clear(&mut self, bytes: Range<usize>) -> Result<()> {
        // SAFETY: the span is in bounds.
        Ok(unsafe { result::memset_d8_async(self.span(&bytes)?, 0, bytes.len(), self.stream.cu_stream()) }?)
    }
}

impl Drop for GpuMemory {
    fn drop(&mut self) {
        let context = self.stream.context();
        // SAFETY: the memory is freed once, after the work on its stream.
        let free = |()| unsafe {
            if context.has_async_alloc() {
                result::free_async(self.address, self.stream.cu_stream())
            } else {
                self.stream.synchronize().and_then(|()| result::free_sync(self.address))
            }
        };
        context.record_err(context.bind_to_thread().and_then(free));
    }
}
