//! Weighing the residual, and summing its squares: for the flow, for turbulence, and for a trial step.

use super::fields::Fields;
use super::mode::{Unseeded, Value};
use super::pseudo_time::PseudoTime;
use crate::launch::{CellContext, CellKernel, Context, Field, Kernel, Site};
use crate::physics::State;
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Dual, Real, each, unroll};

/// Where a cell's residual goes.
#[derive(Clone, Copy)]
pub struct ResidualOut {
    pub weighted: Field<f32>,
    pub squares: Field<f64>,
    pub trial: Option<Trial>,
}

/// A step that is judged by its residual with the pseudo-time term, in the weights of its start.
#[derive(Clone, Copy)]
pub struct Trial {
    pub start: Field<f64>,
    pub pseudo_time: PseudoTime,
}

impl ResidualOut {
    #[inline(always)]
    pub fn weigh<C: Context, T: TurbulenceModel, const D: usize, const N: usize>(
        &self,
        context: C,
        fields: &Fields<T, D, N>,
        site: Site<C::Index>,
        residual: [C::Real; N],
    ) {
        let state = fields.state::<Value, C>(context, site.at);
        let weights = fields.weights(context, site.cell, state);
        let mut squares = [residual[0].constant(0.0); 3];
        unroll!(N, |v| {
            let (weighted, total) = (residual[v] * weights[v], usize::from(v > D + 1));
            context.store(&self.weighted, v, site.cell, weighted);
            squares[total] = weighted.mul_add(weighted, squares[total]);
        });
        unroll!(2, |total| context.store(&self.squares, total, site.cell, squares[total]));
        if let Some(trial) = &self.trial {
            let start = State::<_, D, N>(each!(|v| context.load(&trial.start, v, site.cell)));
            let moving = State::<_, D, N>(each!(|v| Dual::new(start.0[v], state.0[v] - start.0[v])));
            let conservative = fields.gas::<Unseeded, C>(context).conservative(moving);
            let (diagonal, weights) =
                (trial.pseudo_time.load::<C, D, N>(context, site.cell), fields.weights(context, site.cell, start));
            unroll!(N, |v| squares[2] =
                squares[2] + (conservative.0[v].tangent().mul_add(diagonal[v], residual[v]) * weights[v]).square());
            context.store(&self.squares, 2, site.cell, squares[2]);
        }
    }
}

/// The sums of the squares.
#[derive(Clone, Copy)]
pub struct SumSquares(pub ResidualOut);

impl Kernel for SumSquares {
    fn variant(&self) -> usize {
        usize::from(self.0.trial.is_some())
    }
}

impl CellKernel<3> for SumSquares {
    type Precision = f64;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 3] {
        let ResidualOut { squares, trial, .. } = &self.0;
        let [flow, turbulence] = each!(|total| context.load(squares, total, site.cell));
        [flow, turbulence, if trial.is_some() { context.load(squares, 2, site.cell) } else { flow.constant(0.0) }]
    }
}
