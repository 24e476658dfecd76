//! What a run reports, by the user's blocks and in the solver's axes.

use std::iter::Sum;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::grid::{Face, Point};

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The residual has fallen as far as was asked, and the forces have settled.
    Converged,
    /// A run in time has reached its end.
    Finished,
    /// It has taken `solver.max_iterations`.
    IterationLimit,
    /// It has taken `solver.max_seconds`.
    TimeLimit,
    /// A signal or the caller has ended it.
    Interrupted,
    /// The residual has stopped falling.
    Stalled,
    /// A target lift lies beyond the first peak of the lift curve.
    BeyondStall,
    /// The residual has blown up. The forces mean nothing.
    Diverged,
}

impl Status {
    /// Whether more steps could change it.
    pub(crate) fn can_continue(self) -> bool {
        matches!(self, Self::IterationLimit | Self::TimeLimit | Self::Interrupted)
    }

    /// As the result files have it.
    pub fn word(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

/// Force and moment coefficients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(not(feature = "internals"), non_exhaustive)]
pub struct Coefficients {
    /// Lift.
    pub cl: f64,
    /// Drag.
    pub cd: f64,
    /// The part of the drag that is due to pressure.
    pub cd_pressure: f64,
    /// The part that is due to friction.
    pub cd_viscous: f64,
    /// Nose-up positive.
    pub cm: f64,
}

/// The integrals over some walls, in the solver's axes and the grid's units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WallIntegrals {
    /// Each a force and its moment, over the dynamic pressure.
    pub pressure: [DVec3; 2],
    pub friction: [DVec3; 2],
    /// Into the walls, over the dynamic pressure times the free stream's speed.
    pub heat: f64,
}

impl Sum for WallIntegrals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let add = |a: [DVec3; 2], b: [DVec3; 2]| [a[0] + b[0], a[1] + b[1]];
        parts.fold(Self::default(), |a, b| Self {
            pressure: add(a.pressure, b.pressure),
            friction: add(a.friction, b.friction),
            heat: a.heat + b.heat,
        })
    }
}

/// The end of the rising part of a lift curve; for a target below the curve's origin, of its falling part.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LiftPeak {
    /// In degrees.
    pub alpha: f64,
    /// The lift coefficient there.
    pub cl: f64,
    /// Whether a steady flow with less lift was found just beyond. Otherwise no steady flow was.
    pub lift_falls: bool,
}

/// The kind of step that an iteration took.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// A damped step of the preconditioner alone.
    DefectCorrection,
    /// A step of the Newton-Krylov method.
    Newton,
    /// A whole step in time.
    Time,
}

/// The state of a run after one step. Numbers that its kind of step does not have are NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(not(feature = "internals"), non_exhaustive)]
pub struct Iteration {
    /// Counted from 1, over all grids of the sequence.
    pub iteration: usize,
    /// 0 on the user's grid, 1 on the next coarser, and so on.
    pub level: usize,
    /// The kind of step.
    pub stage: Stage,
    /// The norm of the flow equations' residual, over that of the free stream on the same grid; in dual time
    /// stepping, over that at the step's start.
    pub residual: f64,
    /// The same for the turbulence equation, if there is one.
    pub turbulence_residual: Option<f64>,
    /// That of the pseudo-time step, or of an explicit step in time.
    pub cfl: f64,
    /// Applications of the preconditioner on the user's grid so far.
    pub linear_iterations: usize,
    /// Of the whole body, after the step.
    pub coefficients: Coefficients,
    /// The angle of attack in degrees, if the run is finding it.
    pub alpha: Option<f64>,
    /// In a run in time.
    pub time_step: Option<TimeStepInfo>,
}

/// What a step in time adds to an [`Iteration`]. The free stream moves one grid unit in a unit of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimeStepInfo {
    /// At the step's end.
    pub time: f64,
    /// Its length.
    pub step: f64,
    /// Whether the case asks for the flow to be written now.
    pub is_frame: bool,
    /// Means over the volume: of density, over the free stream's; and of total and kinetic energy, over that density
    /// times the free stream's squared speed.
    pub mass: f64,
    /// Internal and kinetic.
    pub energy: f64,
    /// Kinetic alone.
    pub kinetic_energy: f64,
    /// For each of the case's probes, the [unknowns](super::Quantities::unknowns) of the nearest cell.
    pub probes: Vec<Vec<f64>>,
}

/// The loads on one cell face of a wall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(not(feature = "internals"), non_exhaustive)]
pub struct WallFace {
    /// An index into [`Grid::boundaries`](crate::grid::Grid::boundaries).
    pub boundary: usize,
    /// The block, the cell in it and the cell's side, counted from 0.
    pub block: usize,
    /// The cell's indices.
    pub cell: [usize; 3],
    /// The cell's side.
    pub face: Face,
    /// Of the face.
    pub center: Point,
    /// Points out of the wall into the fluid; the force coefficient is the sum of `cf |area| - cp area` over the
    /// reference area.
    pub area: Point,
    /// The pressure coefficient.
    pub cp: f64,
    /// The skin-friction coefficient, as a vector.
    pub cf: Point,
    /// Of the first cell's centre.
    pub yplus: f64,
    /// Into the wall, over the dynamic pressure times the free stream's speed.
    pub heat_flux: f64,
}

/// Where the residual is largest, or first not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorstCell {
    /// Counted from 0, on the user's grid.
    pub block: usize,
    pub cell: [usize; 3],
    pub position: Point,
}

/// A finished run, but for its volume.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    /// Over the walls that count towards the forces.
    pub coefficients: Coefficients,
    /// For each wall among the grid's boundaries, its index, its own coefficients and its integrals.
    pub boundaries: Vec<(usize, Coefficients, WallIntegrals)>,
    /// For each boundary that the flow can cross, its index and the mass that leaves through it: as the area through
    /// which the free stream would carry as much.
    pub mass_flows: Vec<(usize, f64)>,
    /// The angle of attack in degrees.
    pub alpha: f64,
    /// Given when a target lift is beyond the stall.
    pub lift_peak: Option<LiftPeak>,
    /// The share of the walls' area with reversed flow.
    pub separated_fraction: f64,
    /// Whether it started from the solves before it.
    pub is_warm: bool,
    pub iterations: usize,
    pub linear_iterations: usize,
    /// Orders of magnitude below the free stream's residual: the lesser of the flow's and the turbulence model's.
    pub residual_drop: f64,
    /// Given when the run stalled or diverged.
    pub worst_cell: Option<WorstCell>,
    pub surface: Vec<WallFace>,
}
