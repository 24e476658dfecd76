//! A section as a case or a recipe gives it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Cst;

/// A NACA name, the path of a coordinate file, or a table of CST coefficients.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum SectionSpec {
    /// A name such as `naca2412`, `naca23012` or `naca0012-tmr`, or else the path of a coordinate file.
    Named(String),
    /// The coefficients of Kulfan's class and shape transformation.
    Cst(Cst),
}

impl From<&str> for SectionSpec {
    fn from(name: &str) -> Self {
        Self::Named(name.into())
    }
}
