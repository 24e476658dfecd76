//! The sources of the turbulence model in a cell, and what it reads there.

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Mode, Number};
use crate::launch::{Context, Site};
use crate::physics::turbulence::{Cell, Local, SourceInputs, TurbulenceModel, Unknowns};
use crate::physics::viscous::{Gradients, VelocityGradient};
use crate::real::{Real, Vector, each, unroll};

/// A share of the free stream's speed, below which a cell has no upstream side.
const AT_REST: f64 = 0.02;

type SourceArguments<R> = (Local<R>, SourceInputs<R>);

impl<T: TurbulenceModel, const D: usize, const N: usize> Fields<T, D, N> {
    /// For each turbulence equation, in a unit volume.
    #[inline(always)]
    pub fn sources<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>) -> Unknowns<Number<M, C>> {
        let (local, inputs) = self.source_arguments::<M, C>(context, site, &self.gradients::<M, C>(context, site.at));
        self.model.sources(&self.gas::<M, C>(context), &local, inputs)
    }

    #[inline(always)]
    pub fn source_arguments<M: Mode, C: Context>(
        &self,
        context: C,
        site: Site<C::Index>,
        gradients: &Gradients<Number<M, C>, D, N>,
    ) -> SourceArguments<Number<M, C>> {
        let (w, own) = (self.state::<M, C>(context, site.at), self.properties::<M, C>(context, site.at));
        let closure = self.closure::<M, C>(context, site.at);
        let local = Local::new([own.density, own.viscosity], w, &gradients.velocity(), closure);
        (local, self.model.source_inputs(&local, CellView::<M, C, T, D, N> { fields: self, context, site, gradients }))
    }
}

#[derive(Clone, Copy)]
pub struct CellView<'a, M: Mode, C: Context, T, const D: usize, const N: usize> {
    pub fields: &'a Fields<T, D, N>,
    pub context: C,
    pub site: Site<C::Index>,
    pub gradients: &'a Gradients<Number<M, C>, D, N>,
}

impl<M: Mode, C: Context, T: TurbulenceModel, const D: usize, const N: usize> CellView<'_, M, C, T, D, N> {
    #[inline(always)]
    fn geometry(self, entry: usize) -> Number<M, C> {
        self.fields.geometry::<M, C>(self.context, entry, self.site.cell)
    }
}

impl<M: Mode, C: Context, T: TurbulenceModel, const D: usize, const N: usize> Cell<Number<M, C>, D>
    for CellView<'_, M, C, T, D, N>
{
    #[inline(always)]
    fn inv_wall_dist_sq(self) -> Number<M, C> {
        self.geometry(CellGeometry::INV_WALL_DIST_SQ)
    }

    #[inline(always)]
    fn wall_normal(self) -> Vector<Number<M, C>, D> {
        Vector(each!(|a| self.geometry(CellGeometry::WALL_NORMAL + a)))
    }

    #[inline(always)]
    fn behind_trip(self) -> Number<M, C> {
        if self.fields.equations.tripped { self.intermittency() } else { self.gradients.0[1][0].constant(0.0) }
    }

    /// Each neighbour counts by the square of the speed from it, and the cell itself where the flow is all but at rest.
    #[inline(always)]
    fn upstream(self, n: usize) -> Number<M, C> {
        let Self { fields, context, site, .. } = self;
        let own = fields.state::<M, C>(context, site.at);
        let mut weights = (fields.gas::<M, C>(context).speed * AT_REST).square();
        let mut sum = weights * own.turbulence()[n];
        unroll!(D, |axis| {
            unroll!(2, |side| {
                let beyond = site.beside(axis, side);
                let at = if side == 1 { beyond } else { site.at };
                let speed = fields.face::<M, C>(context, axis, at, site.strides[axis]).normal.dot(own.velocity());
                let weight = if side == 1 { speed.at_most(0.0) } else { speed.at_least(0.0) }.square();
                sum = weight.mul_add(M::load(context, &fields.state, (D + 2 + n) % N, beyond), sum);
                weights = weights + weight;
            });
        });
        sum / weights
    }

    #[inline(always)]
    fn intermittency(self) -> Number<M, C> {
        if self.fields.equations.tripped {
            self.geometry(CellGeometry::INTERMITTENCY)
        } else {
            self.gradients.0[1][0].constant(1.0)
        }
    }

    #[inline(always)]
    fn shock(self) -> Option<Number<M, C>> {
        self.fields.shock::<M, C>(self.context, [self.site.at; 2])
    }

    #[inline(always)]
    fn spacing(self) -> Number<M, C> {
        self.geometry(CellGeometry::SPACING)
    }

    #[inline(always)]
    fn gradient(self, n: usize) -> Vector<Number<M, C>, D> {
        self.gradients.0[(D + 2 + n) % N]
    }

    #[inline(always)]
    fn velocity_gradient(self) -> VelocityGradient<Number<M, C>, D> {
        self.gradients.velocity()
    }

    #[inline(always)]
    fn velocity_gradient_rate(self) -> VelocityGradient<Number<M, C>, D> {
        let (Self { fields, context, site, .. }, VelocityGradient(own)) = (self, self.velocity_gradient());
        let velocity = fields.state::<M, C>(context, site.at).velocity();
        let mut change = [Vector([velocity[0].constant(0.0).varying(); D]); D];
        for side in 0..2 * D {
            let rate = fields.green_gauss_weight::<M, C>(context, site, side / 2, side % 2).dot(velocity);
            unroll!(D, |a| {
                let beyond = fields.gradient::<M, C>(context, 1 + a, site.beside(side / 2, side % 2));
                change[a] = Vector(each!(|b| (beyond[b] - own[a][b]).mul_add(rate, change[a][b]).varying()));
            });
        }
        if fields.keeps_velocity_gradient() {
            let per_step = self.geometry(CellGeometry::PER_STEP);
            unroll!(D, |a| {
                change[a] = Vector(each!(|b| {
                    let last = self.geometry(CellGeometry::LAST_GRADIENT + a * D + b);
                    (own[a][b] - last).mul_add(per_step, change[a][b]).varying()
                }));
            });
        }
        VelocityGradient(change)
    }

    #[inline(always)]
    fn eddy_viscosity(self) -> Number<M, C> {
        self.fields.properties::<M, C>(self.context, self.site.at).eddy_viscosity
    }
}
