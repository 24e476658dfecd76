//! Reading and writing the flow's fields, as values or with their derivatives.

use super::mesh::{CellGeometry, FaceGeometry};
use super::mode::{Mode, Number, Pair, Value};
use crate::equations::Equations;
use crate::launch::{Context, Field, Scalar, Site};
use crate::physics::face::Face;
use crate::physics::turbulence::{Closure, TurbulenceModel};
use crate::physics::viscous::Gradients;
use crate::physics::{Marching, PerfectGas, State, TransportProperties, step};
use crate::real::{Real, Vector, each, unroll};

/// The fields that stencils read.
#[derive(Clone, Copy)]
pub struct Fields<T, const D: usize, const N: usize> {
    pub gas: PerfectGas<Scalar>,
    pub equations: Equations,
    pub model: T,
    pub faces: Pair,
    pub centres: Field<f64>,
    pub cells: Pair,
    pub state: Pair,
    /// For each cell of a viscous flow, its [`TransportProperties`], its [`Closure`] and its [`Gradients`]; then the strength of
    /// a shock there. Only those that the equations need are kept.
    pub derived: Pair,
}

const DENSITY: usize = 1;
pub const EDDY_VISCOSITY: usize = 2;
const BLENDING: usize = 3;
const LIMITER: usize = 4;

impl<T: TurbulenceModel, const D: usize, const N: usize> Fields<T, D, N> {
    /// The entry of the derived field at which the gradients begin, and the one after them.
    pub const FIRST_GRADIENT: usize = match (T::HAS_CLOSURE, T::EQUATIONS) {
        (true, _) => LIMITER + 1,
        (_, 1..) => BLENDING,
        _ => DENSITY,
    };
    const VISCOUS_SIZE: usize = Self::FIRST_GRADIENT + (N - 1) * D;

    pub fn derived_size(equations: Equations) -> usize {
        usize::from(equations.viscous) * Self::VISCOUS_SIZE + usize::from(equations.scheme.strong_shocks)
    }

    /// As [`Equations::keeps_velocity_gradient`], in a form that a kernel can inline.
    #[inline(always)]
    pub fn keeps_velocity_gradient(&self) -> bool {
        self.model.properties().reads_gradient_rate && self.equations.scheme.marching == Marching::DualTime
    }

    #[inline(always)]
    pub fn is_viscous(&self) -> bool {
        T::EQUATIONS > 0 || self.equations.viscous
    }

    #[inline(always)]
    pub fn gas<M: Mode, C: Context>(&self, context: C) -> PerfectGas<Number<M, C>> {
        self.gas.map(
            #[inline(always)]
            |scalar| M::fixed(context.scalar(scalar)),
        )
    }

    #[inline(always)]
    pub fn state<M: Mode, C: Context>(&self, context: C, at: C::Index) -> State<Number<M, C>, D, N> {
        State(each!(|v| M::load(context, &self.state, v, at)))
    }

    #[inline(always)]
    pub fn store_state<M: Mode, C: Context>(&self, context: C, at: C::Index, state: State<Number<M, C>, D, N>) {
        unroll!(N, |v| M::store(context, &self.state, v, at, state.0[v]));
    }

    /// A laminar flow keeps only the viscosity, and has zeros for the rest.
    #[inline(always)]
    pub fn properties<M: Mode, C: Context>(&self, context: C, at: C::Index) -> TransportProperties<Number<M, C>> {
        let (viscosity, first) = (M::load(context, &self.derived, 0, at), Self::FIRST_GRADIENT);
        let [density, eddy_viscosity, blending] = each!(|n| if DENSITY + n < first {
            M::load(context, &self.derived, DENSITY + n, at)
        } else {
            viscosity.constant(0.0)
        });
        TransportProperties { density, viscosity, eddy_viscosity, blending }
    }

    /// Zeros for a model that has none.
    #[inline(always)]
    pub fn closure<M: Mode, C: Context>(&self, context: C, at: C::Index) -> Closure<Number<M, C>> {
        let zero = M::fixed(context.scalar(&self.gas.gamma).constant(0.0));
        let [blending, limiter] =
            each!(|n| if T::HAS_CLOSURE { M::load(context, &self.derived, BLENDING + n, at) } else { zero });
        Closure { limiter, blending }
    }

    #[inline(always)]
    pub fn gradients<M: Mode, C: Context>(&self, context: C, at: C::Index) -> Gradients<Number<M, C>, D, N> {
        Gradients::from_rows(
            #[inline(always)]
            |v| self.gradient::<M, C>(context, v, at),
        )
    }

    /// Of the unknown `v`, which is not pressure.
    #[inline(always)]
    pub fn gradient<M: Mode, C: Context>(&self, context: C, v: usize, at: C::Index) -> Vector<Number<M, C>, D> {
        Vector(each!(|b| M::load(context, &self.derived, Self::FIRST_GRADIENT + (v - 1) * D + b, at)))
    }

