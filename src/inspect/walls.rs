//! The walls' first cells against the boundary layer.

use glam::DVec3;
use serde::Serialize;

use super::{Peak, Worst};
use crate::case::Setup;
use crate::grid::{Grid, Patch};
use crate::model::{Condition, Model, Problem};

/// A wall is too coarse if its y+ is above this on more than a share of its area.
const COARSE: f64 = 3.0;
const COARSE_SHARE: f64 = 0.1;

/// A cell at a wall.
pub(super) struct WallCell {
    block: usize,
    index: [usize; 3],
    /// Of its face, whose area points into the flow.
    pub centre: DVec3,
    pub area: DVec3,
    /// Of its own centre above the face.
    height: f64,
}

pub(super) fn wall_cells(grid: &Grid, patches: &[&Patch]) -> impl Iterator<Item = WallCell> {
    patches.iter().flat_map(move |patch| {
        patch.indices().map(move |index| {
            let cell = grid.blocks[patch.block].outer_cell(patch.face, index);
            let (area, span) = (cell.face(patch.face).area(), cell.span(patch.face.axis));
            let (centre, along) = (cell.face(patch.face).centre(), area.dot(span));
            let area = if (along > 0.0) == patch.face.high { -area } else { area };
            WallCell { block: patch.block, index, centre, area, height: 0.5 * along.abs() / area.length() }
        })
    })
}

/// The estimated y+ of the first cells' centres on one wall.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct YPlus {
    /// Weighted by area.
    pub mean: f64,
    pub largest: Worst,
    /// The share of the area that is too coarse for a turbulence model.
    pub coarse_share: f64,
}

impl YPlus {
    pub(super) fn of(Setup { grid, problem, .. }: &Setup, condition: Condition, patches: &[&Patch]) -> Option<Self> {
        let (Condition::Wall { temperature_ratio } | Condition::MovingWall { temperature_ratio, .. }) = condition
        else {
            return None;
        };
        let per_height = (problem.flow.model != Model::Euler).then(|| wall_units(problem, temperature_ratio))?;
        let (mut whole, mut sum, mut coarse, mut peak) = (0.0, 0.0, 0.0, Peak::default());
        for WallCell { block, index, area, height, .. } in wall_cells(grid, patches) {
            let (area, yplus) = (area.length(), height * per_height);
            whole += area;
            sum += area * yplus;
            coarse += if yplus > COARSE { area } else { 0.0 };
            peak.see(yplus, block, index);
        }
        Some(Self { mean: sum / whole, largest: peak.worst(grid, f64::abs)?, coarse_share: coarse / whole })
    }
}

/// Wall units in a unit length, at the end of a flat plate as long as the reference length.
///
/// The friction is Blasius's or that of the one-seventh power law, with the gas at Eckert's reference temperature.
/// Temperatures, densities and viscosities are ratios to the free stream's.
fn wall_units(Problem { flow, gas, reference, .. }: &Problem, wall_temperature: Option<f64>) -> f64 {
    let (factor, power, recovery) = match flow.model {
        Model::Laminar => (0.664, 0.5, gas.prandtl.sqrt()),
        _ => (0.027, 1.0 / 7.0, gas.prandtl.cbrt()),
    };
    let heating = recovery * (gas.total_temperature_ratio(flow.mach) - 1.0);
    let wall = wall_temperature.unwrap_or(1.0 + heating);
    let film = 0.5 * (1.0 + wall) + 0.22 * heating;
    let viscosity = |ratio: f64| gas.viscosity_ratio(ratio * flow.temperature, flow.temperature);
    let reynolds = flow.unit_reynolds * reference.length / (film * viscosity(film));
    let friction = factor * reynolds.powf(-power) / film;
    flow.unit_reynolds * (0.5 * friction / wall).sqrt() / viscosity(wall)
}

/// The warning about the coarsest wall, if a turbulence model finds any too coarse.
pub(super) fn coarse_walls(setup: &Setup) -> Option<String> {
    let grid = &setup.grid;
    if !setup.problem.flow.model.is_turbulent() {
        return None;
    }
    let walls = grid.boundaries.iter().zip(grid.patches_by_boundary());
    let estimates = walls.filter_map(|(wall, patches)| Some((wall, YPlus::of(setup, wall.condition, &patches)?)));
    let coarse: Vec<_> = estimates.filter(|(_, yplus)| yplus.coarse_share > COARSE_SHARE).collect();
    let (wall, yplus) = coarse.iter().max_by(|a, b| a.1.mean.total_cmp(&b.1.mean))?;
    let others = if coarse.len() > 1 { format!(" (the worst of {} walls)", coarse.len()) } else { String::new() };
    Some(format!(
        "y+ on `{}`{others} is estimated at {:.1}, and up to {:.1}, but the turbulence model needs about 1: the \
         friction will be wrong. Refine the grid at the wall, or check `flow.reynolds_length`",
        wall.name, yplus.mean, yplus.largest.value
    ))
}
