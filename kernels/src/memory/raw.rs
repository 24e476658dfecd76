//! Bytes on a device, and bytes on the host that a device can copy by itself.

use std::ops::Range;

use super::transfers::TransferDirection;
use crate::backend::cpu::HostMemory;
use crate::backend::cuda::{GpuMemory, PinnedMemory};
use crate::backend::{Backend, Stream};
use crate::error::Result;

/// Bytes in a device's own memory.
pub(crate) enum DeviceMemory {
    Host(HostMemory),
    Gpu(GpuMemory),
}

/// Bytes on the host, which are pinned when a GPU first needs to reach them.
pub(crate) enum HostBuffer {
    Pageable(Option<HostMemory>),
    Pinned(PinnedMemory),
}

impl DeviceMemory {
    /// Memory that is filled, on the upload stream, before it is read.
    pub fn unfilled(backend: &Backend, bytes: usize) -> Result<Self> {
        if let Some(gpu) = backend.as_gpu() {
            return GpuMemory::new(gpu.stream(Stream::Upload), bytes).map(Self::Gpu);
        }
        // Only tests limit a CPU's memory. These bytes are no number, so a read of them shows.
        let mut memory = HostMemory::zeros(bytes)?;
        memory.bytes_mut().fill(0xff);
        Ok(Self::Host(memory))
    }

    pub fn address(&self) -> usize {
        match self {
            Self::Host(memory) => memory.address(),
            Self::Gpu(memory) => memory.address(),
        }
    }

    pub fn clear(&mut self, bytes: Range<usize>) -> Result<()> {
        match self {
            Self::Host(memory) => memory.bytes_mut()[bytes].fill(0),
            Self::Gpu(memory) => memory.clear(bytes)?,
        }
        Ok(())
    }

    /// Frees it after the work so far on a stream.
    pub fn free_on(mut self, backend: &Backend, stream: Stream) {
        if let (Self::Gpu(memory), Some(gpu)) = (&mut self, backend.as_gpu()) {
            memory.move_to(gpu.stream(stream));
        }
    }
}

impl HostBuffer {
    pub fn zeros(bytes: usize) -> Result<Self> {
        Ok(Self::Pageable(Some(HostMemory::zeros(bytes)?)))
    }

    pub fn pages(&self) -> &HostMemory {
        match self {
            Self::Pageable(pages) => pages.as_ref().expect("no pinning has failed"),
            Self::Pinned(pinned) => &pinned.pages,
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Pageable(pages) => pages.as_mut().expect("no pinning has failed").bytes_mut(),
            Self::Pinned(pinned) => pinned.pages.bytes_mut(),
        }
    }

    /// Makes it reachable, and gives the address at which the device's kernels find it.
    pub fn pin(&mut self, backend: &Backend) -> Result<usize> {
        if let (Self::Pageable(pages), Some(gpu)) = (&mut *self, backend.as_gpu()) {
            *self = Self::Pinned(gpu.pin(pages.take().expect("no pinning has failed"))?);
        }
        Ok(self.address_for(backend))
    }

    /// The same, if it has been pinned for any GPU that it is to serve.
    pub fn address_for(&self, backend: &Backend) -> usize {
        match self {
            Self::Pinned(pinned) if backend.as_gpu().is_some() => pinned.address_on_gpu(),
            _ => self.pages().address(),
        }
    }

    /// Queues a copy between the same bytes of this memory and the device's: on the upload stream, or the download stream.
    pub fn copy(
        &mut self,
        backend: &Backend,
        direction: TransferDirection,
        on_device: &mut DeviceMemory,
        bytes: Range<usize>,
    ) -> Result<()> {
        self.pin(backend)?;
        match (on_device, direction) {
            (DeviceMemory::Host(on_device), TransferDirection::Up) => {
                on_device.bytes_mut()[bytes.clone()].copy_from_slice(&self.pages().bytes()[bytes])
            }
            (DeviceMemory::Host(on_device), TransferDirection::Down) => {
                self.bytes_mut()[bytes.clone()].copy_from_slice(&on_device.bytes()[bytes])
            }
            (on_device, _) => self.copy_pinned(backend, direction, on_device, bytes)?,
        }
        Ok(())
    }

    /// The same, once it has been pinned for a GPU.
    pub fn copy_pinned(
        &self,
        backend: &Backend,
        direction: TransferDirection,
        on_device: &DeviceMemory,
        bytes: Range<usize>,
    ) -> Result<()> {
        let (Self::Pinned(pinned), DeviceMemory::Gpu(on_device), Some(gpu)) = (self, on_device, backend.as_gpu())
        else {
            unreachable!("pinned memory serves a GPU")
        };
        pinned.copy(gpu.stream(direction.stream()), direction == TransferDirection::Up, on_device, bytes)
    }
}
