//! The validated numbers that the solver needs from a case, with every default filled in.

use fulmar_kernels::Equations;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The governing equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// Inviscid flow.
    Euler,
    /// The Navier-Stokes equations, with no turbulence model.
    Laminar,
    /// RANS, with the negative Spalart-Allmaras model.
    SaNeg,
}

impl Model {
    pub fn equations(self, dimensions: usize) -> Equations {
        Equations { dimensions, viscous: self != Self::Euler, turbulent: self == Self::SaNeg }
    }
}

/// What the memory that a run needs depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub cells: usize,
    pub equations: Equations,
}

/// The free stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub model: Model,
    pub mach: f64,
    /// Angle of attack, in degrees.
    pub alpha: f64,
    /// Reynolds number per unit grid length; infinite in an Euler run.
    pub unit_reynolds: f64,
    /// Static temperature, in kelvin.
    pub temperature: f64,
    /// Free-stream ratio of the Spalart-Allmaras variable to the kinematic viscosity.
    pub nu_tilde_ratio: f64,
}

impl Flow {
    /// Unit vectors along the free stream and along the lift, which at zero incidence is along the axis `up`.
    pub fn wind_axes(&self, up: usize) -> [[f64; 3]; 2] {
        let (sin, cos) = self.alpha.to_radians().sin_cos();
        let mut axes = [[cos, 0.0, 0.0], [-sin, 0.0, 0.0]];
        (axes[0][up], axes[1][up]) = (sin, cos);
        axes
    }
}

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
    pub fn total_temperature_ratio(&self, mach: f64) -> f64 {
        1.0 + 0.5 * (self.gamma - 1.0) * mach * mach
    }

    /// The viscosity at one temperature over that at another, both in kelvin.
    pub fn viscosity_ratio(&self, at: f64, other: f64) -> f64 {
        (at / other).powf(1.5) * (other + self.sutherland_temperature) / (at + self.sutherland_temperature)
    }
}

impl Default for Gas {
    /// Air, with the constants of NASA's Turbulence Modeling Resource.
    fn default() -> Self {
        Self { gamma: 1.4, prandtl: 0.72, turbulent_prandtl: 0.9, sutherland_temperature: 198.6 / 1.8 }
    }
}

/// What forces and moments are divided by, in grid units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub area: f64,
    pub length: f64,
    /// In the file's axes.
    pub moment_center: [f64; 3],
}

/// When a steady run ends.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Orders of magnitude by which the flow's and the turbulence model's residuals must each fall below the free
    /// stream's, unless they reach round-off first.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub residual_drop: f64,
    /// Iterations of this run; a resumed run has as many again.
    #[schemars(range(min = 1))]
    pub max_iterations: usize,
    /// Wall-clock time of this run, set-up included; checked after each iteration.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub max_seconds: Option<f64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { residual_drop: 10.0, max_iterations: 1000, max_seconds: None }
    }
}

/// Everything but the grid that defines a steady run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    pub flow: Flow,
    pub gas: Gas,
    pub reference: Reference,
    pub limits: Limits,
}
