//! The Newton-Krylov method, with pseudo-transient continuation and a line search.
//!
//! Each step solves `(V / dtau + J) dw = -R` by GMRES, with exact Jacobian-vector products and the multigrid preconditioner.

use std::cell::RefCell;
use std::slice::from_ref;

use fulmar_kernels::{Change, KrylovVector, Norms, StepSize, Workspace};

use super::controller::{FIRST_CFL, LineSearch, NewtonAction, NewtonDirection, NewtonState, SMOOTHING_GOAL};
use super::convergence::Convergence;
use super::defect_correction;
use super::fixed_lift::FixedLift;
use crate::solver::discretisation::Discretisation;
use crate::solver::error::Result;
use crate::solver::linear::gmres::{Gmres, LinearSolve};
use crate::solver::linear::multigrid::{Multigrid, Role};
use crate::solver::linear::recycling::RecycledSpace;

/// The forcing term: the share of the residual that a linear solve may leave, unless less is enough to converge.
const FORCING: f64 = 0.05;
/// The same within a step in time, which is nearly linear.
const FORCING_IN_TIME: f64 = 0.005;
/// The most vectors that a linear solve makes, and that it leaves for the next.
pub const KRYLOV_VECTORS: usize = 20;
pub const RECYCLED_VECTORS: usize = 8;
/// The most degrees that a step changes the angle of attack by.
const LARGEST_ANGLE_STEP: f64 = 1.0;
const SMOOTHING_STEPS: usize = 3;

pub struct Newton {
    pub controls: NewtonState,
    pub recycled: RecycledSpace<KrylovVector>,
    forcing: f64,
    most_recycled: usize,
    workspace: Workspace,
}

/// The answer of a linear solve, but for its vector.
#[derive(Clone, Copy)]
struct Direction {
    /// The length of the right-hand side, and the share of it that is left.
    norm: f64,
    linear_residual: f64,
    /// The change in the angle of attack, in degrees.
    alpha: f64,
}

impl Newton {
    pub fn new(controls: NewtonState) -> Self {
        let (recycled, workspace) = Default::default();
        Self { controls, recycled, forcing: FORCING, most_recycled: RECYCLED_VECTORS, workspace }
    }

    pub fn in_time() -> Self {
        Self { forcing: FORCING_IN_TIME, most_recycled: 0, ..Self::new(NewtonState::new(FIRST_CFL)) }
    }

    /// Frees the Krylov vectors, which a further step would allocate again.
    pub fn free_workspace(&mut self) {
        self.workspace = Workspace::default();
    }

    pub fn restart(&mut self) {
        self.controls.cfl = FIRST_CFL;
    }

    /// Takes a step, or none if no step helps. `change` is scratch space.
    pub fn step(
        &mut self,
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        change: &mut KrylovVector,
        convergence: &Convergence,
    ) -> Result<Norms> {
        let (residual, alpha, cfl) = (convergence.norm(), grid.alpha(), self.controls.cfl);
        let forcing = self.controls.loose_forcing(convergence.relative()).unwrap_or(self.forcing);
        let forcing = forcing.max((0.5 * convergence.goal() / residual).min(0.5));
        let role = if self.controls.has_extra_sweeps { Role::SlowNewton } else { Role::Newton };
        multigrid.rebuild(&mut grid.flow, cfl, role)?;
        let direction = self.solve(grid, multigrid, change, residual, forcing)?;
        let (Direction { norm: scale, linear_residual, .. }, norm) = (direction, direction.norm.max(residual));
        let size = grid.flow.begin(Change(change, -scale))?;
        let size = StepSize { flow: size.flow.max(direction.alpha.abs() / LARGEST_ANGLE_STEP), ..size };
        let mut search = LineSearch::new(&mut self.controls, NewtonDirection { linear_residual, forcing, size });
        let (mut action, mut norms) = (search.next_trial(), Norms::default());
        loop {
            action = match action {
                NewtonAction::Try { length } => {
                    grid.flow.advance(Change(change, -scale * length))?;
                    grid.set_alpha(alpha + length * direction.alpha)?;
                    norms = grid.evaluate(true)?;
                    tracing::debug!(cfl, linear_residual, size.flow, length, trial = norms.trial / norm, "Newton step");
                    search.after_trial(norms.trial / norm)
                }
                NewtonAction::PostSmooth { cfl } => {
                    let (origin, goal) = (grid.flow.save_step_origin()?, SMOOTHING_GOAL * norm);
                    norms =
                        self.workspace.scope(|[_, spare]| post_smooth(grid, multigrid, &mut spare[0], cfl, goal))?;
                    grid.flow.restore_step_origin(origin);
                    search.after_smoothing(norms.total() / norm)
                }
                NewtonAction::Accept => return Ok(norms),
                NewtonAction::Reject => {
                    grid.flow.restore()?;
                    grid.set_alpha(alpha)?;
                    return grid.evaluate(false);
                }
            };
        }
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
        let has_converged = |vectors, left| left <= forcing || vectors >= KRYLOV_VECTORS;
        let most_recycled = if self.controls.is_recycling { self.most_recycled } else { 0 };
        let (gmres, grid) = (
            Gmres { has_converged, is_flexible: multigrid.is_flexible, most_recycled, keeps_operator: false },
            RefCell::new(grid),
        );
        let jacobian = |vector: &_, product: &mut _| match &mut fixed_lift {
            Some(fixed_lift) => fixed_lift.multiply(&mut grid.borrow_mut(), vector, product),
            None => grid.borrow_mut().flow.multiply(vector, product),
        };
        let cycle = |residual: &_, answer: &mut _| multigrid.apply(&grid.borrow().flow, residual, answer);
        let LinearSolve { residual, weights } = self
            .workspace
            .scope(|vectors| gmres.solve(jacobian, cycle, (change, norm), vectors, &mut self.recycled))?;
        let alpha = fixed_lift.map_or(Ok(0.0), |fixed_lift| fixed_lift.finish(change, &weights, norm))?;
        Ok(Direction { norm, alpha, linear_residual: if alpha.is_finite() { residual } else { f64::NAN } })
    }
}

/// A good step often leaves a large residual in the few cells where a shock, a separation or a model's switch has
/// moved. Relaxing those costs less than shortening the step for all.
fn post_smooth(
    grid: &mut Discretisation,
    multigrid: &mut Multigrid,
    scratch: &mut KrylovVector,
    cfl: f64,
    goal: f64,
) -> Result<Norms> {
    let mut norms = Norms::default();
    for _ in 0..SMOOTHING_STEPS {
        multigrid.rebuild(&mut grid.flow, cfl, Role::DefectCorrection)?;
        norms = defect_correction::relax(grid, multigrid, scratch, grid.alpha())?.1;
        if norms.total() < goal {
            break;
        }
    }
    Ok(norms)
}
