//! The free stream: where it points, and what follows from the case's numbers.

use glam::DVec3;
use serde::Serialize;

use crate::body::Symmetry;
use crate::case::{Air, Setup};
use crate::grid::Point;
use crate::model::Problem;

/// Unit vectors.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Directions {
    /// Of the flow and the drag.
    pub drag: Point,
    pub lift: Point,
    /// The axis of a nose-up moment.
    pub pitch: Point,
    pub moment_center: Point,
    /// How many of the meshed part make the whole body, whose loads the totals are.
    pub copies: f64,
}

impl Directions {
    pub(super) fn of(Setup { grid, problem, .. }: &Setup) -> Self {
        let [drag, lift] = problem.flow.wind_axes(grid.frame.up).map(|axis| grid.frame.to_file(axis));
        let pitch = DVec3::from(grid.frame.to_file(DVec3::AXES[grid.frame.up].into())).cross(DVec3::X).into();
        let copies = Symmetry::of(grid, problem).copies();
        Self { drag, lift, pitch, moment_center: problem.reference.moment_center, copies }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct FreeStream {
    pub mach: f64,
    pub alpha: f64,
    /// In kelvin.
    pub temperature: f64,
    /// Per unit grid length; none in an Euler run.
    pub unit_reynolds: Option<f64>,
    pub total_pressure_ratio: f64,
    pub total_temperature_ratio: f64,
    /// None for another gas, whose constant and viscosity the case does not give.
    pub air: Option<Air>,
}

impl FreeStream {
    pub(super) fn of(Setup { problem: Problem { flow, gas, .. }, settings, .. }: &Setup) -> Self {
        let unit_reynolds = Some(flow.unit_reynolds).filter(|reynolds| reynolds.is_finite());
        let total_temperature_ratio = gas.total_temperature_ratio(flow.mach);
        Self {
            mach: flow.mach,
            alpha: flow.alpha,
            temperature: flow.temperature,
            unit_reynolds,
            total_pressure_ratio: gas.total_pressure_ratio(flow.mach),
            total_temperature_ratio,
            air: Air::of(flow, settings),
        }
    }
}