    /// Stores a cell's gradients and closure, and the transport properties that follow from its state.
    #[inline(always)]
    pub fn store_derived<M: Mode, C: Context>(
        &self,
        context: C,
        at: C::Index,
        gradients: &Gradients<Number<M, C>, D, N>,
        closure: Closure<Number<M, C>>,
    ) {
        let own =
            TransportProperties::new::<T, D, N>(&self.gas::<M, C>(context), self.state::<M, C>(context, at), closure);
        let entries = [own.viscosity, own.density, own.eddy_viscosity, closure.blending, closure.limiter];
        let first = Self::FIRST_GRADIENT;
        unroll!(5, |entry| if entry < first {
            M::store(context, &self.derived, entry, at, entries[entry]);
        });
        unroll!(N, |v| if v > 0 {
            unroll!(D, |b| M::store(context, &self.derived, first + (v - 1) * D + b, at, gradients.0[v][b]));
        });
    }

    /// The entry of the derived field that holds the strength of a shock, if the scheme has a sensor for them.
    #[inline(always)]
    pub fn shock_entry(&self) -> Option<usize> {
        self.equations.scheme.strong_shocks.then_some(if self.is_viscous() { Self::VISCOUS_SIZE } else { 0 })
    }

    /// The strength of a shock in either of two cells.
    #[inline(always)]
    pub fn shock<M: Mode, C: Context>(&self, context: C, places: [C::Index; 2]) -> Option<Number<M, C>> {
        let entry = self.shock_entry()?;
        let [a, b] = each!(|side| M::load(context, &self.derived, entry, places[side]));
        Some(a + b - a * b)
    }

    /// The face across `axis` between the cells at `at - stride` and `at`.
    #[inline(always)]
    pub fn face<M: Mode, C: Context>(
        &self,
        context: C,
        axis: usize,
        at: C::Index,
        stride: C::Index,
    ) -> Face<Number<M, C>, D> {
        let first = axis * FaceGeometry::size(D, self.is_viscous());
        let slip = M::constant(context, &self.faces, first + FaceGeometry::AREA, at);
        let area = slip.abs();
        let normal = Vector(each!(|a| M::constant(context, &self.faces, first + FaceGeometry::NORMAL + a, at)));
        if !self.is_viscous() {
            let (inverse_gap, weight) = (area.constant(0.0), area.constant(0.5));
            return Face { normal, area, inverse_gap, step: normal, weight, slip };
        }
        let signed = M::constant(context, &self.faces, first + FaceGeometry::size(D, false), at);
        let weight = Real::select(signed.below(0.0), area.constant(0.0), area.constant(0.5));
        let step = Vector(each!(|a| M::fixed(context.difference(&self.centres, a, [at - stride, at]))));
        Face { normal, area, inverse_gap: signed.abs(), step, weight, slip }
    }

    /// A stencil reads too many arrays at once for a processor to see that each is read in order. So the faces across each
    /// axis name their own geometry, and share out the rest: the state of the next layer, and all else of the next row.
    #[inline(always)]
    pub fn look_ahead<M: Mode, C: Context>(&self, context: C, axis: usize, at: C::Index, stride: C::Index) {
        let size = FaceGeometry::size(D, self.is_viscous());
        for entry in 0..size {
            context.look_ahead(M::Plain::field(&self.faces), axis * size + entry, at);
        }
        if axis + 1 == D {
            unroll!(N, |v| M::look_ahead(context, &self.state, v, at + stride));
        }
        if axis == 1 && self.is_viscous() {
            unroll!(D, |a| context.look_ahead(&self.centres, a, at + stride));
            for entry in 0..Self::VISCOUS_SIZE {
                M::look_ahead(context, &self.derived, entry, at + stride);
            }
        }
    }

    /// The same for what a cell's gradients read and write.
    #[inline(always)]
    pub fn look_ahead_for_gradients<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>) {
        unroll!(N, |v| M::look_ahead(context, &self.state, v, site.beside(D - 1, 1)));
        unroll!(D, |axis| for entry in 0..FaceGeometry::size(D, false) {
            context.look_ahead(
                M::Plain::field(&self.faces),
                axis * FaceGeometry::size(D, true) + entry,
                site.beside(axis, 1),
            );
        });
        for entry in 0..Self::VISCOUS_SIZE {
            context.look_ahead(M::field(&self.derived), entry, site.at);
        }
    }

    /// One of a cell's [`CellGeometry`] entries.
    #[inline(always)]
    pub fn geometry<M: Mode, C: Context>(&self, context: C, entry: usize, cell: C::Index) -> Number<M, C> {
        M::constant(context, &self.cells, entry, cell)
    }

    /// The weights of a cell's equations in the solver's norm, at this state.
    #[inline(always)]
    pub fn weights<C: Context>(&self, context: C, cell: C::Index, state: State<C::Real, D, N>) -> [C::Real; N] {
        let inverse_surface = self.geometry::<Value, C>(context, CellGeometry::INVERSE_SURFACE, cell);
        step::weights::<T, _, D, N>(&self.gas::<Value, C>(context), state, inverse_surface)
    }

    /// The [units](step::units) of a state in the linear solver.
    #[inline(always)]
    pub fn units<C: Context>(&self, context: C, state: State<C::Real, D, N>) -> [C::Real; N] {
        step::units::<T, _, D, N>(&self.gas::<Value, C>(context), state)
    }
}
