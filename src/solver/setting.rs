//! What every rank knows of the problem.

use fulmar_kernels::BoundaryKind;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::case::{Condition, Problem};
use crate::grid::Grid;

#[derive(Clone, Serialize, Deserialize)]
pub struct Setting {
    pub scales: Scales,
    /// For each of the grid's boundaries, and last for collapsed faces: the condition, and the state that it is given.
    pub conditions: Vec<(BoundaryKind, Vec<f64>)>,
    /// For each boundary that is a wall, whether it counts towards the forces.
    pub walls: Vec<Option<bool>>,
    /// The reference area and length, in the grid's units.
    pub area: f64,
    pub length: f64,
    /// In the solver's axes and units.
    pub moment_centre: DVec3,
    pub residual_drop: f64,
    pub max_iterations: usize,
}

impl Setting {
    pub fn new(grid: &Grid, problem: &Problem) -> Self {
        let (scales, Problem { reference, limits, .. }) = (Scales::new(grid, problem), problem);
        // The flow may carry on past a collapsed face, through which nothing passes.
        let conditions = grid.boundaries.iter().map(|boundary| boundary.condition).chain([Condition::Extrapolate]);
        Self {
            conditions: conditions.map(|condition| scales.boundary(condition)).collect(),
            walls: grid
                .boundaries
                .iter()
                .map(|boundary| boundary.condition.is_wall().then_some(boundary.in_forces))
                .collect(),
            area: reference.area,
            length: reference.length,
            moment_centre: DVec3::from(grid.frame.to_solver(reference.moment_center)) / scales.length,
            residual_drop: limits.residual_drop,
            max_iterations: limits.max_iterations,
            scales,
        }
    }
}
