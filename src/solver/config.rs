//! What every rank knows of the problem.

use fulmar_kernels::{Marching, Transport};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::boundary::BoundaryCondition;
use super::clock::TimeControl;
use super::error::{Result, SolverError};
use super::exit;
use super::initial::Initial;
use super::results::Status;
use super::scales::{Scales, body};
use crate::body::{Symmetry, Trip};
use crate::exchange::Comm;
use crate::grid::{Grid, Point};
use crate::model::{Condition, Problem};

#[derive(Clone, Serialize, Deserialize)]
pub struct SolverConfig {
    pub scales: Scales,
    /// For each of the grid's boundaries, then for collapsed faces, and last for the faces of an [`exit`].
    pub conditions: Vec<BoundaryCondition>,
    /// For each boundary that is a wall, whether it counts towards the forces.
    pub walls: Vec<Option<bool>>,
    /// For each boundary, whether the flow can cross it.
    pub ports: Vec<bool>,
    /// The angle of attack in degrees, and the lift that it is to be changed for.
    pub alpha: f64,
    pub target_cl: Option<f64>,
    /// Whether the coarse grids of the sequence are kept, for further solves.
    pub keeps_grids: bool,
    /// As in a [`Grid`].
    pub motions: Vec<DAffine3>,
    /// The reference area and length, in the grid's units.
    pub area: f64,
    pub length: f64,
    /// In the solver's axes and units; likewise where the far field's vortex stands, if it has one.
    pub moment_centre: DVec3,
    pub vortex: Option<DVec3>,
    pub symmetry: Symmetry,
    pub trip: Option<Trip>,
    /// As [`Problem::bubble_fraction`].
    pub bubble_fraction: f64,
    pub initial: Option<Initial>,
    /// Of a run in time.
    pub time: Option<TimeControl>,
    pub residual_drop: f64,
    pub max_iterations: usize,
}

impl SolverConfig {
    pub fn new(grid: &Grid, problem: &Problem) -> Self {
        let (scales, Problem { reference, limits, .. }) = (Scales::new(grid, problem), problem);
        // The flow may carry on past a collapsed face, through which nothing passes.
        let unnamed = [Condition::SupersonicOutflow, Condition::Outflow { pressure_ratio: 1.0 }];
        let conditions =
            grid.boundaries.iter().map(|boundary| boundary.condition.in_stream(&problem.gas, problem.flow.mach));
        let exit = exit::direction(grid, problem);
        let quarter_chord = |[low, high]: [DVec3; 2]| low + (high - low) * DVec3::new(0.25, 0.5, 0.5);
        Self {
            conditions: conditions
                .chain(unnamed)
                .map(|condition| scales.boundary(condition, &grid.frame, exit))
                .collect(),
            walls: grid
                .boundaries
                .iter()
                .map(|boundary| boundary.condition.is_wall().then_some(boundary.in_forces))
                .collect(),
            ports: grid.boundaries.iter().map(|boundary| boundary.condition.is_open()).collect(),
            alpha: problem.flow.alpha,
            target_cl: problem.flow.target_cl,
            keeps_grids: false,
            motions: grid.motions.clone(),
            area: reference.area,
            length: reference.length,
            moment_centre: DVec3::from(grid.frame.to_solver(reference.moment_center)) / scales.length,
            vortex: problem.numerics.point_vortex.then(|| quarter_chord(body(grid)) / scales.length),
            symmetry: Symmetry::of(grid, problem),
            trip: Trip::of(grid, problem),
            bubble_fraction: problem.bubble_fraction(),
            initial: problem.initial.clone().map(|flow| Initial { flow, axes: grid.frame.axes }),
            time: TimeControl::new(problem, &grid.frame),
            residual_drop: limits.residual_drop,
            max_iterations: limits.max_iterations(problem.time.is_some()),
            scales,
        }
    }

    /// The same with the free stream turned.
    pub fn at_incidence(&self, alpha: f64) -> Self {
        let mut turned = self.clone();
        if alpha == self.alpha {
            return turned;
        }
        let (Scales { stream, lift, pitch, .. }, dimensions) = (self.scales, self.scales.equations.dimensions);
        let turn = DQuat::from_axis_angle(pitch, (self.alpha - alpha).to_radians());
        (turned.alpha, turned.scales.stream, turned.scales.lift) = (alpha, turn * stream, turn * lift);
        for condition in turned.conditions.iter_mut().filter(|condition| condition.follows_stream) {
            let velocity =
                DVec3::from(std::array::from_fn(|a| if a < dimensions { condition.given[1 + a] } else { 0.0 }));
            condition.given[1..=dimensions].copy_from_slice(&(turn * velocity).to_array()[..dimensions]);
        }
        turned
    }

    /// Whether what has been set up for this steady run serves another, of the same case in another free stream.
    pub fn can_become(&self, other: &Self) -> bool {
        let shape = |config: &Self| {
            let first_alike =
                |condition: &BoundaryCondition| config.conditions.iter().position(|earlier| earlier == condition);
            Vec::from_iter(
                config
                    .conditions
                    .iter()
                    .map(|condition| (condition.kind, condition.mass_flow, condition.exit, first_alike(condition))),
            )
        };
        self.time.is_none() && self.scales.equations == other.scales.equations && shape(self) == shape(other)
    }

    /// The limit, after so many steps. A solve that goes on from there has as many again.
    pub fn iteration_limit(&self, steps: usize) -> Option<Status> {
        (steps > 0 && steps.is_multiple_of(self.max_iterations)).then_some(Status::IterationLimit)
    }

    /// Lays the case's formulas, if it has any, over a state. If they describe no gas somewhere, all ranks fail alike.
    pub fn apply_formulas(&self, centres: &[Point], mut state: Vec<f64>, comm: Comm) -> Result<Vec<f64>> {
        let Some(initial) = &self.initial else { return Ok(state) };
        let points = comm.gather(&initial.write(&self.scales, centres, &mut state).unwrap_or([f64::NAN; 3]));
        points
            .as_chunks()
            .0
            .iter()
            .find(|point| !point[0].is_nan())
            .map_or(Ok(state), |&point| Err(SolverError::NoGas(point)))
    }

    pub fn is_implicit(&self) -> bool {
        self.scales.equations.scheme.marching != Marching::Explicit
    }

    pub fn has_mass_flow(&self) -> bool {
        self.conditions.iter().any(|condition| condition.mass_flow.is_some())
    }
}
