//! The extrusion of a 2-D grid into 3-D.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::{Condition, Reference};
use crate::grid::Block;
use crate::mesher::mesh::{boundary, side};
use crate::mesher::recipe::{counts, node_limit, positive, refusal, require};
use crate::mesher::{Mesh, MeshError};

/// Even cells from z = 0 to `width`, between the symmetry planes `zmin` and `zmax`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Span {
    /// The depth of the grid along z.
    pub width: f64,
    /// Cells along z.
    pub cells: usize,
}

impl Span {
    /// A grid one cell thick is solved in 2-D, where the area is per unit span.
    pub(in crate::mesher) fn reference(&self, planar: Reference) -> Reference {
        let ([x, y, _], width) = (planar.moment_center, if self.cells == 1 { 1.0 } else { self.width });
        Reference { area: planar.area * width, moment_center: [x, y, 0.5 * self.width], ..planar }
    }

    pub(in crate::mesher) fn extrude(&self, planar: &Mesh) -> Result<Mesh, MeshError> {
        require(planar.blocks.iter().all(|block| block.dimensions() == 2), "span", "needs a 2-D grid")?;
        let (width, [cells]) = (positive("span.width", self.width)?, counts("span.cells", &[self.cells], [1])?);
        let nodes: usize = planar.blocks.iter().map(|block| block.size().iter().product::<usize>()).sum();
        node_limit("span.cells", nodes * (cells + 1))?;

        let extruded = |plane: &Block| {
            let unread = |error| refusal("span", format!("cannot read back the 2-D grid: {error}"));
            let ([ni, nj, _], nodes) = (plane.size(), plane.read_all().map_err(unread)?);
            Ok(Block::from_fn([ni, nj, cells + 1], |[i, j, k]| {
                let [x, y, _] = nodes[[0, j, i]];
                [x, y, width * (k as f64 / cells as f64)]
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
