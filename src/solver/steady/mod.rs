//! One rank's part in a steady run.

mod continuation;
mod level;
mod sequence;
mod target_lift;
mod warm_start;

use fulmar_kernels::Device;

use super::adjoint::{Adjoints, ConditionDerivatives, DerivativeRequest};
use super::config::SolverConfig;
use super::driver::{self, Driver, Pending, RankResults};
use super::error::Result;
use super::restart::RestartState;
use super::results::{Iteration, Status};
use crate::exchange::Comm;
use crate::partition::{Hierarchy, Nodes};
use sequence::{GridSequence, Verdict};
use target_lift::TargetLift;
use warm_start::WarmStart;

pub struct Steady {
    sequence: GridSequence,
    target_lift: TargetLift,
    warm_start: WarmStart,
    adjoints: Adjoints,
    /// The steps of the present solve; and those before its last start, which do not count towards the limit.
    iterations: usize,
    uncounted: usize,
}

impl Steady {
    pub fn new(
        device: &Device,
        comm: Comm,
        mut config: SolverConfig,
        hierarchy: Hierarchy,
        nodes: Nodes,
    ) -> Result<Self> {
        config.keeps_grids |= config.target_cl.is_some();
        let (target_lift, warm_start, adjoints, iterations, uncounted) = Default::default();
        let sequence = GridSequence::new(device, comm, config, hierarchy, nodes)?;
        Ok(Self { sequence, target_lift, warm_start, adjoints, iterations, uncounted })
    }
}

impl Driver for Steady {
    fn hierarchy(&self) -> &Hierarchy {
        &self.sequence.hierarchy
    }

    fn set_conditions(&mut self, config: SolverConfig, continues: bool) -> Result<()> {
        (self.target_lift, self.iterations, self.uncounted) = Default::default();
        self.warm_start.set_conditions(&mut self.sequence, config, continues)
    }

    fn set_nodes(&mut self, config: SolverConfig, nodes: Nodes) -> Result<()> {
        (self.target_lift, self.iterations, self.uncounted) = Default::default();
        self.warm_start.set_nodes(&mut self.sequence, config, nodes)
    }

    fn add_sources(&mut self, mut sources: Vec<f64>) -> Result<()> {
        let GridSequence { config: SolverConfig { scales, .. }, hierarchy, grids, .. } = &mut self.sequence;
        let cells = hierarchy.levels[0].cell_count();
        // The kernels count enthalpy from the free stream's.
        let (mass, energy) = sources.split_at_mut((scales.equations.dimensions + 1) * cells);
        energy.iter_mut().zip(&mass[..cells]).for_each(|(energy, mass)| *energy -= scales.gas.enthalpy * mass);
        sources.iter_mut().for_each(|source| *source *= scales.length);
        for (level, grid) in grids.iter_mut().enumerate() {
            grid.flow.write_sources(&hierarchy.back_from_finest(level, sources.clone()))?;
        }
        Ok(())
    }

    fn by_conditions(&mut self, request: &DerivativeRequest) -> Result<ConditionDerivatives> {
        self.adjoints.by_conditions(self.sequence.solved_level(), request)
    }

    fn by_nodes(&mut self, nodes: &Nodes, terms: &[(String, f64)]) -> Result<Nodes> {
        self.adjoints.by_nodes(self.sequence.solved_level(), nodes, terms)
    }

    fn start_from(&mut self, state: &[f64]) -> Result<()> {
        self.sequence.start_at(self.sequence.config.alpha, state)
    }

    fn resume(&mut self, restart: &RestartState, values: Vec<f64>) -> Result<()> {
        self.target_lift = TargetLift::resume(restart.lift_curve.clone());
        self.sequence.resume(restart, values, self.target_lift.aim(&self.sequence.config))
    }

    fn save(&mut self) -> Result<(RestartState, Pending)> {
        let (restart, values) = self.sequence.save()?;
        Ok((RestartState { lift_curve: self.target_lift.curve.clone(), ..restart }, values))
    }

    fn step(&mut self) -> Result<(Iteration, Option<Status>)> {
        self.iterations += 1;
        let (iteration, verdict) = self.sequence.step(self.iterations)?;
        let mut status = match verdict {
            Some(Verdict(status)) => self.target_lift.after_step(&mut self.sequence, iteration.stage, status)?,
            None => None,
        };
        if self.target_lift.curve.is_some() {
            self.warm_start.abandon();
        }
        status = status.or(self.sequence.config.iteration_limit(self.iterations - self.uncounted));
        if self.warm_start.after_step(&mut self.sequence, status)? {
            (self.uncounted, status) = (self.iterations, None);
        }
        if status.is_some() {
            self.sequence.free_workspace();
        }
        if status.is_some_and(|status| !status.can_continue()) {
            self.sequence.discard_recycled_space();
        }
        Ok((iteration, status))
    }

    fn results(&mut self, status: Option<Status>) -> Result<RankResults> {
        self.sequence.free_workspace();
        Ok(RankResults {
            iterations: self.iterations,
            is_warm: self.warm_start.is_warm(),
            lift_peak: self.target_lift.peak().filter(|_| status == Some(Status::BeyondStall)),
            ..self.sequence.results(matches!(status, Some(Status::Stalled | Status::Diverged)))?
        })
    }

    fn volume(&mut self) -> Result<Vec<f64>> {
        let finest = &self.sequence.grids[0];
        driver::volume(&finest.flow.grid, &finest.wall_distances, &[], &self.sequence.config.scales)
    }
}
