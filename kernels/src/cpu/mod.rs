//! The CPU back end: SIMD lanes chosen at run time, and `rayon` threads.
#![allow(unsafe_code)]

mod cells;
mod half;
mod heap;
mod lanes;
mod list;
mod memory;
mod rows;
mod team;

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, Simd};

pub use cells::Tile;
pub use heap::HugePageAllocator;
pub use lanes::Native;
pub use memory::{HostMemory, read_letter, release_freed_memory, write_letter};

use crate::device::Lines;
use crate::domain::Domain;
use crate::launch::{CellKernel, FaceKernel, LineKernel, ListKernel, Reduction, RowKernel};

/// An instruction set that kernels are compiled for.
#[derive(Clone, Copy)]
pub enum Cpu {
    #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
    Sse2(fearless_simd::Sse2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

/// Evaluates an expression with `$simd` as the token of the instruction set.
macro_rules! with_token {
    ($cpu:expr, $simd:ident => $body:expr) => {
        match $cpu {
            #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
            Cpu::Avx512($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2($simd) => $body,
            #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
            Cpu::Sse2($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            Cpu::Neon($simd) => $body,
        }
    };
}

/// Cells of work that are worth a task of their own.
const GRAIN: usize = 2048;

impl Cpu {
    /// The instruction sets that this processor runs, widest first.
    pub fn all() -> Vec<Self> {
        let level = Level::new();
        #[cfg(all(target_arch = "x86_64", feature = "avx2-only"))]
        let sets = [level.as_avx2().map(Self::Avx2)];
        #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
        let sets =
            [level.as_avx512().map(Self::Avx512), level.as_avx2().map(Self::Avx2), level.as_sse2().map(Self::Sse2)];
        #[cfg(target_arch = "aarch64")]
        let sets = [level.as_neon().map(Self::Neon)];
        sets.into_iter().flatten().collect()
    }

    pub fn detect() -> Self {
        *Self::all().first().expect("a build with the feature `avx2-only` needs a processor with AVX2")
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(all(target_arch = "x86_64", not(feature = "avx2-only")))]
            Self::Sse2(_) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "Neon",
        }
    }

    pub fn cells<Kernel: CellKernel<K>, const K: usize>(self, domain: &Domain, kernel: &Kernel) -> [f64; K] {
        reduce(domain.tiles.len(), Kernel::REDUCTION, &|task| {
            let tile = &domain.tiles[task];
            with_token!(self, simd => simd.vectorize(#[inline(always)] || cells::map(simd, tile, kernel)))
        })
    }

    pub fn faces<const D: usize, const N: usize>(self, domain: &Domain, kernel: &impl FaceKernel<D, N>) {
        let tiles = Tile::large(D, &domain.portions, rayon::current_num_threads());
        team::share_out(tiles.len(), &|task| {
            let tile = &tiles[task];
            with_token!(self, simd => simd.vectorize(#[inline(always)] || cells::sweep(simd, tile, kernel)));
        });
    }

    pub fn list<const K: usize>(self, count: usize, kernel: &impl ListKernel<K>) -> [f64; K] {
        const ITEMS: usize = GRAIN / 4;
        reduce(count.div_ceil(ITEMS), Reduction::Sum, &|task| {
            list::map(task * ITEMS..count.min((task + 1) * ITEMS), kernel)
        })
    }

    pub fn rows(self, count: usize, kernel: &impl RowKernel) {
        in_ranges(0..count, GRAIN.div_ceil(kernel.weight()), &|items| {
            with_token!(self, simd => simd.vectorize(#[inline(always)] || rows::map(simd, items, kernel)));
        });
    }

    pub fn lines<const N: usize>(self, lines: &Lines, kernel: &impl LineKernel<N>) {
        let starts = lines.starts.field();
        // One thread takes all the lines as one task: its pipeline then fills and drains once. Several get equal
        // numbers.
        let threads = rayon::current_num_threads();
        let tasks = (2 * lines.slots().len() / GRAIN).clamp(1, if threads == 1 { 1 } else { 8 * threads });
        let tasks = if tasks > threads { tasks - tasks % threads } else { tasks };
        in_ranges(lines.lines.clone(), lines.lines.len().div_ceil(tasks), &|lines| {
            with_token!(self, simd => simd.vectorize(#[inline(always)] || rows::solve(simd, &starts, lines, kernel)));
        });
    }
}

/// Runs `task` on consecutive ranges of `size` items.
fn in_ranges(items: Range<usize>, size: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
    let size = size.max(1);
    let run = |n: usize| task(items.start + n * size..items.end.min(items.start + (n + 1) * size));
    team::share_out(items.len().div_ceil(size), &run);
}

/// Combines the results of all tasks, in their order.
fn reduce<const K: usize>(tasks: usize, reduction: Reduction, task: &(dyn Fn(usize) -> [f64; K] + Sync)) -> [f64; K] {
    let results = vec![OnceLock::new(); tasks];
    team::share_out(tasks, &|n| _ = results[n].set(task(n)));
    reduction.fold(results.iter().flat_map(OnceLock::get).map(|totals| &totals[..]))
}
