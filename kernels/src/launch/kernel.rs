//! Kernels of each launch shape, and their contexts.

use std::ops::{Add, BitXor, Div, Mul, Rem, Sub};

use super::field::{Field, Float};
use crate::real::Real;

/// A number that a kernel reads at run time, so that a new value does not recompile it for the GPU.
#[derive(Clone, Copy, Debug)]
pub struct Scalar(pub f64);

/// The same for an index.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub usize);

/// A position in a field.
pub trait Position:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Add<usize, Output = Self>
    + Mul<usize, Output = Self>
    + Div<usize, Output = Self>
    + Rem<usize, Output = Self>
    + BitXor<usize, Output = Self>
{
}

impl Position for usize {}

pub trait Kernel: Copy + Sync + 'static {
    /// Tells apart all values of the settings that the kernel branches on. The GPU gets code for each.
    fn variant(&self) -> usize {
        0
    }
}

/// A kernel's view of memory. References must point into the kernel's own struct.
pub trait Context: Copy {
    type Real: Real;
    type Index: Position;

    fn scalar(self, scalar: &Scalar) -> Self::Real;
    fn count(self, count: &Count) -> Self::Index;
    /// A value that no item of this launch writes.
    fn load<T: Float>(self, field: &Field<T>, component: usize, at: Self::Index) -> Self::Real;
    /// The second of two such values less the first, taken before they are rounded to the kernel's precision.
    #[inline(always)]
    fn difference(self, field: &Field<f64>, component: usize, [from, to]: [Self::Index; 2]) -> Self::Real {
        self.load(field, component, to) - self.load(field, component, from)
    }
    /// Says that the values of a component that follow this item's will soon be read.
    #[inline(always)]
    fn look_ahead<T>(self, _field: &Field<T>, _component: usize, _at: Self::Index) {}
    /// A value that this item may go on to write.
    #[inline(always)]
    fn reload<T: Float>(self, field: &Field<T>, component: usize, at: Self::Index) -> Self::Real {
        self.load(field, component, at)
    }
    fn store<T: Float>(self, field: &Field<T>, component: usize, at: Self::Index, value: Self::Real);
}

/// The context of a cell; on the CPU, of a run of cells along the first axis.
pub trait CellContext: Context {
    /// The first entries of the cell's record, in an array of records of `width` entries.
    fn load_record<const K: usize>(self, records: &Field<f32>, width: usize, cell: Self::Index) -> [Self::Real; K];
    fn store_record(self, records: &Field<f32>, width: usize, cell: Self::Index, entries: &[Self::Real]);
    /// Stores link `side` of a cell that has `sides` links.
    fn store_off_diagonal<const N: usize>(
        self,
        links: &Field<u32>,
        sides: usize,
        cell: Self::Index,
        side: usize,
        link: &OffDiagonal<Self::Real, N, [Self::Real; N]>,
    );
}

/// A context of one item at a time, which can follow tables of indices.
pub trait TableContext: Context {
    fn lookup(self, table: &Field<u32>, component: usize, at: Self::Index) -> Self::Index;
}

/// A context whose number is a column of a block: eight lanes, one for each row. A load or store covers consecutive
/// places, one for each lane. Lanes past the size of the block hold nothing of meaning.
pub trait RowContext: TableContext {
    fn zero(self) -> Self::Real;
    /// Says that `count` elements will soon be read, to a back end whose cache gains from notice.
    fn prefetch<T>(self, _field: &Field<T>, _at: Self::Index, _count: usize) {}
    /// The first `N` values from `at`, each in all lanes.
    fn spread<const N: usize>(self, field: &Field<f32>, at: Self::Index) -> [Self::Real; N];
    /// Loads the first `N` lanes only, which this item may go on to write.
    fn reload_rows<const N: usize>(self, field: &Field<f32>, at: Self::Index) -> Self::Real;
    /// Stores the first `N` lanes only.
    fn store_rows<const N: usize>(self, field: &Field<f32>, at: Self::Index, value: Self::Real);
    /// One lane's value in all lanes.
    fn lane(self, value: Self::Real, lane: usize) -> Self::Real;
    /// `yes` in one lane, and `no` in the others.
    fn on_lane(self, lane: usize, yes: Self::Real, no: Self::Real) -> Self::Real;
    fn load_off_diagonal<const N: usize>(self, links: &Field<u32>, link: Self::Index) -> OffDiagonal<Self::Real, N>;
    fn store_off_diagonal<const N: usize>(
        self,
        links: &Field<u32>,
        link: Self::Index,
        value: &OffDiagonal<Self::Real, N>,
    );
    /// A loop over `from..to` that updates `carried`.
    fn repeat<const N: usize>(
        self,
        from: Self::Index,
        to: Self::Index,
        carried: &mut [Self::Real; N],
        body: impl Fn(Self::Index, &mut [Self::Real; N]),
    );
}

