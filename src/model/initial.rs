//! A flow to start from, instead of the free stream.

use serde::{Deserialize, Serialize};

use super::Formula;

/// A flow as ratios to the free stream's values, in the file's axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InitialFlow {
    pub pressure: Formula,
    /// Of the density if `gives_density`, and otherwise of the temperature.
    pub thermal: Formula,
    pub gives_density: bool,
    pub velocity: Option<[Formula; 3]>,
    /// Whether it is known to form no strong shock.
    pub is_smooth: bool,
}
