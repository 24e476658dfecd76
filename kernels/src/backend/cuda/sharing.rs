//! Memory that a GPU shares with the host, with MPI, or with another process's GPU.

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream, result, sys};

use super::graph::when_idle;
use super::{Gpu, GpuMemory};
use crate::backend::Stream;
use crate::backend::cpu::HostMemory;
use crate::error::Result;

pub const IPC_HANDLE_BYTES: usize = size_of::<sys::CUipcMemHandle>();

/// Page-locked host memory, which copy engines and kernels reach while the host goes on. Its owner must wait for them
/// before it touches the bytes; unlocking the pages waits for them all.
pub struct PinnedMemory {
    context: Arc<CudaContext>,
    pub pages: HostMemory,
    /// Where kernels find it.
    on_gpu: sys::CUdeviceptr,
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
        let context = self.stream(Stream::Main).context();
        context.bind_to_thread()?;
        Ok(context.clone())
    }

    pub fn plain(&self, bytes: usize) -> Result<PlainMemory> {
        let context = self.context()?;
        // SAFETY: the memory is written before it is read, and freed once.
        Ok(PlainMemory { context, address: unsafe { result::malloc_sync(bytes) }? })
    }

    pub fn pin(&self, pages: HostMemory) -> Result<PinnedMemory> {
        PinnedMemory::new(&self.shared.context, pages)
    }

    /// Lets the GPU's pool keep so many freed bytes, where it would give them back at every wait.
    pub fn keep_freed(&self, bytes: usize) -> Result<()> {
        let (context, mut pool, mut bytes) = (self.context()?, std::ptr::null_mut(), bytes as u64);
        if context.has_async_alloc() {
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            // SAFETY: the GPU has a pool, and this attribute is a 64-bit count.
            unsafe {
                sys::cuDeviceGetDefaultMemPool(&mut pool, context.cu_device()).result()?;
                sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut bytes).cast()).result()?;
            }
        }
        Ok(())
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
    pub(super) fn new(context: &Arc<CudaContext>, pages: HostMemory) -> Result<Self> {
        context.bind_to_thread()?;
        let (start, mut on_gpu) = (std::ptr::with_exposed_provenance_mut(pages.address()), 0);
        // SAFETY: the pages are mapped until they have been unregistered.
        unsafe {
            sys::cuMemHostRegister_v2(start, pages.bytes().len(), sys::CU_MEMHOSTREGISTER_DEVICEMAP).result()?;
            sys::cuMemHostGetDevicePointer_v2(&mut on_gpu, start, 0).result()?;
        }
        Ok(Self { context: context.clone(), pages, on_gpu })
    }

    pub fn address_on_gpu(&self) -> usize {
        self.on_gpu as usize
    }

    /// Queues a copy between the same bytes of this memory and a GPU's.
    pub fn copy(&self, stream: &CudaStream, uploads: bool, twin: &GpuMemory, bytes: Range<usize>) -> Result<()> {
        assert!(bytes.end <= self.pages.bytes().len());
        let (host, gpu) = ((self.pages.address() + bytes.start) as u64, twin.span(&bytes)?);
        let (to, from) = if uploads { (gpu, host) } else { (host, gpu) };
        // SAFETY: both ranges are in bounds, addresses are unified, and dropping this memory waits for the copy.
        Ok(unsafe { sys::cuMemcpyAsync(to, from, bytes.len(), stream.cu_stream()) }.result()?)
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        let start = std::ptr::with_exposed_provenance_mut(self.pages.address());
        // SAFETY: the pages are unregistered once, after the work that uses them.
        when_idle(&self.context, || unsafe { sys::cuMemHostUnregister(start) }.result());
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
        when_idle(&self.context, || unsafe { result::free_sync(self.address) });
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
        when_idle(&self.context, || unsafe { sys::cuIpcCloseMemHandle(self.address) }.result());
    }
}
