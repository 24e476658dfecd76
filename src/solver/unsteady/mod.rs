//! One rank's part in a run in time.

mod integrator;
mod probes;

use fulmar_kernels::{Device, ExplicitFlow, Statistics, Totals, release_freed_memory};
use rayon::prelude::*;

use super::clock::{Clock, TimeControl};
use super::config::SolverConfig;
use super::diagnostics;
use super::discretisation::DiscretisationBuilder;
use super::driver::{self, Driver, Pending, RankResults};
use super::error::{Result, SolverError};
use super::linear::multigrid::Multigrid;
use super::restart::RestartState;
use super::results::{Coefficients, Iteration, Stage, Status, TimeStepInfo};
use crate::exchange::Comm;
use crate::model::Method;
use crate::partition::{Hierarchy, Links, Nodes};
use integrator::{DualTime, Integrator, runge_kutta};
use probes::Probes;

pub struct Unsteady {
    hierarchy: Hierarchy,
    config: SolverConfig,
    control: TimeControl,
    integrator: Integrator,
    probes: Probes,
    statistics: Option<Statistics>,
    clock: Clock,
    iterations: usize,
}

impl Unsteady {
    pub fn new(device: &Device, comm: Comm, config: SolverConfig, hierarchy: Hierarchy, nodes: Nodes) -> Result<Self> {
        let (control, scales) = (config.time.clone().expect("the run is in time"), &config.scales);
        let builder = DiscretisationBuilder::new(&hierarchy.levels[0], &nodes, &config, comm);
        let centres = builder.metrics.centres();
        let (mut integrator, state) = if control.method == Method::Dual {
            let links = Links::of_multigrid(&hierarchy, comm);
            let (grid, multigrid) = rayon::join(
                || builder.build(device, &config, false),
                || Multigrid::new(device, scales, &hierarchy, links),
            );
            let (mut grid, multigrid) = (grid?.expect("a checked grid has no folded cell"), multigrid?);
            let state = grid.first_state(&config, &centres, comm)?;
            (Integrator::Dual(Box::new(DualTime::new(grid, multigrid)?)), state)
        } else {
            let flow = |mesh: &_| ExplicitFlow::new(device, scales.equations, scales.gas, mesh, control.single);
            let grid = builder.build_as(&config, flow)?.expect("a checked grid has no folded cell");
            let (free_stream, cells) = (scales.free_stream(), centres.len());
            let state = (0..free_stream.len() * cells).into_par_iter().map(|n| free_stream[n / cells]);
            (
                Integrator::Explicit(Box::new(grid), control.method),
                config.apply_formulas(&centres, state.collect(), comm)?,
            )
        };
        integrator.write_state(&state)?;
        let grid = integrator.parts().0;
        let probes = Probes::new(&control.probes, &centres, &hierarchy.levels[0], grid, comm)?;
        let statistics = control.average_from.map(|_| Statistics::new(grid)).transpose()?;
        drop((state, centres, nodes));
        release_freed_memory();
        Ok(Self { hierarchy, config, control, integrator, probes, statistics, clock: Clock::default(), iterations: 0 })
    }

    /// Takes a step. Gives its CFL number if it is explicit, whether it ends on a frame, and why it failed if it did.
    fn advance(&mut self) -> Result<(f64, bool, Option<Status>)> {
        let (control, clock, scales) = (&self.control, &mut self.clock, &self.config.scales);
        let (unit, last) = ((scales.gas.speed * scales.length).recip(), clock.last_step);
        match &mut self.integrator {
            Integrator::Explicit(grid, method) => {
                let rate = grid.flow.fastest_rate()? * unit;
                let is_frame = control.advance(clock, control.cfl / rate);
                runge_kutta(&mut grid.flow, *method, clock.last_step * unit)?;
                Ok((rate * clock.last_step, is_frame, None))
            }
            Integrator::Dual(dual) => {
                let (is_frame, cells) = (control.advance(clock, f64::MAX), self.hierarchy.levels[0].whole_cell_count());
                Ok((
                    f64::NAN,
                    is_frame,
                    dual.step([last, clock.last_step].map(|step| step * unit), control.inner_drop, scales, cells)?,
                ))
            }
        }
    }

    /// The last step's relative residuals, and the linear iterations so far.
    fn inner_work(&self) -> ([f64; 2], usize) {
        match &self.integrator {
            Integrator::Explicit(..) => ([f64::NAN; 2], 0),
            Integrator::Dual(dual) => (dual.left, dual.multigrid.applications()),
        }
    }
}

impl Driver for Unsteady {
    fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    fn start_from(&mut self, state: &[f64]) -> Result<()> {
        self.integrator.write_state(state)
    }

