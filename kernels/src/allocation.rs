//! Bytes on a device, and bytes on the host that a device can copy by itself.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::cpu::HostMemory;
use crate::cuda::{GpuMemory, PinnedMemory};
use crate::device::{Device, Queue, Result};
use crate::store::{Claim, Lodger};
use crate::traffic::{Cargo, Traffic, Way};

/// Bytes in a device's own memory.
pub(crate) enum Memory {
    Host(HostMemory),
    Gpu(GpuMemory),
}

/// The bytes of a buffer.
pub(crate) enum Allocation {
    /// With its part of a limited memory.
    Resident {
        memory: Memory,
        traffic: Arc<Traffic>,
        _claim: Option<Claim>,
        _count: Counted,
    },
    Lodged(Lodger),
}

/// Bytes on the host, which are pinned when a GPU first needs to reach them.
pub(crate) enum Depot {
    Loose(Option<HostMemory>),
    Pinned(PinnedMemory),
}

/// The resident bytes of all this process's devices: now, and at the most.
static RESIDENT: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

/// The most bytes that have stayed on this process's devices at once, since the last call.
pub fn take_peak_bytes() -> usize {
    RESIDENT[1].swap(RESIDENT[0].load(Relaxed), Relaxed)
}

pub(crate) struct Counted(usize);

impl Counted {
    pub fn new(bytes: usize) -> Self {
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

impl Memory {
    /// Memory that is filled, on the upload queue, before it is read.
    pub fn unfilled(device: &Device, bytes: usize) -> Result<Self> {
        if let Some(gpu) = device.as_gpu() {
            return GpuMemory::new(gpu.stream(Queue::Upload), bytes).map(Self::Gpu);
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

    /// Frees it after the work so far on a queue.
    pub fn free_on(mut self, device: &Device, queue: Queue) {
        if let (Self::Gpu(memory), Some(gpu)) = (&mut self, device.as_gpu()) {
            memory.move_to(gpu.stream(queue));
        }
    }
}

impl Allocation {
    /// Where kernels are told to look.
    pub fn address(&self) -> usize {
        match self {
            Self::Resident { memory, .. } => memory.address(),
            Self::Lodged(lodger) => lodger.address(),
        }
    }

    /// Replaces what one component holds.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let (memory, traffic) = match self {
            Self::Resident { memory, traffic, .. } => (memory, traffic),
            Self::Lodged(lodger) => return lodger.write(offset, bytes),
        };
        traffic.count(Way::Up, Cargo::Fields, bytes.len());
        match memory {
            Memory::Host(memory) => copy(bytes, &mut memory.bytes_mut()[offset..][..bytes.len()]),
            Memory::Gpu(memory) => memory.write(offset, bytes)?,
        }
        Ok(())
    }

    /// Reads one component. With a device, a GPU does so beside the main queue, whose writes must have ended.
    pub fn read(&self, aside: Option<&Device>, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let (memory, traffic) = match self {
            Self::Resident { memory, traffic, .. } => (memory, traffic),
            Self::Lodged(lodger) => return lodger.read(offset, bytes),
        };
        traffic.count(Way::Down, Cargo::Fields, bytes.len());
        match (memory, aside.and_then(Device::as_gpu)) {
            (Memory::Host(memory), _) => copy(&memory.bytes()[offset..][..bytes.len()], bytes),
            (Memory::Gpu(memory), Some(gpu)) => memory.read_on(gpu.stream(Queue::Output), offset, bytes)?,
            (Memory::Gpu(memory), None) => memory.read(offset, bytes)?,
        }
        Ok(())
    }

    pub fn resident(&self) -> &Memory {
        let Self::Resident { memory, .. } = self else { unreachable!("this memory was made to stay") };
        memory
    }
}

impl Depot {
    pub fn zeros(bytes: usize) -> Result<Self> {
        Ok(Self::Loose(Some(HostMemory::zeros(bytes)?)))
    }

    pub fn pages(&self) -> &HostMemory {
        match self {
            Self::Loose(pages) => pages.as_ref().expect("no pinning has failed"),
            Self::Pinned(pinned) => &pinned.pages,
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Loose(pages) => pages.as_mut().expect("no pinning has failed").bytes_mut(),
            Self::Pinned(pinned) => pinned.pages.bytes_mut(),
        }
    }

    /// Makes it reachable, and gives the address at which the device's kernels find it.
    pub fn pin(&mut self, device: &Device) -> Result<usize> {
        if let (Self::Loose(pages), Some(gpu)) = (&mut *self, device.as_gpu()) {
            *self = Self::Pinned(gpu.pin(pages.take().expect("no pinning has failed"))?);
        }
        Ok(self.address_for(device))
    }

    /// The same, if it has been pinned for any GPU that it is to serve.
    pub fn address_for(&self, device: &Device) -> usize {
        match self {
            Self::Pinned(pinned) if device.is_gpu() => pinned.address_on_gpu(),
            _ => self.pages().address(),
        }
    }

    /// Queues a copy between the same bytes of this memory and its twin: on the upload queue, or the download queue.
    pub fn copy(&mut self, device: &Device, way: Way, twin: &mut Memory, bytes: Range<usize>) -> Result<()> {
        self.pin(device)?;
        match (twin, way) {
            (Memory::Host(twin), Way::Up) => {
                twin.bytes_mut()[bytes.clone()].copy_from_slice(&self.pages().bytes()[bytes])
            }
            (Memory::Host(twin), Way::Down) => self.bytes_mut()[bytes.clone()].copy_from_slice(&twin.bytes()[bytes]),
            (twin, _) => self.copy_pinned(device, way, twin, bytes)?,
        }
        Ok(())
    }

    /// The same, once it has been pinned for a GPU.
    pub fn copy_pinned(&self, device: &Device, way: Way, twin: &Memory, bytes: Range<usize>) -> Result<()> {
        let (Self::Pinned(pinned), Memory::Gpu(twin), Some(gpu)) = (self, twin, device.as_gpu()) else {
            unreachable!("pinned memory serves a GPU")
        };
        pinned.copy(gpu.stream(way.queue()), way == Way::Up, twin, bytes)
    }
}

impl Way {
    pub fn queue(self) -> Queue {
        if self == Self::Up { Queue::Upload } else { Queue::Download }
    }
}
