//! One point of a polar after another, on the same grids.

use super::Steady;
use crate::solver::continuation::{self, Continuation};
use crate::solver::course::Course;
use crate::solver::discretisation::Discretisation;
use crate::solver::setting::Setting;
use crate::solver::{Result, Status};

impl Steady {
    /// Goes to the free stream of another point, from its coarsest grid.
    fn start_cold(&mut self) -> Result<()> {
        (self.attempt, self.is_warm) = (None, false);
        self.grids.extend(self.spare.drain(..).rev());
        self.grids.iter_mut().try_for_each(|grid| grid.change(&self.setting))
    }

    /// Begins a point that the last one [can become](Setting::can_become). If it `continues` from the last points,
    /// they were at the same Mach number.
    pub fn begin_point(&mut self, setting: Setting, continues: bool) -> Result<()> {
        (self.setting, self.iterations) = (setting, 0);
        self.multigrid.change(&self.setting.scales);
        self.start_cold()?;
        if !continues {
            self.continuation = Continuation::default();
        }
        let predicted = self.continuation.predict(&self.setting, self.grids[0].surface.thin_wing_slope());
        self.is_warm = predicted.is_some();
        predicted.map_or(Ok(()), |(alpha, state)| self.start_at(alpha, &state))
    }

    /// Takes a step on a point, and says how that has ended, if it has. A warm start must lead straight to a plain flow:
    /// otherwise it might find another steady state than a run of its own would, so the point starts again as that does.
    pub fn step_point(&mut self) -> Result<Option<Status>> {
        self.multigrid.may_lag = self.is_warm;
        let status = self.step()?.1;
        let is_straight = self.attempt.as_ref().is_some_and(|attempt| !attempt.has_handed_back());
        if status.is_none() && (is_straight || !self.is_warm) {
            return Ok(None);
        }
        let Discretisation { flow, surface, .. } = &mut self.grids[0];
        let has_converged = status == Some(Status::Converged) && is_straight;
        if has_converged && continuation::is_plain(&surface.faces(&mut flow.grid)?, &self.setting, self.ranks) {
            let (state, cl) = (flow.grid.read_state()?, self.grids[0].coefficients()?.cl);
            self.continuation.add(self.grids[0].alpha(), cl, state);
            return Ok(status);
        }
        self.continuation = Continuation::default();
        if !self.is_warm {
            return Ok(status);
        }
        self.setting.max_iterations = self.setting.max_iterations.saturating_add(self.iterations);
        self.start_cold().map(|()| None)
    }

    pub fn is_warm(&self) -> bool {
        self.is_warm
    }
}
