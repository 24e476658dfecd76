//! The second stage, on the user's grid: Newton's method with exact products, a pseudo-time term and a line search.

use fulmar_kernels::{Change, KrylovVector, Norms};

use super::convergence::Convergence;
use super::defect_correction;
use super::fixed_lift::FixedLift;
use crate::solver::Result;
use crate::solver::discretisation::Discretisation;
use crate::solver::linear::gmres::{Gmres, Goal, LinearSolve};
use crate::solver::linear::multigrid::Multigrid;

pub const FIRST_CFL: f64 = 1e6;
const HIGHEST_CFL: f64 = 1e9;
/// The share of the residual that a linear solve may leave, unless less is enough to converge.
const TOLERANCE: f64 = 0.05;
/// The same within a step in time, which is nearly linear.
const TOLERANCE_IN_TIME: f64 = 0.005;
/// In degrees, of one step.
const LARGEST_TURN: f64 = 1.0;
const HALVINGS: usize = 3;
/// A full step that leaves more than this share of the residual is mended by up to so many steps of defect correction.
/// It is kept if the residual has then risen by less than the last factor.
const POOR: f64 = 0.7;
const MENDINGS: usize = 3;
const MENDED: f64 = 3.0;
/// A preconditioner that may lag serves again after a good full step that was shorter than these, in flow and turbulence.
const SLIGHT: [f64; 2] = [0.05, 0.2];
/// If the linear solve of a step that is slight for the flow leaves more than this share, all later ones smooth more.
const SLUGGISH: f64 = 0.3;

pub struct Newton {
    pub cfl: f64,
    pub is_thorough: bool,
    goal: Goal,
    gmres: Gmres,
    has_settled: bool,
}

impl Newton {
    /// Its linear solves are longer if it `persists`: a flow with growing modes needs a vector for each.
    pub fn new(cfl: f64, persists: bool) -> Self {
        Self {
            cfl,
            is_thorough: false,
            goal: Goal { tolerance: TOLERANCE, persists },
            gmres: Gmres::default(),
            has_settled: false,
        }
    }

    pub fn in_time() -> Self {
        Self { goal: Goal { tolerance: TOLERANCE_IN_TIME, persists: false }, ..Self::new(FIRST_CFL, false) }
    }

    pub fn free_scratch(&mut self) {
        self.gmres = Gmres::default();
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
        progress: &Convergence,
    ) -> Result<Norms> {
        let (residual, alpha) = (progress.norm(), grid.alpha());
        let tolerance = self.goal.tolerance.max((0.5 * progress.goal() / residual).min(0.5));
        let lags = std::mem::take(&mut self.has_settled) && multigrid.may_lag;
        multigrid.is_thorough = self.is_thorough;
        let mut solve = |exact| {
            if !(lags && exact) {
                multigrid.rebuild(&mut grid.flow, self.cfl, exact)?;
            }
            let trim = FixedLift::new(grid, multigrid, change)?;
            self.gmres.solve((grid, trim), multigrid, residual, Goal { tolerance, ..self.goal }, change)
        };
        // Far from the answer, a line of cells that all produce turbulence can overflow the exact preconditioner.
        let LinearSolve { norm: scale, left, turn } =
            solve(true).and_then(|solved| if solved.left.is_finite() { Ok(solved) } else { solve(false) })?;
        let norm = scale.max(residual);
        // A step may raise the residual on its way to the answer, but not round and round a cycle.
        let acceptable = if progress.steps_since_lowest() < 2 { 2.0 * norm } else { norm };
        let sizes = grid.flow.begin(Change(change, -scale))?;
        let size = sizes.flow.max(turn.abs() / LARGEST_TURN);
        let mut length = size.max(1.0).recip();
        for halving in (0..=HALVINGS).take_while(|_| left < 0.99) {
            grid.flow.advance(Change(change, -scale * length))?;
            grid.turn_to(alpha + length * turn)?;
            let norms = grid.evaluate(true)?;
            tracing::debug!(cfl = self.cfl, left, size, length, trial = norms.trial / norm, "Newton step");
            if halving == 0 && norms.trial > POOR * norm && norms.trial.is_finite() {
                let start = grid.flow.save_step_origin()?;
                let norms = self.mend(grid, multigrid, POOR * norm)?;
                if norms.total() < MENDED * norm {
                    self.cfl *= if left > 0.5 || norms.total() > norm { 0.3 } else { 1.0 };
                    return Ok(norms);
                }
                grid.flow.restore_step_origin(start);
            } else if norms.trial < acceptable {
                self.is_thorough |= left > SLUGGISH && size < SLIGHT[0] && !self.goal.persists;
                if length < 0.3 || left > 0.5 {
                    self.cfl *= 0.3;
                } else if length == 1.0 && norms.trial <= norm {
                    self.has_settled = self.cfl > FIRST_CFL && size < SLIGHT[0] && sizes.turbulence < SLIGHT[1];
                    self.cfl = (4.0 * self.cfl).min(HIGHEST_CFL);
                }
                return Ok(norms);
            }
            length /= 2.0;
        }
        self.cfl *= 0.1;
        grid.flow.restore()?;
        grid.turn_to(alpha)?;
        grid.evaluate(false)
    }

    /// A good step often leaves a large residual in the few cells where a shock, a separation or a model's switch has
    /// moved. Relaxing those costs less than shortening the step for all.
    fn mend(&mut self, grid: &mut Discretisation, multigrid: &mut Multigrid, enough: f64) -> Result<Norms> {
        let mut norms = Norms::default();
        for _ in 0..MENDINGS {
            multigrid.rebuild(&mut grid.flow, self.cfl.min(defect_correction::HIGHEST_CFL), false)?;
            norms = defect_correction::relax(grid, multigrid, self.gmres.scratch(), grid.alpha())?.1;
            if norms.total() < enough {
                break;
            }
        }
        Ok(norms)
    }
}
