//! The validated numbers that the solver needs from a case, with every default filled in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{InitialFlow, Method, Numerics, Time, Turbulence};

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
    /// The same, with the quadratic constitutive relation.
    SaNegQcr2000,
    /// The same, with the correction for rotation and curvature.
    SaNegRc,
    /// With both.
    SaNegRcQcr2000,
    /// Delayed detached-eddy simulation on SA-neg; for 3-D runs with `[time]`.
    SaNegDdes,
    /// RANS, with Menter's shear-stress transport model.
    Sstm,
    /// The same, with production from vorticity.
    SstVm,
    /// The same, as revised in 2003.
    #[serde(rename = "sst-2003m")]
    Sst2003m,
}

impl Model {
    pub fn is_turbulent(self) -> bool {
        !matches!(self, Self::Euler | Self::Laminar)
    }

    pub fn is_sst(self) -> bool {
        matches!(self, Self::Sstm | Self::SstVm | Self::Sst2003m)
    }
}

/// What the memory that a run needs depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub cells: usize,
    pub dimensions: usize,
    pub unknowns: usize,
    /// Whether it takes explicit steps, and so has no matrix.
    pub explicit: bool,
}

impl Size {
    pub fn new(cells: usize, dimensions: usize, model: Model, time: Option<&Time>) -> Self {
        let turbulence = usize::from(model.is_turbulent()) + usize::from(model.is_sst());
        let explicit = time.is_some_and(|time| time.method(model) != Method::Dual);
        Self { cells, dimensions, unknowns: dimensions + 2 + turbulence, explicit }
    }
}

/// The free stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub model: Model,
    pub mach: f64,
    /// Angles of attack and of sideslip, in degrees.
    pub alpha: f64,
    pub beta: f64,
    /// If there is one, `alpha` is a first guess.
    pub target_cl: Option<f64>,
    /// Reynolds number per unit grid length; infinite in an Euler run.
    pub unit_reynolds: f64,
    /// Static temperature, in kelvin.
    pub temperature: f64,
}

impl Flow {
    /// Unit vectors along the free stream and along the lift, which at zero incidence is along the axis `up`.
    pub fn wind_axes(&self, up: usize) -> [[f64; 3]; 2] {
        let (sin, cos) = self.alpha.to_radians().sin_cos();
        let mut axes = [[cos, 0.0, 0.0], [-sin, 0.0, 0.0]];
        (axes[0][up], axes[1][up]) = (sin, cos);
        // Positive sideslip is a wind from the right, which is +y if z is up and -z if y is.
        let (across, along) = self.beta.to_radians().sin_cos();
        axes[0] = axes[0].map(|component| component * along);
        axes[0][3 - up] += if up == 2 { -across } else { across };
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

    pub fn total_pressure_ratio(&self, mach: f64) -> f64 {
        self.total_temperature_ratio(mach).powf(self.gamma / (self.gamma - 1.0))
    }

    /// The inverse of [`total_pressure_ratio`](Self::total_pressure_ratio); `None` unless the ratio exceeds 1.
    pub fn mach_of_total_pressure(&self, ratio: f64) -> Option<f64> {
        (ratio > 1.0).then(|| (2.0 / (self.gamma - 1.0) * (ratio.powf(1.0 - self.gamma.recip()) - 1.0)).sqrt())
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
    /// stream's, unless they reach round-off first. It counts orders: for a fall to 1e-6, write 6.
    #[schemars(range(min = 1))]
    pub residual_drop: f64,
    /// Iterations of this run, or steps in time; a resumed run has as many again. By default 2000, and in time no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub max_iterations: Option<usize>,
    /// Wall-clock time of this run, set-up included; checked after each iteration.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub max_seconds: Option<f64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { residual_drop: 10.0, max_iterations: None, max_seconds: None }
    }
}

impl Limits {
    pub fn max_iterations(&self, in_time: bool) -> usize {
        self.max_iterations.unwrap_or(if in_time { usize::MAX } else { 2000 })
    }
}

/// Everything but the grid that defines a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub flow: Flow,
    pub gas: Gas,
    pub turbulence: Turbulence,
    pub numerics: Numerics,
    pub time: Option<Time>,
    pub initial: Option<InitialFlow>,
    pub reference: Reference,
    pub limits: Limits,
}
