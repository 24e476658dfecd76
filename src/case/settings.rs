//! The tables and keys of a case file.

use serde::{Deserialize, Serialize};

use super::{BoundaryTable, Gas, Limits, Model};

/// A whole case file. In a [`Setup`](super::Setup) every default is filled in, and it serialises to a case that gives
/// the same run.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub grid: GridTable,
    pub flow: FlowTable,
    #[serde(default)]
    pub gas: Gas,
    #[serde(default)]
    pub turbulence: TurbulenceTable,
    #[serde(default)]
    pub reference: ReferenceTable,
    #[serde(default)]
    pub boundary: Vec<BoundaryTable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<InitialTable>,
    #[serde(default)]
    pub solver: Limits,
    #[serde(default)]
    pub output: OutputTable,
}

/// `[grid]`: either `airfoil` with `cells` and `farfield`, or `file` with `map` and `up`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct GridTable {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub airfoil: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cells: Option<List<usize, 2>>,
    /// In chords.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub farfield: Option<f64>,
    /// Relative to the case file, like `map`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up: Option<Up>,
}

/// The file's axis along which lift acts at zero incidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    Y = 1,
    Z = 2,
}

/// `[flow]`: the model and the free stream.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct FlowTable {
    pub model: Model,
    pub mach: f64,
    /// In degrees, like `beta`.
    #[serde(default)]
    pub alpha: f64,
    #[serde(default)]
    pub beta: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reynolds: Option<f64>,
    /// In grid units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reynolds_length: Option<f64>,
    /// In kelvin.
    #[serde(default = "sea_level_temperature")]
    pub temperature: f64,
}

fn sea_level_temperature() -> f64 {
    288.15
}

/// `[turbulence]`: free-stream levels.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct TurbulenceTable {
    pub nu_tilde_ratio: f64,
}

impl Default for TurbulenceTable {
    fn default() -> Self {
        Self { nu_tilde_ratio: 3.0 }
    }
}

/// `[reference]`: a generator supplies whatever is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ReferenceTable {
    pub area: Option<f64>,
    pub length: Option<f64>,
    pub moment_center: Option<List<f64, 3>>,
}

/// `[initial]`: a flow to start from, instead of the free stream.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct InitialTable {
    /// Relative to the case file.
    pub checkpoint: String,
}

/// `[output]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct OutputTable {
    pub checkpoint_seconds: f64,
}

impl Default for OutputTable {
    fn default() -> Self {
        Self { checkpoint_seconds: 600.0 }
    }
}

/// A list of exactly `N` numbers. (Read as a plain array, a longer list would lose its tail in silence.)
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Vec<T>", into = "Vec<T>")]
pub struct List<T: Copy, const N: usize>(pub [T; N]);

impl<T: Copy, const N: usize> TryFrom<Vec<T>> for List<T, N> {
    type Error = String;

    fn try_from(values: Vec<T>) -> Result<Self, String> {
        let count = values.len();
        values.try_into().map(Self).map_err(|_| format!("expected {N} numbers, found {count}"))
    }
}

impl<T: Copy, const N: usize> From<List<T, N>> for Vec<T> {
    fn from(list: List<T, N>) -> Self {
        list.0.to_vec()
    }
}
