//! Symmetry faces that are no mirror planes, and so would converge to wrong forces.

use glam::DVec3;

use crate::body::normal;
use crate::case::fault::{Fault, Place};
use crate::grid::{Grid, Patch};

/// A node may leave its plane by these parts of the reference length, of its distance along the plane, and of its
/// coordinate across it. The last two allow for a file with six digits.
const OF_LENGTH: f64 = 1e-4;
const OF_DISTANCE: f64 = 2e-5;
const OF_COORDINATE: f64 = 1e-5;

/// `place` names the patch, and `length` is the reference length.
pub(in crate::case) fn check_flat(grid: &Grid, plane: &Patch, place: &str, length: f64) -> Result<(), Fault> {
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
