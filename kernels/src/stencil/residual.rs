//! The residual, and its product with a vector.

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Mode, Number, Slope, Value};
use super::norms::Scales;
use crate::launch::{Context, FaceKernel, Kernel, Scalar, Site};
use crate::memory::Field;
use crate::physics::convection::Convection;
use crate::physics::face::{Crossing, Face, Neighbours};
use crate::real::{Real, each, unroll};

impl<const D: usize, const N: usize> Fields<D, N> {
    /// All that crosses the face between the cells at `at - stride` and `at`. A `HOT` kernel has the usual flux inline.
    #[inline(always)]
    pub fn crossing<M: Mode, C: Context, const HOT: bool>(
        &self,
        context: C,
        face: &Face<Number<M, C>, D>,
        at: C::Index,
        stride: C::Index,
    ) -> Crossing<Number<M, C>, D, N> {
        let (gas, scheme, places) = (&self.gas::<M, C>(context), self.equations.scheme, [at - stride, at]);
        let cells = each!(|c| self.state::<M, C>(context, at + stride * c - stride * 2));
        let convection = Convection { gas, scheme, normal: face.normal, shock: self.shock::<M, C>(context, places) };
        let mut crossing = Crossing::new(face.seal(convection.flux::<N, HOT>(
            cells,
            #[inline(always)]
            || [self.state::<M, C>(context, at - stride * 3), self.state::<M, C>(context, at + stride * 2)],
        )));
        if !self.is_viscous() {
            return crossing;
        }
        let media: [_; 2] = each!(|side| self.medium::<M, C>(context, places[side]));
        let neighbours = Neighbours { states: [cells[1], cells[2]], media: [&media[0], &media[1]] };
        let gradients: [_; 2] = each!(|side| self.gradients::<M, C>(context, places[side]));
        let gradients = face.gradients(neighbours.states, [&gradients[0], &gradients[1]]);
        crossing.advect(cells, scheme.second_order_turbulence);
        face.diffuse(gas, &mut crossing, neighbours, &gradients, self.equations.has_qcr());
        face.diffuse_turbulence(gas, &mut crossing, neighbours, &gradients);
        crossing
    }

    #[inline(always)]
    pub fn face_terms<M: Mode, C: Context>(
        &self,
        context: C,
        axis: usize,
        at: C::Index,
        stride: C::Index,
    ) -> [[C::Real; N]; 2] {
        self.look_ahead::<M, C>(context, axis, at, stride);
        let face = self.face::<M, C>(context, axis, at, stride);
        let crossing = self.crossing::<M, C, true>(context, &face, at, stride);
        each!(|side| {
            let terms = crossing.residual(side, face.area);
            each!(|v| M::result(terms.0[v]))
        })
    }

    /// The sum over a cell's faces, less its sources.
    #[inline(always)]
    fn with_sources<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) -> [C::Real; N] {
        if const { !Self::TURBULENT } {
            return sum;
        }
        let sources = self.sources::<M, C>(context, site);
        let volume = self.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell);
        each!(|v| if v > D + 1 { sum[v] - M::result(sources[(v - D) % 2] * volume) } else { sum[v] })
    }
}

/// A backward difference in time: `rate` times what a unit volume holds now, plus `past`. Turbulence is counted for a
/// unit of mass.
#[derive(Clone, Copy)]
pub struct Backward {
    pub rate: Scalar,
    pub past: Field<f64>,
}

/// What leaves each cell and what it gains in time, less what is made in it.
#[derive(Clone, Copy)]
pub struct Residual<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    /// Given sources, in a unit volume.
    pub sources: Option<Field<f64>>,
    pub time: Option<Backward>,
    pub scales: Scales,
    /// For the residual without its weights, if that is wanted.
    pub plain: Option<Field<f64>>,
}

impl<const D: usize, const N: usize> Kernel for Residual<D, N> {
    fn variant(&self) -> usize {
        let options = [self.time.is_some(), self.sources.is_some(), self.scales.trial.is_some(), self.plain.is_some()];
        self.fields.equations.variant(options.into_iter().fold(0, |bits, is_on| 2 * bits + usize::from(is_on)))
    }
}

impl<const D: usize, const N: usize> FaceKernel<D, N> for Residual<D, N> {
    type Precision = f64;

    #[inline(always)]
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2] {
        self.fields.face_terms::<Value, C>(context, axis, at, stride)
    }

    #[inline(always)]
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) {
        let fields = &self.fields;
        let mut sum = fields.with_sources::<Value, C>(context, site, sum);
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        if let Some(sources) = &self.sources {
            sum = each!(|v| sum[v] - volume * context.load(sources, v, site.cell));
        }
        if let Some(Backward { rate, past }) = &self.time {
            let stored = fields.gas::<Value, C>(context).stored(fields.state::<Value, C>(context, site.at));
            sum = each!(|v| {
                let past = context.load(past, v, site.cell);
                let past = if v > D + 1 { past * stored.0[0] } else { past };
                stored.0[v].mul_add(context.scalar(rate), past).mul_add(volume, sum[v])
            });
        }
        if let Some(plain) = &self.plain {
            unroll!(N, |v| context.store(plain, v, site.cell, sum[v]));
        }
        self.scales.weigh(context, fields, site, sum);
    }
}

/// The exact Jacobian, with its terms in time, times the slopes of the state; weighted as in the solver's norm.
#[derive(Clone, Copy)]
pub struct Product<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    /// Each cell's volume over its pseudo-time step.
    pub inertia: Field<f32>,
    /// As in a [`Backward`] difference, or zero.
    pub rate: Scalar,
    pub product: Field<f32>,
}

impl<const D: usize, const N: usize> Kernel for Product<D, N> {
    fn variant(&self) -> usize {
        self.fields.equations.variant(0)
    }
}

impl<const D: usize, const N: usize> FaceKernel<D, N> for Product<D, N> {
    type Precision = f32;

    #[inline(always)]
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2] {
        self.fields.face_terms::<Slope, C>(context, axis, at, stride)
    }

    #[inline(always)]
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) {
        let fields = &self.fields;
        let sum = fields.with_sources::<Slope, C>(context, site, sum);
        let stored = fields.gas::<Slope, C>(context).stored(fields.state::<Slope, C>(context, site.at));
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        let inertia = volume.mul_add(context.scalar(&self.rate), context.load(&self.inertia, 0, site.cell));
        let weights = fields.weights(context, site.cell, fields.state::<Value, C>(context, site.at));
        let product: [_; N] = each!(|v| stored.0[v].slope().mul_add(inertia, sum[v]) * weights[v]);
        unroll!(N, |v| context.store(&self.product, v, site.cell, product[v]));
    }
}
