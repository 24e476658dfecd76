//! The settings of a time-accurate run, which are also the table `[time]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{List, Model};

/// `[time]`. The unit of time is that in which the free stream moves one grid unit.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Time {
    /// When the run ends; it starts at 0.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub end: f64,
    /// By default `"dual"` with a turbulence model, and otherwise `"ssp-rk3"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The longest step, which `"dual"` requires. Steps are shortened evenly to meet each frame and the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub step: Option<f64>,
    /// The CFL number that limits an explicit step; by default 0.8 for `"ssp-rk3"` and 1.5 for `"rk4"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "maximum" = 3))]
    pub cfl: Option<f64>,
    /// For `"dual"`: the orders of magnitude by which the residual must fall within each step; by default, 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 14))]
    pub inner_drop: Option<f64>,
    /// The time from which means and variances are gathered; by default, there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub average_from: Option<f64>,
    /// The time between ParaView frames; by default, only the start and the end are written.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub frame_every: Option<f64>,
    /// Points, as x, y and z, whose nearest cells are recorded at every step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub probes: Vec<List<f64, 3>>,
}

/// `time.method`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Explicit, of third order, and strong-stability-preserving: for shocks.
    SspRk3,
    /// Explicit, of fourth order in five low-storage stages.
    Rk4,
    /// Implicit, of second order, with steps of any length.
    Dual,
}

impl Time {
    /// The part of a step up to `time` that counts towards the averages, if any does.
    pub(crate) fn weight(average_from: Option<f64>, time: f64, step: f64) -> Option<f64> {
        Some((time - average_from?).min(step)).filter(|&weight| weight > 0.0)
    }

    pub(crate) fn has_moments(&self, time: f64) -> bool {
        Self::weight(self.average_from, time, f64::MAX).is_some()
    }

    pub(crate) fn method(&self, model: Model) -> Method {
        self.method.unwrap_or(if model.is_turbulent() { Method::Dual } else { Method::SspRk3 })
    }

    pub(crate) fn fill_defaults(&mut self, model: Model) {
        match *self.method.insert(self.method(model)) {
            Method::SspRk3 => self.cfl.get_or_insert(0.8),
            Method::Rk4 => self.cfl.get_or_insert(1.5),
            Method::Dual => self.inner_drop.get_or_insert(3.0),
        };
    }
}
