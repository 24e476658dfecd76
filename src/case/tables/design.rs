//! `[design]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[design]`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DesignTable {
    /// The coefficient to make least, named as for `fulmar gradient`; by default, `"cd"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimize: Option<String>,
    /// The one to make greatest, instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximize: Option<String>,
    /// What may change. By default: an airfoil's sections, a wing's sections and twist, and a box round any other body.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub variables: Option<Vec<Variables>>,
    /// B-splines, or control points of a box, along the chord; by default 16, or 12 in 3-D.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 4, max = 100))]
    pub chord_points: Option<usize>,
    /// The same along the span.
    #[schemars(range(min = 2, max = 33))]
    pub span_points: usize,
    /// A Plot3D file of the box's control points, as pyGeo reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub box_file: Option<String>,
    /// The `design.json` of an optimisation of the same body and variables, on any grid. Its best design is the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// The most steps, over all runs. With 0, the start is only solved and written.
    pub max_steps: usize,
    /// Bounds on coefficients and on the geometry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 50))]
    pub constraints: Vec<ConstraintTable>,
    /// The flight points of a weighted sum; by default, that of `[flow]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 20))]
    pub point: Vec<PointTable>,
}

impl Default for DesignTable {
    fn default() -> Self {
        let (minimize, maximize, variables, chord_points, box_file, start, constraints, point) = Default::default();
        Self {
            minimize,
            maximize,
            variables,
            chord_points,
            span_points: 9,
            box_file,
            start,
            max_steps: 200,
            constraints,
            point,
        }
    }
}

/// A kind of design variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Variables {
    /// Camber and thickness.
    Sections,
    /// Along the span, about the quarter chord.
    Twist,
    /// Along the span, about the quarter chord.
    Chord,
    /// Of the whole wing.
    Sweep,
    /// Of the whole wing.
    Dihedral,
    /// Of the whole wing.
    Span,
    /// The heights of the control points of a free-form deformation.
    Box,
}

/// One of `design.constraints`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ConstraintTable {
    /// A coefficient. Or, over its value at the start: `"area"`, `"volume"`, `"planform"`, `"thickness"` or
    /// `"max_thickness"`. Or the rise of an edge in chords: `"nose"` or `"tail"`.
    pub of: String,
    /// The lower bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    /// The upper bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<f64>,
    /// The flight point of a coefficient; by default, the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub point: Option<usize>,
    /// The shares of the chord at which a thickness is bounded; by default, all along it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 50), inner(range(min = 0.001, max = 0.999)))]
    pub at: Option<Vec<f64>>,
}

/// One of `design.point`. What it leaves out is that of `[flow]`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PointTable {
    /// Of its objective in the sum. With 0, it only serves constraints.
    #[schemars(range(min = 0))]
    pub weight: f64,
    /// Mach number.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.003, max = 50))]
    pub mach: Option<f64>,
    /// Angle of attack, in degrees. It replaces a target lift of `[flow]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = -180, max = 180))]
    pub alpha: Option<f64>,
    /// The lift coefficient that is held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_cl: Option<f64>,
    /// Reynolds number.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub reynolds: Option<f64>,
}

impl Default for PointTable {
    fn default() -> Self {
        Self { weight: 1.0, mach: None, alpha: None, target_cl: None, reynolds: None }
    }
}
