//! The walls as one mesh, whose faces share their nodes across interfaces.

use std::collections::HashMap;

use glam::DVec3;

use crate::grid::{Grid, SharedNodes};
use crate::solver::WallFace;

/// What is known on a wall: Cp, the components of Cf, y+ and the heat flux.
pub(super) type Values = [f64; 6];

/// In the solver's axes.
pub(crate) struct SurfaceMesh<'a> {
    pub(super) faces: &'a [WallFace],
    pub(super) points: Vec<DVec3>,
    /// At each point, the mean of the faces round it.
    pub(super) means: Vec<Values>,
    corners: Vec<usize>,
}

pub(super) fn values(&WallFace { cp, cf: [x, y, z], yplus, heat_flux, .. }: &WallFace) -> Values {
    [cp, x, y, z, yplus, heat_flux]
}

impl<'a> SurfaceMesh<'a> {
    pub fn new(grid: &Grid, joins: &SharedNodes, faces: &'a [WallFace]) -> Self {
        let (mut points, mut numbers, mut corners, mut sums) = (Vec::new(), HashMap::new(), Vec::new(), Vec::new());
        for face in faces {
            let start = corners.len();
            for node in face.face.corners(face.cell, grid.dimensions) {
                let point = *numbers.entry(joins.number((face.block, node))).or_insert_with(|| {
                    points.push(DVec3::from(grid.blocks[face.block].node(node)));
                    sums.push((Values::default(), 0.0));
                    points.len() - 1
                });
                sums[point] = (std::array::from_fn(|n| sums[point].0[n] + values(face)[n]), sums[point].1 + 1.0);
                corners.push(point);
            }
            if let [a, b, c, d] = corners[start..]
                && (points[c] - points[a]).cross(points[d] - points[b]).dot(face.area.into()) < 0.0
            {
                corners[start..].reverse();
            }
        }
        Self {
            faces,
            points,
            means: sums.into_iter().map(|(sum, count)| sum.map(|sum| sum / count)).collect(),
            corners,
        }
    }

    /// Each face with its points. A quadrilateral's run anticlockwise as seen from the fluid, whatever the block's
    /// handedness.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&'a WallFace, &[usize])> {
        self.faces.iter().zip(self.corners.chunks((self.corners.len() / self.faces.len().max(1)).max(1)))
    }
}

/// The least and the greatest; infinite, and the wrong way round, if there is no value.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values
        .into_iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
}
