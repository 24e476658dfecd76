//! Grid sequencing (full multigrid): each grid is solved from the interpolated solution of the next coarser.

use fulmar_kernels::{Device, release_freed_memory};
use rayon::prelude::*;

use super::level::LevelSolver;
use crate::exchange::Comm;
use crate::partition::{Hierarchy, Links, Nodes};
use crate::solver::adjoint::SolvedLevel;
use crate::solver::config::SolverConfig;
use crate::solver::diagnostics;
use crate::solver::discretisation::{Discretisation, DiscretisationBuilder, Incidence};
use crate::solver::driver::{self, Pending, RankResults};
use crate::solver::error::Result;
use crate::solver::linear::multigrid::Multigrid;
use crate::solver::nonlinear::controller::DefectCorrectionState;
use crate::solver::restart::RestartState;
use crate::solver::results::{Iteration, Stage, Status};

pub struct GridSequence {
    pub hierarchy: Hierarchy,
    pub config: SolverConfig,
    pub comm: Comm,
    pub multigrid: Multigrid,
    /// From the finest. Those coarser than the present one are freed, unless the configuration keeps them.
    pub grids: Vec<Discretisation>,
    level: usize,
    /// The work on the present grid, once it has begun.
    solver: Option<LevelSolver>,
    /// What the solve may do with the angle of attack, and the orders of magnitude that its residual must fall.
    aim: (Incidence, f64),
}

impl GridSequence {
    pub fn new(device: &Device, comm: Comm, config: SolverConfig, hierarchy: Hierarchy, nodes: Nodes) -> Result<Self> {
        let nodes = hierarchy.sequence(nodes);
        let builder = |(level, nodes)| DiscretisationBuilder::new(level, nodes, &config, comm);
        let builders: Vec<_> = hierarchy.levels.iter().zip(&nodes).map(builder).collect();
        let centres = config.initial.as_ref().map(|_| builders[0].metrics.centres());
        let links = Links::of_multigrid(&hierarchy, comm);
        let build = |(level, builder): (usize, DiscretisationBuilder)| builder.build(device, &config, level > 0);
        let (grids, multigrid) = rayon::join(
            || builders.into_par_iter().enumerate().map(build).collect::<Result<Vec<_>>>(),
            || Multigrid::new(device, &config.scales, &hierarchy, links),
        );
        let grids = unfolded(grids?, &config, comm);
        tracing::debug!("{} grids in the sequence, {} multigrid levels", grids.len(), hierarchy.levels.len());
        drop(nodes);
        release_freed_memory();
        let (level, aim) = (grids.len() - 1, (Incidence::Attached, config.residual_drop));
        let mut sequence = Self { multigrid: multigrid?, hierarchy, config, comm, grids, level, solver: None, aim };
        if let Some(centres) = centres {
            let state = sequence.grids[0].first_state(&sequence.config, &centres, comm)?;
            sequence.start_at(sequence.config.alpha, &state)?;
        }
        Ok(sequence)
    }

    /// Takes a configuration that the present one [can become](SolverConfig::can_become), and starts cold.
    pub fn set_conditions(&mut self, config: SolverConfig) -> Result<()> {
        self.multigrid.set_conditions(&config.scales);
        self.config = config;
        self.start_cold((Incidence::Attached, self.config.residual_drop))
    }

    /// The same with other nodes. The fields, the ghost tables and the multigrid hierarchy stay.
    pub fn set_nodes(&mut self, config: SolverConfig, nodes: Nodes) -> Result<()> {
        self.solver = None;
        let nodes = self.hierarchy.sequence(nodes);
        let levels = self.hierarchy.levels.iter().zip(&nodes).zip(std::mem::take(&mut self.grids));
        let moved = |((level, nodes), grid)| DiscretisationBuilder::moving(grid, level, nodes, &config, self.comm);
        let builders: Vec<_> = levels.map(moved).collect();
        let grids = builders.into_par_iter().map(|(builder, flow)| builder.rebuild(flow, &config));
        self.grids = unfolded(grids.collect::<Result<_>>()?, &config, self.comm);
        self.set_conditions(config)
    }

    /// Goes back to the free stream on the coarsest grid, for a solve with this aim.
    pub fn start_cold(&mut self, aim: (Incidence, f64)) -> Result<()> {
        (self.solver, self.level, self.aim) = (None, self.grids.len() - 1, aim);
        self.grids.iter_mut().try_for_each(|grid| grid.set_conditions(&self.config))
    }

