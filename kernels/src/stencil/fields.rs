//! Reading and writing the flow's fields, as values or with their derivatives.

use super::mesh::{CellGeometry, FaceGeometry};
use crate::launch::{Context, Scalar};
use crate::memory::{Field, Float};
use crate::physics::face::Face;
use crate::physics::viscous::Gradients;
use crate::physics::{Gas, Medium, State, step};
use crate::real::{Dual, Real, Vector, each, unroll};

/// A field and its derivative along the direction of a Jacobian-vector product.
#[derive(Clone, Copy)]
pub struct Pair {
    pub values: Field<f64>,
    pub slopes: Field<f32>,
}

/// Whether a kernel computes the residual or its derivative.
pub trait Mode: Copy + Sync + 'static {
    type Precision: Float;
    type Stored: Float;
    type Number<R: Real>: Real;

    fn fixed<R: Real>(value: R) -> Self::Number<R>;
    /// The part of a number that this mode is after.
    fn result<R: Real>(number: Self::Number<R>) -> R;
    /// The field that holds such parts.
    fn field(pair: &Pair) -> &Field<Self::Stored>;
    fn load<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) -> Self::Number<C::Real>;

    #[inline(always)]
    fn store<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index, number: Self::Number<C::Real>) {
        context.store(Self::field(pair), component, at, Self::result(number));
    }
}

#[derive(Clone, Copy)]
pub struct Value;

impl Mode for Value {
    type Precision = f64;
    type Stored = f64;
    type Number<R: Real> = R;

    #[inline(always)]
    fn fixed<R: Real>(value: R) -> R {
        value
    }

    #[inline(always)]
    fn result<R: Real>(number: R) -> R {
        number
    }

    #[inline(always)]
    fn field(pair: &Pair) -> &Field<f64> {
        &pair.values
    }

    #[inline(always)]
    fn load<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) -> C::Real {
        context.load(&pair.values, component, at)
    }
}

/// The values must be those of the last residual.
#[derive(Clone, Copy)]
pub struct Slope;

impl Mode for Slope {
    type Precision = f32;
    type Stored = f32;
    type Number<R: Real> = Dual<R>;

    #[inline(always)]
    fn fixed<R: Real>(value: R) -> Dual<R> {
        Dual::fixed(value)
    }

    #[inline(always)]
    fn result<R: Real>(number: Dual<R>) -> R {
        number.slope()
    }

    #[inline(always)]
    fn field(pair: &Pair) -> &Field<f32> {
        &pair.slopes
    }

    #[inline(always)]
    fn load<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) -> Dual<C::Real> {
        Dual::new(context.load(&pair.values, component, at), context.load(&pair.slopes, component, at))
    }
}

/// The same values as [`Value`], as duals with no slope, for a kernel that seeds its own.
#[derive(Clone, Copy)]
pub struct Unseeded;

impl Mode for Unseeded {
    type Precision = f32;
    type Stored = f64;
    type Number<R: Real> = Dual<R>;

    #[inline(always)]
    fn fixed<R: Real>(value: R) -> Dual<R> {
        Dual::fixed(value)
    }

    #[inline(always)]
    fn result<R: Real>(number: Dual<R>) -> R {
        number.value
    }

    #[inline(always)]
    fn field(pair: &Pair) -> &Field<f64> {
        &pair.values
    }

    #[inline(always)]
    fn load<C: Context>(context: C, pair: &Pair, component: usize, at: C::Index) -> Dual<C::Real> {
        Dual::fixed(Value::load(context, pair, component, at))
    }
}

pub type Number<M, C> = <M as Mode>::Number<<C as Context>::Real>;

/// The fields that stencils read.
#[derive(Clone, Copy)]
pub struct Fields<const D: usize, const N: usize> {
    pub gas: Gas<Scalar>,
    pub viscous: bool,
    pub faces: Field<f64>,
    pub cells: Field<f64>,
    pub state: Pair,
    /// Each cell's [`Medium`], then its [`Gradients`]. Only a viscous flow has them.
    pub derived: Pair,
}

pub const EDDY_VISCOSITY: usize = 2;
const GRADIENTS: usize = 3;

pub const fn derived_size(dimensions: usize, unknowns: usize) -> usize {
    GRADIENTS + (unknowns - 1) * dimensions
}

impl<const D: usize, const N: usize> Fields<D, N> {
    pub const TURBULENT: bool = State::<f64, D, N>::TURBULENT;

    #[inline(always)]
    pub fn is_viscous(&self) -> bool {
        Self::TURBULENT || self.viscous
    }

    #[inline(always)]
    pub fn gas<M: Mode, C: Context>(&self, context: C) -> Gas<Number<M, C>> {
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

    #[inline(always)]
    pub fn medium<M: Mode, C: Context>(&self, context: C, at: C::Index) -> Medium<Number<M, C>> {
        let [density, viscosity, eddy_viscosity] = each!(|entry| M::load(context, &self.derived, entry, at));
        Medium { density, viscosity, eddy_viscosity }
    }

    #[inline(always)]
    pub fn gradients<M: Mode, C: Context>(&self, context: C, at: C::Index) -> Gradients<Number<M, C>, D, N> {
        Gradients::from_rows(
            #[inline(always)]
            |v| Vector(each!(|b| M::load(context, &self.derived, GRADIENTS + (v - 1) * D + b, at))),
        )
    }

    /// Stores a cell's gradients, and the medium that follows from its state.
    #[inline(always)]
    pub fn store_derived<M: Mode, C: Context>(
        &self,
        context: C,
        at: C::Index,
        gradients: &Gradients<Number<M, C>, D, N>,
    ) {
        let medium = self.gas::<M, C>(context).medium(self.state::<M, C>(context, at));
        let entries = [medium.density, medium.viscosity, medium.eddy_viscosity];
        unroll!(3, |entry| M::store(context, &self.derived, entry, at, entries[entry]));
        unroll!(N, |v| if v > 0 {
            unroll!(D, |b| M::store(context, &self.derived, GRADIENTS + (v - 1) * D + b, at, gradients.0[v][b]));
        });
    }

    /// The face across `axis` that comes before the cell at `at`.
    #[inline(always)]
    pub fn face<M: Mode, C: Context>(&self, context: C, axis: usize, at: C::Index) -> Face<Number<M, C>, D> {
        let first = axis * FaceGeometry::size(D);
        let entries: [_; 9] =
            each!(|entry| M::fixed(context.load(&self.faces, first + entry % FaceGeometry::size(D), at)));
        Face {
            normal: Vector(each!(|a| entries[FaceGeometry::NORMAL + a])),
            area: entries[FaceGeometry::AREA],
            inverse_gap: entries[FaceGeometry::INVERSE_GAP],
            step: Vector(each!(|a| entries[FaceGeometry::NORMAL + D + a])),
            weight: entries[FaceGeometry::WEIGHT],
        }
    }

    /// One of a cell's [`CellGeometry`] entries.
    #[inline(always)]
    pub fn geometry<M: Mode, C: Context>(&self, context: C, entry: usize, cell: C::Index) -> Number<M, C> {
        M::fixed(context.load(&self.cells, entry, cell))
    }

    /// The weights of a cell's equations in the solver's norm, at this state.
    #[inline(always)]
    pub fn weights<C: Context>(&self, context: C, cell: C::Index, state: State<C::Real, D, N>) -> [C::Real; N] {
        step::weights::<_, D, N>(state.turbulence(), context.load(&self.cells, CellGeometry::INVERSE_SURFACE, cell)).0
    }
}
