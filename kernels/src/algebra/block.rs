//! Small dense blocks, as arrays of columns.

use crate::launch::{Field, OffDiagonal, RowContext};
use crate::real::{Real, each, unroll};

/// The entries that a cell's vector takes up: one for each lane.
pub const VECTOR: usize = 8;

/// Scales a block, so that its largest magnitude is near the top of half precision's range. A number holds a column, or
/// one entry of many cells; `largest` gives the greatest of a column's rows.
#[inline(always)]
fn scaled<R: Real, const N: usize, const K: usize>(
    block: [[R; K]; N],
    largest: impl Fn([R; K]) -> R,
) -> ([[R; K]; N], R) {
    let mut by_row: [R; K] = each!(|row| block[0][row].abs());
    unroll!(N, |column| by_row = each!(|row| by_row[row].max(block[column][row].abs())));
    let scale = largest(by_row).at_least(1e-30) * (1.0 / 32768.0);
    let inverse = scale.recip();
    (each!(|column| each!(|row| block[column][row] * inverse)), scale)
}

#[inline(always)]
fn greatest<R: Real, const N: usize>(values: [R; N]) -> R {
    let mut greatest = values[0];
    unroll!(N, |n| greatest = greatest.max(values[n]));
    greatest
}

/// From each entry of a block, for many cells at once.
#[inline(always)]
pub fn to_off_diagonal<R: Real, const N: usize>(block: [[R; N]; N]) -> OffDiagonal<R, N, [R; N]> {
    let (columns, scale) = scaled(block, greatest);
    OffDiagonal { columns, scale }
}

/// From the columns of one block.
#[inline(always)]
pub fn columns_to_off_diagonal<C: RowContext, const N: usize>(
    context: C,
    block: [C::Real; N],
) -> OffDiagonal<C::Real, N> {
    let (columns, scale) = scaled::<_, N, 1>(
        each!(|column| [block[column]]),
        #[inline(always)]
        |[by_row]| greatest::<_, N>(each!(|row| context.lane(by_row, row))),
    );
    OffDiagonal { columns: each!(|column| columns[column][0]), scale }
}

/// Adds `sign` times a link to a block.
#[inline(always)]
pub fn add_off_diagonal<R: Real, const N: usize>(block: &mut [R; N], link: &OffDiagonal<R, N>, sign: f64) {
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
