//! The work on one grid: which stage it is in, and when that ends.

use fulmar_kernels::{FlowField, KrylovVector, Norms, Snapshot};

use crate::solver::config::SolverConfig;
use crate::solver::discretisation::{Discretisation, LIFT_TOLERANCE};
use crate::solver::error::{Result, SolverError};
use crate::solver::linear::multigrid::Multigrid;
use crate::solver::nonlinear::convergence::{Convergence, LowestResidual};
use crate::solver::nonlinear::defect_correction::{DefectCorrection, DefectCorrectionState};
use crate::solver::nonlinear::newton::{FIRST_CFL, Newton};
use crate::solver::restart::{RestartState, StageState};
use crate::solver::results::{Coefficients, Stage, Status};

/// Defect correction leaves a grid at this relative residual.
const DEFECT_CORRECTION_GOAL: f64 = 3e-4;
/// Below this CFL number, steps have failed too often to go on.
const LOWEST_CFL: f64 = 1e-3;

/// After this many steps without a new lowest residual, Newton's method falls back on defect correction, at most so
/// often. It can be caught where there is no root, such as a laminar cell that must turn turbulent.
const IDLE_STEPS: usize = 10;
const MOST_FALLBACKS: usize = 7;
/// It also falls back once its steps have failed down to this CFL number.
const FAILED_CFL: f64 = 0.1;
/// A relative residual above the first after so many rounds is that of an oscillation, which long steps only feed. So is
/// one that rises above the second in defect correction.
const UNCAPPED_FALLBACKS: usize = 3;
const OSCILLATING: f64 = 1e-4;
const RISING: f64 = 0.5;
/// The forces have settled if a good Newton step, at a CFL number of at least the second, changes them by under this share.
const FORCE_TOLERANCE: f64 = 1e-4;
const LONG_STEP_CFL: f64 = 1e3;

pub struct LevelSolver {
    method: Method,
    pub convergence: Convergence,
    /// Those of the present state.
    pub coefficients: Coefficients,
    change: KrylovVector,
    /// How often Newton's method has fallen back on defect correction.
    fallbacks: usize,
}

enum Method {
    DefectCorrection(Box<DefectCorrection>),
    Newton(Newton),
}

impl LevelSolver {
    /// Starts from the free stream, whose residual is the measure of all later ones, and must fall by `orders`.
    pub fn new(grid: &mut Discretisation, config: &SolverConfig, orders: f64, cells: usize) -> Result<Self> {
        grid.flow.grid.hold_mass_flow(false);
        grid.flow.fill(&config.scales.free_stream())?;
        grid.set_alpha(config.alpha)?;
        let mut convergence = Convergence::new(grid.evaluate(false)?, orders, cells, &config.scales.gas);
        let coefficients = grid.coefficients()?;
        (convergence.is_off_target, convergence.have_forces_settled) = (is_off_target(grid, coefficients), false);
        let method = Method::DefectCorrection(DefectCorrection::new(&grid.flow, DefectCorrectionState::cold())?.into());
        Ok(Self { method, convergence, coefficients, fallbacks: 0, change: grid.flow.weighted_residual().sibling()? })
    }

    /// Starts instead from the state that the flow has been given.
    pub fn start_warm(&mut self, grid: &mut Discretisation, controls: DefectCorrectionState) -> Result<()> {
        if let Method::DefectCorrection(method) = &mut self.method {
            method.controls = controls;
        }
        self.judge(grid.evaluate(false)?, grid)?;
        Ok(())
    }

    /// Goes on instead from what [`save`](Self::save) gave.
    pub fn resume(
        &mut self,
        grid: &mut Discretisation,
        multigrid: &mut Multigrid,
        controls: &RestartState,
        values: &[f64],
    ) -> Result<()> {
        let (present, linearised) = values.split_at((grid.flow.grid.unknowns() + 1) * grid.flow.grid.cell_count());
        self.method = match controls.stage {
            StageState::DefectCorrection(controls) => {
                Method::DefectCorrection(DefectCorrection::resume(grid, multigrid, controls, linearised)?.into())
            }
            StageState::Newton { cfl, has_extra_sweeps } => {
                let mut newton = Newton::new(cfl, controls.fallbacks > 0);
                newton.has_extra_sweeps = has_extra_sweeps;
                Method::Newton(newton)
            }
            StageState::Time { .. } => return Err(SolverError::ForeignField),
        };
        grid.flow.grid.hold_mass_flow(matches!(self.method, Method::Newton(_)));
        grid.flow.write_snapshot(present)?;
        controls.alpha.map_or(Ok(()), |alpha| grid.set_alpha(alpha))?;
        self.judge(grid.evaluate(false)?, grid)?;
        (self.convergence.lowest, self.fallbacks) = (controls.lowest, controls.fallbacks);
        self.convergence.have_forces_settled = controls.have_forces_settled;
        Ok(())
    }

    /// The controls; and each cell's state and CFL factor, now and, if that is needed, when the preconditioner was built.
    pub fn save(&self, grid: &Discretisation, level: usize) -> Result<(RestartState, Snapshot, Vec<f64>)> {
        let mut linearised = Vec::new();
        let stage = match &self.method {
            Method::DefectCorrection(method) => {
                linearised = method.linearised().map(Snapshot::read).transpose()?.unwrap_or_default();
                StageState::DefectCorrection(method.controls)
            }
            Method::Newton(method) => StageState::Newton { cfl: method.cfl, has_extra_sweeps: method.has_extra_sweeps },
        };
        let (Convergence { lowest, have_forces_settled, .. }, fallbacks, alpha) =
            (self.convergence, self.fallbacks, grid.found_alpha());
        let controls = RestartState { level, stage, lowest, fallbacks, alpha, lift_curve: None, have_forces_settled };
        Ok((controls, grid.flow.snapshot()?, linearised))
    }

