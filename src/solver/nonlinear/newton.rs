//! The Newton-Krylov method, with pseudo-transient continuation and a line search.
//!
//! Each step solves `(V / dtau + J) dw = -R` by GMRES, with exact Jacobian-vector products and the multigrid preconditioner.

use std::cell::RefCell;
use std::slice::from_ref;

use fulmar_kernels::{Change, KrylovVector, Norms, Workspace};

use super::convergence::Convergence;
use super::defect_correction;
use super::fixed_lift::FixedLift;
use crate::solver::discretisation::Discretisation;
use crate::solver::error::Result;
use crate::solver::linear::gmres::{Gmres, LinearSolve};
use crate::solver::linear::multigrid::Multigrid;

pub const FIRST_CFL: f64 = 1e6;
const HIGHEST_CFL: f64 = 1e9;
/// The forcing term: the share of the residual that a linear solve may leave, unless less is enough to converge.
const FORCING: f64 = 0.05;
/// The same within a step in time, which is nearly linear.
const FORCING_IN_TIME: f64 = 0.005;
/// A linear solve ends with the usual number of vectors, unless it may be long and has left more than the third share.
pub const USUAL_VECTORS: usize = 20;
pub const MOST_VECTORS: usize = 50;
const POOR_SOLVE: f64 = 0.3;
/// The most degrees that a step changes the angle of attack by.
const LARGEST_ANGLE_STEP: f64 = 1.0;
const HALVINGS: usize = 3;
/// A full step that leaves more than this share of the residual is post-smoothed by up to so many steps of defect
/// correction. It is kept if the residual has then risen by less than the last factor.
const POOR_STEP: f64 = 0.7;
const SMOOTHING_STEPS: usize = 3;
const SMOOTHED_GROWTH: f64 = 3.0;
/// A preconditioner that may lag serves again after a good full step that was shorter than these, in flow and turbulence.
const SMALL_STEP: [f64; 2] = [0.05, 0.2];

pub struct Newton {
    pub cfl: f64,
    /// Set once the linear solve of a small step has been poor. All later cycles then smooth more.
    pub has_extra_sweeps: bool,
    forcing: f64,
    has_long_solves: bool,
    workspace: Workspace,
    was_small_step: bool,
}

/// The answer of a linear solve, but for its vector.
struct Direction {
    /// The length of the right-hand side, and the share of it that is left.
    norm: f64,
    linear_residual: f64,
    /// The change in the angle of attack, in degrees.
    alpha: f64,
}

impl Newton {
    /// Long linear solves suit a flow with growing modes, which needs a vector for each.
    pub fn new(cfl: f64, has_long_solves: bool) -> Self {
        let (has_extra_sweeps, workspace, was_small_step) = Default::default();
        Self { cfl, has_extra_sweeps, forcing: FORCING, has_long_solves, workspace, was_small_step }
    }

    pub fn in_time() -> Self {
        Self { forcing: FORCING_IN_TIME, ..Self::new(FIRST_CFL, false) }
    }

    /// Frees the Krylov vectors, which a further step would allocate again.
    pub fn free_workspace(&mut self) {
        self.workspace = Workspace::default();
    }

    pub fn restart(&mut self) {
        self.cfl = FIRST_CFL;
    }

