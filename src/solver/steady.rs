//! The sequence of grids and stages.

use fulmar_kernels::KrylovVector;
use rayon::prelude::*;

use super::defect_correction::DefectCorrection;
use super::discretisation::Discretisation;
use super::multigrid::Multigrid;
use super::newton::Newton;
use super::progress::Progress;
use super::results::{Field, Iteration, Outcome, Stage, Status};
use super::scales::Scales;
use super::{Device, MAX_CELLS, Result, SolverError, report};
use crate::case::{Limits, Problem};
use crate::grid::{Grid, Point};
use crate::partition::{Hierarchy, Metrics};

/// Defect correction leaves a grid at this relative residual, or after so many steps.
const HANDOVER: f64 = 3e-4;
const COLD_STEPS: usize = 40;
const COARSE_STEPS: usize = 30;
const FINEST_STEPS: usize = 20;
/// Below this CFL number, steps have failed too often to go on.
const LOWEST_CFL: f64 = 1e-3;

/// A steady run, which its owner advances step by step.
pub struct Solver<'a> {
    hierarchy: Hierarchy<'a>,
    scales: Scales,
    limits: Limits,
    multigrid: Multigrid,
    /// The grids still to be solved on, from the finest to the present one.
    grids: Vec<Discretisation>,
    /// Absent until the first step.
    attempt: Option<Attempt>,
    iterations: usize,
    status: Option<Status>,
}

/// The work on the present grid.
struct Attempt {
    method: Method,
    progress: Progress,
    change: KrylovVector,
}

enum Method {
    /// With the most steps that it may take.
    DefectCorrection(DefectCorrection, usize),
    Newton(Newton),
}

