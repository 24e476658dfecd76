//! The nodes of a solver's walls, and the grid that follows them.

use std::sync::Arc;

use glam::DVec3;
use ndarray::{Array2, ArrayView2};

use super::error::RunError;
use super::solver::Solver;
use crate::deformation::Deformation;
use crate::runtime::RuntimeError;

impl Solver {
    /// The nodes of all walls, each once, indexed `[node, xyz]` in the axes of the result files.
    pub fn surface(&mut self) -> Result<Array2<f64>, RunError> {
        let deformation = self.context.clone().run(|| self.deformation())?;
        let present =
            deformation.walls.nodes.iter().map(|node| self.setup.grid.blocks[node.index.0].node(node.index.1).into());
        Ok(self.in_file_axes(&Vec::from_iter(present)))
    }

    /// Moves those, and deforms the grid to follow: always from the one that the solver began with, or was last
    /// [given](Self::set_nodes). A node in a symmetry plane stays in it. A move that folds a cell is refused, and changes
    /// nothing.
    pub fn set_surface(&mut self, surface: ArrayView2<f64>) -> Result<(), RunError> {
        self.context.clone().run(|| {
            let (shape, grid) = ([self.deformation()?.walls.nodes.len(), 3], &self.setup.grid);
            if surface.shape() != shape {
                return Err(self
                    .case
                    .refusal("grid", &format!("the surface has shape {shape:?}, not {:?}", surface.shape()))
                    .into());
            }
            let depth = DVec3::new(1.0, 1.0, f64::from(grid.dimensions == 3));
            let positions = surface
                .rows()
                .into_iter()
                .map(|row| DVec3::from(grid.frame.to_solver([row[0], row[1], row[2]])) * depth);
            self.move_walls(&Vec::from_iter(positions))
        })
    }

    /// The same in the solver's axes. Called inside the context, as the following are.
    pub(crate) fn move_walls(&mut self, positions: &[DVec3]) -> Result<(), RunError> {
        let blocks = self.deformation()?.blocks(positions);
        self.move_nodes(blocks)
    }

    pub(crate) fn deformation(&mut self) -> Result<Arc<Deformation>, RunError> {
        if let Some(obstacle) = Deformation::obstacle(&self.setup.grid) {
            return Err(self.case.refusal("grid", &format!("this grid cannot be deformed: {obstacle}")).into());
        }
        let kept = self.deformation.take().map_or_else(|| Deformation::new(&self.setup.grid).map(Arc::new), Ok);
        Ok(self.deformation.insert(kept.map_err(RuntimeError::from)?).clone())
    }

    pub(super) fn in_file_axes(&self, vectors: &[DVec3]) -> Array2<f64> {
        Vec::from_iter(vectors.iter().map(|&vector| self.setup.grid.frame.to_file(vector.into()))).into()
    }
}
