//! The residual, and its product with a vector.

use super::fields::{Fields, Mode, Number, Slope, Value};
use super::mesh::CellGeometry;
use crate::launch::{Context, FaceKernel, Kernel, Site};
use crate::memory::Field;
use crate::physics::face::{Crossing, Face};
use crate::physics::spalart_allmaras;
use crate::real::{Real, each, unroll};

impl<const D: usize, const N: usize> Fields<D, N> {
    /// All that crosses the face between the cells at `at - stride` and `at`.
    #[inline(always)]
    pub fn crossing<M: Mode, C: Context>(
        &self,
        context: C,
        face: &Face<Number<M, C>, D>,
        at: C::Index,
        stride: C::Index,
    ) -> Crossing<Number<M, C>, D, N> {
        let gas = self.gas::<M, C>(context);
        let places = [at - stride - stride, at - stride, at, at + stride];
        let cells = each!(|c| self.state::<M, C>(context, places[c]));
        let crossing = face.convect(&gas, cells);
        if !self.is_viscous() {
            return crossing;
        }
        let media: [_; 2] = each!(|side| self.medium::<M, C>(context, places[1 + side]));
        let gradients: [_; 2] = each!(|side| self.gradients::<M, C>(context, places[1 + side]));
        face.diffuse(&gas, crossing, [cells[1], cells[2]], [&media[0], &media[1]], [&gradients[0], &gradients[1]])
    }

    #[inline(always)]
    fn face_terms<M: Mode, C: Context>(
        &self,
        context: C,
        axis: usize,
        at: C::Index,
        stride: C::Index,
    ) -> [[C::Real; N]; 2] {
        let face = self.face::<M, C>(context, axis, at);
        let crossing = self.crossing::<M, C>(context, &face, at, stride);
        each!(|side| {
            let terms = crossing.residual(side, face.area);
            each!(|v| M::result(terms.0[v]))
        })
    }

    /// The sum over a cell's faces, less its sources.
    #[inline(always)]
    fn with_sources<M: Mode, C: Context>(
        &self,
        context: C,
        site: Site<C::Index>,
        mut sum: [C::Real; N],
    ) -> [C::Real; N] {
        if const { Self::TURBULENT } {
            let source = spalart_allmaras::source(
                &self.gas::<M, C>(context),
                &self.medium::<M, C>(context, site.at),
                self.state::<M, C>(context, site.at).turbulence(),
                self.gradients::<M, C>(context, site.at).vorticity(),
                self.geometry::<M, C>(context, CellGeometry::CLOSENESS, site.cell),
            );
            sum[N - 1] =
                sum[N - 1] - M::result(source * self.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell));
        }
        sum
    }
}

/// What leaves each cell, less what is made in it.
#[derive(Clone, Copy)]
pub struct Residual<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    /// Given sources, in a unit volume.
    pub sources: Option<Field<f64>>,
    pub residual: Field<f64>,
}

impl<const D: usize, const N: usize> Kernel for Residual<D, N> {
    fn variant(&self) -> usize {
        usize::from(self.fields.viscous) + 2 * usize::from(self.sources.is_some())
    }
}

impl<const D: usize, const N: usize> FaceKernel<D, N> for Residual<D, N> {
    type Precision = <Value as Mode>::Precision;

    #[inline(always)]
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2] {
        self.fields.face_terms::<Value, C>(context, axis, at, stride)
    }

    #[inline(always)]
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) {
        let mut sum = self.fields.with_sources::<Value, C>(context, site, sum);
        if let Some(sources) = &self.sources {
            let volume = self.fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
            sum = each!(|v| sum[v] - volume * context.load(sources, v, site.cell));
        }
        unroll!(N, |v| context.store(&self.residual, v, site.cell, sum[v]));
    }
}

/// The exact Jacobian, with its pseudo-time term, times the slopes of the state; weighted as in the solver's norm.
#[derive(Clone, Copy)]
pub struct Product<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    /// Each cell's volume over its pseudo-time step.
    pub inertia: Field<f32>,
    pub product: Field<f32>,
}

impl<const D: usize, const N: usize> Kernel for Product<D, N> {
    fn variant(&self) -> usize {
        usize::from(self.fields.viscous)
    }
}

impl<const D: usize, const N: usize> FaceKernel<D, N> for Product<D, N> {
    type Precision = <Slope as Mode>::Precision;

    #[inline(always)]
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2] {
        self.fields.face_terms::<Slope, C>(context, axis, at, stride)
    }

    #[inline(always)]
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) {
        let fields = &self.fields;
        let sum = fields.with_sources::<Slope, C>(context, site, sum);
        let stored = fields.gas::<Slope, C>(context).stored(fields.state::<Slope, C>(context, site.at));
        let inertia = context.load(&self.inertia, 0, site.cell);
        let weights = fields.weights(context, site.cell, fields.state::<Value, C>(context, site.at));
        unroll!(N, |v| context.store(
            &self.product,
            v,
            site.cell,
            stored.0[v].slope().mul_add(inertia, sum[v]) * weights[v]
        ));
    }
}
