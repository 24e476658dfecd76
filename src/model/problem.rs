//! The validated numbers that the solver needs from a case, with every default filled in.

use fulmar_kernels::Equations;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Flow, Gas, InitialFlow, Method, Model, Numerics, Time, Turbulence};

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
        let explicit = time.is_some_and(|time| time.method(model) != Method::Dual);
        Self { cells, dimensions, unknowns: Equations::new(model, dimensions, Default::default()).unknowns(), explicit }
    }
}

/// What forces and moments are divided by, in grid units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    /// In 2-D, for a unit of span.
    pub area: f64,
    /// For the pitching moment.
    pub length: f64,
    /// In the file's axes.
    pub moment_center: [f64; 3],
}

/// When a steady run ends.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(not(feature = "internals"), non_exhaustive)]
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
    /// Orders of magnitude by which the residual of an adjoint or a tangent must fall. By default 8, and 5 in an optimisation.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 14))]
    pub adjoint_drop: Option<f64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { residual_drop: 10.0, max_iterations: None, max_seconds: None, adjoint_drop: None }
    }
}

impl Limits {
    pub(crate) fn adjoint_drop(&self) -> f64 {
        self.adjoint_drop.unwrap_or(8.0)
    }

    pub(crate) fn max_iterations(&self, in_time: bool) -> usize {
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

impl Problem {
    /// The share of the walls that laminar bubbles may cover while the flow is still attached. A bubble's length has a
    /// Reynolds number of about 6e4 (Horton, ARC CP 1073), and it lies on one of two sides.
    pub(crate) fn bubble_fraction(&self) -> f64 {
        let of_one_bubble = 0.5 * 6e4 / (self.flow.unit_reynolds * self.reference.length);
        if self.flow.model.properties().predicts_transition { of_one_bubble.min(0.2) } else { 0.0 }
    }
}
