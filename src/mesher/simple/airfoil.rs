//! The airfoil mesher as a recipe's table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mesher::generator::{Context, Generator};
use crate::mesher::limits::counts;
use crate::mesher::section::{Section, SectionSpec};
use crate::mesher::{self, AirfoilSpec, Mesh, MeshError, Topology};
use crate::model::Reference;

/// A section of unit chord.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Airfoil {
    /// The section to mesh.
    pub section: SectionSpec,
    /// `"c"` or `"o"`; by default, the one that suits the trailing edge.
    pub topology: Option<Topology>,
    /// Cells round the section and its wake, and outward.
    #[serde(default = "default_cells")]
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The distance to the far field, in chords.
    #[serde(default = "default_farfield")]
    pub farfield: f64,
}

fn default_cells() -> Vec<usize> {
    mesher::DEFAULT_CELLS.into()
}

fn default_farfield() -> f64 {
    mesher::DEFAULT_FARFIELD
}

impl Generator for Airfoil {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, None)
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Reference { area: 1.0, length: 1.0, moment_center: [0.25, 0.0, 0.0] })
    }

    fn build(&self, context: &Context) -> Result<Mesh, MeshError> {
        let section = Section::load(&self.section, context.folder)?;
        let spec = AirfoilSpec {
            topology: self.topology.unwrap_or_else(|| Topology::suiting(&section)),
            cells: counts("airfoil.cells", &self.cells, [1, 1])?,
            farfield: self.farfield,
            unit_reynolds: context.unit_reynolds()?,
        };
        mesher::airfoil_for(&section, &spec, context.boundary_layer)
    }
}
