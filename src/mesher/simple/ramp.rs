//! A wedge, or an expansion corner, in supersonic flow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::wall_slope;
use crate::grid::Block;
use crate::mesher::generator::{Context, Generator};
use crate::mesher::limits::{counts, within};
use crate::mesher::mesh::{WALL, boundary, part_of_side, side};
use crate::mesher::spacing::share;
use crate::mesher::stretch::{from_wall, sample};
use crate::mesher::{Mesh, MeshError};
use crate::model::{Condition, Reference};

/// A straight wall from the origin to x = 1, behind a level floor that is about a third as long.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Ramp {
    /// The angle in degrees by which the wall turns into the stream; negative for an expansion.
    pub angle: f64,
    /// The height of the grid above the floor and the wall.
    pub height: f64,
    /// Cells along the stream, and from the wall.
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The height of the first cell; by default it follows the Reynolds number.
    pub wall_spacing: Option<f64>,
}

impl Default for Ramp {
    fn default() -> Self {
        Self { angle: 10.0, height: 1.0, cells: vec![128, 96], wall_spacing: None }
    }
}

impl Generator for Ramp {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, self.wall_spacing.as_mut())
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Reference { area: 1.0, length: 1.0, moment_center: [0.0; 3] })
    }

    fn build(&self, context: &Context) -> Result<Mesh, MeshError> {
        let [along, layers] = counts("ramp.cells", &self.cells, [4, 2])?;
        let incline = within("ramp.angle", self.angle, -60.0..=60.0)?.to_radians().tan();
        let height = within("ramp.height", self.height, 0.01..=100.0)?;
        let slope = wall_slope("ramp.wall_spacing", self.wall_spacing, layers, context)?;
        let (corner, rise) = (share(along, 0.25), sample(layers, from_wall(slope / height)));
        let block = Block::from_fn([along + 1, layers + 1, 1], |[i, j, _]| {
            let x = (i as f64 - corner as f64) / (along - corner) as f64;
            [x, incline * x.max(0.0) + height * rise[j], 0.0]
        });
        let boundaries = vec![
            boundary("inflow", Condition::SupersonicInflow, [side(0, 0, false)]),
            boundary("outflow", Condition::SupersonicOutflow, [side(0, 0, true)]),
            boundary("ramp", WALL, [part_of_side(1, false, corner..=along)]),
            boundary("floor", Condition::Symmetry, [part_of_side(1, false, 0..=corner)]),
            boundary("top", Condition::Farfield, [side(0, 1, true)]),
        ];
        Ok(Mesh { blocks: vec![block], boundaries, reference: self.reference()?, up: None })
    }
}
