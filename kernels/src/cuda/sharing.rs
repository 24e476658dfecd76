//! Memory that a GPU shares with the host, or with another process's GPU.

use std::sync::Arc;

use cudarc::driver::{CudaStream, PinnedHostSlice, result, sys};

use super::Gpu;
use crate::device::Result;

pub const IPC_HANDLE_BYTES: usize = size_of::<sys::CUipcMemHandle>();

/// Page-locked host memory, which kernels reach at the same address.
pub struct PinnedMemory {
    stream: Arc<CudaStream>,
    bytes: PinnedHostSlice<u8>,
    address: usize,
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
    stream: Arc<CudaStream>,
    address: sys::CUdeviceptr,
}

impl Gpu {
    pub fn pinned(&self, bytes: usize) -> Result<PinnedMemory> {
        // SAFETY: the bytes are zeroed before they are used. No flags: write-combined memory is slow to read.
        let mut bytes = unsafe { self.stream.context().alloc_pinned_with_flags::<u8>(bytes, 0) }?;
        bytes.as_mut_slice()?.fill(0);
        Ok(PinnedMemory { stream: self.stream.clone(), address: bytes.as_mut_ptr()?.expose_provenance(), bytes })
    }

    pub fn ipc_inbox(&self, bytes: usize) -> Result<IpcInbox> {
        self.stream.context().bind_to_thread()?;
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
        self.stream.context().bind_to_thread()?;
        let (handle, mut address) = (sys::CUipcMemHandle { reserved: bytemuck::cast(*handle) }, 0);
        let flags = sys::CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS as u32;
        // SAFETY: the handle is of an inbox on this machine, which is never freed.
        unsafe { sys::cuIpcOpenMemHandle_v2(&mut address, handle, flags) }.result()?;
        Ok(IpcOutbox { stream: self.stream.clone(), address })
    }
}

impl PinnedMemory {
    pub fn address(&self) -> usize {
        self.address
    }

    /// The caller has waited for the kernels that use the memory.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the address and length are those of `self.bytes`, which is borrowed.
        unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(self.address), self.bytes.len()) }
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        self.stream.context().record_err(self.stream.synchronize());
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
            self.stream.synchronize().and_then(|()| unsafe { sys::cuIpcCloseMemHandle(self.address) }.result());
        self.stream.context().record_err(closed);
    }
}