/// A block that couples a cell to a neighbour: `columns` times `scale`. The columns are stored in half precision.
#[derive(Clone, Copy)]
pub struct OffDiagonal<R, const N: usize, Column = R> {
    pub columns: [Column; N],
    pub scale: R,
}

/// The 32-bit words of a stored link: pairs of halves in an order that suits the back end, then the scale.
pub const fn off_diagonal_words(n: usize) -> usize {
    n * n.div_ceil(2) + 1
}

/// Where a cell is.
#[derive(Clone, Copy)]
pub struct Site<I> {
    /// In a field of cells alone.
    pub cell: I,
    /// In a field with ghost layers, where `strides` lead to its neighbours along each axis.
    pub at: I,
    pub strides: [I; 3],
}

impl<I: Position> Site<I> {
    /// The place of the neighbour along an axis: before the cell on side 0, and after it on side 1.
    #[inline(always)]
    pub fn beside(&self, axis: usize, side: usize) -> I {
        if side == 1 { self.at + self.strides[axis] } else { self.at - self.strides[axis] }
    }
}

/// How the values that the items of a launch return are combined. The order never depends on the thread count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    /// Of values that are not negative.
    Max,
}

impl Reduction {
    #[inline(always)]
    pub fn combine<R: Real>(self, total: R, value: R) -> R {
        match self {
            Self::Sum => total + value,
            Self::Max => total.max(value),
        }
    }

    /// Combines several sets of `K` totals, in their order.
    pub fn fold<'a, const K: usize>(self, sets: impl Iterator<Item = &'a [f64]>) -> [f64; K] {
        sets.fold([0.0; K], |totals, values| std::array::from_fn(|k| self.combine(totals[k], values[k])))
    }
}

/// A map over the cells of a domain, with `K` totals.
pub trait CellKernel<const K: usize = 0>: Kernel {
    type Precision: Float;
    const REDUCTION: Reduction = Reduction::Sum;

    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; K];
}

/// A sweep over the faces of a domain, whose terms are summed for each cell.
pub trait FaceKernel<const D: usize, const N: usize>: Kernel {
    type Precision: Float;

    /// The terms for the cells at `at - stride` and `at`, from the face between them.
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2];
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]);
}

/// A map in double precision over a list of items, with `K` sums.
pub trait ListKernel<const K: usize = 0>: Kernel {
    fn run<C: TableContext>(&self, context: C, item: C::Index) -> [C::Real; K];
}

/// A map of block algebra over a list of items.
pub trait RowKernel: Kernel {
    /// About how many cells an item covers, to size the work of a thread.
    fn weight(&self) -> usize {
        1
    }

    fn run<C: RowContext>(&self, context: C, item: C::Index);
}

/// The two passes of a recurrence along a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Forward,
    Backward,
}

/// What one step of a recurrence reads from memory, apart from vectors.
#[derive(Clone, Copy)]
pub struct Factors<R, const N: usize> {
    pub link: OffDiagonal<R, N>,
    pub inverse: [R; N],
}

/// A recurrence along each of a set of lines, there and back. A line is a range of *slots*.
///
/// Loads are kept apart from the recurrence, so that a back end can issue them well ahead.
pub trait LineKernel<const N: usize>: Kernel {
    /// The input of the forward pass. It may be formed for all slots before any line is run.
    fn source<C: RowContext>(&self, context: C, slot: C::Index) -> C::Real;
    /// The value carried into a pass that starts at `slot`.
    fn start<C: RowContext>(&self, context: C, pass: Pass, slot: C::Index) -> C::Real;
    fn fetch<C: RowContext>(&self, context: C, pass: Pass, slot: C::Index) -> Factors<C::Real, N>;
    /// The value to carry on. `input` is the slot's source, and then its result of the forward pass.
    fn step<C: RowContext>(
        &self,
        context: C,
        pass: Pass,
        factors: &Factors<C::Real, N>,
        input: C::Real,
        carried: C::Real,
    ) -> C::Real;
    /// What the slot holds before the launch.
    fn current<C: RowContext>(&self, context: C, slot: C::Index) -> C::Real;
    /// Stores the result of the backward pass.
    fn finish<C: RowContext>(&self, context: C, slot: C::Index, current: C::Real, result: C::Real);
    /// Says that a slot will soon be run.
    fn anticipate<C: RowContext>(&self, context: C, slot: C::Index);
}
