//! The gas.

use fulmar_kernels::{isentropic_pressure_ratio, sutherland};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A perfect gas with Sutherland's viscosity.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gas {
    /// Ratio of specific heats.
    #[schemars(extend("exclusiveMinimum" = 1, "maximum" = 3))]
    pub gamma: f64,
    /// Prandtl number.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub prandtl: f64,
    /// Turbulent Prandtl number.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub turbulent_prandtl: f64,
    /// Sutherland's constant, in kelvin.
    #[schemars(range(min = 0))]
    pub sutherland_temperature: f64,
}

impl Gas {
    /// Total over static temperature.
    pub(crate) fn total_temperature_ratio(&self, mach: f64) -> f64 {
        1.0 + 0.5 * (self.gamma - 1.0) * mach * mach
    }

    pub(crate) fn total_pressure_ratio(&self, mach: f64) -> f64 {
        isentropic_pressure_ratio(self.gamma, self.total_temperature_ratio(mach))
    }

    /// The static pressure at one Mach number over that at another, with the same totals.
    pub(crate) fn pressure_ratio(&self, mach: f64, other: f64) -> f64 {
        self.total_pressure_ratio(other) / self.total_pressure_ratio(mach)
    }

    /// The area of a throat at Mach 1, over that which the same flow has at this Mach number.
    pub(crate) fn critical_area_ratio(&self, mach: f64) -> f64 {
        let temperature = self.total_temperature_ratio(1.0) / self.total_temperature_ratio(mach);
        mach * self.pressure_ratio(mach, 1.0) / temperature.sqrt()
    }

    /// The inverse of [`total_pressure_ratio`](Self::total_pressure_ratio); `None` unless the ratio exceeds 1.
    pub(crate) fn mach_of_total_pressure(&self, ratio: f64) -> Option<f64> {
        (ratio > 1.0).then(|| (2.0 / (self.gamma - 1.0) * (ratio.powf(1.0 - self.gamma.recip()) - 1.0)).sqrt())
    }

    /// The viscosity at one temperature over that at another, both in kelvin.
    pub(crate) fn viscosity_ratio(&self, at: f64, other: f64) -> f64 {
        sutherland((at / other).powf(1.5), [at, other], self.sutherland_temperature)
    }
}

impl Default for Gas {
    /// Air, with the constants of NASA's Turbulence Modeling Resource.
    fn default() -> Self {
        Self { gamma: 1.4, prandtl: 0.72, turbulent_prandtl: 0.9, sutherland_temperature: 198.6 / 1.8 }
    }
}
