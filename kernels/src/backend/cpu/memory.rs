//! Host memory, and raw access to it from kernels.

use memmap2::MmapMut;

use crate::error::{Error, Result};
use crate::launch::Field;

pub const HUGE_PAGE: usize = 2 << 20;

/// Zeroed pages. Large arrays ask for huge pages: lines across the grid would otherwise miss the TLB at every cell.
pub struct HostMemory {
    pages: MmapMut,
    address: usize,
    bytes: usize,
}

impl HostMemory {
    pub fn zeros(bytes: usize) -> Result<Self> {
        let large = bytes >= HUGE_PAGE;
        // The kernel aligns a mapping to huge pages only if its length is a multiple of one.
        let length = if large { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        let mut pages = MmapMut::map_anon(length).map_err(|_| Error::OutOfMemory { device: "host", bytes })?;
        #[cfg(target_os = "linux")]
        if large {
            // Only a hint: a kernel without huge pages refuses it. The tail stays in small pages, to waste none.
            let _ = pages.advise_range(memmap2::Advice::HugePage, 0, bytes - bytes % HUGE_PAGE);
        }
        Ok(Self { address: pages.as_mut_ptr().expose_provenance(), pages, bytes })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&self) -> &[u8] {
        &self.pages[..self.bytes]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.pages[..self.bytes]
    }
}

/// Gives the system back what the allocator has kept of freed arrays. Fields are mapped apart from it, so they could
/// not reuse the hundreds of bytes a cell that a set-up leaves there.
pub fn release_freed_memory() {
    // SAFETY: this touches only memory that is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

#[inline(always)]
fn pointer<T>(field: &Field<T>, component: usize, at: usize, count: usize) -> *mut T {
    let index = component * field.stride + at;
    if cfg!(feature = "bounds-checks") && index.wrapping_add(count) > field.capacity {
        out_of_bounds();
    }
    std::ptr::with_exposed_provenance_mut::<T>(field.address).wrapping_add(index)
}

#[cold]
#[inline(never)]
fn out_of_bounds() -> ! {
    panic!("a kernel reached past the end of a field")
}

/// Reads the `V` that starts at an element. `V` is that element's type, or an array or vector of plain numbers.
#[inline(always)]
pub fn read<T, V: Copy>(field: &Field<T>, component: usize, at: usize) -> V {
    // SAFETY: the field's buffer outlives the launch, the index is in range (see `launch`), and all bit patterns are
    // valid numbers.
    unsafe { pointer(field, component, at, size_of::<V>() / size_of::<T>()).cast::<V>().read_unaligned() }
}

/// Writes a `V`, as [`read`] reads one.
#[inline(always)]
pub fn write<T, V: Copy>(field: &Field<T>, component: usize, at: usize, value: V) {
    // SAFETY: as for `read`; and no other item of the launch reads or writes this place (see `launch`).
    unsafe { pointer(field, component, at, size_of::<V>() / size_of::<T>()).cast::<V>().write_unaligned(value) }
}

#[inline(always)]
pub fn prefetch<T>(field: &Field<T>, at: usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..(count * size_of::<T>()).div_ceil(64) + usize::from(count * size_of::<T>() > 32) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(field.address + at * size_of::<T>() + 64 * line))
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (field, at, count);
}
