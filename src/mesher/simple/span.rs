//! The extrusion of a 2-D grid into 3-D, or its revolution.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grid::Block;
use crate::mesher::limits::{counts, node_limit, positive, refusal, require, within};
use crate::mesher::mesh::{boundary, side};
use crate::mesher::{Mesh, MeshError};
use crate::model::{Condition, Reference};

/// Even cells between the symmetry planes `zmin` and `zmax`. Give `width` or `degrees`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Span {
    /// The depth of the grid along z, from z = 0.
    pub width: Option<f64>,
    /// The angle through which the grid is turned about the x axis, half of it to each side of z = 0.
    pub degrees: Option<f64>,
    /// Cells from side to side.
    #[schemars(range(min = 1))]
    pub cells: usize,
}

impl Span {
    /// A grid one cell thick is solved in 2-D, where the area is per unit span. A wedge has its share of the area, so
    /// that its drag coefficient is the whole body's.
    pub(in crate::mesher) fn reference(&self, planar: Reference) -> Reference {
        let Some(width) = self.width else {
            return Reference { area: planar.area * self.degrees.unwrap_or(360.0) / 360.0, ..planar };
        };
        let [x, y, _] = planar.moment_center;
        let area = planar.area * if self.cells == 1 { 1.0 } else { width };
        Reference { area, moment_center: [x, y, 0.5 * width], ..planar }
    }

    pub(in crate::mesher) fn extrude(&self, planar: &Mesh) -> Result<Mesh, MeshError> {
        require(planar.blocks.iter().all(|block| block.dimensions() == 2), "span", "needs a 2-D grid")?;
        require(self.width.is_some() != self.degrees.is_some(), "span", "needs one of `width` and `degrees`")?;
        let [cells] = counts("span.cells", &[self.cells], [1])?;
        let nodes: usize = planar.blocks.iter().map(|block| block.size().iter().product::<usize>()).sum();
        node_limit("span.cells", nodes * (cells + 1))?;
        let width = self.width.map_or(Ok(0.0), |width| positive("span.width", width))?;
        let angle = self.degrees.map_or(Ok(0.0), |degrees| within("span.degrees", degrees, 0.1..=180.0))?.to_radians();
        let is_above_axis = planar.blocks.iter().all(|block| block.bounds()[0][1] >= 0.0);
        require(angle == 0.0 || is_above_axis, "span.degrees", "needs a grid with no node below y = 0")?;

        let extruded = |plane: &Block| {
            let unread = |error| refusal("span", format!("cannot read back the 2-D grid: {error}"));
            let ([ni, nj, _], nodes) = (plane.size(), plane.read_all().map_err(unread)?);
            Ok(Block::from_fn([ni, nj, cells + 1], |[i, j, k]| {
                let ([x, y, _], share) = (nodes[[0, j, i]], k as f64 / cells as f64);
                let (sin, cos) = (angle * (share - 0.5)).sin_cos();
                [x, y * cos, y * sin + width * share]
            }))
        };
        let mut boundaries = planar.boundaries.clone();
        for (name, high) in [("zmin", false), ("zmax", true)] {
            let sides = (0..planar.blocks.len()).map(|block| side(block, 2, high));
            boundaries.push(boundary(name, Condition::Symmetry, sides));
        }
        let blocks = planar.blocks.iter().map(extruded).collect::<Result<_, MeshError>>()?;
        Ok(Mesh { blocks, boundaries, reference: self.reference(planar.reference), up: Some(1) })
    }
}
