//! C- and O-grids round an airfoil.
//!
//! The section and its wake are divided into cells (`wall`, `wake`, `outline`), grid lines are marched out from them
//! (`march`), and nodes are placed along the lines (`layers`, `plane`).

mod layers;
mod march;
mod outline;
mod plane;
mod wake;
mod wall;

use glam::DVec2;
use ndarray::Array2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{CELL_LIMITS, FARFIELD_LIMITS, REYNOLDS_LIMITS};
use super::mesh::{WALL, boundary, part_of_side, side};
use super::section::Section;
use super::{Mesh, MeshError};
use crate::grid::Block;
use crate::model::{BoundaryEntry, Condition, Reference};
use plane::{Plane, folded_cell};

pub(super) use layers::viscous_pitch;

/// Cells round the airfoil and its wake, and from the wall to the far field, when none are asked for.
pub const DEFAULT_CELLS: [usize; 2] = [448, 128];
/// The usual distance of the far field, in chords.
pub const DEFAULT_FARFIELD: f64 = 500.0;

/// How grid lines go round an airfoil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Topology {
    /// Round the nose, and down both sides of the wake.
    C,
    /// Round the whole section.
    O,
}

impl Topology {
    /// A C-grid for a sharp trailing edge, and an O-grid for a blunt or a round one.
    pub fn suiting(section: &Section) -> Self {
        let [lower, upper] = section.trailing_tangents();
        if section.trailing_edge_thickness() == 0.0 && lower.dot(upper) > 0.0 { Self::C } else { Self::O }
    }
}

/// What a grid is to resolve along the wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BoundaryLayer {
    /// The nose, the trailing edge and the wake, which serves an inviscid flow too.
    Turbulent,
    /// Transition or a laminar bubble, anywhere along the chord.
    Transitional,
}

impl BoundaryLayer {
    pub fn of(is_transitional: bool) -> Self {
        if is_transitional { Self::Transitional } else { Self::Turbulent }
    }

    /// Those of an airfoil's grid.
    pub fn default_cells(self) -> [usize; 2] {
        match self {
            Self::Turbulent => DEFAULT_CELLS,
            Self::Transitional => [512, 96],
        }
    }
}

/// How to mesh a section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AirfoilSpec {
    /// A C-grid or an O-grid.
    pub topology: Topology,
    /// Cells along i and j.
    pub cells: [usize; 2],
    /// The distance of the far field, in chords.
    pub farfield: f64,
    /// The Reynolds number per chord, which sets the wall spacing; infinite for an Euler grid.
    pub unit_reynolds: f64,
}

/// A right-handed grid round a section.
///
/// In the first block i runs from the lower outflow, or the trailing edge, round the nose, and j from the wall to the
/// far field. A C-grid round a blunt edge has a second block, behind the base.
pub fn airfoil(section: &Section, spec: &AirfoilSpec) -> Result<Mesh, MeshError> {
    airfoil_for(section, spec, BoundaryLayer::Turbulent)
}

pub(crate) fn airfoil_for(section: &Section, spec: &AirfoilSpec, layer: BoundaryLayer) -> Result<Mesh, MeshError> {
    let plane = plane(section, spec, layer)?;
    let block = |nodes: &Array2<DVec2>| {
        Block::from_fn([nodes.ncols(), nodes.nrows(), 1], |[i, j, _]| nodes[[j, i]].extend(0.0).to_array())
    };
    let blocks = [&plane.round].into_iter().chain(&plane.strip).map(block).collect();
    let quarter_chord = section.quarter_chord().extend(0.0);
    let reference = Reference { area: 1.0, length: 1.0, moment_center: quarter_chord.to_array() };
    Ok(Mesh { blocks, boundaries: boundaries(&plane), reference, up: None })
}

fn plane(section: &Section, spec: &AirfoilSpec, layer: BoundaryLayer) -> Result<Plane, MeshError> {
    let &AirfoilSpec { topology, cells, farfield, unit_reynolds } = spec;
    if !CELL_LIMITS.iter().zip(cells).all(|(limits, count)| limits.contains(&count)) {
        return Err(MeshError::Cells(cells));
    }
    if !FARFIELD_LIMITS.contains(&farfield) {
        return Err(MeshError::Farfield(farfield));
    }
    if !REYNOLDS_LIMITS.contains(&unit_reynolds) && unit_reynolds != f64::INFINITY {
        return Err(MeshError::Reynolds(unit_reynolds));
    }
    let plane = Plane::new(section, topology, cells, farfield, (unit_reynolds, layer));
    let folded = [&plane.round].into_iter().chain(&plane.strip).find_map(folded_cell);
    match folded {
        Some([i, j]) => Err(MeshError::Folded { section: section.name().into(), cells, cell: [i + 1, j + 1] }),
        None => Ok(plane),
    }
}

fn boundaries(plane: &Plane) -> Vec<BoundaryEntry> {
    let mut wall = vec![part_of_side(1, false, plane.wake_cells..=plane.round.ncols() - 1 - plane.wake_cells)];
    let mut outer = if plane.wake_cells > 0 { vec![side(0, 0, false), side(0, 0, true)] } else { Vec::new() };
    outer.push(side(0, 1, true));
    if plane.strip.is_some() {
        wall.push(side(1, 0, false));
        outer.push(side(1, 0, true));
    }
    vec![boundary("airfoil", WALL, wall), boundary("farfield", Condition::Farfield, outer)]
}
