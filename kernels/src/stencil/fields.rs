//! Reading and writing the flow's fields, as values or with their derivatives.

use super::mesh::{CellGeometry, FaceGeometry};
use super::mode::{Mode, Number, Pair, Value};
use crate::equations::Equations;
use crate::launch::{Context, Scalar, Site};
use crate::memory::Field;
use crate::physics::face::Face;
use crate::physics::turbulence::sst::Closure;
use crate::physics::viscous::Gradients;
use crate::physics::{Medium, PerfectGas, State, step};
use crate::real::{Real, Vector, each, unroll};

/// The fields that stencils read.
#[derive(Clone, Copy)]
pub struct Fields<const D: usize, const N: usize> {
    pub gas: PerfectGas<Scalar>,
    pub equations: Equations,
    pub faces: Pair,
    pub centres: Field<f64>,
    pub cells: Pair,
    pub state: Pair,
    /// For each cell of a viscous flow, its [`Medium`], Menter's [`Closure`] and its [`Gradients`]; then the strength of
    /// a shock there. Only those that the equations need are kept.
    pub derived: Pair,
}

const DENSITY: usize = 1;
pub const EDDY_VISCOSITY: usize = 2;
const BLEND: usize = 3;
const LIMIT: usize = 4;

/// The entry of the derived field at which the gradients begin.
pub const fn first_gradient(dimensions: usize, unknowns: usize) -> usize {
    if unknowns == dimensions + 4 {
        LIMIT + 1
    } else if unknowns == dimensions + 3 {
        BLEND
    } else {
        DENSITY
    }
}

const fn viscous_size(dimensions: usize, unknowns: usize) -> usize {
    first_gradient(dimensions, unknowns) + (unknowns - 1) * dimensions
}

pub fn derived_size(equations: Equations) -> usize {
    usize::from(equations.viscous) * viscous_size(equations.dimensions, equations.unknowns())
        + usize::from(equations.scheme.strong_shocks)
}

impl<const D: usize, const N: usize> Fields<D, N> {
    pub const TURBULENT: bool = State::<f64, D, N>::TURBULENT;
    pub const SST: bool = State::<f64, D, N>::SST;

    #[inline(always)]
    pub fn is_viscous(&self) -> bool {
        Self::TURBULENT || self.equations.viscous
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
    pub fn medium<M: Mode, C: Context>(&self, context: C, at: C::Index) -> Medium<Number<M, C>> {
        let (viscosity, first) = (M::load(context, &self.derived, 0, at), first_gradient(D, N));
        let [density, eddy_viscosity, blend] = each!(|n| if DENSITY + n < first {
            M::load(context, &self.derived, DENSITY + n, at)
        } else {
            viscosity.constant(0.0)
        });
        Medium { density, viscosity, eddy_viscosity, blend }
    }

    /// Zeros for any model but Menter's.
    #[inline(always)]
    pub fn closure<M: Mode, C: Context>(&self, context: C, at: C::Index) -> Closure<Number<M, C>> {
        let zero = M::fixed(context.scalar(&self.gas.gamma).constant(0.0));
        let [blend, limit] = each!(|n| if Self::SST { M::load(context, &self.derived, BLEND + n, at) } else { zero });
        Closure { limit, blend }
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
        Vector(each!(|b| M::load(context, &self.derived, first_gradient(D, N) + (v - 1) * D + b, at)))
    }

    /// Stores a cell's gradients and closure, and the medium that follows from its state.
    #[inline(always)]
    pub fn store_derived<M: Mode, C: Context>(
        &self,
        context: C,
        at: C::Index,
        gradients: &Gradients<Number<M, C>, D, N>,
        closure: Closure<Number<M, C>>,
    ) {
        let medium = self.gas::<M, C>(context).medium(self.state::<M, C>(context, at), closure);
        let entries = [medium.viscosity, medium.density, medium.eddy_viscosity, closure.blend, closure.limit];
        let first = first_gradient(D, N);
        unroll!(5, |entry| if entry < first {
            M::store(context, &self.derived, entry, at, entries[entry]);
        });
        unroll!(N, |v| if v > 0 {
            unroll!(D, |b| M::store(context, &self.derived, first + (v - 1) * D + b, at, gradients.0[v][b]));
        });
    }

    /// The entry of the derived field that holds the strength of a shock, if the scheme looks out for them.
    #[inline(always)]
    pub fn shock_entry(&self) -> Option<usize> {
        self.equations.scheme.strong_shocks.then_some(if self.is_viscous() { viscous_size(D, N) } else { 0 })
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
        let step = Vector(each!(|a| M::fixed(context.rise(&self.centres, a, [at - stride, at]))));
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
            for entry in 0..viscous_size(D, N) {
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
        for entry in 0..viscous_size(D, N) {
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
        step::weights(&self.gas::<Value, C>(context), state, inverse_surface)
    }

    /// The [units](step::units) of a state in the linear solver.
    #[inline(always)]
    pub fn units<C: Context>(&self, context: C, state: State<C::Real, D, N>) -> [C::Real; N] {
        step::units(&self.gas::<Value, C>(context), state)
    }
}
