//! The bytes behind a buffer: resident on their device, or paged between it and the host.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::paging::{PagedBuffer, Pager, Reservation};
use super::raw::DeviceMemory;
use super::transfers::{TransferCounters, TransferDirection, TransferKind};
use crate::backend::cpu::HostMemory;
use crate::backend::{Backend, Stream};
use crate::error::Result;

/// The bytes of a buffer.
pub(crate) enum Allocation {
    /// With its part of a limited memory.
    Resident {
        memory: DeviceMemory,
        counters: Arc<TransferCounters>,
        _reservation: Option<Reservation>,
        _count: Counted,
    },
    Paged(PagedBuffer),
}

/// Gives out the memory of one device.
#[derive(Clone)]
pub struct Allocator {
    pub(crate) backend: Backend,
    /// Of a device whose memory is limited.
    pub(crate) pager: Option<Arc<Pager>>,
    /// Whether new buffers stay on the device, even if it has a pager.
    is_resident: bool,
    pub(crate) counters: Arc<TransferCounters>,
}

/// Kernels can reach a buffer only from a device that has the address space in which it was allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AddressSpace {
    gpu: Option<usize>,
    pager: Option<usize>,
}

impl Allocator {
    pub(crate) fn new(backend: Backend, pager: Option<Arc<Pager>>) -> Self {
        Self { backend, pager, is_resident: false, counters: Arc::default() }
    }

    /// For buffers that are not a kernel's fields, and so cannot be paged.
    pub(crate) fn resident(&self) -> Self {
        Self { is_resident: true, ..self.clone() }
    }

    pub(crate) fn address_space(&self) -> AddressSpace {
        let gpu = self.backend.as_gpu().map(|gpu| gpu.identity().ordinal);
        AddressSpace { gpu, pager: self.pager.as_ref().map(|pager| Arc::as_ptr(pager).addr()) }
    }

    /// Zeros, in components of so many bytes.
    pub(crate) fn allocate(&self, components: usize, bytes: usize) -> Result<Allocation> {
        let pager = self.pager.as_ref().filter(|_| !self.is_resident);
        if let Some(paged) = pager.map(|pager| pager.allocate(&self.counters, components, bytes)).transpose()?.flatten()
        {
            return Ok(Allocation::Paged(paged));
        }
        let reservation = self.pager.as_ref().map(|pager| pager.reserve(components * bytes)).transpose()?;
        let memory = match &self.backend {
            Backend::Cpu(_) => DeviceMemory::Host(HostMemory::zeros(components * bytes)?),
            Backend::Gpu(gpu) => DeviceMemory::Gpu(gpu.allocate(components * bytes)?),
        };
        let (counters, count) = (self.counters.clone(), Counted::new(components * bytes));
        Ok(Allocation::Resident { memory, counters, _reservation: reservation, _count: count })
    }
}

impl AsRef<Self> for Allocator {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// The resident bytes of all this process's devices: now, and at the most.
static RESIDENT: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

/// The most bytes that have stayed on this process's devices at once, since the last call.
pub fn take_peak_bytes() -> usize {
    RESIDENT[1].swap(RESIDENT[0].load(Relaxed), Relaxed)
}

pub(crate) struct Counted(usize);

impl Counted {
    fn new(bytes: usize) -> Self {
        RESIDENT[1].fetch_max(RESIDENT[0].fetch_add(bytes, Relaxed) + bytes, Relaxed);
        Self(bytes)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        RESIDENT[0].fetch_sub(self.0, Relaxed);
    }
}

/// On all threads of the present pool, if there is one, since fresh pages are slow to fill.
fn copy(from: &[u8], to: &mut [u8]) {
    const PIECE: usize = 2 << 20;
    if rayon::current_thread_index().is_none() {
        return to.copy_from_slice(from);
    }
    to.par_chunks_mut(PIECE).zip(from.par_chunks(PIECE)).for_each(|(to, from)| to.copy_from_slice(from));
}

impl Allocation {
    /// Where kernels are told to look.
    pub fn address(&self) -> usize {
        match self {
            Self::Resident { memory, .. } => memory.address(),
            Self::Paged(paged) => paged.address(),
        }
    }

    /// Replaces what one component holds.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let (memory, counters) = match self {
            Self::Resident { memory, counters, .. } => (memory, counters),
            Self::Paged(paged) => return paged.write(offset, bytes),
        };
        counters.count(TransferDirection::Up, TransferKind::Fields, bytes.len());
        match memory {
            DeviceMemory::Host(memory) => copy(bytes, &mut memory.bytes_mut()[offset..][..bytes.len()]),
            DeviceMemory::Gpu(memory) => memory.write(offset, bytes)?,
        }
        Ok(())
    }

    /// Reads one component. With `aside`, a GPU does so beside the main stream, whose writes must have ended.
    pub fn read(&self, aside: Option<&Backend>, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let (memory, counters) = match self {
            Self::Resident { memory, counters, .. } => (memory, counters),
            Self::Paged(paged) => return paged.read(offset, bytes),
        };
        counters.count(TransferDirection::Down, TransferKind::Fields, bytes.len());
        match (memory, aside.and_then(Backend::as_gpu)) {
            (DeviceMemory::Host(memory), _) => copy(&memory.bytes()[offset..][..bytes.len()], bytes),
            (DeviceMemory::Gpu(memory), Some(gpu)) => memory.read_on(gpu.stream(Stream::Output), offset, bytes)?,
            (DeviceMemory::Gpu(memory), None) => memory.read(offset, bytes)?,
        }
        Ok(())
    }

    pub fn resident(&self) -> &DeviceMemory {
        let Self::Resident { memory, .. } = self else { unreachable!("this memory was made to stay") };
        memory
    }
}