    fn resume(&mut self, restart: &RestartState, values: Vec<f64>) -> Result<()> {
        let (clock, earlier_method, averaged) = restart.in_time().ok_or(SolverError::ForeignField)?;
        let (cells, unknowns) = (self.hierarchy.levels[0].cell_count(), self.config.scales.equations.unknowns());
        let (rest, moments) = values.split_at(values.len() - usize::from(averaged) * 2 * unknowns * cells);
        self.clock = clock;
        match &mut self.integrator {
            Integrator::Dual(dual) if earlier_method == Method::Dual => {
                let (present, previous) = rest.split_at((unknowns + 1) * cells);
                dual.grid.flow.write_snapshot(present)?;
                dual.grid.flow.write_previous(previous)?;
            }
            integrator => {
                integrator.write_state(&rest[..unknowns * cells])?;
                self.clock.last_step = 0.0;
            }
        }
        match &mut self.statistics {
            // Averaging that has yet to begin owes nothing to an earlier `average_from`.
            Some(statistics) if averaged && self.control.average_from < Some(clock.time) => {
                statistics.write(moments)?
            }
            _ => self.clock.averaged = 0.0,
        }
        Ok(())
    }

    fn save(&mut self) -> Result<(RestartState, Pending)> {
        let moments = self.statistics.as_ref().map(Statistics::read).transpose()?.unwrap_or_default();
        let values: Pending = match &self.integrator {
            Integrator::Explicit(grid, _) => {
                let mut values = grid.flow.grid.read_state()?;
                values.extend(moments);
                Box::new(|| Ok(values))
            }
            Integrator::Dual(dual) => {
                driver::followed_by(dual.grid.flow.snapshot()?, [dual.grid.flow.read_previous()?, moments].concat())
            }
        };
        Ok((RestartState::of_time(self.clock, self.control.method, self.statistics.is_some()), values))
    }

    /// A run that resumes at its end takes no step, and says that it has had none.
    fn step(&mut self) -> Result<(Iteration, Option<Status>)> {
        let is_idle = self.control.has_ended(&self.clock);
        let (cfl, is_frame, failure) = if is_idle {
            (f64::NAN, false, self.clock.has_stalled.then_some(Status::Stalled))
        } else {
            self.advance()?
        };
        self.clock.has_stalled = failure.is_some();
        self.iterations += usize::from(!is_idle);
        let has_walls = self.config.walls.contains(&Some(true));
        if has_walls && (is_idle || self.control.method != Method::Dual) {
            self.integrator.complete()?;
        }
        let ([residual, turbulence], linear_iterations) = self.inner_work();
        let (grid, surface, _) = self.integrator.parts();
        if let Some(statistics) = self.statistics.as_mut().filter(|_| !is_idle) {
            self.control.weigh(&mut self.clock).map_or(Ok(()), |share| statistics.add(grid, share))?;
        }
        let (Totals { volume, mass, energy, kinetic_energy }, scales) = (grid.totals()?, &self.config.scales);
        let per_energy = (volume * scales.gas.speed.powi(2)).recip();
        let time_step = TimeStepInfo {
            time: self.clock.time,
            step: self.clock.last_step,
            is_frame,
            mass: mass / volume,
            energy: energy * per_energy,
            kinetic_energy: kinetic_energy * per_energy,
            probes: self.probes.read(grid)?,
        };
        let iteration = Iteration {
            iteration: self.iterations,
            level: 0,
            stage: Stage::Time,
            residual,
            turbulence_residual: scales.equations.turbulence.map(|_| turbulence),
            cfl,
            linear_iterations,
            coefficients: if has_walls { surface.total(grid)? } else { Coefficients::default() },
            alpha: None,
            time_step: Some(time_step),
        };
        let status = (!energy.is_finite()).then_some(Status::Diverged).or(failure);
        let status = status.or(self.control.has_ended(&self.clock).then_some(Status::Finished));
        Ok((iteration, status.or(self.config.iteration_limit(self.iterations))))
    }

    fn results(&mut self, status: Option<Status>) -> Result<RankResults> {
        // Evaluating again would lose nothing, but is not needed after a step.
        if self.iterations == 0 || self.control.method != Method::Dual {
            self.integrator.complete()?;
        }
        let (_, linear_iterations) = self.inner_work();
        let residual = match (&self.integrator, status) {
            (Integrator::Dual(dual), Some(Status::Stalled | Status::Diverged)) => {
                dual.grid.flow.weighted_residual().read()?
            }
            _ => Vec::new(),
        };
        let ((grid, surface, _), level) = (self.integrator.parts(), &self.hierarchy.levels[0]);
        let worst = match status {
            Some(Status::Diverged) if residual.is_empty() => diagnostics::first_broken_cell(level, &grid.read_state()?),
            _ => diagnostics::worst_cell(level, &residual),
        };
        let (alpha, iterations, loads) = (self.config.alpha, self.iterations, driver::loads(grid, surface)?);
        Ok(RankResults { alpha, iterations, linear_iterations, residual_drop: f64::NAN, worst, ..loads })
    }

    fn volume(&mut self) -> Result<Vec<f64>> {
        let moments = self.statistics.as_ref().map(Statistics::read).transpose()?.unwrap_or_default();
        let (grid, _, wall_distances) = self.integrator.parts();
        driver::volume(grid, wall_distances, &moments, &self.config.scales)
    }
}
