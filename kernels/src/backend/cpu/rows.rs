//! Launches of block algebra, with the rows of a block in the lanes.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::half;
use super::lanes::Lanes;
use super::memory::{prefetch, read, write};
use crate::launch::{
    Context, Count, Field, Float, LineKernel, OffDiagonal, Pass, RowContext, RowKernel, Scalar, TableContext,
    off_diagonal_words,
};
use crate::real::{each, unroll};

#[inline(always)]
pub fn map<S: Simd>(simd: S, items: Range<usize>, kernel: &impl RowKernel) {
    // A private copy, which the kernel's stores cannot alias.
    let kernel = *kernel;
    for item in items {
        kernel.run(Rows(simd), item);
    }
}

thread_local! {
    static FORWARD: RefCell<[Vec<[f32; 8]>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

/// Runs each line's forward pass beside the backward pass of the line before. Two recurrences hide each other's
/// latency, and memory streams without pause.
#[inline(always)]
pub fn solve<S: Simd, const N: usize>(simd: S, starts: &Field<u32>, lines: Range<usize>, kernel: &impl LineKernel<N>) {
    /// Slots of notice that the cache is given.
    const AHEAD: usize = 6;
    let (kernel, rows) = (*kernel, Rows(simd));
    let end = rows.lookup(starts, 0, lines.end);
    let [mut written, mut ready] = FORWARD.take();
    let (mut previous, zero) = (0..0, Lanes::splat(simd, 0.0));
    for line in lines.start..=lines.end {
        let slots =
            if line < lines.end { rows.lookup(starts, 0, line)..rows.lookup(starts, 0, line + 1) } else { 0..0 };
        written.resize(slots.len(), [0.0; 8]);
        let mut forward = if slots.is_empty() { zero } else { kernel.start(rows, Pass::Forward, slots.start) };
        let mut backward =
            if previous.is_empty() { zero } else { kernel.start(rows, Pass::Backward, previous.end - 1) };
        for n in 0..slots.len().max(previous.len()) {
            if let Some(written) = written.get_mut(n) {
                let slot = slots.start + n;
                kernel.anticipate(rows, (slot + AHEAD).min(end - 1));
                let factors = kernel.fetch(rows, Pass::Forward, slot);
                forward = kernel.step(rows, Pass::Forward, &factors, kernel.source(rows, slot), forward);
                *written = forward.0.into();
            }
            if n < previous.len() {
                let slot = previous.end - 1 - n;
                let input = Lanes::new(ready[slot - previous.start].simd_into(simd));
                backward =
                    kernel.step(rows, Pass::Backward, &kernel.fetch(rows, Pass::Backward, slot), input, backward);
                kernel.finish(rows, slot, kernel.current(rows, slot), backward);
            }
        }
        std::mem::swap(&mut written, &mut ready);
        previous = slots;
    }
    FORWARD.set([written, ready]);
}

#[derive(Clone, Copy)]
struct Rows<S>(S);

impl<S: Simd> Rows<S> {
    #[inline(always)]
    fn all(self, value: f32) -> Lanes<S, f32x8<S>> {
        Lanes::new(f32x8::splat(self.0, value))
    }
}

impl<S: Simd> Context for Rows<S> {
    type Real = Lanes<S, f32x8<S>>;
    type Index = usize;

    #[inline(always)]
    fn scalar(self, scalar: &Scalar) -> Self::Real {
        Lanes::splat(self.0, scalar.0)
    }

    #[inline(always)]
    fn count(self, count: &Count) -> usize {
        count.0
    }

    #[inline(always)]
    fn load<T: Float>(self, field: &Field<T>, component: usize, at: usize) -> Self::Real {
        const { assert!(size_of::<T>() == size_of::<f32>()) };
        Lanes::new(read::<T, [f32; 8]>(field, component, at).simd_into(self.0))
    }

    #[inline(always)]
    fn store<T: Float>(self, field: &Field<T>, component: usize, at: usize, value: Self::Real) {
        const { assert!(size_of::<T>() == size_of::<f32>()) };
        write::<T, [f32; 8]>(field, component, at, value.0.into());
    }
}

impl<S: Simd> TableContext for Rows<S> {
    #[inline(always)]
    fn lookup(self, table: &Field<u32>, component: usize, at: usize) -> usize {
        read::<u32, u32>(table, component, at) as usize
    }
}

impl<S: Simd> RowContext for Rows<S> {
    #[inline(always)]
    fn prefetch<T>(self, field: &Field<T>, at: usize, count: usize) {
        prefetch(field, at, count);
    }

    #[inline(always)]
    fn zero(self) -> Self::Real {
        self.all(0.0)
    }

    #[inline(always)]
    fn spread<const N: usize>(self, field: &Field<f32>, at: usize) -> [Self::Real; N] {
        each!(|lane| self.all(read(field, 0, at + lane)))
    }

    #[inline(always)]
    fn reload_rows<const N: usize>(self, field: &Field<f32>, at: usize) -> Self::Real {
        Lanes::from_fn(self.0, N, |lane| read::<f32, f32>(field, 0, at + lane).into())
    }

    #[inline(always)]
    fn store_rows<const N: usize>(self, field: &Field<f32>, at: usize, value: Self::Real) {
        write::<f32, [f32; N]>(field, 0, at, each!(|lane| value.0[lane]));
    }

    #[inline(always)]
    fn lane(self, value: Self::Real, lane: usize) -> Self::Real {
        self.all(value.0[lane])
    }

    #[inline(always)]
    fn on_lane(self, lane: usize, yes: Self::Real, no: Self::Real) -> Self::Real {
        Lanes::new(mask32x8::from_bitmask(self.0, 1 << lane).select(yes.0, no.0))
    }

    #[inline(always)]
    fn load_off_diagonal<const N: usize>(self, links: &Field<u32>, link: usize) -> OffDiagonal<Self::Real, N> {
        let start = link * off_diagonal_words(N);
        let columns = each!(|column| Lanes::new(half::widen(self.0, read(links, 0, start + column * N.div_ceil(2)))));
        OffDiagonal { columns, scale: self.all(read(links, 0, start + off_diagonal_words(N) - 1)) }
    }

    #[inline(always)]
    fn store_off_diagonal<const N: usize>(self, links: &Field<u32>, link: usize, value: &OffDiagonal<Self::Real, N>) {
        let start = link * off_diagonal_words(N);
        unroll!(N, |column| {
            let halves = half::narrow(self.0, value.columns[column].0.into());
            write::<u32, [u16; N]>(links, 0, start + column * N.div_ceil(2), each!(|row| halves[row]));
        });
        write(links, 0, start + off_diagonal_words(N) - 1, value.scale.0[0]);
    }

    #[inline(always)]
    fn repeat<const N: usize>(
        self,
        from: usize,
        to: usize,
        carried: &mut [Self::Real; N],
        body: impl Fn(usize, &mut [Self::Real; N]),
    ) {
        for index in from..to {
            body(index, carried);
        }
    }
}
