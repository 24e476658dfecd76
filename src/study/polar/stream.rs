//! What the points of one curve of a polar share.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::case::{Case, CaseError, Settings, Setup};

/// The values that a sweep gives a point besides its Mach number and its goal. Where there is none, it has the case's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variation {
    /// The Reynolds number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reynolds: Option<f64>,
    /// Sideslip, in degrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beta: Option<f64>,
    /// The flap's deflection, in degrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flap: Option<f64>,
}

/// A Mach number with a variation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stream {
    pub mach: f64,
    pub variation: Variation,
}

impl Variation {
    /// With the case's own values where it has none.
    pub(super) fn or(self, Settings { grid, flow, .. }: &Settings) -> Self {
        let (reynolds, flap) = (self.reynolds.or(flow.reynolds), self.flap.or(grid.flap.map(|flap| flap.degrees)));
        Self { reynolds, beta: self.beta.or(Some(flow.beta)), flap }
    }

    /// Such as `_re-1e6_flap-5.0`.
    pub(super) fn suffix(self) -> String {
        let parts = [
            self.reynolds.map(|value| format!("_re-{value:e}")),
            self.beta.map(|value| format!("_beta-{value:?}")),
            self.flap.map(|value| format!("_flap-{value:?}")),
        ];
        parts.into_iter().flatten().collect()
    }
}

/// Such as `, Re 1e6, flap 5°`.
impl fmt::Display for Variation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.reynolds.map_or(Ok(()), |value| write!(formatter, ", Re {value:e}"))?;
        self.beta.map_or(Ok(()), |value| write!(formatter, ", sideslip {value}°"))?;
        self.flap.map_or(Ok(()), |value| write!(formatter, ", flap {value}°"))
    }
}

impl Stream {
    /// Such as `mach-0.7_re-1e6`. No two have the same.
    pub fn name(self) -> String {
        format!("mach-{:?}{}", self.mach, self.variation.suffix())
    }

    /// The case in this stream, and its set-up. The grid of `loaded`, the case's own, serves if it would not change.
    pub fn load(self, case: &Case, loaded: &Setup) -> Result<(Case, Setup), CaseError> {
        let (Variation { reynolds, beta, flap }, settings) = (self.variation, case.settings());
        if flap.is_some() && settings.grid.flap.is_none() {
            return Err(
                case.refusal("grid", "a sweep of the flap needs one in [grid], such as `flap = { hinge = 0.75 }`")
            );
        }
        if reynolds.is_some() && !loaded.problem.flow.unit_reynolds.is_finite() {
            return Err(case.refusal("flow.model", "an inviscid flow has no Reynolds number to sweep"));
        }
        let keys = [
            ("flow.mach", Some(self.mach)),
            ("flow.reynolds", reynolds),
            ("flow.beta", beta),
            ("grid.flap.degrees", flap),
        ];
        let overrides = Vec::from_iter(
            keys.iter().filter_map(|&(key, value)| Some(format!("{key}={}", toml::Value::from(value?)))),
        );
        let case = case.with(&Vec::from_iter(overrides.iter().map(String::as_str)))?.without_target();
        let has_own_grid = settings.grid.file.is_none() && reynolds.or(flap).is_some();
        let setup = if has_own_grid { case.load()? } else { case.load_after(loaded)? };
        Ok((case, setup))
    }
}

impl fmt::Display for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Mach {}{}", self.mach, self.variation)
    }
}