    /// Takes a step, unless the flow has converged.
    pub fn step(&mut self, grid: &mut Discretisation, multigrid: &mut Multigrid, may_fall_back: bool) -> Result<()> {
        if self.convergence.has_converged() {
            return Ok(());
        }
        let ([before, _], forces, (_, cfl)) = (self.convergence.each_relative(), self.coefficients, self.stage());
        let norms = match &mut self.method {
            Method::DefectCorrection(method) => method.step(grid, multigrid, &mut self.change)?,
            Method::Newton(method) => method.step(grid, multigrid, &mut self.change, &self.convergence)?,
        };
        self.judge(norms, grid)?;
        // Newton's method cuts its CFL number after any step that is not good.
        let is_good = matches!(&self.method, Method::Newton(method) if method.cfl >= cfl && cfl >= LONG_STEP_CFL);
        self.convergence.have_forces_settled = is_good && are_close(forces, self.coefficients);
        match &mut self.method {
            Method::DefectCorrection(method) => {
                if self.convergence.each_relative()[0] > before.max(RISING) && !multigrid.strong_shocks {
                    method.controls.cap_cfl();
                }
            }
            Method::Newton(method) => {
                let has_stagnated = self.convergence.steps_since_lowest() >= IDLE_STEPS || method.cfl < FAILED_CFL;
                if has_stagnated
                    && !self.convergence.has_converged()
                    && self.fallbacks < MOST_FALLBACKS
                    && may_fall_back
                {
                    self.fall_back(&grid.flow)?;
                }
            }
        }
        Ok(())
    }

    fn judge(&mut self, norms: Norms, grid: &mut Discretisation) -> Result<()> {
        self.convergence.update(norms);
        self.coefficients = grid.coefficients()?;
        self.convergence.is_off_target = is_off_target(grid, self.coefficients);
        Ok(())
    }

    /// How often Newton's method has lost its way.
    pub fn fallbacks(&self) -> usize {
        self.fallbacks
    }

    fn fall_back(&mut self, flow: &FlowField) -> Result<()> {
        self.fallbacks += 1;
        let mut controls = DefectCorrectionState::again(self.fallbacks);
        if self.fallbacks > UNCAPPED_FALLBACKS && self.convergence.relative() > OSCILLATING {
            controls.cap_cfl();
        }
        self.method = Method::DefectCorrection(DefectCorrection::new(flow, controls)?.into());
        Ok(())
    }

    /// Frees what a further step would allocate again.
    pub fn free_workspace(&mut self) {
        if let Method::Newton(method) = &mut self.method {
            method.free_workspace();
        }
    }

    /// Only Newton's method can keep an outflow's mass flow: the preconditioner takes its pressure as given.
    pub fn begin_newton(&mut self, grid: &mut Discretisation, has_mass_flow: bool) -> Result<()> {
        self.method = Method::Newton(Newton::new(FIRST_CFL, self.fallbacks > 0));
        grid.flow.grid.hold_mass_flow(true);
        if has_mass_flow {
            self.judge(grid.evaluate(false)?, grid)?;
        }
        self.convergence.lowest = LowestResidual::default();
        Ok(())
    }

    /// The kind of the next step, and its CFL number.
    pub fn stage(&self) -> (Stage, f64) {
        match &self.method {
            Method::DefectCorrection(method) => (Stage::DefectCorrection, method.controls.cfl),
            Method::Newton(method) => (Stage::Newton, method.cfl),
        }
    }

    /// How the work has ended, if it has.
    pub fn verdict(&self) -> Option<Status> {
        let (stage, cfl) = self.stage();
        if self.convergence.has_converged() {
            Some(Status::Converged)
        } else if self.convergence.has_blown_up() || (cfl < LOWEST_CFL && stage == Stage::DefectCorrection) {
            Some(Status::Diverged)
        } else {
            (self.convergence.has_stalled() && stage == Stage::Newton || cfl < LOWEST_CFL).then_some(Status::Stalled)
        }
    }

    /// Whether defect correction has done what it can.
    pub fn has_finished_defect_correction(&self) -> bool {
        let Method::DefectCorrection(method) = &self.method else { return false };
        self.convergence.relative() < DEFECT_CORRECTION_GOAL && (self.fallbacks == 0 || self.convergence.has_dropped())
            || method.controls.is_spent()
            || self.verdict().is_some()
    }
}

fn is_off_target(grid: &Discretisation, forces: Coefficients) -> bool {
    grid.target_cl().is_some_and(|target| (target - forces.cl).abs() > LIFT_TOLERANCE)
}

/// Lift and moment are judged against the whole force, and drag against itself, or a hundredth of the lift. Forces that
/// are all but zero have no such measure.
fn are_close(a: Coefficients, b: Coefficients) -> bool {
    let (force, drag) = (b.cl.hypot(b.cd), b.cd.hypot(0.01 * b.cl));
    let changes = [(a.cl - b.cl, force), (a.cd - b.cd, drag), (a.cm - b.cm, force.hypot(b.cm))];
    changes.iter().all(|(change, size)| change.abs() <= FORCE_TOLERANCE * size.max(1e-5))
}
