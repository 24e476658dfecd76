//! Kernels that move the state.

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::Value;
use crate::launch::{CellContext, CellKernel, Field, Kernel, Reduction, Scalar, Site};
use crate::physics::turbulence::TurbulenceModel;
use crate::physics::{State, equation, step};
use crate::real::{Real, each, unroll};

/// A direction to move the state in: `vector` times `scale`.
#[derive(Clone, Copy)]
pub struct Direction {
    pub vector: Field<f32>,
    pub scale: Scalar,
}

impl Direction {
    #[inline(always)]
    fn load<C: CellContext, const D: usize, const N: usize>(
        &self,
        context: C,
        cell: C::Index,
        units: [C::Real; N],
    ) -> State<C::Real, D, N> {
        State(each!(|v| context.load(&self.vector, v, cell) * context.scalar(&self.scale) * units[v]))
    }
}

/// Saves the state as the start of a step, adapts each cell's CFL factor to the step, and finds its largest sizes.
#[derive(Clone, Copy)]
pub struct Begin<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub direction: Direction,
    pub start: Field<f64>,
    pub cfl_factor: Field<f32>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for Begin<T, D, N> {
    fn variant(&self) -> usize {
        usize::from(self.fields.equations.scheme.strong_shocks)
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel<2> for Begin<T, D, N> {
    type Precision = f64;
    const REDUCTION: Reduction = Reduction::Max;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 2] {
        let state = self.fields.state::<Value, C>(context, site.at);
        unroll!(N, |v| context.store(&self.start, v, site.cell, state.0[v]));
        let change = self.direction.load(context, site.cell, self.fields.units(context, state));
        let gas = self.fields.gas::<Value, C>(context);
        let size = step::size(&gas, state, change, self.fields.equations.scheme.strong_shocks);
        context.store(
            &self.cfl_factor,
            0,
            site.cell,
            step::next_cfl_factor(context.reload(&self.cfl_factor, 0, site.cell), size),
        );
        [size, step::turbulence_size::<T, _, D, N>(&gas, state, change)]
    }
}

/// Moves the state from the start of a step, by no more in any cell than is safe there.
#[derive(Clone, Copy)]
pub struct Advance<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub direction: Direction,
    pub start: Field<f64>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for Advance<T, D, N> {
    fn variant(&self) -> usize {
        usize::from(self.fields.equations.scheme.strong_shocks)
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for Advance<T, D, N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let start = State(each!(|v| context.load(&self.start, v, site.cell)));
        let change = self.direction.load(context, site.cell, self.fields.units(context, start));
        let gas = self.fields.gas::<Value, C>(context);
        let shocks = self.fields.equations.scheme.strong_shocks;
        let share = step::size(&gas, start, change, shocks).at_least(1.0).recip();
        let change = State(each!(|v| change.0[v] * share));
        let change = if shocks { step::conservative_update(&gas, start, change) } else { change };
        self.fields.store_state::<Value, C>(context, site.at, step::apply::<T, _, D, N>(&gas, start, change));
        []
    }
}

/// Gives the turbulence unknowns the model's [initial](TurbulenceModel::initial) values.
#[derive(Clone, Copy)]
pub struct InitialiseTurbulence<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub cold: bool,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for InitialiseTurbulence<T, D, N> {
    fn variant(&self) -> usize {
        usize::from(self.cold)
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for InitialiseTurbulence<T, D, N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let (gas, state) = (self.fields.gas::<Value, C>(context), &self.fields.state.double);
        let inv_wall_dist_sq = self.fields.geometry::<Value, C>(context, CellGeometry::INV_WALL_DIST_SQ, site.cell);
        let unknowns = each!(|n| context.reload(state, (D + 2 + n).min(N - 1), site.at));
        let initial = T::initial(&gas, unknowns, inv_wall_dist_sq, self.cold);
        unroll!(N, |v| if v > D + 1 {
            context.store(state, v, site.at, initial[equation::<D>(v)]);
        });
        []
    }
}

/// Forms the history of a backward difference from the present state and the previous one, whose place it then takes.
#[derive(Clone, Copy)]
pub struct Bdf2History<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub weights: [Scalar; 2],
    pub per_step: Scalar,
    pub history: Field<f64>,
    pub previous: Field<f64>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for Bdf2History<T, D, N> {
    fn variant(&self) -> usize {
        self.fields.keeps_velocity_gradient().into()
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for Bdf2History<T, D, N> {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let previous = State(each!(|v| context.reload(&self.previous, v, site.cell)));
        let states = [self.fields.state::<Value, C>(context, site.at), previous];
        let conservative: [_; 2] = each!(|n| self.fields.gas::<Value, C>(context).conservative(states[n]));
        unroll!(N, |v| {
            let [a, b] =
                each!(|n| if v > D + 1 { states[n] } else { conservative[n] }.0[v] * context.scalar(&self.weights[n]));
            context.store(&self.history, v, site.cell, a + b);
            context.store(&self.previous, v, site.cell, states[0].0[v]);
        });
        if self.fields.keeps_velocity_gradient() {
            let cells = &self.fields.cells.double;
            context.store(cells, CellGeometry::PER_STEP, site.cell, context.scalar(&self.per_step));
            unroll!(D, |a| {
                let row = self.fields.gradient::<Value, C>(context, 1 + a, site.at);
                unroll!(D, |b| context.store(cells, CellGeometry::LAST_GRADIENT + a * D + b, site.cell, row[b]));
            });
        }
        []
    }
}
