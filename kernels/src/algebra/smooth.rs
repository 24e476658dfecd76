//! Block-tridiagonal solves along lines.
//!
//! A line's slot holds the link that leads from its cell back along the line: `cell * 2 D + side`. Opposite sides
//! differ in the last bit, so a line may change direction, as it does across a wake cut.

use super::block::{self, VECTOR};
use crate::launch::{
    Count, Factors, Field, Kernel, LineKernel, Pass, RowContext, RowKernel, Scalar, off_diagonal_words,
};
use crate::real::{Real, each, unroll};

/// Forms the inverse of each slot's pivot block. An item is a line.
#[derive(Clone, Copy)]
pub struct Factor<const D: usize, const N: usize> {
    pub starts: Field<u32>,
    pub slots: Field<u32>,
    pub row_sums: Field<f32>,
    pub links: Field<u32>,
    pub inverses: Field<f32>,
    pub mean_length: usize,
}

impl<const D: usize, const N: usize> Kernel for Factor<D, N> {}

impl<const D: usize, const N: usize> RowKernel for Factor<D, N> {
    fn weight(&self) -> usize {
        4 * self.mean_length
    }

    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, line: C::Index) {
        let (from, to) = (context.lookup(&self.starts, 0, line), context.lookup(&self.starts, 0, line + 1));
        // The last pivot's inverse times its link onwards.
        let mut onward = [context.zero(); N];
        context.repeat(
            from,
            to,
            &mut onward,
            #[inline(always)]
            |slot, onward| {
                let back = context.lookup(&self.slots, 0, slot);
                let (cell, coming) = (back / (2 * D), context.lookup(&self.slots, 0, slot + 2) / (2 * D));
                context.prefetch(&self.links, coming * (2 * D * off_diagonal_words(N)), 2 * D * off_diagonal_words(N));
                context.prefetch(&self.row_sums, coming * (N * N), N * N);
                let mut pivot = block::load::<C, N>(context, &self.row_sums, cell);
                for side in 0..2 * D {
                    block::add_off_diagonal(
                        &mut pivot,
                        &context.load_off_diagonal(&self.links, cell * (2 * D) + side),
                        -1.0,
                    );
                }
                let link = context.load_off_diagonal::<N>(&self.links, back);
                let pivot = each!(|c| block::times(context, &link.columns, onward[c]).mul_add(-link.scale, pivot[c]));
                let inverse = block::inverse::<C, N>(context, pivot);
                block::store(context, &self.inverses, slot, inverse);
                let link = context.load_off_diagonal::<N>(&self.links, back ^ 1);
                *onward = each!(|c| block::times(context, &inverse, link.columns[c]) * link.scale);
            },
        );
    }
}

/// Solves each line with its neighbours held, and moves the solution part of the way there.
#[derive(Clone, Copy)]
pub struct Sweep<const D: usize, const N: usize> {
    pub slots: Field<u32>,
    pub neighbours: Field<u32>,
    pub links: Field<u32>,
    pub inverses: Field<f32>,
    pub right_side: Field<f32>,
    pub solution: Field<f32>,
    /// The first side of each axis across the lines.
    pub across: [Count; 2],
    pub relaxation: Scalar,
}

impl<const D: usize, const N: usize> Sweep<D, N> {
    #[inline(always)]
    fn cell<C: RowContext>(&self, context: C, slot: C::Index) -> C::Index {
        context.lookup(&self.slots, 0, slot) / (2 * D)
    }

    /// The link to the cell that a pass comes from.
    #[inline(always)]
    fn upstream<C: RowContext>(&self, context: C, pass: Pass, slot: C::Index) -> C::Index {
        context.lookup(&self.slots, 0, slot) ^ usize::from(pass == Pass::Backward)
    }
}

impl<const D: usize, const N: usize> Kernel for Sweep<D, N> {}

impl<const D: usize, const N: usize> LineKernel<N> for Sweep<D, N> {
    #[inline(always)]
    fn source<C: RowContext>(&self, context: C, slot: C::Index) -> C::Real {
        let cell = self.cell(context, slot);
        let mut source = context.load(&self.right_side, 0, cell * VECTOR);
        unroll!(4, |side| if side < 2 * (D - 1) {
            let index = cell * (2 * D) + context.count(&self.across[side / 2]) + side % 2;
            let link = context.load_off_diagonal::<N>(&self.links, index);
            let x = context.spread(&self.solution, context.lookup(&self.neighbours, 0, index) * VECTOR);
            source = block::times_spread(&link.columns, &x).mul_add(-link.scale, source);
        });
        source
    }

    /// A line that is cut short, or closes in a ring, sees the cell beyond its end as it sees those beside it.
    #[inline(always)]
    fn start<C: RowContext>(&self, context: C, pass: Pass, slot: C::Index) -> C::Real {
        let beyond = context.lookup(&self.neighbours, 0, self.upstream(context, pass, slot));
        context.reload(&self.solution, 0, beyond * VECTOR)
    }

    #[inline(always)]
    fn fetch<C: RowContext>(&self, context: C, pass: Pass, slot: C::Index) -> Factors<C::Real, N> {
        let link = context.load_off_diagonal(&self.links, self.upstream(context, pass, slot));
        Factors { link, inverse: block::load(context, &self.inverses, slot) }
    }

    #[inline(always)]
    fn step<C: RowContext>(
        &self,
        context: C,
        pass: Pass,
        factors: &Factors<C::Real, N>,
        input: C::Real,
        carried: C::Real,
    ) -> C::Real {
        let (coupled, scale) = (block::times(context, &factors.link.columns, carried), -factors.link.scale);
        match pass {
            Pass::Forward => block::times(context, &factors.inverse, coupled.mul_add(scale, input)),
            Pass::Backward => block::times(context, &factors.inverse, coupled).mul_add(scale, input),
        }
    }

    #[inline(always)]
    fn current<C: RowContext>(&self, context: C, slot: C::Index) -> C::Real {
        context.reload(&self.solution, 0, self.cell(context, slot) * VECTOR)
    }

    #[inline(always)]
    fn finish<C: RowContext>(&self, context: C, slot: C::Index, current: C::Real, result: C::Real) {
        let relaxed = (result - current).mul_add(context.scalar(&self.relaxation), current);
        context.store(&self.solution, 0, self.cell(context, slot) * VECTOR, relaxed);
    }

    #[inline(always)]
    fn anticipate<C: RowContext>(&self, context: C, slot: C::Index) {
        let cell = self.cell(context, slot);
        context.prefetch(&self.links, cell * (2 * D * off_diagonal_words(N)), 2 * D * off_diagonal_words(N));
        context.prefetch(&self.neighbours, cell * (2 * D), 2 * D);
        context.prefetch(&self.right_side, cell * VECTOR, VECTOR);
        context.prefetch(&self.solution, cell * VECTOR, VECTOR);
    }
}
