//! What kind of body the walls in the forces make, and their size against the reference area.

use glam::DVec3;
use serde::Serialize;

use super::text::Short;
use super::walls::{WallCell, wall_cells};
use crate::body::Symmetry;
use crate::case::Setup;
use crate::grid::{Boundary, Grid, Patch, PatchKind, Point};
use crate::model::Condition;

/// The reference areas, over a projected one, that raise no doubt. A fuselage and a tail add to a wing's projection;
/// a factor of two either way is a half model taken for a whole one, or the reverse.
const PLAUSIBLE: std::ops::RangeInclusive<f64> = 0.52..=1.6;
/// A body that is this much smaller from two sides than from the third is a wing or a plate.
const FLAT: f64 = 0.3;
/// A body is bluff if its frontal area is this share of its largest projection.
const BLUFF: f64 = 0.6;
/// The sum of the walls' area vectors, over their area: of a closed body, and the most of walls that face each other.
const CLOSED: f64 = 1e-3;
const FACING: f64 = 0.8;

/// In grid units, and per unit span in 2-D.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Areas {
    pub reference: f64,
    /// Of the walls in the forces, seen along x, y and z: the larger of the sums that face towards and away.
    pub projected: Point,
}

pub(super) struct Shape {
    pub areas: Areas,
    pub symmetry: Symmetry,
    pub is_closed: bool,
    pub is_bluff: bool,
    /// Whether the walls enclose the flow, or lead it in or out.
    pub is_duct: bool,
}

impl Shape {
    pub fn of(Setup { grid, problem, .. }: &Setup) -> Self {
        let patches = Vec::from_iter(grid.patches_of(Boundary::is_counted));
        let ([mut towards, mut away, mut first_moment], [mut wetted, mut volume]) = ([DVec3::ZERO; 3], [0.0; 2]);
        for WallCell { centre, area, .. } in wall_cells(grid, &patches) {
            (towards, away) = (towards + area.max(DVec3::ZERO), away - area.min(DVec3::ZERO));
            (wetted, first_moment) = (wetted + area.length(), first_moment + centre * area.length());
            volume += centre.dot(area);
        }
        let (projected, net) = (towards.max(away), towards - away);
        // By Gauss's theorem, what walls enclose has a negative volume if the flow is inside.
        let volume = volume - net.dot(first_moment) / wetted;
        let size = grid.bounds_of(Boundary::is_counted).map_or(0.0, |[low, high]| low.distance(high));
        let encloses_flow = net.length() < FACING * wetted && volume < -1e-6 * wetted * size;
        let has_far_field = grid.boundaries.iter().any(|boundary| boundary.condition == Condition::Farfield);
        let ports = grid.patches_of(|boundary| {
            matches!(boundary.condition, Condition::Inflow { .. }) || (boundary.condition.is_open() && !has_far_field)
        });
        let periodic =
            grid.patches.iter().filter(|patch| matches!(patch.beyond, PatchKind::Interface(map) if map.motion > 0));
        let mut ends = ports.chain(periodic.filter(|_| !has_far_field));
        Self {
            areas: Areas { reference: problem.reference.area, projected: grid.frame.to_file(projected.into()) },
            symmetry: Symmetry::of(grid, problem),
            is_closed: net.length() < CLOSED * wetted && !encloses_flow,
            is_bluff: projected.x > BLUFF * projected.max_element(),
            is_duct: encloses_flow || ends.any(|end| patches.iter().any(|wall| meet(grid, end, wall))),
        }
    }

    /// The largest projection is a wing's reference area. Any of them may be a bluff or a round body's. A duct has none
    /// that is usual, and a sector's projections say little: its area is doubted only if it looks like the whole body's.
    pub fn area_warning(&self) -> Option<String> {
        let Areas { reference, projected } = self.areas;
        let mut sorted = projected;
        sorted.sort_by(f64::total_cmp);
        let (largest, fits) = (sorted[2], |area: &f64| PLAUSIBLE.contains(&(reference / area)));
        let candidates = &sorted[if sorted[1] < FLAT * largest { 2 } else { 0 }..];
        if self.is_duct || largest == 0.0 || candidates.iter().any(fits) {
            None
        } else if self.symmetry.axis().is_some() {
            let copies = self.symmetry.copies();
            (!fits(&projected[0]) && (reference / (copies * projected[0]) - 1.0).abs() < 0.1).then(|| {
                format!(
                    "the reference area, {}, is the whole body's frontal area, but it should be that of the sector \
                     that is meshed: write `reference.area = {}`",
                    Short(reference),
                    Short(reference / copies)
                )
            })
        } else {
            Some(format!(
                "the reference area, {}, is {} times the walls' projected area, {}: it should be in grid units, of \
                 the part that is meshed (half, for a half model), and per unit span in 2-D",
                Short(reference),
                Short(reference / largest),
                Short(largest)
            ))
        }
    }
}

/// Whether two patches lie on different sides of one cell.
fn meet(grid: &Grid, a: &Patch, b: &Patch) -> bool {
    let overlaps = |axis: usize| a.cells[axis].start < b.cells[axis].end && b.cells[axis].start < a.cells[axis].end;
    a.block == b.block && (0..grid.dimensions).all(overlaps)
}
