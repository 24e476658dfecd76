//! `[output]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[output]`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OutputTable {
    /// Time between checkpoints; 0 starts one after each iteration, unless the last is still being written.
    #[schemars(range(min = 0))]
    pub checkpoint_seconds: f64,
    /// Whether the summary also gives the loads in SI units.
    pub dimensional: bool,
    /// Where a 3-D body's walls are cut for Cp and Cf: coordinates along the span. By default those of the measured data,
    /// or else five from root to tip.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100))]
    pub stations: Option<Vec<f64>>,
    /// Tables of measured data, which the report plots beside the results.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 20))]
    pub measured: Vec<String>,
    /// Whether the ParaView files have the volume.
    pub volume: bool,
    /// Planes through a 3-D grid, for the ParaView files. Give one of `x`, `y` and `z` in each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub slices: Vec<SlicePlane>,
}

impl Default for OutputTable {
    fn default() -> Self {
        let (stations, measured, slices) = Default::default();
        Self { checkpoint_seconds: 600.0, dimensional: false, stations, measured, volume: true, slices }
    }
}

/// A plane across one of the grid's axes.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-one-of" = ["x", "y", "z"]))]
pub struct SlicePlane {
    /// The x of the plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<f64>,
    /// Its y.
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<f64>,
    /// Its z.
    #[serde(skip_serializing_if = "Option::is_none")]
    z: Option<f64>,
}

impl SlicePlane {
    /// The axis, and the coordinate along it.
    pub(crate) fn place(self) -> (usize, f64) {
        (0..)
            .zip([self.x, self.y, self.z])
            .find_map(|(axis, at)| Some((axis, at?)))
            .expect("a checked plane has a coordinate")
    }
}
