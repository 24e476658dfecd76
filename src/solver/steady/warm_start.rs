//! One point of a polar after another, on the same grids.

use super::Steady;
use super::continuation::{self, Continuation};
use crate::solver::config::SolverConfig;
use crate::solver::driver::Driver;
use crate::solver::{Iteration, Result, Status};

impl Steady {
    /// Goes to the free stream of another point, from its coarsest grid.
    pub(super) fn start_cold(&mut self) -> Result<()> {
        (self.attempt, self.is_warm) = (None, false);
        self.grids.extend(self.spare.drain(..).rev());
        self.grids.iter_mut().try_for_each(|grid| grid.change(&self.config))
    }

    /// Begins a point that the last one [can become](SolverConfig::can_become). If it `continues` from the last points,
    /// they were at the same Mach number.
    pub fn begin_point(&mut self, config: SolverConfig, continues: bool) -> Result<()> {
        (self.config, self.iterations, self.search) = (config, 0, None);
        self.multigrid.change(&self.config.scales);
        self.start_cold()?;
        if !continues {
            self.continuation = Continuation::default();
        }
        let predicted = self.continuation.predict(&self.config, self.grids[0].surface.thin_wing_slope());
        self.is_warm = predicted.is_some();
        predicted.map_or(Ok(()), |(alpha, state)| self.start_at(alpha, &state))
    }

    /// Takes a step on a point, and says how that has ended, if it has. A warm start must lead straight to a plain flow:
    /// otherwise it might find another steady state than a run of its own would, so the point starts again as that does.
    /// `steps` keeps those since the last start.
    pub fn step_point(&mut self, steps: &mut Vec<Iteration>) -> Result<Option<Status>> {
        self.multigrid.may_lag = self.is_warm;
        let (step, status) = self.step()?;
        steps.push(step);
        let is_straight = self.attempt.as_ref().is_some_and(|attempt| attempt.fallbacks() == 0);
        if status.is_none() && (is_straight || !self.is_warm) {
            return Ok(None);
        }
        let has_converged = status == Some(Status::Converged) && is_straight;
        if has_converged && continuation::is_plain(&mut self.grids[0], &self.config, self.ranks)? {
            let (state, cl) = (self.grids[0].flow.grid.read_state()?, self.grids[0].coefficients()?.cl);
            self.continuation.add(self.grids[0].alpha(), cl, state);
            return Ok(status);
        }
        self.continuation = Continuation::default();
        if !self.is_warm {
            return Ok(status);
        }
        self.config.max_iterations = self.config.max_iterations.saturating_add(self.iterations);
        steps.clear();
        self.start_cold().map(|()| None)
    }

    pub fn is_warm(&self) -> bool {
        self.is_warm
    }
}
