//! Kernels that move values between layouts and grids.

use super::fields::Fields;
use super::mode::Value;
use crate::algebra::block::VECTOR;
use crate::launch::{CellContext, CellKernel, Field, Float, Kernel, ListKernel, Site, TableContext};
use crate::physics::State;
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{each, unroll};

/// Copies a field of cells into one with ghost layers.
#[derive(Clone, Copy)]
pub struct Place<T, const N: usize> {
    pub from: Field<T>,
    pub to: Field<T>,
}

impl<T: Float, const N: usize> Kernel for Place<T, N> {}

impl<T: Float, const N: usize> CellKernel for Place<T, N> {
    type Precision = T;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        unroll!(N, |v| context.store(&self.to, v, site.at, context.load(&self.from, v, site.cell)));
        []
    }
}

/// Makes a vector the tangent of the state.
#[derive(Clone, Copy)]
pub struct SeedTangent<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub vector: Field<f32>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for SeedTangent<T, D, N> {}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for SeedTangent<T, D, N> {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        // Only the units of turbulence depend on the state.
        let state = State(each!(|v| context.load(&self.fields.state.double, v.max(D + 2).min(N - 1), site.at)));
        let (units, tangents) = (self.fields.units(context, state), &self.fields.state.single);
        unroll!(N, |v| context.store(tangents, v, site.at, context.load(&self.vector, v, site.cell) * units[v]));
        []
    }
}

/// Copies each cell's state, and then its CFL factor.
#[derive(Clone, Copy)]
pub struct CopySnapshot<const N: usize> {
    pub state: Field<f64>,
    pub cfl_factor: Field<f32>,
    pub kept: Field<f64>,
}

impl<const N: usize> Kernel for CopySnapshot<N> {}

impl<const N: usize> CellKernel for CopySnapshot<N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        unroll!(N, |v| context.store(&self.kept, v, site.cell, context.load(&self.state, v, site.at)));
        context.store(&self.kept, N, site.cell, context.load(&self.cfl_factor, 0, site.cell));
        []
    }
}

/// Takes the weights off a residual, as the preconditioner's right-hand side.
#[derive(Clone, Copy)]
pub struct ToMatrix<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub vector: Field<f32>,
    pub right_side: Field<f32>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for ToMatrix<T, D, N> {}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for ToMatrix<T, D, N> {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let state = self.fields.state::<Value, C>(context, site.at);
        let (weights, units) = (self.fields.weights(context, site.cell, state), self.fields.units(context, state));
        let plain: [_; N] = each!(|v| context.load(&self.vector, v, site.cell) / (weights[v] * units[v]));
        context.store_record(&self.right_side, VECTOR, site.cell, &plain);
        []
    }
}

/// Reads the preconditioner's solution.
#[derive(Clone, Copy)]
pub struct FromMatrix<const N: usize> {
    pub solution: Field<f32>,
    pub vector: Field<f32>,
}

impl<const N: usize> Kernel for FromMatrix<N> {}

impl<const N: usize> CellKernel for FromMatrix<N> {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let solution: [_; N] = context.load_record(&self.solution, VECTOR, site.cell);
        unroll!(N, |v| context.store(&self.vector, v, site.cell, solution[v]));
        []
    }
}

/// The prolongation of a solution from a coarser grid, which is linear: a cell lies a quarter of the way from its parent to a neighbour along
/// each axis. An item is a cell of the finer grid.
#[derive(Clone, Copy)]
pub struct Interpolate<const D: usize, const N: usize> {
    /// For each cell: the places of its parent, and of the neighbour along each axis.
    pub donors: Field<u32>,
    pub coarse: Field<f64>,
    pub fine: Field<f64>,
}

impl<const D: usize, const N: usize> Kernel for Interpolate<D, N> {}

impl<const D: usize, const N: usize> ListKernel for Interpolate<D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, cell: C::Index) -> [C::Real; 0] {
        let donor = |n, v| context.load(&self.coarse, v, context.lookup(&self.donors, n, cell));
        for v in 0..N {
            let parent = donor(0, v);
            context.store(&self.fine, v, cell, (1..=D).fold(parent, |value, n| value + (donor(n, v) - parent) * 0.25));
        }
        []
    }
}
