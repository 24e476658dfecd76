//! Small dense blocks, as arrays of columns.

use crate::launch::{Link, RowContext};
use crate::memory::Field;
use crate::real::{Real, each, unroll};

/// The entries that a cell's vector takes up: one for each lane.
pub const VECTOR: usize = 8;

/// The scale that brings a block's largest magnitude near the top of half precision's range.
#[inline(always)]
pub fn link_scale<R: Real>(largest: R) -> R {
    largest.at_least(1e-30) * (1.0 / 32768.0)
}

#[inline(always)]
pub fn to_link<C: RowContext, const N: usize>(context: C, block: [C::Real; N]) -> Link<C::Real, N> {
    let mut by_row = block[0].constant(0.0);
    unroll!(N, |column| by_row = by_row.max(block[column].abs()));
    let mut largest = block[0].constant(0.0);
    unroll!(N, |row| largest = largest.max(context.lane(by_row, row)));
    let scale = link_scale(largest);
    let inverse = scale.recip();
    Link { columns: each!(|column| block[column] * inverse), scale }
}

/// Adds `sign` times a link to a block.
#[inline(always)]
pub fn add_link<R: Real, const N: usize>(block: &mut [R; N], link: &Link<R, N>, sign: f64) {
    let scale = link.scale * sign;
    *block = each!(|column| link.columns[column].mul_add(scale, block[column]));
}

#[inline(always)]
pub fn load<C: RowContext, const N: usize>(context: C, blocks: &Field<f32>, cell: C::Index) -> [C::Real; N] {
    each!(|column| context.load(blocks, 0, cell * (N * N) + column * N))
}

#[inline(always)]
pub fn store<C: RowContext, const N: usize>(context: C, blocks: &Field<f32>, cell: C::Index, block: [C::Real; N]) {
    unroll!(N, |column| context.store_rows::<N>(blocks, cell * (N * N) + column * N, block[column]));
}

/// A block times a vector whose entries each fill all lanes. Two partial sums halve the latency.
#[inline(always)]
pub fn times_spread<R: Real, const N: usize>(block: &[R; N], x: &[R; N]) -> R {
    let mut sums = [block[0] * x[0], block[1] * x[1]];
    unroll!(N, |column| if column > 1 {
        sums[column % 2] = block[column].mul_add(x[column], sums[column % 2]);
    });
    sums[0] + sums[1]
}

#[inline(always)]
pub fn times<C: RowContext, const N: usize>(context: C, block: &[C::Real; N], x: C::Real) -> C::Real {
    times_spread(block, &each!(|row| context.lane(x, row)))
}

/// Gauss-Jordan elimination in place, without pivoting.
#[inline(always)]
pub fn inverse<C: RowContext, const N: usize>(context: C, mut block: [C::Real; N]) -> [C::Real; N] {
    unroll!(N, |pivot| {
        let inverse = context.lane(block[pivot], pivot).recip();
        let eliminator = context.on_lane(pivot, inverse, -block[pivot] * inverse);
        block = each!(|column| if column == pivot {
            eliminator
        } else {
            let rest = context.on_lane(pivot, inverse.constant(0.0), block[column]);
            eliminator.mul_add(context.lane(block[column], pivot), rest)
        });
    });
    block
}
