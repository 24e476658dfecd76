//! A solve's results, in memory.

use ndarray::{Array4, ArrayView3, ArrayView4, Axis};

use super::error::RunError;
use super::nodes;
use crate::case::Setup;
use crate::output::{Arrays, Layout, Summary};
use crate::runtime::{DistributedSolver, RuntimeError};
use crate::solver::{Outcome, Status, WallFace};

/// A case that has been solved. Its axes, indices and units are those of the result files, but blocks and cells are
/// counted from 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solved {
    /// How it ended, and its forces.
    pub summary: Summary,
    /// The names of the walls, by [`WallFace::boundary`].
    pub boundaries: Vec<String>,
    /// Every cell face of the walls.
    pub surface: Vec<WallFace>,
    names: Vec<String>,
    /// For each block: its nodes, and each named array; all indexed `[k, j, i, component]`.
    blocks: Vec<(Array4<f64>, Vec<Array4<f64>>)>,
}

impl Solved {
    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Those of the [scalars](Self::scalar) and the [vectors](Self::vector), such as `mach` and `velocity`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Indexed `[k, j, i, xyz]`.
    pub fn nodes(&self, block: usize) -> Option<ArrayView4<'_, f64>> {
        Some(self.blocks.get(block)?.0.view())
    }

    /// In the cells, indexed `[k, j, i]`.
    pub fn scalar(&self, name: &str, block: usize) -> Option<ArrayView3<'_, f64>> {
        Some(self.array(name, block, 1)?.index_axis_move(Axis(3), 0))
    }

    /// In the cells, indexed `[k, j, i, xyz]`.
    pub fn vector(&self, name: &str, block: usize) -> Option<ArrayView4<'_, f64>> {
        self.array(name, block, 3)
    }

    fn array(&self, name: &str, block: usize, width: usize) -> Option<ArrayView4<'_, f64>> {
        let array = &self.blocks.get(block)?.1[self.names().position(|own| own == name)?];
        (array.dim().3 == width).then(|| array.view())
    }
}

impl Solved {
    /// From a solver that has staged its volume.
    pub(super) fn gather(
        setup @ Setup { grid, problem, .. }: &Setup,
        summary: Summary,
        outcome: &Outcome,
        solver: &DistributedSolver,
    ) -> Result<Self, RunError> {
        let has_moments = problem.time.as_ref().zip(summary.time).is_some_and(|(table, time)| table.has_moments(time));
        let arrays = Arrays::new(setup, has_moments && outcome.status != Status::Diverged);
        let cells = (0..grid.blocks.len()).map(|block| cell_arrays(Layout::new(grid, block), &arrays, solver));
        let blocks = nodes::read(grid).map_err(RuntimeError::from)?.into_iter().zip(cells).collect();
        let in_file = |face: &WallFace| {
            let [center, area, cf] = [face.center, face.area, face.cf].map(|vector| grid.frame.to_file(vector));
            let (cell, side) =
                (grid.frame.file_cell(face.block, face.cell), grid.frame.file_face(face.block, face.face));
            WallFace { center, area, cf, cell: cell.map(|index| index - 1), face: side, ..*face }
        };
        let boundaries = grid.boundaries.iter().map(|boundary| boundary.name.clone()).collect();
        Ok(Self {
            summary,
            boundaries,
            surface: outcome.surface.iter().map(in_file).collect(),
            names: arrays.names,
            blocks,
        })
    }
}

fn cell_arrays(layout: Layout, arrays: &Arrays, solver: &DistributedSolver) -> Vec<Array4<f64>> {
    let ([i, j, k], mut cells) = (layout.size().map(|nodes| (nodes - 1).max(1)), vec![Vec::new(); arrays.names.len()]);
    for slab in layout.slabs() {
        let parts = arrays.in_slab(layout, &slab, &mut |slab| solver.fetch(slab));
        cells.iter_mut().zip(parts).for_each(|(all, part)| all.extend(part));
    }
    let shaped = |values: Vec<f64>| Array4::from_shape_vec([k, j, i, values.len() / (i * j * k)], values);
    cells.into_iter().map(|values| shaped(values).expect("every cell has its values")).collect()
}