    /// Takes a step, or none if no step helps. `change` is scratch space.
    pub fn step(
        &mut self,
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
        convergence: &Convergence,
    ) -> Result<Norms> {
        let (residual, alpha) = (convergence.norm(), grid.alpha());
        let forcing = self.forcing.max((0.5 * convergence.goal() / residual).min(0.5));
        multigrid.has_extra_sweeps = self.has_extra_sweeps;
        if !(std::mem::take(&mut self.was_small_step) && multigrid.may_lag) {
            multigrid.rebuild(&mut grid.flow, self.cfl, true)?;
        }
        let mut direction = self.solve(grid, multigrid, change, residual, forcing)?;
        // Far from the answer, a line of cells that all produce turbulence can overflow the exact preconditioner.
        if !direction.linear_residual.is_finite() {
            multigrid.rebuild(&mut grid.flow, self.cfl, false)?;
            direction = self.solve(grid, multigrid, change, residual, forcing)?;
        }
        let (scale, left, norm) = (direction.norm, direction.linear_residual, direction.norm.max(residual));
        // A step may raise the residual on its way to the answer, but not round and round a cycle.
        let acceptable = if convergence.steps_since_lowest() < 2 { 2.0 * norm } else { norm };
        let sizes = grid.flow.begin(Change(change, -scale))?;
        let size = sizes.flow.max(direction.alpha.abs() / LARGEST_ANGLE_STEP);
        let mut length = size.max(1.0).recip();
        for halving in (0..=HALVINGS).take_while(|_| left < 0.99) {
            grid.flow.advance(Change(change, -scale * length))?;
            grid.set_alpha(alpha + length * direction.alpha)?;
            let norms = grid.evaluate(true)?;
            tracing::debug!(cfl = self.cfl, left, size, length, trial = norms.trial / norm, "Newton step");
            if halving == 0 && norms.trial > POOR_STEP * norm && norms.trial.is_finite() {
                let origin = grid.flow.save_step_origin()?;
                let norms = self.post_smooth(grid, multigrid, POOR_STEP * norm)?;
                if norms.total() < SMOOTHED_GROWTH * norm {
                    self.cfl *= if left > 0.5 || norms.total() > norm { 0.3 } else { 1.0 };
                    return Ok(norms);
                }
                grid.flow.restore_step_origin(origin);
            } else if norms.trial < acceptable {
                self.has_extra_sweeps |= left > POOR_SOLVE && size < SMALL_STEP[0] && !self.has_long_solves;
                if length < 0.3 || left > 0.5 {
                    self.cfl *= 0.3;
                } else if length == 1.0 && norms.trial <= norm {
                    self.was_small_step =
                        self.cfl > FIRST_CFL && size < SMALL_STEP[0] && sizes.turbulence < SMALL_STEP[1];
                    self.cfl = (4.0 * self.cfl).min(HIGHEST_CFL);
                }
                return Ok(norms);
            }
            length /= 2.0;
        }
        self.cfl *= 0.1;
        grid.flow.restore()?;
        grid.set_alpha(alpha)?;
        grid.evaluate(false)
    }

    /// Solves the Jacobian against the weighted residual, whose length is `norm`. `change` gets the solution for a
    /// right-hand side of unit length.
    fn solve(
        &mut self,
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
        mut norm: f64,
        forcing: f64,
    ) -> Result<Direction> {
        let mut fixed_lift = FixedLift::new(grid, multigrid, change)?;
        change.combine(0.0, &[1.0], from_ref(grid.flow.weighted_residual()))?;
        if let Some(fixed_lift) = &fixed_lift {
            norm = fixed_lift.add_to_right_side(change)?;
        }
        let may_go_on = |vectors, left| self.has_long_solves && left >= POOR_SOLVE && vectors < MOST_VECTORS;
        let has_converged = |vectors, left| left <= forcing || vectors >= USUAL_VECTORS && !may_go_on(vectors, left);
        let (gmres, grid) = (Gmres { has_converged, is_flexible: multigrid.is_flexible }, RefCell::new(grid));
        let jacobian = |vector: &_, product: &mut _| match &mut fixed_lift {
            Some(fixed_lift) => fixed_lift.multiply(&mut grid.borrow_mut(), vector, product),
            None => grid.borrow_mut().flow.multiply(vector, product),
        };
        let cycle = |residual: &_, answer: &mut _| multigrid.apply(&grid.borrow().flow, residual, answer);
        let LinearSolve { residual, weights } =
            self.workspace.scope(|vectors| gmres.solve(jacobian, cycle, (change, norm), vectors))?;
        let alpha = fixed_lift.map_or(Ok(0.0), |fixed_lift| fixed_lift.finish(change, &weights, norm))?;
        Ok(Direction { norm, alpha, linear_residual: if alpha.is_finite() { residual } else { f64::NAN } })
    }

    /// A good step often leaves a large residual in the few cells where a shock, a separation or a model's switch has
    /// moved. Relaxing those costs less than shortening the step for all.
    fn post_smooth(&mut self, grid: &mut Discretisation, multigrid: &mut Multigrid, enough: f64) -> Result<Norms> {
        self.workspace.scope(|[basis, _]| {
            let mut norms = Norms::default();
            for _ in 0..SMOOTHING_STEPS {
                multigrid.rebuild(&mut grid.flow, self.cfl.min(defect_correction::HIGHEST_CFL), false)?;
                norms = defect_correction::relax(grid, multigrid, &mut basis[0], grid.alpha())?.1;
                if norms.total() < enough {
                    break;
                }
            }
            Ok(norms)
        })
    }
}
