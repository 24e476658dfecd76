//! One rank's part in a steady run: the sequence of grids. All ranks make the same calls together.

use fulmar_kernels::{Device, release_freed_memory};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, Controls};
use super::discretisation::{Discretisation, Draft};
use super::multigrid::Multigrid;
use super::results::{Coefficients, Iteration, Status, WallFace};
use super::setting::Setting;
use super::shelf::Shelf;
use super::{Result, report};
use crate::exchange::Ranks;
use crate::partition::{Cell, Hierarchy, Links, Nodes, Outline};

/// Its arrays of values are on the rank's cells of the finest level, one quantity after another.
pub struct Steady {
    hierarchy: Hierarchy,
    setting: Setting,
    multigrid: Multigrid,
    /// The grids still to be solved on, from the finest to the present one.
    grids: Vec<Discretisation>,
    /// The work on the present grid, once it has begun.
    attempt: Option<Attempt>,
    iterations: usize,
}

/// The end of a run. The coefficients and norms are those of all ranks; the rest is this rank's.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub coefficients: Coefficients,
    pub boundaries: Vec<(usize, Coefficients)>,
    pub iterations: usize,
    pub linear_iterations: usize,
    pub residual_drop: f64,
    /// The size of its residual, and the cell; for a run that failed.
    pub worst: Option<(f32, Cell)>,
    pub surface: Vec<WallFace>,
}

impl Steady {
    pub fn new(device: &Device, ranks: Ranks, setting: Setting, outline: Outline, nodes: Nodes) -> Result<Self> {
        let hierarchy = Hierarchy::new(outline, ranks.rank());
        let sequence = hierarchy.sequence(nodes);
        let drafts: Vec<_> = hierarchy
            .levels
            .iter()
            .zip(&sequence)
            .map(|(level, nodes)| Draft::new(level, nodes, &setting, ranks))
            .collect();
        let links = hierarchy.levels.iter().map(|level| Links::new(level, ranks)).collect();
        let (grids, multigrid) = rayon::join(
            || drafts.into_par_iter().map(|draft| draft.complete(device, &setting)).collect::<Result<Vec<_>>>(),
            || Multigrid::new(device, setting.scales.equations, &hierarchy, links),
        );
        let grids: Vec<_> =
            grids?.into_iter().map_while(|grid| ranks.all(grid.is_some()).then_some(grid).flatten()).collect();
        assert!(!grids.is_empty(), "a checked grid has no folded cell");
        tracing::debug!("{} grids in the sequence, {} multigrid levels", grids.len(), hierarchy.levels.len());
        drop(sequence);
        release_freed_memory();
        Ok(Self { multigrid: multigrid?, hierarchy, setting, grids, attempt: None, iterations: 0 })
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::new(&self.hierarchy.levels[0])
    }

    /// `sources` are in a unit volume of the grid's.
    pub fn add_sources(&mut self, mut sources: Vec<f64>) -> Result<()> {
        let (scales, cells) = (&self.setting.scales, self.hierarchy.levels[0].cell_count());
        // The kernels count enthalpy from the free stream's.
        let (mass, energy) = sources.split_at_mut((scales.equations.dimensions + 1) * cells);
        energy.iter_mut().zip(&mass[..cells]).for_each(|(energy, mass)| *energy -= scales.gas.enthalpy * mass);
        sources.iter_mut().for_each(|source| *source *= scales.length);
        for (level, grid) in self.grids.iter_mut().enumerate() {
            grid.flow.write_sources(&report::from_finest(&self.hierarchy, level, sources.clone()))?;
        }
        Ok(())
    }

    pub fn start_from(&mut self, state: &[f64]) -> Result<()> {
        self.grids.truncate(1);
        let mut attempt = self.begin()?;
        self.grids[0].flow.write_state(state)?;
        attempt.warm_up(&mut self.grids[0].flow, true)?;
        self.attempt = Some(attempt);
        Ok(())
    }

    /// Other ranks or cuts may give a shorter sequence; the run then goes on from its coarsest grid.
    pub fn resume(&mut self, controls: &Controls, values: Vec<f64>) -> Result<()> {
        self.grids.truncate(controls.level.saturating_add(1));
        let (mut attempt, level) = (self.begin()?, self.level());
        let values = report::from_finest(&self.hierarchy, level, values);
        attempt.resume(&mut self.grids[level].flow, &mut self.multigrid, controls, &values)?;
        self.attempt = Some(attempt);
        Ok(())
    }