    /// Goes on instead from a state on the finest grid.
    pub fn start_at(&mut self, alpha: f64, state: &[f64]) -> Result<()> {
        self.go_to(0);
        let mut solver = self.begin(0)?;
        self.grids[0].flow.write_state(state)?;
        self.grids[0].set_alpha(alpha)?;
        let controls = DefectCorrectionState::warm(true);
        solver.start_warm(&mut self.grids[0], controls)?;
        self.solver = Some(solver);
        Ok(())
    }

    /// Other ranks or cuts may give a shorter sequence; the run then goes on from its coarsest grid.
    pub fn resume(&mut self, restart: &RestartState, values: Vec<f64>, aim: (Incidence, f64)) -> Result<()> {
        let level = restart.level.min(self.level);
        self.go_to(level);
        self.aim = aim;
        let (mut solver, values) = (self.begin(level)?, self.hierarchy.back_from_finest(level, values));
        solver.resume(&mut self.grids[level], &mut self.multigrid, restart, &values)?;
        self.solver = Some(solver);
        Ok(())
    }

    pub fn save(&mut self) -> Result<(RestartState, Pending)> {
        let (solver, level) = (self.take_solver()?, self.level);
        let (restart, present, rest) = self.solver.insert(solver).save(&self.grids[level], level)?;
        let values = driver::followed_by(present, rest);
        if level == 0 {
            return Ok((restart, values));
        }
        let values = self.hierarchy.to_finest(level, values()?);
        Ok((restart, Box::new(|| Ok(values))))
    }

    /// The work on the finest grid, once that has begun.
    pub fn finest_solver(&self) -> Option<&LevelSolver> {
        self.solver.as_ref().filter(|_| self.level == 0)
    }

    /// Once the finest grid's flow has converged.
    pub fn solved_level(&mut self) -> SolvedLevel<'_> {
        let Self { hierarchy, config, comm, multigrid, grids, .. } = self;
        SolvedLevel { grid: &mut grids[0], multigrid, level: &hierarchy.levels[0], config, comm: *comm }
    }

    /// How often Newton's method has fallen back on defect correction.
    pub fn fallbacks(&self) -> usize {
        self.finest_solver().map_or(0, LevelSolver::fallbacks)
    }

    /// Takes the step of this number. Unless it was one of the problem itself, on the finest grid, there is no verdict.
    pub fn step(&mut self, number: usize) -> Result<(Iteration, Option<Verdict>)> {
        let (mut solver, has_mass_flow) = (self.take_solver()?, self.config.has_mass_flow());
        while let Some(newton) = solver.after_defect_correction() {
            if self.level > 0 {
                solver = self.prolongate(self.level - 1, &solver)?;
                self.go_to(self.level - 1);
            } else {
                solver.begin_newton(&mut self.grids[0], newton, has_mass_flow)?;
            }
        }
        let (level, (stage, cfl)) = (self.level, solver.stage());
        solver.step(&mut self.grids[level], &mut self.multigrid, !has_mass_flow)?;
        let [residual, turbulence] = solver.convergence.each_relative();
        let iteration = Iteration {
            iteration: number,
            level,
            stage,
            residual,
            turbulence_residual: self.config.scales.equations.turbulence.map(|_| turbulence),
            cfl,
            linear_iterations: self.multigrid.applications(),
            coefficients: solver.coefficients,
            alpha: self.grids[level].found_alpha(),
            time_step: None,
        };
        // With a mass flow to keep, defect correction solves another problem.
        let is_final = level == 0 && (stage == Stage::Newton || !has_mass_flow);
        Ok((iteration, is_final.then_some(Verdict(self.solver.insert(solver).verdict()))))
    }

    /// Frees the Krylov vectors, so that the results have their memory.
    pub fn free_workspace(&mut self) {
        self.solver.iter_mut().for_each(LevelSolver::free_workspace);
    }

    /// Keeps the last checkpoint of a solve small.
    pub fn discard_recycled_space(&mut self) {
        self.solver.iter_mut().for_each(LevelSolver::discard_recycled_space);
    }

    /// Those on the finest grid, which is given a coarser one's state if that is still being solved.
    pub fn results(&mut self, has_failed: bool) -> Result<RankResults> {
        let (present, mut finer) = (self.take_solver()?, None);
        for level in (0..self.level).rev() {
            finer = Some(self.prolongate(level, finer.as_ref().unwrap_or(&present))?);
        }
        let [flow_residual, turbulence_residual] = finer.as_ref().unwrap_or(&present).convergence.each_relative();
        self.solver = Some(present);
        let alpha = self.grids[0].alpha();
        let Discretisation { flow, surface, .. } = &mut self.grids[0];
        let residual = if has_failed { flow.weighted_residual().read()? } else { Vec::new() };
        Ok(RankResults {
            alpha,
            linear_iterations: self.multigrid.applications(),
            residual_drop: diagnostics::orders(flow_residual, turbulence_residual),
            worst: diagnostics::worst_cell(&self.hierarchy.levels[0], &residual),
            ..driver::loads(&mut flow.grid, surface)?
        })
    }

    fn go_to(&mut self, level: usize) {
        self.level = level;
        self.multigrid.set_finest(level);
        if !self.config.keeps_grids {
            self.grids.truncate(level + 1);
        }
    }

    fn take_solver(&mut self) -> Result<LevelSolver> {
        if self.solver.is_none() {
            self.go_to(self.level);
        }
        self.solver.take().map_or_else(|| self.begin(self.level), Ok)
    }

    /// Begins a grid from the free stream.
    fn begin(&mut self, level: usize) -> Result<LevelSolver> {
        let ((incidence, orders), cells) = (self.aim, self.hierarchy.levels[level].whole_cell_count());
        self.grids[level].confine(incidence);
        LevelSolver::new(&mut self.grids[level], &self.config, orders, cells)
    }

    /// Begins a grid from the next coarser one, unless that has diverged.
    fn prolongate(&mut self, level: usize, coarse_solver: &LevelSolver) -> Result<LevelSolver> {
        let (mut solver, controls) = (self.begin(level)?, DefectCorrectionState::warm(level == 0));
        if let [fine, coarse, ..] = &mut self.grids[level..]
            && coarse_solver.verdict() != Some(Status::Diverged)
        {
            fine.flow.interpolate(&coarse.flow, &self.hierarchy.donors(level))?;
            fine.set_alpha(coarse.alpha())?;
            solver.start_warm(fine, controls)?;
        }
        Ok(solver)
    }
}

