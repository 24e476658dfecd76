//! The residual, and its product with a vector.

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Mode, Number, Tangent, Value};
use super::norms::ResidualOut;
use super::pseudo_time::PseudoTime;
use crate::launch::{Context, FaceKernel, Field, Kernel, Scalar, Site};
use crate::physics::convection::Convection;
use crate::physics::equation;
use crate::physics::face::{Face, FaceFlux, Neighbours};
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Real, each, unroll};

impl<T: TurbulenceModel, const D: usize, const N: usize> Fields<T, D, N> {
    /// All fluxes through the face between the cells at `at - stride` and `at`. A `HOT` kernel has the usual flux inline.
    #[inline(always)]
    pub fn face_flux<M: Mode, C: Context, const HOT: bool>(
        &self,
        context: C,
        face: &Face<Number<M, C>, D>,
        at: C::Index,
        stride: C::Index,
    ) -> FaceFlux<Number<M, C>, D, N> {
        let (gas, scheme, places) = (&self.gas::<M, C>(context), self.equations.scheme, [at - stride, at]);
        let cells = each!(|c| self.state::<M, C>(context, at + stride * c - stride * 2));
        let convection = Convection { gas, scheme, normal: face.normal, shock: self.shock::<M, C>(context, places) };
        let mut face_flux = FaceFlux::new(face.without_wall_flux(convection.flux::<N, HOT>(
            cells,
            #[inline(always)]
            || [self.state::<M, C>(context, at - stride * 3), self.state::<M, C>(context, at + stride * 2)],
        )));
        if !self.is_viscous() {
            return face_flux;
        }
        let properties: [_; 2] = each!(|side| self.properties::<M, C>(context, places[side]));
        let neighbours = Neighbours { states: [cells[1], cells[2]], properties: [&properties[0], &properties[1]] };
        let gradients: [_; 2] = each!(|side| self.gradients::<M, C>(context, places[side]));
        let gradients = face.gradients::<T, N>(neighbours.states, [&gradients[0], &gradients[1]]);
        face_flux.advect(cells, scheme.second_order_turbulence);
        face.diffuse(gas, &mut face_flux, neighbours, &gradients, self.model.has_qcr());
        face.diffuse_turbulence::<T, N>(gas, &mut face_flux, neighbours, &gradients);
        face_flux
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
        let face_flux = self.face_flux::<M, C, true>(context, &face, at, stride);
        each!(|side| {
            let terms = face_flux.residual(side, face.area);
            each!(|v| M::result(terms.0[v]))
        })
    }

    /// The sum over a cell's faces, less its sources.
    #[inline(always)]
    fn with_sources<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) -> [C::Real; N] {
        if const { T::EQUATIONS == 0 } {
            return sum;
        }
        let sources = self.sources::<M, C>(context, site);
        let volume = self.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell);
        each!(|v| if v > D + 1 { sum[v] - M::result(sources[equation::<D>(v)] * volume) } else { sum[v] })
    }
}

/// The second-order backward difference in time: `rate` times what a unit volume holds now, plus `history`. Turbulence is counted for a
/// unit of mass.
#[derive(Clone, Copy)]
pub struct Bdf2 {
    pub rate: Scalar,
    pub history: Field<f64>,
}

/// What leaves each cell and what it gains in time, less what is made in it.
#[derive(Clone, Copy)]
pub struct Residual<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    /// Given sources, in a unit volume.
    pub sources: Option<Field<f64>>,
    pub time: Option<Bdf2>,
    pub scales: ResidualOut,
    /// For the residual without its weights, if that is wanted.
    pub plain: Option<Field<f64>>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for Residual<T, D, N> {
    fn variant(&self) -> usize {
        let options = [self.time.is_some(), self.sources.is_some(), self.scales.trial.is_some(), self.plain.is_some()];
        self.fields.equations.variant(options.into_iter().fold(0, |bits, is_on| 2 * bits + usize::from(is_on)))
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> FaceKernel<D, N> for Residual<T, D, N> {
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
        if let Some(Bdf2 { rate, history }) = &self.time {
            let conservative = fields.gas::<Value, C>(context).conservative(fields.state::<Value, C>(context, site.at));
            sum = each!(|v| {
                let history = context.load(history, v, site.cell);
                let history = if v > D + 1 { history * conservative.0[0] } else { history };
                conservative.0[v].mul_add(context.scalar(rate), history).mul_add(volume, sum[v])
            });
        }
        if let Some(plain) = &self.plain {
            unroll!(N, |v| context.store(plain, v, site.cell, sum[v]));
        }
        self.scales.weigh(context, fields, site, sum);
    }
}

/// The exact Jacobian, with its terms in time, times the tangent of the state; weighted as in the solver's norm.
#[derive(Clone, Copy)]
pub struct Product<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub pseudo_time: PseudoTime,
    /// As in a [`Bdf2`] difference, or zero.
    pub rate: Scalar,
    pub product: Field<f32>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for Product<T, D, N> {
    fn variant(&self) -> usize {
        self.fields.equations.variant(0)
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> FaceKernel<D, N> for Product<T, D, N> {
    type Precision = f32;

    #[inline(always)]
    fn face<C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) -> [[C::Real; N]; 2] {
        self.fields.face_terms::<Tangent, C>(context, axis, at, stride)
    }

    #[inline(always)]
    fn cell<C: Context>(&self, context: C, site: Site<C::Index>, sum: [C::Real; N]) {
        let fields = &self.fields;
        let sum = fields.with_sources::<Tangent, C>(context, site, sum);
        let conservative = fields.gas::<Tangent, C>(context).conservative(fields.state::<Tangent, C>(context, site.at));
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        let (in_time, diagonal) =
            (volume * context.scalar(&self.rate), self.pseudo_time.load::<C, D, N>(context, site.cell));
        let weights = fields.weights(context, site.cell, fields.state::<Value, C>(context, site.at));
        let product: [_; N] =
            each!(|v| conservative.0[v].tangent().mul_add(diagonal[v] + in_time, sum[v]) * weights[v]);
        unroll!(N, |v| context.store(&self.product, v, site.cell, product[v]));
    }
}
