//! `[numerics]` and `[turbulence]`.

use fulmar_kernels::DEFAULT_N_CRIT;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Model;

/// `[numerics]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Numerics {
    /// The convective flux.
    pub flux: Flux,
    /// The states that an upwind flux is given.
    pub reconstruction: Reconstruction,
    /// The order of the turbulence model's advection.
    #[schemars(range(min = 1, max = 2))]
    pub turbulence_order: usize,
    /// Of an explicit run's fields and arithmetic.
    pub precision: Precision,
    /// Whether the far field of a steady, subsonic 2-D flow includes the vortex of its lift, so that it can be near.
    pub point_vortex: bool,
}

impl Default for Numerics {
    fn default() -> Self {
        let (flux, reconstruction, precision) = (Flux::Roe, Reconstruction::Muscl, Precision::F64);
        Self { flux, reconstruction, turbulence_order: 1, precision, point_vortex: false }
    }
}

/// `numerics.flux`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Flux {
    /// Roe's upwind flux.
    Roe,
    /// The HLLC upwind flux.
    Hllc,
    /// Liou's upwind flux for all speeds.
    #[serde(rename = "ausm+-up")]
    AusmUp,
    /// Central, with the scalar dissipation of Jameson, Schmidt and Turkel. It needs a finer grid than the others,
    /// and rings at a moving shock.
    Jst,
    /// Sixth-order and central, preserving kinetic energy, with WENO5-Z at shocks; for runs with `[time]`.
    Central,
}

/// `numerics.reconstruction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reconstruction {
    /// Second order.
    Muscl,
    /// Fifth order; for runs with `[time]`.
    #[serde(rename = "weno5-z")]
    Weno5Z,
}

/// `numerics.precision`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Precision {
    /// Double precision.
    F64,
    /// Single precision.
    F32,
}

/// `[turbulence]`: free-stream levels, and where boundary layers are tripped.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Turbulence {
    /// The Spalart-Allmaras variable over the kinematic viscosity. With `"sa-neg-aft"` the default is 0.1.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub nu_tilde_ratio: f64,
    /// For `"sa-neg-aft"`: the amplification factor at transition, which is the N of the e^N method.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.25, max = 20), extend("default" = DEFAULT_N_CRIT))]
    pub n_crit: Option<f64>,
    /// The turbulence intensity, as a fraction. For `"sa-neg-aft"` it gives `n_crit`, by Mack's relation. For SST it gives
    /// k, which by default is 9e-9 of the squared speed of sound, as in NASA's reference results.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1e-6, max = 0.5))]
    pub intensity: Option<f64>,
    /// For SST: the eddy viscosity over the molecular one.
    #[schemars(range(min = 1e-6, max = 1e4))]
    pub viscosity_ratio: f64,
    /// The share of the local chord at which the boundary layer is tripped. Ahead of it `"sa-neg-aft"` has free
    /// transition, and other models produce no turbulence.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1))]
    pub trip_x_over_c: Option<f64>,
    /// The same below the body, if it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1))]
    pub trip_lower_x_over_c: Option<f64>,
    /// A trip at this x in grid units, in place of `trip_x_over_c`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trip: Option<f64>,
    /// The same below the body, if it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trip_lower: Option<f64>,
    /// The angle in degrees by which `trip` and `trip_lower` lean downstream, on both sides of the plane of zero span.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = -85, max = 85))]
    pub trip_sweep: Option<f64>,
}

impl Turbulence {
    pub(crate) fn has_trip(&self) -> bool {
        self.trip.or(self.trip_x_over_c).is_some()
    }

    /// The levels of a case that gives none.
    pub(crate) fn usual(model: Model) -> Self {
        let usual = Self::default();
        if model.properties().predicts_transition { Self { nu_tilde_ratio: 0.1, ..usual } } else { usual }
    }

    /// As given; or from the intensity, by Mack's relation (NASA CR-153203, 1977) with Drela's limit of 2.5%.
    pub(crate) fn critical_amplification(&self) -> f64 {
        let mack = |intensity: f64| -8.43 - 2.4 * (0.025 * (intensity / 0.025).tanh()).ln();
        self.n_crit.or(self.intensity.map(mack)).unwrap_or(DEFAULT_N_CRIT)
    }
}

impl Default for Turbulence {
    fn default() -> Self {
        Self {
            nu_tilde_ratio: 3.0,
            n_crit: None,
            intensity: None,
            viscosity_ratio: 0.009,
            trip_x_over_c: None,
            trip_lower_x_over_c: None,
            trip: None,
            trip_lower: None,
            trip_sweep: None,
        }
    }
}
