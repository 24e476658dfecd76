//! Symmetry faces that are no mirror planes, and so would converge to wrong forces.

use glam::DVec3;

use super::fault::{Fault, Place};
use crate::grid::{Grid, Patch};

/// The sine of an angle that is no more than the rounding of a grid file.
pub(super) const GRAZING: f64 = 1e-4;
/// Mirror planes meet at a right angle or a sharper one. This is the cosine between their normals, with a margin.
const CORNER: f64 = 0.01;
/// A node may leave its plane by these parts of the reference length, of its distance along the plane, and of its
/// coordinate across it. The last two allow for a file with six digits.
const OF_LENGTH: f64 = 1e-4;
const OF_DISTANCE: f64 = 2e-5;
const OF_COORDINATE: f64 = 1e-5;

pub(super) fn normal(grid: &Grid, patch: &Patch) -> DVec3 {
    DVec3::from(grid.outward_area(patch)).normalize_or_zero()
}

/// A patch, cut along the grid lines at which it turns from one mirror plane into another.
pub(super) fn planes(grid: &Grid, patch: &Patch) -> Vec<Patch> {
    let middle = patch.cells.clone().map(|cells| cells.start.midpoint(cells.end)).map(|cell| cell..cell + 1);
    let middle = Patch { cells: middle, ..patch.clone() };
    let mut pieces = vec![patch.clone()];
    for axis in patch.face.tangents() {
        let part = |patch: &Patch, from, to| {
            let mut part = patch.clone();
            part.cells[axis] = from..to;
            part
        };
        let facing = |cell| normal(grid, &part(&middle, cell, cell + 1));
        let (start, end) = (patch.cells[axis].start, patch.cells[axis].end);
        let corners = (start + 1..end).filter(|&cell| facing(cell - 1).dot(facing(cell)) < CORNER);
        let cuts: Vec<_> = [start].into_iter().chain(corners).chain([end]).collect();
        pieces = pieces.iter().flat_map(|piece| cuts.windows(2).map(|cut| part(piece, cut[0], cut[1]))).collect();
    }
    pieces
}

/// `place` names the patch, and `length` is the reference length.
pub(super) fn check_flat(grid: &Grid, plane: &Patch, place: &str, length: f64) -> Result<(), Fault> {
    let nodes = grid.patch_nodes(plane);
    let nodes = || nodes.iter().map(|&node| DVec3::from(node));
    // The node nearest the origin has been rounded least. A closed surface has no normal, and fails with any.
    let anchor = nodes().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
    let normal = normal(grid, plane).normalize_or(DVec3::X);
    let height = |node: DVec3| normal.dot(node - anchor).abs();
    let allowed = |node: DVec3| {
        OF_LENGTH * length + OF_DISTANCE * node.distance(anchor) + OF_COORDINATE * normal.abs().dot(node.abs())
    };
    let outside = nodes().filter(|&node| height(node) > allowed(node));
    let Some(worst) = outside.max_by(|&a, &b| height(a).total_cmp(&height(b))) else { return Ok(()) };
    let [x, y, z] = grid.frame.to_file(worst.into()).map(|coordinate| coordinate as f32);
    let message = format!(
        "the symmetry plane {place} is not flat: its node at ({x}, {y}, {z}) is {:.2e} off the plane",
        height(worst)
    );
    Err(Fault::new(Place::Whole, message)
        .help("a curved surface is a `wall` or a `slip_wall`; if only part of the face is one, give its range"))
}
