//! Aggregation: the Galerkin coarse matrix, restriction by sums, and piecewise-constant prolongation.

use super::block::{self, VECTOR};
use super::lists::Lists;
use crate::launch::{Field, Kernel, RowContext, RowKernel};
use crate::real::each;

/// Sums a coarse cell's blocks. Links inside an aggregate cancel, so they are in no list.
#[derive(Clone, Copy)]
pub struct Coarsen<const D: usize, const N: usize> {
    pub cells: Lists,
    pub crossings: Lists,
    pub fine_row_sums: Field<f32>,
    pub fine_links: Field<u32>,
    pub row_sums: Field<f32>,
    pub links: Field<u32>,
}

impl<const D: usize, const N: usize> Kernel for Coarsen<D, N> {}

impl<const D: usize, const N: usize> RowKernel for Coarsen<D, N> {
    fn weight(&self) -> usize {
        1 << D
    }

    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, cell: C::Index) {
        let zero = [context.zero(); N];
        let sum = self.cells.fold(
            context,
            cell,
            zero,
            #[inline(always)]
            |fine, total| {
                let sum = block::load::<C, N>(context, &self.fine_row_sums, fine);
                *total = each!(|column| total[column] + sum[column]);
            },
        );
        block::store(context, &self.row_sums, cell, sum);
        for side in 0..2 * D {
            let link = cell * (2 * D) + side;
            let sum = self.crossings.fold(
                context,
                link,
                zero,
                #[inline(always)]
                |fine, total| {
                    block::add_off_diagonal(total, &context.load_off_diagonal(&self.fine_links, fine), 1.0);
                },
            );
            context.store_off_diagonal(&self.links, link, &block::columns_to_off_diagonal(context, sum));
        }
    }
}

/// Sums a vector over each coarse cell.
#[derive(Clone, Copy)]
pub struct Restrict {
    pub cells: Lists,
    pub fine: Field<f32>,
    pub coarse: Field<f32>,
}

impl Kernel for Restrict {}

impl RowKernel for Restrict {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, cell: C::Index) {
        let [sum] = self.cells.fold(
            context,
            cell,
            [context.zero()],
            #[inline(always)]
            |fine, total| {
                total[0] = total[0] + context.load(&self.fine, 0, fine * VECTOR);
            },
        );
        context.store(&self.coarse, 0, cell * VECTOR, sum);
    }
}

/// Gives each cell a vector of zeros.
#[derive(Clone, Copy)]
pub struct Clear(pub Field<f32>);

impl Kernel for Clear {}

impl RowKernel for Clear {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, cell: C::Index) {
        context.store(&self.0, 0, cell * VECTOR, context.zero());
    }
}

/// Gives each fine cell its parent's vector.
#[derive(Clone, Copy)]
pub struct Prolong {
    pub parents: Field<u32>,
    pub coarse: Field<f32>,
    pub fine: Field<f32>,
}

impl Kernel for Prolong {}

impl RowKernel for Prolong {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, cell: C::Index) {
        let value = context.load(&self.coarse, 0, context.lookup(&self.parents, 0, cell) * VECTOR);
        context.store(&self.fine, 0, cell * VECTOR, value);
    }
}
