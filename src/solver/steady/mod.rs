//! One rank's part in a steady run: the sequence of grids.

pub mod continuation;
pub mod level;
pub mod lift_curve;
pub mod target_lift;
pub mod warm_start;

use fulmar_kernels::{Device, release_freed_memory};
use rayon::prelude::*;

use super::config::SolverConfig;
use super::discretisation::{Discretisation, DiscretisationBuilder};
use super::driver::{self, Driver, Pending, RankResults};
use super::linear::multigrid::Multigrid;
use super::nonlinear::defect_correction;
use super::restart::RestartState;
use super::results::{Iteration, Stage, Status};
use super::{Result, diagnostics};
use crate::exchange::Comm;
use crate::partition::{Hierarchy, Links, Nodes};
use continuation::Continuation;
use level::LevelSolver;
pub use lift_curve::LiftCurve;
use target_lift::LiftSearch;

pub struct Steady {
    hierarchy: Hierarchy,
    config: SolverConfig,
    multigrid: Multigrid,
    /// The grids still to be solved on, from the finest to the present one.
    grids: Vec<Discretisation>,
    /// Those that are kept for further solves, from the coarsest.
    spare: Vec<Discretisation>,
    ranks: Comm,
    continuation: Continuation,
    /// Whether the present point began from earlier ones.
    is_warm: bool,
    /// Once a target lift has met a separated flow.
    search: Option<LiftSearch>,
    /// The work on the present grid, once it has begun.
    attempt: Option<LevelSolver>,
    iterations: usize,
}

impl Steady {
    pub fn new(
        device: &Device,
        ranks: Comm,
        mut config: SolverConfig,
        hierarchy: Hierarchy,
        nodes: Nodes,
    ) -> Result<Self> {
        config.keeps_grids |= config.target_cl.is_some();
        let sequence = hierarchy.sequence(nodes);
        let drafts: Vec<_> = hierarchy
            .levels
            .iter()
            .zip(&sequence)
            .map(|(level, nodes)| DiscretisationBuilder::new(level, nodes, &config, ranks))
            .collect();
        let centres = config.initial.as_ref().map(|_| drafts[0].metrics.centres());
        let links = hierarchy.levels.iter().map(|level| Links::new(level, ranks)).collect();
        let (grids, multigrid) = rayon::join(
            || {
                drafts
                    .into_par_iter()
                    .enumerate()
                    .map(|(level, draft)| draft.complete(device, &config, level > 0))
                    .collect::<Result<Vec<_>>>()
            },
            || Multigrid::new(device, &config.scales, &hierarchy, links),
        );
        let mut grids: Vec<_> =
            grids?.into_iter().map_while(|grid| ranks.all(grid.is_some()).then_some(grid).flatten()).collect();
        assert!(!grids.is_empty(), "a checked grid has no folded cell");
        if config.keeps_grids {
            grids.iter_mut().for_each(|grid| grid.surface.measure_planform(&config, ranks));
        }
        tracing::debug!("{} grids in the sequence, {} multigrid levels", grids.len(), hierarchy.levels.len());
        drop(sequence);
        release_freed_memory();
        let mut steady = {
            let (spare, continuation, is_warm, search, attempt, iterations) = Default::default();
            Self {
                multigrid: multigrid?,
                hierarchy,
                config,
                grids,
                spare,
                ranks,
                continuation,
                is_warm,
                search,
                attempt,
                iterations,
            }
        };
        if let Some(centres) = centres {
            let state = steady.grids[0].first_state(&steady.config, &centres, ranks)?;
            steady.start_from(&state)?;
        }
        Ok(steady)
    }

    fn level(&self) -> usize {
        self.grids.len() - 1
    }

    fn warm(&self, finest: bool) -> defect_correction::DefectCorrectionState {
        defect_correction::DefectCorrectionState::warm(finest, self.config.scales.equations.scheme.strong_shocks)
    }

    fn take_attempt(&mut self) -> Result<LevelSolver> {
        self.attempt.take().map_or_else(|| self.begin(), Ok)
    }

