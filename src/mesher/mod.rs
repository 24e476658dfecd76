//! Generated grids: a C-grid round an airfoil.
//!
//! The section and its wake are divided into cells (`outline`), grid lines are marched out from them (`march`), and
//! nodes are placed along the lines (`layers`).

mod error;
mod export;
mod layers;
mod march;
mod mesh;
mod naca;
mod outline;
mod recipe;
pub mod simple;
mod spacing;
mod stretch;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use glam::DVec2;
use ndarray::Array3;

use crate::case::{BoundaryEntry, Condition, Reference, Selector};
use crate::grid::{Face, Point};
pub use error::MeshError;
pub use export::{Export, ExportError};
use layers::Layers;
use march::Lines;
pub use mesh::Mesh;
use naca::Naca;
use outline::Outline;
pub use recipe::Recipe;

/// Cells round the airfoil and its wake, and from the wall to the far field, when none are asked for.
pub const DEFAULT_CELLS: [usize; 2] = [448, 128];
/// The usual distance of the far field, in chords.
pub const DEFAULT_FARFIELD: f64 = 500.0;

const CELL_LIMITS: [RangeInclusive<usize>; 2] = [32..=8192, 16..=2048];
const FARFIELD_LIMITS: RangeInclusive<f64> = 5.0..=10_000.0;
const REYNOLDS_LIMITS: RangeInclusive<f64> = 1.0..=1e10;

/// What to mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct AirfoilSpec {
    /// A NACA four-digit name such as `naca2412`, or `naca0012-tmr`.
    pub section: String,
    /// Cells along i and j; [`DEFAULT_CELLS`] if not given.
    pub cells: Option<[usize; 2]>,
    /// The distance of the far field, in chords.
    pub farfield: f64,
    /// The Reynolds number per chord, which sets the wall spacing; infinite for an Euler grid.
    pub unit_reynolds: f64,
}

/// A right-handed single-block C-grid round a section of unit chord whose leading edge is at the origin.
///
/// i runs from the lower outflow round the nose to the upper outflow, and j from the wall to the far field.
pub fn airfoil(spec: &AirfoilSpec) -> Result<Mesh, MeshError> {
    let section = Naca::parse(&spec.section)?;
    let cells = spec.cells.unwrap_or(DEFAULT_CELLS);
    check_limits(spec, cells)?;

    let outline = Outline::new(&section, cells[0], spec.farfield, spec.unit_reynolds.is_finite());
    let lines = Lines::march(&outline.nodes, spec.farfield);
    let first_height = layers::first_height(spec.unit_reynolds, section.nose_radius(), outline.square_height, cells[1]);
    let layers = Layers::new(first_height, spec.farfield, cells[1]);
    let mut nodes = Array3::from_shape_fn((1, cells[1] + 1, cells[0] + 1), |(_, j, i)| {
        lines.node(i, layers.height(j, outline.behind_edge(i))).extend(0.0).to_array()
    });
    if section.is_symmetric() {
        mirror_upper_half(&mut nodes);
    }
    if let Some([i, j]) = folded_cell(&nodes) {
        return Err(MeshError::Folded { section: spec.section.clone(), cells, cell: [i + 1, j + 1] });
    }
    Ok(Mesh {
        blocks: vec![nodes.into()],
        boundaries: boundaries([outline.wake_cells + 1, cells[0] + 1 - outline.wake_cells]),
        reference: Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] },
        up: None,
    })
}

fn check_limits(spec: &AirfoilSpec, cells: [usize; 2]) -> Result<(), MeshError> {
    if !CELL_LIMITS.iter().zip(cells).all(|(limits, count)| limits.contains(&count)) {
        return Err(MeshError::Cells(cells));
    }
    if !FARFIELD_LIMITS.contains(&spec.farfield) {
        return Err(MeshError::Farfield(spec.farfield));
    }
    if !REYNOLDS_LIMITS.contains(&spec.unit_reynolds) && spec.unit_reynolds != f64::INFINITY {
        return Err(MeshError::Reynolds(spec.unit_reynolds));
    }
    Ok(())
}

/// Removes the round-off by which the two halves of a symmetric grid differ.
fn mirror_upper_half(nodes: &mut Array3<Point>) {
    for mut row in nodes.rows_mut() {
        let last = row.len() - 1;
        for i in 0..=last / 2 {
            let [x, y, z] = row[last - i];
            // Unlike -y, 0 - y leaves the wake cut's zeros positive.
            row[i] = [x, if 2 * i == last { 0.0 } else { 0.0 - y }, z];
        }
    }
}

/// The first cell that is not convex and right-handed.
fn folded_cell(nodes: &Array3<Point>) -> Option<[usize; 2]> {
    let (_, nj, ni) = nodes.dim();
    ndarray::indices((nj - 1, ni - 1)).into_iter().map(|(j, i)| [i, j]).find(|&[i, j]| {
        let corners = [[i, j, 0], [i + 1, j, 0], [i + 1, j + 1, 0], [i, j + 1, 0]];
        let corners = corners.map(|[i, j, k]| DVec2::from_slice(&nodes[[k, j, i]]));
        let edge = |side: usize| corners[(side + 1) % 4] - corners[side % 4];
        !(0..4).all(|side| edge(side).perp_dot(edge(side + 1)) > 0.0)
    })
}

/// `wall` is the range of nodes on the airfoil, counted from 1.
fn boundaries(wall: [usize; 2]) -> Vec<BoundaryEntry> {
    let region = |axis, high, i| Selector::Region { block: 1, face: Face { axis, high }, nodes: [i, None, None] };
    let entry = |name: &str, condition, on| BoundaryEntry { name: Some(name.into()), condition, in_forces: true, on };
    let outer = vec![region(0, false, None), region(0, true, None), region(1, true, None)];
    vec![
        entry("airfoil", Condition::Wall { temperature_ratio: None }, vec![region(1, false, Some(wall))]),
        entry("farfield", Condition::Farfield, outer),
    ]
}
