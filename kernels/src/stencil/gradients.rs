//! What each cell derives from its face neighbours: Green-Gauss gradients, its transport properties, and the strength of a shock.

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Mode, Number};
use super::sources::CellView;
use crate::launch::{CellContext, CellKernel, Context, Kernel, Site};
use crate::physics::convection::shock_strength;
use crate::physics::turbulence::{Closure, Local, TurbulenceModel};
use crate::physics::viscous::Gradients;
use crate::real::{Real, Vector, each, unroll};

#[derive(Clone, Copy)]
pub struct Derive<M, T, const D: usize, const N: usize>(pub M, pub Fields<T, D, N>);

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Derive<M, T, D, N> {
    fn variant(&self) -> usize {
        self.1.equations.variant(0)
    }
}

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> CellKernel for Derive<M, T, D, N> {
    type Precision = M::Precision;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let fields = &self.1;
        if let Some(entry) = fields.shock_entry() {
            let strengths: [_; D] = each!(|axis| {
                let [before, after] = each!(|side| M::load(context, &fields.state, 0, site.beside(axis, side)));
                shock_strength(before, after)
            });
            M::store(context, &fields.derived, entry, site.at, strengths[0].max(strengths[1]).max(strengths[D - 1]));
        }
        if !fields.is_viscous() {
            return [];
        }
        fields.look_ahead_for_gradients::<M, C>(context, site);
        let own = fields.state::<M, C>(context, site.at);
        let zero = own.pressure().constant(0.0);
        let sum = fields.green_gauss::<M, C>(context, site);
        let mut closure = Closure { blending: zero, limiter: zero };
        if const { T::HAS_CLOSURE } {
            let gas = fields.gas::<M, C>(context);
            let local = Local::new(
                [gas.density(own), gas.molecular_viscosity(own.temperature())],
                own,
                &sum.velocity(),
                closure,
            );
            closure = fields.model.closure(
                &gas,
                &local,
                CellView::<M, C, T, D, N> { fields, context, site, gradients: &sum },
            );
        }
        fields.store_derived::<M, C>(context, site.at, &sum, closure);
        []
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Fields<T, D, N> {
    #[inline(always)]
    pub fn green_gauss<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>) -> Gradients<Number<M, C>, D, N> {
        let own = self.state::<M, C>(context, site.at);
        let zero = own.pressure().constant(0.0);
        let mut sum = Gradients([Vector([zero; D]); N]);
        unroll!(D, |axis| {
            unroll!(2, |side| {
                let beyond = self.state::<M, C>(context, site.beside(axis, side));
                let weight = self.green_gauss_weight::<M, C>(context, site, axis, side);
                sum = Gradients::from_rows(
                    #[inline(always)]
                    |v| weight.mul_add(beyond.0[v] - own.0[v], sum.0[v]),
                );
            });
        });
        sum
    }

    /// What a cell's gradient gains from a unit difference to the neighbour on one side: its outward area over twice its
    /// volume.
    #[inline(always)]
    pub fn green_gauss_weight<M: Mode, C: Context>(
        &self,
        context: C,
        site: Site<C::Index>,
        axis: usize,
        side: usize,
    ) -> Vector<Number<M, C>, D> {
        let share = self.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell).recip() * 0.5;
        let face = self.face::<M, C>(
            context,
            axis,
            if side == 1 { site.beside(axis, 1) } else { site.at },
            site.strides[axis],
        );
        face.normal * (face.area * if side == 1 { share } else { -share })
    }
}
