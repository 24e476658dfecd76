//! A boundary condition as the ranks know it.

use fulmar_kernels::BoundaryKind;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// A boundary condition in the kernels' form.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BoundaryCondition {
    pub kind: BoundaryKind,
    pub given: Vec<f64>,
    /// Whether its velocity turns with the angle of attack.
    pub follows_stream: bool,
    pub mass_flow: Option<f64>,
    /// The direction of a subsonic [exit](super::exit), whose faces take that condition instead.
    pub exit: Option<DVec3>,
}
