//! What every rank knows of the problem.

use fulmar_kernels::BoundaryKind;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::clock::Schedule;
use super::initial::Initial;
use super::scales::{Scales, body};
use crate::case::{Condition, Problem};
use crate::grid::Grid;

#[derive(Clone, Serialize, Deserialize)]
pub struct Setting {
    pub scales: Scales,
    /// For each of the grid's boundaries, and last for collapsed faces.
    pub conditions: Vec<Outer>,
    /// For each boundary that is a wall, whether it counts towards the forces.
    pub walls: Vec<Option<bool>>,
    /// As in a [`Grid`].
    pub motions: Vec<DAffine3>,
    /// The reference area and length, in the grid's units.
    pub area: f64,
    pub length: f64,
    /// In the solver's axes and units; likewise where the far field's vortex stands, if it has one.
    pub moment_centre: DVec3,
    pub vortex: Option<DVec3>,
    pub trip: Option<Trip>,
    pub initial: Option<Initial>,
    /// Of a run in time.
    pub schedule: Option<Schedule>,
    pub residual_drop: f64,
    pub max_iterations: usize,
}

/// A boundary condition in the kernels' form.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Outer {
    pub kind: BoundaryKind,
    pub given: Vec<f64>,
    pub mass_flow: Option<f64>,
}

/// Where turbulence begins, in the grid's units.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trip {
    /// Above the body and below it, at zero span; and the rise with span.
    pub x: [f64; 2],
    pub slope: f64,
    pub up: DVec3,
}

impl Setting {
    pub fn new(grid: &Grid, problem: &Problem) -> Self {
        let (scales, Problem { reference, limits, turbulence, .. }) = (Scales::new(grid, problem), problem);
        // The flow may carry on past a collapsed face, through which nothing passes.
        let conditions = grid.boundaries.iter().map(|boundary| boundary.condition).chain([Condition::Extrapolate]);
        let quarter_chord = |[low, high]: [DVec3; 2]| low + (high - low) * DVec3::new(0.25, 0.5, 0.5);
        Self {
            conditions: conditions.map(|condition| scales.boundary(condition, &grid.frame)).collect(),
            walls: grid
                .boundaries
                .iter()
                .map(|boundary| boundary.condition.is_wall().then_some(boundary.in_forces))
                .collect(),
            motions: grid.motions.clone(),
            area: reference.area,
            length: reference.length,
            moment_centre: DVec3::from(grid.frame.to_solver(reference.moment_center)) / scales.length,
            vortex: problem.numerics.point_vortex.then(|| quarter_chord(body(grid)) / scales.length),
            trip: turbulence.trip.map(|upper| Trip {
                x: [upper, turbulence.trip_lower.unwrap_or(upper)],
                slope: turbulence.trip_sweep.unwrap_or(0.0).to_radians().tan(),
                up: DVec3::AXES[grid.frame.up],
            }),
            initial: problem.initial.clone().map(|flow| Initial { flow, axes: grid.frame.axes }),
            schedule: Schedule::new(problem, &grid.frame),
            residual_drop: limits.residual_drop,
            max_iterations: limits.max_iterations(problem.time.is_some()),
            scales,
        }
    }

    pub fn has_mass_flow(&self) -> bool {
        self.conditions.iter().any(|outer| outer.mass_flow.is_some())
    }
}
