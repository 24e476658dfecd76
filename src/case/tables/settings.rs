//! The tables and keys of a case file. Their doc comments and attributes become the [schema](crate::case::Schema).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::{BoundaryTable, DesignTable, InitialTable, OutputTable};
use crate::mesher::section::{Flap, SectionSpec};
use crate::mesher::{self, Topology};
use crate::model::{Gas, Limits, List, Model, Numerics, SEA_LEVEL, Time, Turbulence};

/// A whole case file. In a [`Setup`](crate::case::Setup) every default is filled in, and it serialises to a case that gives
/// the same run.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Fulmar case", description = "What to solve, and on which grid.")]
#[non_exhaustive]
pub struct Settings {
    /// The grid: give one of `airfoil`, `recipe` and `file`.
    pub grid: GridTable,
    /// The model and the free stream, which is along +x at zero incidence.
    pub flow: FlowTable,
    /// A perfect gas with Sutherland's viscosity; by default, air.
    #[serde(default)]
    pub gas: Gas,
    /// Turbulence in the free stream, and trips.
    #[serde(default)]
    pub turbulence: Turbulence,
    /// The scheme.
    #[serde(default)]
    pub numerics: Numerics,
    /// Makes the run time-accurate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// What forces and moments are divided by, in grid units. A grid file needs `area` and `length`; a generated grid
    /// supplies whatever is left out.
    #[serde(default)]
    pub reference: ReferenceTable,
    /// One table for each boundary condition. Ratios are to the free stream's static values.
    #[serde(default)]
    pub boundary: Vec<BoundaryTable>,
    /// A flow to start from, instead of the free stream.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<InitialTable>,
    /// When a run ends.
    #[serde(default)]
    pub solver: Limits,
    /// What a run writes.
    #[serde(default)]
    pub output: OutputTable,
    /// What `fulmar optimize` does. Other commands ignore it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<DesignTable>,
}

impl Settings {
    /// Whether a turbulence model leaves part of the walls laminar.
    pub(crate) fn has_laminar_runs(&self) -> bool {
        self.flow.model.properties().predicts_transition || self.turbulence.has_trip()
    }
}

/// `[grid]`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-one-of" = ["airfoil", "recipe", "file"]))]
#[non_exhaustive]
pub struct GridTable {
    /// The section to mesh, at a chord of 1: a name such as `"naca2412"`, a coordinate file, or CST coefficients.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub airfoil: Option<SectionSpec>,
    /// A plain flap on that section.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["airfoil"]))]
    pub flap: Option<Flap>,
    /// How grid lines go round the airfoil; by default, as suits its trailing edge.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["airfoil"]))]
    pub topology: Option<Topology>,
    /// A recipe for a grid. Its wall spacing follows the case's model and Reynolds number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<String>,
    /// For an airfoil: cells round the section and its wake, and outward; by default, 448 and 128, or with `"sa-neg-aft"`
    /// 512 and 96. For a recipe: counts in place of its own, followed by its span's if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 3), inner(range(min = 1)), extend("x-with" = ["airfoil", "recipe"]))]
    pub cells: Option<Vec<usize>>,
    /// Distance to the far field, in chords.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = mesher::DEFAULT_FARFIELD, "x-with" = ["airfoil"]))]
    #[schemars(range(min = *mesher::FARFIELD_LIMITS.start(), max = *mesher::FARFIELD_LIMITS.end()))]
    pub farfield: Option<f64>,
    /// A grid file, gzipped or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// An `.nmf` map of patch names and types.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["file"]))]
    pub map: Option<String>,
    /// The axis along which lift acts at zero incidence. A 3-D file requires it; in 2-D, y is up.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["file"]))]
    pub up: Option<Up>,
    /// How many times every other plane of nodes is dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 10), extend("x-with" = ["file"]))]
    pub coarsen: Option<usize>,
    /// The length of the grid's unit, for `flow.altitude` and `output.dimensional`. A generated airfoil's chord is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub metres_per_unit: Option<f64>,
    /// Filled in by a run, for the case in its results: the recipe as it was used. If given, the recipe must match it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-with" = ["recipe"]))]
    pub recipe_keys: Option<serde_json::Map<String, serde_json::Value>>,
}

/// The file's axis along which lift acts at zero incidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// Lift is along y.
    Y = 1,
    /// Lift is along z.
    Z = 2,
}

/// `[flow]`: the model and the free stream.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FlowTable {
    /// The equations.
    pub model: Model,
    /// Mach number.
    #[schemars(range(min = 0.003, max = 50))]
    pub mach: f64,
    /// Angle of attack, in degrees.
    #[serde(default)]
    #[schemars(range(min = -180, max = 180))]
    pub alpha: f64,
    /// The lift coefficient that a steady run is to have. It finds the angle of attack, and `alpha` is its first guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_cl: Option<f64>,
    /// Sideslip, in degrees: positive with the wind from the right, which is +y if z is up. Only a 3-D grid can have it.
    #[serde(default)]
    #[schemars(range(min = -90, max = 90))]
    pub beta: f64,
    /// Reynolds number over `reynolds_length`. Every model but `"euler"` requires it, or `altitude`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub reynolds: Option<f64>,
    /// In grid units; by default, `reference.length`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub reynolds_length: Option<f64>,
    /// Static temperature in kelvin, for Sutherland's law.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0, "default" = SEA_LEVEL[0]))]
    pub temperature: Option<f64>,
    /// In geopotential metres of the 1976 standard atmosphere, in place of `reynolds` and `temperature`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = -2000, max = 84_852))]
    pub altitude: Option<f64>,
}

/// `[reference]`: a generator supplies whatever is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReferenceTable {
    /// Divides forces. It is of the part that is meshed (half, for a half model), and per unit span in 2-D.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub area: Option<f64>,
    /// Divides moments.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub length: Option<f64>,
    /// Divides the rolling and the yawing moment; by default, `length`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub span: Option<f64>,
    /// x, y and z in the grid's axes; by default the origin, or the generator's.
    pub moment_center: Option<List<f64, 3>>,
}