    /// Begins the present grid from the free stream.
    fn begin(&mut self) -> Result<LevelSolver> {
        let (level, (incidence, orders)) = (self.level(), self.aim());
        self.multigrid.serve(level);
        self.grids[level].confine(incidence);
        LevelSolver::new(&mut self.grids[level], &self.config, orders, self.hierarchy.levels[level].whole_cell_count())
    }

    /// Goes to the next finer grid. A coarse grid that has diverged is no start for it.
    fn refine(&mut self, coarse_attempt: LevelSolver) -> Result<LevelSolver> {
        let coarse = self.grids.pop().expect("there is a coarser grid");
        let (mut attempt, level) = (self.begin()?, self.level());
        if coarse_attempt.verdict() != Some(Status::Diverged) {
            self.grids[level].flow.interpolate(&coarse.flow, &self.hierarchy.donors(level))?;
            self.grids[level].set_alpha(coarse.alpha())?;
            let controls = self.warm(level == 0);
            attempt.warm_up(&mut self.grids[level], controls)?;
        }
        self.spare.extend(self.config.keeps_grids.then_some(coarse));
        Ok(attempt)
    }

    /// Leaves out the grids that are coarser than this one.
    fn skip_to(&mut self, level: usize) {
        let coarser = self.grids.drain(level.min(self.level()) + 1..);
        self.spare.extend(coarser.rev().filter(|_| self.config.keeps_grids));
    }

    fn start_at(&mut self, alpha: f64, state: &[f64]) -> Result<()> {
        self.skip_to(0);
        let mut attempt = self.begin()?;
        self.grids[0].flow.write_state(state)?;
        self.grids[0].set_alpha(alpha)?;
        let controls = self.warm(true);
        attempt.warm_up(&mut self.grids[0], controls)?;
        self.attempt = Some(attempt);
        Ok(())
    }

    /// Ends a run or a point. A coarser grid's state is interpolated to the finest.
    pub fn findings(&mut self, status: Option<Status>) -> Result<RankResults> {
        let mut attempt = self.take_attempt()?;
        while self.level() > 0 {
            attempt = self.refine(attempt)?;
        }
        let ([flow_residual, turbulence_residual], alpha) = (attempt.progress.each_relative(), self.grids[0].alpha());
        let lift_peak = self.lift_peak().filter(|_| status == Some(Status::BeyondStall));
        let Discretisation { flow, surface, .. } = &mut self.grids[0];
        let failed = matches!(status, Some(Status::Stalled | Status::Diverged));
        let residual = if failed { flow.weighted_residual().read()? } else { Vec::new() };
        Ok(RankResults {
            alpha,
            lift_peak,
            iterations: self.iterations,
            linear_iterations: self.multigrid.applications(),
            residual_drop: diagnostics::orders(flow_residual, turbulence_residual),
            worst: diagnostics::worst_cell(&self.hierarchy.levels[0], &residual),
            ..driver::loads(&mut flow.grid, surface)?
        })
    }
}

impl Driver for Steady {
    fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    fn add_sources(&mut self, mut sources: Vec<f64>) -> Result<()> {
        let (scales, cells) = (&self.config.scales, self.hierarchy.levels[0].cell_count());
        // The kernels count enthalpy from the free stream's.
        let (mass, energy) = sources.split_at_mut((scales.equations.dimensions + 1) * cells);
        energy.iter_mut().zip(&mass[..cells]).for_each(|(energy, mass)| *energy -= scales.gas.enthalpy * mass);
        sources.iter_mut().for_each(|source| *source *= scales.length);
        for (level, grid) in self.grids.iter_mut().enumerate() {
            grid.flow.write_sources(&self.hierarchy.back_from_finest(level, sources.clone()))?;
        }
        Ok(())
    }

    fn start_from(&mut self, state: &[f64]) -> Result<()> {
        self.start_at(self.config.alpha, state)
    }

    /// Other ranks or cuts may give a shorter sequence; the run then goes on from its coarsest grid.
    fn resume(&mut self, controls: &RestartState, values: Vec<f64>) -> Result<()> {
        self.skip_to(controls.level);
        self.search = controls.lift_curve.clone().map(LiftSearch::from);
        let (mut attempt, level) = (self.begin()?, self.level());
        let values = self.hierarchy.back_from_finest(level, values);
        attempt.resume(&mut self.grids[level], &mut self.multigrid, controls, &values)?;
        self.attempt = Some(attempt);
        Ok(())
    }

