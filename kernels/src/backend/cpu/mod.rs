//! The CPU back end: SIMD lanes, and `rayon` threads.
#![allow(unsafe_code)]

mod allocator;
mod bytecode;
mod cells;
mod faces;
mod half;
mod interpreter;
mod lanes;
mod list;
mod memory;
mod pool;
mod rows;

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, Simd};

use crate::launch::{CellKernel, FaceKernel, LineKernel, Lines, ListKernel, Portion, Reduction, RowKernel};

pub use allocator::HugePageAllocator;
pub use bytecode::Bytecode;
pub use cells::Tile;
pub use memory::{HostMemory, release_freed_memory};

/// An instruction set that kernels are compiled for.
#[derive(Clone, Copy)]
pub enum Cpu {
    #[cfg(has_avx512)]
    Avx512(fearless_simd::Avx512),
    #[cfg(has_avx2)]
    Avx2(fearless_simd::Avx2),
    #[cfg(has_sse2)]
    Sse2(fearless_simd::Sse2),
    #[cfg(has_neon)]
    Neon(fearless_simd::Neon),
}

/// Evaluates an expression with `$simd` as the token of the instruction set.
macro_rules! with_token {
    ($cpu:expr, $simd:ident => $body:expr) => {
        match $cpu {
            #[cfg(has_avx512)]
            Cpu::Avx512($simd) => $body,
            #[cfg(has_avx2)]
            Cpu::Avx2($simd) => $body,
            #[cfg(has_sse2)]
            Cpu::Sse2($simd) => $body,
            #[cfg(has_neon)]
            Cpu::Neon($simd) => $body,
        }
    };
}
use with_token;

/// Cells of work that are worth a task of their own.
const GRAIN: usize = 2048;

impl Cpu {
    /// The instruction sets of this build that this processor runs, widest first.
    pub fn all() -> Vec<Self> {
        let level = Level::new();
        let sets = [
            #[cfg(has_avx512)]
            level.as_avx512().map(Self::Avx512),
            #[cfg(has_avx2)]
            level.as_avx2().map(Self::Avx2),
            #[cfg(has_sse2)]
            level.as_sse2().map(Self::Sse2),
            #[cfg(has_neon)]
            level.as_neon().map(Self::Neon),
        ];
        sets.into_iter().flatten().collect()
    }

    pub fn detect() -> Self {
        *Self::all()
            .first()
            .expect("this program was built for another processor: build it again with FULMAR_INSTRUCTION_SETS=all")
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(has_avx512)]
            Self::Avx512(_) => "AVX-512",
            #[cfg(has_avx2)]
            Self::Avx2(_) => "AVX2",
            #[cfg(has_sse2)]
            Self::Sse2(_) => "SSE2",
            #[cfg(has_neon)]
            Self::Neon(_) => "Neon",
        }
    }

    pub fn cells<Kernel: CellKernel<K>, const K: usize>(self, tiles: &[Tile], kernel: &Kernel) -> [f64; K] {
        reduce(tiles.len(), Kernel::REDUCTION, &|task| {
            let tile = &tiles[task];
            with_token!(self, simd => simd.vectorize(#[inline(always)] || cells::map(simd, tile, kernel)))
        })
    }

    pub fn faces<const D: usize, const N: usize>(self, portions: &[Portion], kernel: &impl FaceKernel<D, N>) {
        faces::launch(self, portions, kernel);
    }

    pub fn list<const K: usize>(self, count: usize, kernel: &impl ListKernel<K>) -> [f64; K] {
        const ITEMS: usize = GRAIN / 4;
        reduce(count.div_ceil(ITEMS), Reduction::Sum, &|task| {
            list::map(task * ITEMS..count.min((task + 1) * ITEMS), kernel)
        })
    }

    /// A cell may add to the values of any that its stencil reaches.
    pub fn interpret_cells(self, portions: &[Portion], code: &Bytecode, words: &[usize], is_single: bool) {
        for tiles in Tile::apart(portions) {
            pool::parallel_for(tiles.len(), &|task| {
                let tile = &tiles[task];
                with_token!(self, simd => if is_single {
                    simd.vectorize(#[inline(always)] || cells::interpret::<_, f32>(simd, tile, code, words));
                } else {
                    simd.vectorize(#[inline(always)] || cells::interpret::<_, f64>(simd, tile, code, words));
                });
            });
        }
    }

    pub fn interpret_list(self, count: usize, code: &Bytecode, words: &[usize], totals: &mut [f64]) {
        let sums = vec![OnceLock::new(); count.div_ceil(GRAIN)];
        in_ranges(0..count, GRAIN, &|items| {
            _ = sums[items.start / GRAIN].set(list::interpret(items, code, words, totals.len()));
        });
        for sums in sums.iter().flat_map(OnceLock::get) {
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
    }

    pub fn rows(self, count: usize, kernel: &impl RowKernel) {
        in_ranges(0..count, GRAIN.div_ceil(kernel.weight()), &|items| {
            with_token!(self, simd => simd.vectorize(#[inline(always)] || rows::map(simd, items, kernel)));
        });
    }

    pub fn lines<const N: usize>(self, lines: &Lines, kernel: &impl LineKernel<N>) {
        let starts = lines.starts;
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
    pool::parallel_for(items.len().div_ceil(size), &run);
}

/// Combines the results of all tasks, in their order.
fn reduce<const K: usize>(tasks: usize, reduction: Reduction, task: &(dyn Fn(usize) -> [f64; K] + Sync)) -> [f64; K] {
    let results = vec![OnceLock::new(); tasks];
    pool::parallel_for(tasks, &|n| _ = results[n].set(task(n)));
    reduction.fold(results.iter().flat_map(OnceLock::get).map(|totals| &totals[..]))
}