    pub fn save(&mut self) -> Result<(Controls, Vec<f64>)> {
        let (attempt, level) = (self.take_attempt()?, self.level());
        let (controls, values) = self.attempt.insert(attempt).save(&self.grids[level].flow, level)?;
        Ok((controls, report::to_finest(&self.hierarchy, level, values)))
    }

    /// Takes a step, and says why the run should end, if it should.
    pub fn step(&mut self) -> Result<(Iteration, Option<Status>)> {
        let mut attempt = self.take_attempt()?;
        while attempt.is_spent() {
            if self.level() > 0 {
                attempt = self.refine(attempt)?;
            } else {
                attempt.begin_newton();
            }
        }
        let (level, (stage, cfl)) = (self.level(), attempt.stage());
        let Discretisation { flow, surface, .. } = &mut self.grids[level];
        attempt.step(flow, &mut self.multigrid)?;
        self.iterations += 1;

        let [residual, turbulence] = attempt.progress.each_relative();
        let iteration = Iteration {
            iteration: self.iterations,
            level,
            stage,
            residual,
            turbulence_residual: self.setting.scales.equations.turbulent.then_some(turbulence),
            cfl,
            linear_iterations: self.multigrid.applications(),
            coefficients: surface.total(flow)?,
        };
        let at_limit = (self.iterations >= self.setting.max_iterations).then_some(Status::IterationLimit);
        let status = attempt.verdict().filter(|_| level == 0).or(at_limit);
        if status.is_some() {
            // The results take the place of the Krylov vectors.
            attempt.free_scratch();
        }
        self.attempt = Some(attempt);
        Ok((iteration, status))
    }

    /// The results on the finest grid, to which a coarser grid's state is interpolated; and the values of
    /// [`Quantities::results`](super::Quantities::results).
    pub fn finish(mut self, status: Status) -> Result<(Findings, Vec<f64>)> {
        let mut attempt = self.take_attempt()?;
        while self.level() > 0 {
            attempt = self.refine(attempt)?;
        }
        let ([flow_residual, turbulence_residual], linear_iterations) =
            (attempt.progress.each_relative(), self.multigrid.applications());
        drop((attempt, self.multigrid));
        let (Discretisation { flow, surface, wall_distances }, scales) = (&mut self.grids[0], &self.setting.scales);
        let mut values = flow.read_state()?;
        if scales.equations.turbulent {
            values.extend(flow.read_eddy_viscosity()?.iter().map(|viscosity| viscosity / scales.gas.viscosity));
            values.append(wall_distances);
        }
        let failed = matches!(status, Status::Stalled | Status::Diverged);
        let findings = Findings {
            coefficients: surface.total(flow)?,
            boundaries: surface.by_boundary(flow)?,
            iterations: self.iterations,
            linear_iterations,
            residual_drop: report::orders(flow_residual, turbulence_residual),
            worst: if failed {
                report::worst_cell(&self.hierarchy.levels[0], &flow.weighted_residual().read()?)
            } else {
                None
            },
            surface: surface.faces(flow)?,
        };
        Ok((findings, values))
    }

    fn level(&self) -> usize {
        self.grids.len() - 1
    }

    fn take_attempt(&mut self) -> Result<Attempt> {
        self.attempt.take().map_or_else(|| self.begin(), Ok)
    }

    /// Begins the present grid from the free stream.
    fn begin(&mut self) -> Result<Attempt> {
        let level = self.level();
        self.multigrid.serve(level);
        Attempt::new(&mut self.grids[level].flow, &self.setting, self.hierarchy.levels[level].whole_cell_count())
    }

    /// Goes to the next finer grid. A coarse grid that has diverged is no start for it.
    fn refine(&mut self, coarse_attempt: Attempt) -> Result<Attempt> {
        let coarse = self.grids.pop().expect("there is a coarser grid");
        let (mut attempt, level) = (self.begin()?, self.level());
        if coarse_attempt.verdict() != Some(Status::Diverged) {
            let flow = &mut self.grids[level].flow;
            flow.interpolate(&coarse.flow, &self.hierarchy.donors(level))?;
            attempt.warm_up(flow, level == 0)?;
        }
        Ok(attempt)
    }
}
