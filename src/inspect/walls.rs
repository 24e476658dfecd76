//! The walls' size against the reference area, and their first cells against the boundary layer.

use glam::DVec3;
use serde::Serialize;

use super::text::Short;
use super::topology::by_boundary;
use super::{Peak, Worst};
use crate::case::{Condition, Model, Problem, Setup};
use crate::grid::{Grid, Patch, Point};

/// The reference areas, over a projected one, that raise no doubt. A fuselage and a tail add to a wing's projection;
/// a factor of two either way is a half model taken for a whole one, or the reverse.
const PLAUSIBLE: std::ops::RangeInclusive<f64> = 0.52..=1.6;
/// A body that is this much smaller from two sides than from the third is a wing or a plate.
const FLAT: f64 = 0.3;
/// A wall is too coarse if its y+ is above this on more than a share of its area.
const COARSE: f64 = 3.0;
const COARSE_SHARE: f64 = 0.1;

/// Each face of some patches: its block, its cell, its area vector, and the height of the cell's centre above it.
fn faces(grid: &Grid, patches: &[&Patch]) -> impl Iterator<Item = (usize, [usize; 3], DVec3, f64)> {
    patches.iter().flat_map(move |patch| {
        patch.indices().map(move |index| {
            let cell = grid.blocks[patch.block].outer_cell(patch.face, index);
            let (area, span) = (DVec3::from(cell.area(patch.face)), DVec3::from(cell.span(patch.face.axis)));
            let along = area.dot(span);
            let into_flow = if (along > 0.0) == patch.face.high { -area } else { area };
            (patch.block, index, into_flow, 0.5 * along.abs() / area.length())
        })
    })
}

/// In grid units, and per unit span in 2-D.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Areas {
    pub reference: f64,
    /// Of the walls in the forces, seen along x, y and z: the larger of the sums that face towards and away.
    pub projected: Point,
}

impl Areas {
    pub(super) fn of(Setup { grid, problem, .. }: &Setup) -> Self {
        let walls = grid.boundaries.iter().zip(by_boundary(grid));
        let counted = walls.filter(|(boundary, _)| boundary.condition.is_wall() && boundary.in_forces);
        let patches: Vec<_> = counted.flat_map(|(_, patches)| patches).collect();
        let (towards, away) = faces(grid, &patches).fold((DVec3::ZERO, DVec3::ZERO), |(towards, away), face| {
            (towards + face.2.max(DVec3::ZERO), away - face.2.min(DVec3::ZERO))
        });
        Self { reference: problem.reference.area, projected: grid.frame.to_file(towards.max(away).into()) }
    }

    /// The largest projection is a wing's reference area. Any of them may be a bluff or a round body's.
    pub(super) fn warning(&self) -> Option<String> {
        let mut sorted = self.projected;
        sorted.sort_by(f64::total_cmp);
        let largest = sorted[2];
        let candidates = &sorted[if sorted[1] < FLAT * largest { 2 } else { 0 }..];
        let is_plausible = largest == 0.0 || candidates.iter().any(|area| PLAUSIBLE.contains(&(self.reference / area)));
        (!is_plausible).then(|| {
            format!(
                "the reference area, {}, is {} times the walls' projected area, {}: it should be in grid units, of \
                 the part that is meshed (half, for a half model), and per unit span in 2-D",
                Short(self.reference),
                Short(self.reference / largest),
                Short(largest)
            )
        })
    }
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
        for (block, cell, area, height) in faces(grid, patches) {
            let (area, yplus) = (area.length(), height * per_height);
            whole += area;
            sum += area * yplus;
            coarse += if yplus > COARSE { area } else { 0.0 };
            peak.see(yplus, block, cell);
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
    let walls = grid.boundaries.iter().zip(by_boundary(grid));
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
