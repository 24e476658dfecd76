//! Transposing a matrix in place, for the adjoint's preconditioner.

use super::block::{self, VECTOR};
use super::matrix::Matrix;
use crate::comm::transport::Neighbour;
use crate::equations::specialise;
use crate::error::Result;
use crate::halo::Halo;
use crate::launch::{Field, Kernel, RowContext, RowKernel};
use crate::memory::{Buffer, by_component};
use crate::real::{each, unroll};

/// Which link leads back along each link. One at a boundary has no block, and is left out.
pub struct ReverseLinks {
    /// Each pair of this rank's once.
    pub local: Vec<[u32; 2]>,
    /// The links to each other rank: in the order in which it asks for them, and in the order of its answers.
    pub remote: Vec<Neighbour>,
}

impl Matrix {
    /// Of blocks that have been assembled, and not yet factored. All ranks call this together.
    pub fn transpose(&mut self, ReverseLinks { local, remote }: &ReverseLinks) -> Result<()> {
        let (device, equations, cells) = (&self.device, self.equations, self.cells);
        let (bound, width) = (cells * 2 * equations.dimensions, equations.unknowns() * VECTOR);
        let pairs = Buffer::table(device, 2, &by_component(local), bound)?;
        let (mut sent, mut received, mut routes) = (Vec::new(), Vec::new(), Vec::new());
        for Neighbour { rank, sends, receives } in remote {
            assert_eq!(sends.len(), receives.len());
            let records = Vec::from_iter(sent.len() as u32..(sent.len() + sends.len()) as u32);
            routes.push(Neighbour { rank: *rank, sends: records.clone(), receives: records });
            sent.extend(sends);
            received.extend(receives);
        }
        let [sent, received] = [Buffer::table(device, 1, &sent, bound)?, Buffer::table(device, 1, &received, bound)?];
        let (buffer, halo) = (
            Buffer::<f32>::zeros(device, 1, sent.length() * width)?,
            Halo::new(device, &routes, sent.length(), width)?,
        );
        let (links, row_sums, records) = (self.links.field(), self.row_sums.field(), buffer.field());
        specialise!(equations, {
            let moving = |numbers: &Buffer<u32>, way| {
                device.rows(numbers.length(), &MoveLinks::<N> { numbers: numbers.field(), links, records, way })
            };
            device.rows(cells, &Diagonal::<D, N> { row_sums, links, is_transposing: true })?;
            moving(&pairs, Way::Swap)?;
            moving(&sent, Way::ToRecords)?;
            halo.exchange((records.by_entry(), width), || Ok(()), |_| Ok(()))?;
            moving(&received, Way::FromRecords)?;
            device.rows(cells, &Diagonal::<D, N> { row_sums, links, is_transposing: false })
        })
    }
}

#[inline(always)]
fn transposed<C: RowContext, const N: usize>(context: C, block: [C::Real; N]) -> [C::Real; N] {
    each!(|row| {
        let mut entries = context.zero();
        unroll!(N, |column| entries = context.on_lane(column, context.lane(block[column], row), entries));
        entries
    })
}

/// Turns each row sum into the transposed diagonal block, or a diagonal block back into a row sum.
#[derive(Clone, Copy)]
struct Diagonal<const D: usize, const N: usize> {
    row_sums: Field<f32>,
    links: Field<u32>,
    is_transposing: bool,
}

impl<const D: usize, const N: usize> Kernel for Diagonal<D, N> {
    fn variant(&self) -> usize {
        self.is_transposing.into()
    }
}

impl<const D: usize, const N: usize> RowKernel for Diagonal<D, N> {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, cell: C::Index) {
        let mut sum: [_; N] = each!(|column| context.reload_rows::<N>(&self.row_sums, cell * (N * N) + column * N));
        for side in 0..2 * D {
            let link = context.load_off_diagonal(&self.links, cell * (2 * D) + side);
            block::add_off_diagonal(&mut sum, &link, if self.is_transposing { -1.0 } else { 1.0 });
        }
        block::store(context, &self.row_sums, cell, if self.is_transposing { transposed(context, sum) } else { sum });
    }
}

#[derive(Clone, Copy)]
enum Way {
    /// Two links each become the other's transpose.
    Swap,
    ToRecords,
    /// A link becomes its record's transpose.
    FromRecords,
}

#[derive(Clone, Copy)]
struct MoveLinks<const N: usize> {
    numbers: Field<u32>,
    links: Field<u32>,
    records: Field<f32>,
    way: Way,
}

impl<const N: usize> Kernel for MoveLinks<N> {
    fn variant(&self) -> usize {
        self.way as usize
    }
}

impl<const N: usize> RowKernel for MoveLinks<N> {
    #[inline(always)]
    fn run<C: RowContext>(&self, context: C, item: C::Index) {
        let (own, record) = (context.lookup(&self.numbers, 0, item), item * (N * VECTOR));
        match self.way {
            Way::Swap => {
                let numbers = [own, context.lookup(&self.numbers, 1, item)];
                let mut links: [_; 2] = each!(|end| context.load_off_diagonal::<N>(&self.links, numbers[end]));
                unroll!(2, |end| links[end].columns = transposed(context, links[end].columns));
                unroll!(2, |end| context.store_off_diagonal(&self.links, numbers[1 - end], &links[end]));
            }
            Way::ToRecords => {
                let link = context.load_off_diagonal::<N>(&self.links, own);
                unroll!(N, |c| context.store_rows::<N>(
                    &self.records,
                    record + c * VECTOR,
                    link.columns[c] * link.scale
                ));
            }
            Way::FromRecords => {
                let block = transposed::<C, N>(context, each!(|c| context.load(&self.records, 0, record + c * VECTOR)));
                context.store_off_diagonal(&self.links, own, &block::columns_to_off_diagonal(context, block));
            }
        }
    }
}