    fn save(&mut self) -> Result<(RestartState, Pending)> {
        let (attempt, level) = (self.take_attempt()?, self.level());
        let (controls, present, linearised) = self.attempt.insert(attempt).save(&self.grids[level], level)?;
        let controls = RestartState { lift_curve: self.search.as_ref().map(|search| search.curve.clone()), ..controls };
        let values = driver::followed_by(present, linearised);
        if level == 0 {
            return Ok((controls, values));
        }
        let values = self.hierarchy.to_finest(level, values()?);
        Ok((controls, Box::new(|| Ok(values))))
    }

    fn step(&mut self) -> Result<(Iteration, Option<Status>)> {
        let mut attempt = self.take_attempt()?;
        while attempt.is_spent() {
            if self.level() > 0 {
                attempt = self.refine(attempt)?;
            } else {
                attempt.begin_newton(&mut self.grids[0], self.config.has_mass_flow())?;
            }
        }
        let (level, (stage, cfl)) = (self.level(), attempt.stage());
        attempt.step(&mut self.grids[level], &mut self.multigrid, !self.config.has_mass_flow())?;
        self.iterations += 1;

        let [residual, turbulence] = attempt.progress.each_relative();
        let iteration = Iteration {
            iteration: self.iterations,
            level,
            stage,
            residual,
            turbulence_residual: self.config.scales.equations.turbulence.map(|_| turbulence),
            cfl,
            linear_iterations: self.multigrid.applications(),
            coefficients: attempt.coefficients,
            alpha: self.grids[level].found_alpha(),
            moment: None,
        };
        let at_limit = (self.iterations >= self.config.max_iterations).then_some(Status::IterationLimit);
        // With a mass flow to keep, the first stage solves another problem.
        let is_final = level == 0 && (stage == Stage::Newton || !self.config.has_mass_flow());
        let mut status = self.attempt.insert(attempt).verdict().filter(|_| is_final);
        if let Some(target) = self.config.target_cl.filter(|_| is_final) {
            status = self.seek_lift(target, stage, status)?;
        }
        let status = status.or(at_limit);
        // The results take the place of the Krylov vectors.
        self.attempt.iter_mut().filter(|_| status.is_some()).for_each(LevelSolver::free_workspace);
        Ok((iteration, status))
    }

    fn show(&mut self, status: Option<Status>) -> Result<(RankResults, Vec<f64>)> {
        let findings = self.findings(status)?;
        self.multigrid.release();
        let Discretisation { flow, wall_distances, .. } = &self.grids[0];
        Ok((findings, driver::results(&flow.grid, wall_distances, &[], &self.config.scales)?))
    }

    fn as_steady(&mut self) -> Option<&mut Steady> {
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Case, Setup};
    use crate::partition::Decomposition;

    #[test]
    fn lean_linear_solves_give_the_same_answer_for_one_more_cycle_each() {
        let text = "grid = { airfoil = 'naca2412', cells = [96, 32] }\nflow = { model = 'sa-neg', mach = 0.3, reynolds = 1e6, target_cl = 0.5 }";
        let Setup { grid, problem, .. } = Case::parse(text, "case.toml".as_ref(), &[]).unwrap().load().unwrap();
        let [usual, lean] = [false, true].map(|is_lean| {
            let (deal, config) = (Decomposition::new(&grid, &[1.0], true), SolverConfig::new(&grid, &problem));
            let (nodes, hierarchy) = (deal.nodes(0).unwrap(), Hierarchy::new(deal.outline, 0, 2));
            let mut steady = Steady::new(&Device::cpu(), Comm::alone(), config, hierarchy, nodes).unwrap();
            steady.multigrid.is_flexible = !is_lean;
            let (last, status) =
                std::iter::repeat_with(|| steady.step().unwrap()).find(|(_, status)| status.is_some()).unwrap();
            assert_eq!(status, Some(Status::Converged));
            last
        });
        assert!((usual.coefficients.cd - lean.coefficients.cd).abs() < 1e-9 && usual.iteration == lean.iteration);
        assert!((1..=12).contains(&(lean.linear_iterations - usual.linear_iterations)), "{usual:?} {lean:?}");
    }
}
