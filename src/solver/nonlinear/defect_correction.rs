//! The first stage, on every grid: damped steps of the preconditioner alone, with no line search.

use fulmar_kernels::{Change, FlowField, KrylovVector, Norms, Snapshot, StepSize};

use super::controller::{DefectCorrectionState, Relaxation};
use super::convergence::Convergence;
use crate::solver::discretisation::Discretisation;
use crate::solver::error::Result;
use crate::solver::linear::multigrid::{Multigrid, Role};

/// The first-order matrix underestimates the second-order scheme's response to short waves.
const DAMPING: f64 = 1.0 / 1.4;

pub struct DefectCorrection {
    pub controls: DefectCorrectionState,
    /// What the preconditioner was built from.
    linearised: Snapshot,
}

impl DefectCorrection {
    pub fn new(flow: &FlowField, controls: DefectCorrectionState) -> Result<Self> {
        Ok(Self { controls, linearised: flow.snapshot()? })
    }

    /// Goes on with the preconditioner of an earlier run, whose [`linearised`](Self::linearised) values are given. This
    /// changes the flow's state.
    pub fn resume(
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        controls: DefectCorrectionState,
        linearised: &[f64],
    ) -> Result<Self> {
        let Some((cfl, alpha)) = controls.preconditioner() else { return Self::new(&grid.flow, controls) };
        grid.flow.write_snapshot(linearised)?;
        grid.set_alpha(alpha)?;
        grid.evaluate(false)?;
        multigrid.rebuild(&mut grid.flow, cfl, Role::DefectCorrection)?;
        Self::new(&grid.flow, controls)
    }

    /// What the preconditioner was built from, if the next step can use it.
    pub fn linearised(&self) -> Option<&Snapshot> {
        self.controls.preconditioner().map(|_| &self.linearised)
    }

    /// Takes a step, and undoes it if the residual is no longer finite. `change` is scratch space.
    pub fn step(
        &mut self,
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
        convergence: &Convergence,
    ) -> Result<Norms> {
        let (controls, alpha) = (&mut self.controls, grid.alpha());
        if controls.preconditioner().is_none() {
            grid.flow.snapshot_into(&mut self.linearised)?;
            multigrid.rebuild(&mut grid.flow, controls.cfl, Role::DefectCorrection)?;
            controls.set_preconditioner(alpha);
        }
        let next_alpha = if controls.may_steer() { grid.alpha_towards_target()? } else { alpha };
        let (size, norms) = relax(grid, multigrid, change, next_alpha)?;
        let residuals = [convergence.each_relative()[0], convergence.flow_relative(norms)];
        if controls.observe(Relaxation { size, residuals }) {
            return Ok(norms);
        }
        grid.flow.restore()?;
        grid.set_alpha(alpha)?;
        grid.evaluate(false)
    }
}

/// Moves the state by the preconditioner's answer to its residual, and a stream that has a target to `alpha`. `change`
/// is scratch space.
pub fn relax(
    grid: &mut Discretisation,
    multigrid: &mut Multigrid,
    change: &mut KrylovVector,
    alpha: f64,
) -> Result<(StepSize, Norms)> {
    multigrid.apply(&grid.flow, grid.flow.weighted_residual(), change)?;
    let change = Change(change, -DAMPING * grid.flow.grid.equations().model().relaxation);
    let size = grid.flow.begin(change)?;
    grid.flow.advance(change)?;
    grid.set_alpha(alpha)?;
    Ok((size, grid.evaluate(false)?))
}
