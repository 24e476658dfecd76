//! What the tables of a recipe have in common.

use std::path::Path;

use super::limits::refusal;
use super::{BoundaryLayer, Mesh, MeshError};
use crate::model::Reference;

/// What every generator's table can do.
pub(super) trait Generator {
    /// The cell counts, and the wall spacing if the table fixes one for those counts.
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>);
    fn reference(&self) -> Result<Reference, MeshError>;
    fn build(&self, context: &Context) -> Result<Mesh, MeshError>;
}

/// What a generator needs besides its table.
pub(super) struct Context<'a> {
    /// Where the recipe's paths start.
    pub folder: &'a Path,
    pub unit_reynolds: Option<f64>,
    pub boundary_layer: BoundaryLayer,
}

impl Context<'_> {
    /// The Reynolds number per unit grid length; infinite for an Euler grid.
    pub fn unit_reynolds(&self) -> Result<f64, MeshError> {
        let problem = "is needed for the wall spacing: give it, or `inviscid = true`, above the recipe's first table";
        self.unit_reynolds.ok_or_else(|| refusal("reynolds", problem))
    }
}