/// How the solve on the finest grid has ended, if it has.
pub struct Verdict(pub Option<Status>);

/// The grids before the first in which dropping planes has folded a cell, on any rank.
fn unfolded(grids: Vec<Option<Discretisation>>, config: &SolverConfig, comm: Comm) -> Vec<Discretisation> {
    let mut grids: Vec<_> =
        grids.into_iter().map_while(|grid| comm.all(grid.is_some()).then_some(grid).flatten()).collect();
    assert!(!grids.is_empty(), "a checked grid has no folded cell");
    if config.keeps_grids {
        grids.iter_mut().for_each(|grid| grid.surface.measure_planform(config, comm));
    }
    grids
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Case, Setup};
    use crate::partition::Decomposition;

    #[test]
    fn linear_solves_that_keep_no_directions_give_the_same_answer_for_one_more_cycle_each() {
        let text = "grid = { airfoil = 'naca2412', cells = [96, 32] }\n\
                    flow = { model = 'sa-neg', mach = 0.3, reynolds = 1e6, target_cl = 0.5 }";
        let Setup { grid, problem, .. } = Case::parse(text, "case.toml".as_ref(), &[]).unwrap().load().unwrap();
        let [flexible, plain] = [true, false].map(|is_flexible| {
            let (decomposition, config) = (Decomposition::new(&grid, &[1.0], true), SolverConfig::new(&grid, &problem));
            let nodes = decomposition.nodes(&grid, 0).unwrap();
            let hierarchy = Hierarchy::new(decomposition.topology, 0, 2);
            let mut sequence = GridSequence::new(&Device::cpu(), Comm::alone(), config, hierarchy, nodes).unwrap();
            sequence.multigrid.is_flexible = is_flexible;
            let ended = |(step, verdict): (Iteration, Option<Verdict>)| Some((step, verdict?.0?));
            let (last, status) = (1..).find_map(|number| ended(sequence.step(number).unwrap())).unwrap();
            assert_eq!(status, Status::Converged);
            last
        });
        assert!(
            (flexible.coefficients.cd - plain.coefficients.cd).abs() < 1e-9 && flexible.iteration == plain.iteration
        );
        assert!((1..=12).contains(&(plain.linear_iterations - flexible.linear_iterations)), "{flexible:?} {plain:?}");
    }
}
