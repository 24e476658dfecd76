//! All that the solver carries from step to step, but for fields. Checkpoints hold it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::nonlinear::controller::{DefectCorrectionState, NewtonState};
use super::nonlinear::convergence::LowestResidual;
use super::nonlinear::lift_curve::LiftCurve;
use crate::model::Method;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RestartState {
    /// 0 on the user's grid.
    pub(crate) level: usize,
    pub(crate) stage: StageState,
    #[serde(rename = "record")]
    pub(crate) lowest: LowestResidual,
    #[serde(default, rename = "rounds")]
    pub(crate) fallbacks: usize,
    /// The angle of attack, if the run is finding it.
    #[serde(default)]
    pub(crate) alpha: Option<f64>,
    /// Once that has met a separated flow.
    #[serde(default)]
    pub(crate) lift_curve: Option<LiftCurve>,
    #[serde(default)]
    pub(crate) have_forces_settled: bool,
    /// The projected inverse of the linear solver's recycled subspace, with a row for each vector.
    #[serde(default)]
    pub(crate) recycled: Array2<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StageState {
    DefectCorrection(DefectCorrectionState),
    Newton(NewtonState),
    Time { clock: Clock, method: Method, averaged: bool },
}

impl RestartState {
    pub(crate) fn of_time(clock: Clock, method: Method, averaged: bool) -> Self {
        Self {
            level: 0,
            stage: StageState::Time { clock, method, averaged },
            lowest: LowestResidual::default(),
            fallbacks: 0,
            alpha: None,
            lift_curve: None,
            have_forces_settled: false,
            recycled: Array2::default((0, 0)),
        }
    }

    /// Of a run in time: its clock and method, and whether it keeps means and variances.
    pub(crate) fn in_time(&self) -> Option<(Clock, Method, bool)> {
        let StageState::Time { clock, method, averaged } = self.stage else { return None };
        Some((clock, method, averaged))
    }

    /// The time that a run in time has reached.
    pub fn time(&self) -> Option<f64> {
        self.in_time().map(|(clock, ..)| clock.time)
    }

    /// Whether the values that go with them include those that the preconditioner was built from.
    pub(crate) fn is_lagged(&self) -> bool {
        matches!(&self.stage, StageState::DefectCorrection(controls) if controls.preconditioner().is_some())
    }

    /// How many recycled vectors they include.
    pub(crate) fn recycled_vectors(&self) -> usize {
        self.recycled.nrows()
    }
}
