//! Solving the Jacobian or its transpose: by GCRO-DR in single precision, inside iterative refinement in double.

use std::cell::RefCell;

use fulmar_kernels::{CellVector, Change, Direction, FlowField, KrylovVector, Linearisation, WallTotals, Workspace};
use serde::{Deserialize, Serialize};

use super::{add_loads, dot, slopes, weighted_sum};
use crate::exchange::Comm;
use crate::solver::discretisation::Discretisation;
use crate::solver::error::Result;
use crate::solver::linear::gmres::Gmres;
use crate::solver::linear::multigrid::Multigrid;
use crate::solver::linear::recycling::RecycledSpace;
use crate::solver::nonlinear::newton::{KRYLOV_VECTORS, RECYCLED_VECTORS};

/// The share of a residual that single precision can leave.
const SINGLE_PRECISION: f64 = 1e-4;
/// The recycled vectors' images are formed anew after a cycle that leaves this many times the residual that it expects.
const DRIFT: f64 = 1.2;
/// A solve has stalled if so many restarts have not halved its residual.
const PATIENCE: usize = 12;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LinearReport {
    pub iterations: usize,
    /// By which the residual lies below that of a zero solution.
    pub orders: f64,
    pub has_converged: bool,
}

/// A far field that follows the lift adds a term of rank one. It is weak, so only the refinement sees it.
pub struct VortexCoupling {
    /// The residual's derivative by the vortex's lift, and the lift's weights on the loads.
    by_lift: Vec<f64>,
    lift: Vec<WallTotals>,
    comm: Comm,
}

impl VortexCoupling {
    /// It leaves the flow evaluated.
    pub fn new(grid: &mut Discretisation, comm: Comm) -> Result<Option<Self>> {
        const STEP: f64 = 1e-3;
        let lift = grid.coefficients()?.cl;
        let [low, high] = [-STEP, STEP].map(|step| grid.residual_with_vortex(lift + step));
        grid.evaluate(false)?;
        let by_lift = low?.zip(high?).map(|(low, high)| slopes(low, high, 2.0 * STEP));
        Ok(by_lift.map(|by_lift| Self { by_lift, lift: grid.surface.lift_weights(), comm }))
    }
}

/// Its right-hand sides share the preconditioner, and the subspace of the slowest modes.
pub struct LinearSystem<'a> {
    linearisation: Linearisation<'a>,
    multigrid: &'a mut Multigrid,
    direction: Direction,
    vortex: Option<VortexCoupling>,
    residual: CellVector,
    weighted: KrylovVector,
    workspace: Workspace,
    recycled: RecycledSpace<KrylovVector>,
}

/// Any vector; and the loads: their weights for the transpose, and their changes afterwards for the Jacobian itself.
type RightSide<'a> = (Option<&'a CellVector>, &'a mut Vec<WallTotals>);

impl<'a> LinearSystem<'a> {
    /// `multigrid` has been built for this flow and direction.
    pub fn new(
        flow: &'a mut FlowField,
        multigrid: &'a mut Multigrid,
        direction: Direction,
        vortex: Option<VortexCoupling>,
    ) -> Result<Self> {
        let (residual, weighted) = (CellVector::zeros(&flow.grid)?, flow.weighted_residual().sibling()?);
        let (linearisation, (workspace, recycled)) = (flow.linearise(direction)?, Default::default());
        Ok(Self { linearisation, multigrid, direction, vortex, residual, weighted, workspace, recycled })
    }

    /// Finds the solution whose product cancels the right-hand side, from zero or from `start`.
    pub fn solve(
        &mut self,
        solution: &mut CellVector,
        start: Option<&[f64]>,
        (source, loads): RightSide,
        orders: f64,
    ) -> Result<LinearReport> {
        let (grid, weights) = (&self.linearisation.flow().grid, loads.clone());
        *solution = CellVector::zeros(grid)?;
        let mut evaluate = |this: &mut Self, solution: &CellVector, expected: f64| {
            loads.clone_from(&weights);
            this.evaluate(solution, (source, loads), expected)
        };
        let first = evaluate(self, solution, 1.0)?;
        let (mut norm, mut scale, goal) = (first, 1.0, first * 10f64.powf(-orders));
        if let Some(start) = start.filter(|_| first > 0.0) {
            solution.write(start)?;
            (norm, scale) = (evaluate(self, solution, first)?, first);
        }
        let (mut iterations, mut history) = (0, Vec::new());
        while norm > goal && history.iter().rev().nth(PATIENCE - 1).is_none_or(|&earlier| norm < 0.5 * earlier) {
            history.push(norm);
            let (cycles, left) =
                self.improve(solution, [norm, norm / scale], (0.5 * goal / norm).max(SINGLE_PRECISION))?;
            (norm, scale, iterations) = (evaluate(self, solution, norm)?, norm, iterations + cycles);
            if norm > DRIFT * left * scale {
                self.recycled.images.clear();
            }
            tracing::debug!(
                iterations,
                residual = norm / first,
                expected = left * scale / first,
                "derivative's linear solve"
            );
        }
        let orders = if first > 0.0 { (first / norm).log10().min(16.0) } else { 16.0 };
        Ok(LinearReport { iterations, orders, has_converged: norm <= goal })
    }

    /// Gives the weighted residual's length. That vector is kept over the `expected` length, to stay within single precision.
    fn evaluate(&mut self, solution: &CellVector, (source, loads): RightSide, expected: f64) -> Result<f64> {
        let Self { linearisation, residual, weighted, .. } = self;
        if let (Some(vortex), Direction::Transposed) = (&self.vortex, self.direction) {
            add_loads(loads, dot(&solution.read()?, &vortex.by_lift, vortex.comm), &vortex.lift);
        }
        linearisation.apply(solution, loads, residual)?;
        if let (Some(vortex), Direction::Forward) = (&self.vortex, self.direction) {
            let (lift, values) = (weighted_sum(&vortex.lift, loads), residual.read()?);
            residual
                .write(&Vec::from_iter(values.iter().zip(&vortex.by_lift).map(|(own, slope)| own + slope * lift)))?;
        }
        source.map_or(Ok(()), |source| linearisation.add(residual, source))?;
        linearisation.weigh(residual, expected.recip(), weighted)?;
        Ok(weighted.dots(std::slice::from_ref(weighted))?[0].sqrt() * expected)
    }

    /// One cycle, on a residual that has this length, and that as it is kept. Gives its iterations, and the share
    /// that it expects to leave.
    fn improve(&mut self, solution: &mut CellVector, [norm, kept]: [f64; 2], forcing: f64) -> Result<(usize, f64)> {
        let Self { linearisation, multigrid, weighted, workspace, recycled, .. } = self;
        let (flow, is_flexible, before) = (linearisation.flow(), multigrid.is_flexible, multigrid.applications());
        let has_converged = |vectors, left| left <= forcing || vectors >= KRYLOV_VECTORS;
        let gmres = Gmres { has_converged, is_flexible, most_recycled: RECYCLED_VECTORS, keeps_operator: true };
        let operator = RefCell::new(&mut *linearisation);
        let solve = workspace.scope(|vectors| {
            let multiply = |vector: &_, product: &mut _| operator.borrow_mut().multiply(vector, product);
            let cycle = |residual: &_, answer: &mut _| multigrid.apply(flow, residual, answer);
            gmres.solve(multiply, cycle, (weighted, kept), vectors, recycled)
        })?;
        linearisation.correct(solution, Change(weighted, -norm))?;
        Ok((multigrid.applications() - before, solve.residual))
    }
}