/// What a grid's first state comes from.
enum Start<'s> {
    FreeStream,
    Coarser(&'s Discretisation),
    Values(&'s [f64]),
}

impl<'a> Solver<'a> {
    pub fn new(grid: &'a Grid, problem: &Problem, Device(device): Device) -> Result<Self> {
        if grid.cell_count() > MAX_CELLS {
            return Err(SolverError::TooLarge(grid.cell_count()));
        }
        let (hierarchy, scales) = (Hierarchy::new(grid), Scales::new(grid, problem));
        let levels = hierarchy.levels[..hierarchy.resolving].par_iter();
        let (grids, multigrid) = rayon::join(
            || {
                levels
                    .map(|level| Discretisation::new(&device, level, &scales, &problem.reference))
                    .collect::<Result<Vec<_>>>()
            },
            || Multigrid::new(&device, scales.equations, &hierarchy),
        );
        let grids: Vec<_> = grids?.into_iter().map_while(|grid| grid).collect();
        assert!(!grids.is_empty(), "a checked grid has no folded cell");
        tracing::debug!("{} grids in the sequence, {} multigrid levels", grids.len(), hierarchy.levels.len());
        Ok(Self {
            multigrid: multigrid?,
            hierarchy,
            scales,
            limits: problem.limits,
            grids,
            attempt: None,
            iterations: 0,
            status: None,
        })
    }

    /// Adds sources to the balances of mass, momentum, energy and turbulence, before the first step.
    ///
    /// `source` gives what a unit volume gains at a point, one value for each unknown, in the units of a [`Field`] and
    /// the grid's length.
    pub fn add_sources(&mut self, source: impl Fn(Point) -> Vec<f64> + Sync) -> Result<()> {
        let (energy, unknowns) = (self.scales.equations.dimensions + 1, self.scales.equations.unknowns());
        for (grid, level) in self.grids.iter_mut().zip(&self.hierarchy.levels) {
            let mut sources: Vec<_> =
                Metrics::new(level, self.scales.length).positions().into_par_iter().map(&source).collect();
            // The kernels count enthalpy from the free stream's.
            sources.iter_mut().for_each(|source| source[energy] -= self.scales.gas.enthalpy * source[0]);
            let values = (0..unknowns).flat_map(|v| sources.iter().map(move |source| source[v]));
            grid.flow.write_sources(&values.map(|value| value * self.scales.length).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Goes on from a field on the user's grid, instead of from the free stream on the coarsest.
    pub fn start_from(&mut self, field: &Field) -> Result<()> {
        let values = report::gather(&self.hierarchy.levels[0], field, &self.scales.unknowns())
            .ok_or(SolverError::ForeignField)?;
        self.grids.truncate(1);
        self.begin(Start::Values(&values))
    }

    pub fn step(&mut self) -> Result<Iteration> {
        self.move_on()?;
        let level = self.grids.len() - 1;
        let Discretisation { flow, surface, .. } = &mut self.grids[level];
        let Attempt { method, progress, change } = self.attempt.as_mut().expect("a grid has been begun");
        let (stage, cfl) = method.setting();
        if !progress.has_converged() {
            let norms = match method {
                Method::DefectCorrection(method, _) => method.step(flow, &mut self.multigrid, change)?,
                Method::Newton(method) => method.step(flow, &mut self.multigrid, change, progress)?,
            };
            progress.record(norms);
        }
        self.iterations += 1;

        let [residual, turbulence] = progress.each_relative();
        let iteration = Iteration {
            iteration: self.iterations,
            level,
            stage,
            residual,
            turbulence_residual: self.scales.equations.turbulent.then_some(turbulence),
            cfl,
            linear_iterations: self.multigrid.applications(),
            coefficients: surface.total(flow)?,
        };
        let verdict = self.attempt.as_ref().filter(|_| level == 0).and_then(Attempt::verdict);
        self.status = verdict.or((self.iterations >= self.limits.max_iterations).then_some(Status::IterationLimit));
        Ok(iteration)
    }

    /// Why the run should end, once it should. The owner keeps the time limit.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// The present state on the user's grid. While a coarser grid is being solved, each cell has its ancestor's.
    pub fn field(&mut self) -> Result<Field> {
        self.begin_if_new()?;
        let level = self.grids.len() - 1;
        Ok(Field {
            unknowns: self.scales.unknowns(),
            blocks: report::scatter(&self.hierarchy, level, &self.grids[level].flow.read_state()?),
        })
    }

    /// The results on the user's grid, to which a coarser grid's state is interpolated.
    pub fn finish(mut self, status: Status) -> Result<Outcome> {
        self.begin_if_new()?;
        while self.grids.len() > 1 {
            self.refine()?;
        }
        let (field, linear_iterations) = (self.field()?, self.multigrid.applications());
        let [flow_residual, turbulence_residual] =
            self.attempt.take().expect("a grid has been begun").progress.each_relative();
        drop(self.multigrid);
        let Discretisation { flow, surface, wall_distances } = &mut self.grids[0];
        let failed = matches!(status, Status::Stalled | Status::Diverged);
        let mut turbulence = Vec::new();
        if self.scales.equations.turbulent {
            let mut values = flow.read_eddy_viscosity()?;
            values.iter_mut().for_each(|viscosity| *viscosity /= self.scales.gas.viscosity);
            values.append(wall_distances);
            turbulence = report::scatter(&self.hierarchy, 0, &values);
        }
        Ok(Outcome {
            status,
            coefficients: surface.total(flow)?,
            boundaries: surface.by_boundary(flow)?,
            iterations: self.iterations,
            linear_iterations,
            residual_drop: report::orders(flow_residual, turbulence_residual),
            worst_cell: if failed {
                Some(report::worst_cell(&self.hierarchy.levels[0], &flow.weighted_residual().read()?))
            } else {
                None
            },
            field,
            turbulence,
            surface: surface.faces(flow)?,
        })
    }

    fn begin_if_new(&mut self) -> Result<()> {
        if self.attempt.is_none() { self.begin(Start::FreeStream) } else { Ok(()) }
    }

    /// Goes to the next grid or stage, if defect correction has done what it can on this one.
    fn move_on(&mut self) -> Result<()> {
        self.begin_if_new()?;
        while let Some(attempt) = self.attempt.as_mut().filter(|attempt| attempt.is_spent()) {
            if self.grids.len() > 1 {
                self.refine()?;
            } else {
                attempt.method = Method::Newton(Newton::new());
                attempt.progress.restart();
            }
        }
        Ok(())
    }

    /// A coarse grid that has failed is no start for the next.
    fn refine(&mut self) -> Result<()> {
        let coarse = self.grids.pop().expect("there is a coarser grid");
        let failed = self.attempt.as_ref().and_then(Attempt::verdict) == Some(Status::Diverged);
        self.begin(if failed { Start::FreeStream } else { Start::Coarser(&coarse) })
    }

    fn begin(&mut self, start: Start) -> Result<()> {
        let level = self.grids.len() - 1;
        let flow = &mut self.grids[level].flow;
        flow.fill(&self.scales.free_stream())?;
        let mut progress =
            Progress::new(flow.evaluate(false)?, self.limits.residual_drop, flow.cell_count(), self.scales.gas.speed);
        let mut method =
            Method::DefectCorrection(DefectCorrection::warm(), if level == 0 { FINEST_STEPS } else { COARSE_STEPS });
        match start {
            Start::FreeStream => method = Method::DefectCorrection(DefectCorrection::cold(), COLD_STEPS),
            Start::Coarser(coarse) => flow.interpolate(&coarse.flow, &self.hierarchy.donors(level))?,
            Start::Values(values) => flow.write_state(values)?,
        }
        if !matches!(start, Start::FreeStream) {
            progress.record(flow.evaluate(false)?);
        }
        self.multigrid.serve(level);
        self.attempt = Some(Attempt { method, progress, change: flow.weighted_residual().sibling()? });
        Ok(())
    }
}

impl Method {
    /// The kind of the next step, and its CFL number.
    fn setting(&self) -> (Stage, f64) {
        match self {
            Self::DefectCorrection(method, _) => (Stage::DefectCorrection, method.cfl),
            Self::Newton(method) => (Stage::Newton, method.cfl),
        }
    }
}

impl Attempt {
    /// How the work on this grid has ended, if it has.
    fn verdict(&self) -> Option<Status> {
        let (stage, cfl) = self.method.setting();
        if self.progress.has_converged() {
            Some(Status::Converged)
        } else if self.progress.has_blown_up() || (cfl < LOWEST_CFL && stage == Stage::DefectCorrection) {
            Some(Status::Diverged)
        } else {
            (self.progress.has_stalled() || cfl < LOWEST_CFL).then_some(Status::Stalled)
        }
    }

    fn is_spent(&self) -> bool {
        let Method::DefectCorrection(method, most_steps) = &self.method else { return false };
        self.progress.relative() < HANDOVER || method.steps >= *most_steps || self.verdict().is_some()
    }
}
