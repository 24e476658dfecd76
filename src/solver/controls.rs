//! All that the solver carries from step to step, but for fields. Checkpoints hold it.

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::defect_correction;
use super::progress::Record;
use super::steady::LiftCurve;
use crate::case::Method;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// 0 on the user's grid.
    pub(super) level: usize,
    pub(super) stage: StageControls,
    pub(super) record: Record,
    #[serde(default)]
    pub(super) rounds: usize,
    /// The angle of attack, if the run is finding it.
    #[serde(default)]
    pub(super) alpha: Option<f64>,
    /// Once that has met a separated flow.
    #[serde(default)]
    pub(super) lift_curve: Option<LiftCurve>,
    #[serde(default)]
    pub(super) have_forces_settled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StageControls {
    DefectCorrection(defect_correction::Controls),
    Newton {
        cfl: f64,
        #[serde(default)]
        is_thorough: bool,
    },
    Time {
        clock: Clock,
        method: Method,
        averaged: bool,
    },
}

impl Controls {
    pub(super) fn of_time(clock: Clock, method: Method, averaged: bool) -> Self {
        Self {
            level: 0,
            stage: StageControls::Time { clock, method, averaged },
            record: Record::default(),
            rounds: 0,
            alpha: None,
            lift_curve: None,
            have_forces_settled: false,
        }
    }

    /// Of a run in time: its clock and method, and whether it keeps means and variances.
    pub(super) fn in_time(&self) -> Option<(Clock, Method, bool)> {
        let StageControls::Time { clock, method, averaged } = self.stage else { return None };
        Some((clock, method, averaged))
    }

    /// The time that a run in time has reached.
    pub fn time(&self) -> Option<f64> {
        self.in_time().map(|(clock, ..)| clock.time)
    }

    /// Whether the values that go with them include those that the preconditioner was built from.
    pub(super) fn is_lagged(&self) -> bool {
        matches!(&self.stage, StageControls::DefectCorrection(controls) if controls.is_lagged())
    }
}
