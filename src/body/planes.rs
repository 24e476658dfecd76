//! The mirror planes among the faces of a symmetry boundary.

use glam::DVec3;

use crate::grid::{Grid, Patch};

/// The sine of an angle that is no more than the rounding of a grid file.
pub const GRAZING: f64 = 1e-4;
/// Mirror planes meet at a right angle or a sharper one. This is the cosine between their normals, with a margin.
const CORNER: f64 = 0.01;

pub fn normal(grid: &Grid, patch: &Patch) -> DVec3 {
    grid.outward_area(patch).normalize_or_zero()
}

/// A patch, cut along the grid lines at which it turns from one mirror plane into another.
pub fn planes(grid: &Grid, patch: &Patch) -> Vec<Patch> {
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
