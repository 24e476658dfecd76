//! What lies beyond the sides of the blocks.

use std::array::from_fn;

use serde::Serialize;

use super::YPlus;
use crate::case::Setup;
use crate::grid::{CellMap, Face, Grid, Patch, PatchKind};
use crate::model::Condition;

/// A rectangle on the side of a block, as a case file would select it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Side {
    pub block: usize,
    pub face: String,
    /// The first and last node along each index that varies on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub i: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub j: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub k: Option<[usize; 2]>,
}

impl Side {
    /// From the cells at two opposite corners.
    fn new(grid: &Grid, block: usize, face: Face, corners: [[usize; 3]; 2]) -> Self {
        let ([a, b], indices) = (corners.map(|cell| grid.frame.file_cell(block, cell)), grid.frame.indices[block]);
        let face = grid.frame.file_face(block, face);
        let [i, j, k] = from_fn(|axis| {
            let varies = axis != face.axis && indices[..grid.dimensions].contains(&axis);
            varies.then(|| [a[axis].min(b[axis]), a[axis].max(b[axis]) + 1])
        });
        Self { block: block + 1, face: face.to_string(), i, j, k }
    }

    fn of(grid: &Grid, patch: &Patch) -> Self {
        Self::new(grid, patch.block, patch.face, corners(patch))
    }
}

fn corners(patch: &Patch) -> [[usize; 3]; 2] {
    [patch.cells.clone().map(|cells| cells.start), patch.cells.clone().map(|cells| cells.end - 1)]
}

/// The neighbour's cell that faces one of a patch's.
pub(super) fn across(patch: &Patch, map: &CellMap, cell: [usize; 3]) -> [usize; 3] {
    map.apply(patch.face.beyond(cell)).map(isize::cast_unsigned)
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Interface {
    pub sides: [Side; 2],
    pub periodic: bool,
}

/// Each interface once, though it has a patch on either side.
pub(super) fn interfaces(grid: &Grid) -> Vec<Interface> {
    let interface = |patch: &Patch| {
        let PatchKind::Interface(map) = patch.beyond else { return None };
        let facing = corners(patch).map(|cell| across(patch, &map, cell));
        let sides = [Side::of(grid, patch), Side::new(grid, map.block, map.meets(patch.face), facing)];
        (sides[0] <= sides[1]).then_some(Interface { sides, periodic: map.motion != 0 })
    };
    grid.patches.iter().filter_map(interface).collect()
}

pub(super) fn collapsed(grid: &Grid) -> Vec<Side> {
    grid.patches
        .iter()
        .filter(|patch| patch.beyond == PatchKind::Collapsed)
        .map(|patch| Side::of(grid, patch))
        .collect()
}

#[derive(Clone, Debug, Serialize)]
pub struct BoundaryFacts {
    pub name: String,
    #[serde(flatten)]
    pub condition: Condition,
    /// Whether it is a wall that counts towards the total forces.
    pub in_forces: bool,
    /// The number of cell faces.
    pub faces: usize,
    pub on: Vec<Side>,
    /// For a wall with no slip.
    pub yplus: Option<YPlus>,
}

pub(super) fn boundaries(setup: &Setup) -> Vec<BoundaryFacts> {
    let grid = &setup.grid;
    let facts = grid.boundaries.iter().zip(grid.patches_by_boundary()).map(|(boundary, patches)| {
        let mut condition = boundary.condition.in_stream(&setup.problem.gas, setup.problem.flow.mach);
        if let Condition::Inflow { direction: Some(direction), .. } = &mut condition {
            *direction = grid.frame.to_file(*direction);
        }
        BoundaryFacts {
            name: boundary.name.clone(),
            condition,
            in_forces: boundary.in_forces && condition.is_wall(),
            faces: patches.iter().map(|patch| patch.cells.iter().map(|cells| cells.len()).product::<usize>()).sum(),
            on: patches.iter().map(|patch| Side::of(grid, patch)).collect(),
            yplus: YPlus::of(setup, condition, &patches),
        }
    });
    facts.collect()
}
