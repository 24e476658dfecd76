//! A heap for programs with large arrays.

use std::alloc::{GlobalAlloc, Layout, System};

use super::memory::HUGE_PAGE;

/// The system's allocator, asking for huge pages under large blocks. Filling small ones takes a set-up a fifth of its time.
pub struct HugePageAllocator;

impl HugePageAllocator {
    /// Has freed arrays go back to the system. Left to itself, glibc comes to keep those of up to 32 MiB.
    pub fn return_freed_arrays() {
        // SAFETY: this only sets two thresholds.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        }
    }
}

// SAFETY: every call goes to the system's allocator, and the advice changes no byte.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// The advice covers all pages that the block touches: a mapping that it had split could not grow in place.
fn advised(block: *mut u8, bytes: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if bytes >= 8 * HUGE_PAGE && !block.is_null() {
        // SAFETY: those pages are mapped. It is only a hint, which a kernel without huge pages refuses.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE);
        }
    }
    block
}
