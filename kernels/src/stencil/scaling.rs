//! Vectors in double precision, and their passage to and from the linear solver's units and weights.

use super::fields::Fields;
use super::grid::DeviceGrid;
use super::mode::Value;
use crate::equations::specialise;
use crate::error::Result;
use crate::launch::{CellContext, CellKernel, Field, Float, Kernel, Scalar, Site};
use crate::linear_map::Direction;
use crate::memory::Buffer;
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Real, unroll};

/// A value for each unknown of each cell, with no scaling.
pub struct CellVector(Buffer<f64>);

impl CellVector {
    pub fn zeros(grid: &DeviceGrid) -> Result<Self> {
        Buffer::zeros(&grid.device, grid.unknowns(), grid.cell_count()).map(Self)
    }

    /// The values, unknown by unknown.
    pub fn read(&self) -> Result<Vec<f64>> {
        self.0.read()
    }

    pub fn write(&mut self, values: &[f64]) -> Result<()> {
        self.0.write(values)
    }

    pub(super) fn field(&self, grid: &DeviceGrid) -> Field<f64> {
        assert_eq!((self.0.components(), self.0.length()), (grid.unknowns(), grid.cell_count()));
        self.0.field_on(&grid.device)
    }
}

/// The layout of a field.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Place {
    Cells,
    WithGhosts,
}

/// For each unknown of each cell: the size of a unit of the solution, and the weight of its equation.
///
/// An adjoint is weighed as the flow is, so one preconditioner's right-hand side serves both.
pub struct Scaling([Buffer<f32>; 2]);

impl Scaling {
    pub fn new(grid: &DeviceGrid, direction: Direction) -> Result<Self> {
        let factors = || Buffer::zeros(&grid.device, grid.unknowns(), grid.cell_count());
        let (buffers, is_transposed) = ([factors()?, factors()?], direction == Direction::Transposed);
        let factors = buffers.each_ref().map(Buffer::field);
        specialise!(grid.equations, {
            grid.device.cells(&grid.domain, &FindFactors::<T, D, N> { fields: grid.fields(), factors, is_transposed })
        })?;
        Ok(Self(buffers))
    }

    pub fn copy(
        &self,
        grid: &DeviceGrid,
        from: (Field<f64>, Place),
        to: (Field<f64>, Place),
        clears: bool,
    ) -> Result<()> {
        Scale { clears, ..Scale::new(grid, from, to) }.launch(grid)
    }

    pub fn add(&self, grid: &DeviceGrid, term: &CellVector, sum: &mut CellVector) -> Result<()> {
        let (from, to) = ((term.field(grid), Place::Cells), (sum.field(grid), Place::Cells));
        Scale { adds: true, ..Scale::new(grid, from, to) }.launch(grid)
    }

    /// Stores, or adds, a multiple of a vector that is in the linear solver's units.
    pub fn in_units<P: Float>(
        &self,
        grid: &DeviceGrid,
        (vector, factor): (Field<f32>, f64),
        to: (Field<P>, Place),
        adds: bool,
    ) -> Result<()> {
        let factors = Some((self.0[0].field(), Scalar(factor)));
        Scale { factors, adds, ..Scale::new(grid, (vector, Place::Cells), to) }.launch(grid)
    }

    /// Leaves zeros in `from`.
    pub fn weigh<P: Float>(
        &self,
        grid: &DeviceGrid,
        from: (Field<P>, Place),
        factor: f64,
        to: Field<f32>,
    ) -> Result<()> {
        let factors = Some((self.0[1].field(), Scalar(factor)));
        Scale { factors, clears: true, ..Scale::new(grid, from, (to, Place::Cells)) }.launch(grid)
    }
}

#[derive(Clone, Copy)]
struct FindFactors<T, const D: usize, const N: usize> {
    fields: Fields<T, D, N>,
    factors: [Field<f32>; 2],
    is_transposed: bool,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for FindFactors<T, D, N> {
    fn variant(&self) -> usize {
        self.is_transposed.into()
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for FindFactors<T, D, N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let state = self.fields.state::<Value, C>(context, site.at);
        let (units, weights) = (self.fields.units(context, state), self.fields.weights(context, site.cell, state));
        unroll!(N, |v| {
            let (unit, weight) = (units[v], weights[v]);
            let (unit, weight) = if self.is_transposed { (unit.recip(), weight * unit * unit) } else { (unit, weight) };
            context.store(&self.factors[0], v, site.cell, unit);
            context.store(&self.factors[1], v, site.cell, weight);
        });
        []
    }
}

/// Copies each cell's values, times their own factors and a common one if there are any.
#[derive(Clone, Copy)]
struct Scale<A, B> {
    from: (Field<A>, Place),
    to: (Field<B>, Place),
    factors: Option<(Field<f32>, Scalar)>,
    unknowns: usize,
    /// Whether it adds to `to`, and whether it leaves zeros in `from`.
    adds: bool,
    clears: bool,
}

impl<A: Float, B: Float> Scale<A, B> {
    fn new(grid: &DeviceGrid, from: (Field<A>, Place), to: (Field<B>, Place)) -> Self {
        Self { from, to, factors: None, unknowns: grid.unknowns(), adds: false, clears: false }
    }

    fn launch(self, grid: &DeviceGrid) -> Result<()> {
        grid.device.cells(&grid.domain, &self).map(drop)
    }
}

impl<A: Float, B: Float> Kernel for Scale<A, B> {
    fn variant(&self) -> usize {
        let options =
            [self.from.1 == Place::Cells, self.to.1 == Place::Cells, self.factors.is_some(), self.adds, self.clears];
        options.into_iter().fold(self.unknowns, |bits, is_on| 2 * bits + usize::from(is_on))
    }
}

impl<A: Float, B: Float> CellKernel for Scale<A, B> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let [from, to] = [self.from.1, self.to.1].map(|place| if place == Place::Cells { site.cell } else { site.at });
        for v in 0..self.unknowns {
            let mut value = context.reload(&self.from.0, v, from);
            if self.clears {
                context.store(&self.from.0, v, from, value.constant(0.0));
            }
            if let Some((factors, common)) = &self.factors {
                value = value * context.load(factors, v, site.cell) * context.scalar(common);
            }
            context.store(&self.to.0, v, to, if self.adds { value + context.reload(&self.to.0, v, to) } else { value });
        }
        []
    }
}
