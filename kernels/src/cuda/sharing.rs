//! Memory that a GPU shares with the host, with MPI, or with another process's GPU.

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::{CudaContext, PinnedHostSlice, result, sys};

use super::Gpu;
use crate::device::{Allocation, Queue, Result};

pub const IPC_HANDLE_BYTES: usize = size_of::<sys::CUipcMemHandle>();

/// Page-locked host memory, which the copy engines reach while the host goes on.
pub struct PinnedMemory {
    gpu: Gpu,
    bytes: PinnedHostSlice<u8>,
    address: usize,
}

/// GPU memory from outside the stream's pool, since only such memory can be shared by a CUDA-aware MPI.
pub struct PlainMemory {
    context: Arc<CudaContext>,
    address: sys::CUdeviceptr,
}

/// GPU memory that another process writes to.
///
/// It lasts as long as the process, since freeing it before the other side has closed it is undefined. Mailboxes double
/// in size, so all those outgrown take less than the last.
pub struct IpcInbox {
    address: sys::CUdeviceptr,
    handle: [u8; IPC_HANDLE_BYTES],
}

/// Another process's [`IpcInbox`].
pub struct IpcOutbox {
    context: Arc<CudaContext>,
    address: sys::CUdeviceptr,
}

impl Gpu {
    fn context(&self) -> Result<Arc<CudaContext>> {
        let context = self.stream(Queue::Main).context();
        context.bind_to_thread()?;
        Ok(context.clone())
    }

    pub fn plain(&self, bytes: usize) -> Result<PlainMemory> {
        let context = self.context()?;
        // SAFETY: the memory is written before it is read, and freed once.
        Ok(PlainMemory { context, address: unsafe { result::malloc_sync(bytes) }? })
    }

    pub fn pinned(&self, bytes: usize) -> Result<PinnedMemory> {
        // SAFETY: the bytes are zeroed before they are used. No flags: write-combined memory is slow to read.
        let mut bytes = unsafe { self.context()?.alloc_pinned_with_flags::<u8>(bytes, 0) }?;
        bytes.as_mut_slice()?.fill(0);
        Ok(PinnedMemory { gpu: self.clone(), address: bytes.as_mut_ptr()?.expose_provenance(), bytes })
    }

    pub fn ipc_inbox(&self, bytes: usize) -> Result<IpcInbox> {
        self.context()?;
        let mut handle = sys::CUipcMemHandle { reserved: [0; IPC_HANDLE_BYTES] };
        // SAFETY: the handle is of a new, plain allocation; memory from the stream's pool cannot be shared.
        let address = unsafe {
            let address = result::malloc_sync(bytes)?;
            sys::cuIpcGetMemHandle(&mut handle, address).result()?;
            address
        };
        Ok(IpcInbox { address, handle: bytemuck::cast(handle.reserved) })
    }

    pub fn ipc_outbox(&self, handle: &[u8; IPC_HANDLE_BYTES]) -> Result<IpcOutbox> {
        let context = self.context()?;
        let (handle, mut address) = (sys::CUipcMemHandle { reserved: bytemuck::cast(*handle) }, 0);
        let flags = sys::CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS as u32;
        // SAFETY: the handle is of an inbox on this machine, which is never freed.
        unsafe { sys::cuIpcOpenMemHandle_v2(&mut address, handle, flags) }.result()?;
        Ok(IpcOutbox { context, address })
    }
}

impl PinnedMemory {
    pub fn address(&self) -> usize {
        self.address
    }

    /// Queues a copy between the same bytes of this memory and a GPU's: to the GPU on the upload queue, else from it.
    pub fn copy(&self, queue: Queue, twin: &Allocation, bytes: Range<usize>) -> Result<()> {
        let Allocation::Gpu(twin) = twin else { unreachable!("pinned memory serves a GPU") };
        assert!(bytes.end <= self.bytes.len().min(twin.length()));
        let [host, gpu] = [self.address, twin.address()].map(|address| (address + bytes.start) as u64);
        let (to, from) = if queue == Queue::Upload { (gpu, host) } else { (host, gpu) };
        self.gpu.context()?;
        // SAFETY: both ranges are in bounds, addresses are unified, and dropping this memory waits for the copy.
        Ok(unsafe { sys::cuMemcpyAsync(to, from, bytes.len(), self.gpu.stream(queue).cu_stream()) }.result()?)
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        let context = self.gpu.stream(Queue::Main).context();
        context.record_err(context.synchronize());
    }
}

impl PlainMemory {
    pub fn address(&self) -> usize {
        self.address as usize
    }
}

impl Drop for PlainMemory {
    fn drop(&mut self) {
        // SAFETY: the memory is freed once, after the kernels that use it.
        self.context.record_err(self.context.synchronize().and_then(|()| unsafe { result::free_sync(self.address) }));
    }
}

impl IpcInbox {
    pub fn address(&self) -> usize {
        self.address as usize
    }

    pub fn handle(&self) -> &[u8] {
        &self.handle
    }
}

impl IpcOutbox {
    pub fn address(&self) -> usize {
        self.address as usize
    }
}

impl Drop for IpcOutbox {
    fn drop(&mut self) {
        // SAFETY: the mapping is closed once, after the kernels that write through it.
        let closed =
            self.context.synchronize().and_then(|()| unsafe { sys::cuIpcCloseMemHandle(self.address) }.result());
        self.context.record_err(closed);
    }
}
