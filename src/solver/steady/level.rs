//! The work on one grid: which stage it is in, and when that ends.

use fulmar_kernels::{KrylovVector, Norms, Snapshot};

use crate::solver::config::SolverConfig;
use crate::solver::discretisation::{Discretisation, LIFT_TOLERANCE};
use crate::solver::error::{Result, SolverError};
use crate::solver::linear::multigrid::Multigrid;
use crate::solver::linear::recycling::RecycledSpace;
use crate::solver::nonlinear::controller::{DefectCorrectionState, NewtonState, Progress, StageControls};
use crate::solver::nonlinear::convergence::{Convergence, LowestResidual};
use crate::solver::nonlinear::defect_correction::DefectCorrection;
use crate::solver::nonlinear::newton::Newton;
use crate::solver::restart::{RestartState, StageState};
use crate::solver::results::{Coefficients, Stage, Status};

/// The forces have settled if a good Newton step changes them by under this share, at a CFL number of at least the second,
/// and leaves at most the third's share of the residual.
const FORCE_TOLERANCE: f64 = 1e-4;
const LONG_STEP_CFL: f64 = 1e3;
const CONTRACTION: f64 = 0.2;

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
    Newton(Box<Newton>),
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
        let (present, rest) = values.split_at((grid.flow.grid.unknowns() + 1) * grid.flow.grid.cell_count());
        self.method = match controls.stage {
            StageState::DefectCorrection(controls) => {
                Method::DefectCorrection(DefectCorrection::resume(grid, multigrid, controls, rest)?.into())
            }
            StageState::Newton(state) => {
                let (mut newton, length) =
                    (Newton::new(state), grid.flow.grid.unknowns() * grid.flow.grid.cell_count());
                // A rank with no cells still takes part in each product.
                for n in 0..controls.recycled_vectors() {
                    let mut vector = self.change.sibling()?;
                    vector.write(&Vec::from_iter(rest[n * length..][..length].iter().map(|&value| value as f32)))?;
                    newton.recycled.vectors.push(vector);
                }
                newton.recycled.inverse = controls.recycled.clone();
                Method::Newton(newton.into())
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

    /// The controls; and each cell's state and CFL factor, now and, if that is needed, when the preconditioner was built;
    /// or the recycled vectors.
    pub fn save(&self, grid: &Discretisation, level: usize) -> Result<(RestartState, Snapshot, Vec<f64>)> {
        let (mut rest, mut recycled) = (Vec::new(), Default::default());
        let stage = match &self.method {
            Method::DefectCorrection(method) => {
                rest = method.linearised().map(Snapshot::read).transpose()?.unwrap_or_default();
                StageState::DefectCorrection(method.controls)
            }
            Method::Newton(method) => {
                for vector in &method.recycled.vectors {
                    rest.extend(vector.read()?.into_iter().map(f64::from));
                }
                recycled = method.recycled.inverse.clone();
                StageState::Newton(method.controls)
            }
        };
        let (Convergence { lowest, have_forces_settled, .. }, fallbacks, alpha) =
            (self.convergence, self.fallbacks, grid.found_alpha());
        let controls =
            RestartState { level, stage, lowest, fallbacks, alpha, lift_curve: None, have_forces_settled, recycled };
        Ok((controls, grid.flow.snapshot()?, rest))
    }

    /// Takes a step, unless the flow has converged.
    pub fn step(&mut self, grid: &mut Discretisation, multigrid: &mut Multigrid, may_fall_back: bool) -> Result<()> {
        if self.convergence.has_converged() {
            return Ok(());
        }
        let (forces, (_, cfl)) = (self.coefficients, self.stage());
        let before = self.convergence.norm();
        let norms = match &mut self.method {
            Method::DefectCorrection(method) => method.step(grid, multigrid, &mut self.change, &self.convergence)?,
            Method::Newton(method) => method.step(grid, multigrid, &mut self.change, &self.convergence)?,
        };
        self.judge(norms, grid)?;
        if let Method::DefectCorrection(method) = &mut self.method {
            method.controls.observe_forces(self.coefficients);
        }
        // Newton's method cuts its CFL number after any step that is not good.
        let is_good =
            matches!(&self.method, Method::Newton(method) if method.controls.cfl >= cfl && cfl >= LONG_STEP_CFL);
        self.convergence.have_forces_settled =
            is_good && self.convergence.norm() <= CONTRACTION * before && are_close(forces, self.coefficients);
        if may_fall_back && let Some(StageControls::DefectCorrection(controls)) = self.progress().next_stage() {
            self.method = Method::DefectCorrection(DefectCorrection::new(&grid.flow, controls)?.into());
            self.fallbacks += 1;
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        let stage = match &self.method {
            Method::DefectCorrection(method) => StageControls::DefectCorrection(method.controls),
            Method::Newton(method) => StageControls::Newton(method.controls),
        };
        Progress { stage, convergence: self.convergence, fallbacks: self.fallbacks }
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

    /// Frees what a further step would allocate again.
    pub fn free_workspace(&mut self) {
        if let Method::Newton(method) = &mut self.method {
            method.free_workspace();
        }
    }

    /// Frees what only speeds up further steps.
    pub fn discard_recycled_space(&mut self) {
        if let Method::Newton(method) = &mut self.method {
            method.recycled = RecycledSpace::default();
        }
    }

    /// Only Newton's method can keep an outflow's mass flow: the preconditioner takes its pressure as given.
    pub fn begin_newton(
        &mut self,
        grid: &mut Discretisation,
        controls: NewtonState,
        has_mass_flow: bool,
    ) -> Result<()> {
        self.method = Method::Newton(Newton::new(controls).into());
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
            Method::Newton(method) => (Stage::Newton, method.controls.cfl),
        }
    }

    /// How the work has ended, if it has.
    pub fn verdict(&self) -> Option<Status> {
        self.progress().verdict()
    }

    /// How Newton's method would begin, once defect correction has done what it can.
    pub fn after_defect_correction(&self) -> Option<NewtonState> {
        self.progress()
            .next_stage()
            .and_then(|stage| if let StageControls::Newton(state) = stage { Some(state) } else { None })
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
