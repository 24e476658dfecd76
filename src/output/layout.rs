//! A block's arrays, rearranged from the solver's axes and indices to the file's.

use std::borrow::Cow;

use ndarray::{Array3, ArrayView3};

use crate::grid::{Grid, Point};

/// The names of the velocity's components along the three axes.
pub(super) const VELOCITY: [&str; 3] = ["velocity_x", "velocity_y", "velocity_z"];

/// One block as the user's file has it. Arrays that are already in that order are borrowed.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    grid: &'a Grid,
    block: usize,
}

impl<'a> Layout<'a> {
    pub fn new(grid: &'a Grid, block: usize) -> Self {
        Self { grid, block }
    }

    /// Node counts along the file's i, j and k. A 2-D block has one node along its span.
    pub fn size(self) -> [usize; 3] {
        let size = self.grid.blocks[self.block].size();
        let [k, j, i] = self.array_axes().map(|axis| size[2 - axis]);
        [i, j, k]
    }

    /// Node counts from the slowest index to the fastest, without a 2-D block's span.
    pub fn node_shape(self) -> Vec<usize> {
        self.size().into_iter().rev().filter(|&nodes| nodes > 1).collect()
    }

    /// The same for cells.
    pub fn cell_shape(self) -> Vec<usize> {
        self.node_shape().into_iter().map(|nodes| nodes - 1).collect()
    }

    /// The nodes in the file's axes and order.
    pub fn nodes(self) -> std::io::Result<Vec<Point>> {
        let nodes = self.grid.blocks[self.block].read_all()?.mapv_into(|node| self.grid.frame.to_file(node));
        Ok(self.flatten(nodes.view()).into_owned())
    }

    /// Values indexed by the solver's `[k, j, i]`, with the file's i running fastest.
    pub fn flatten<T: Copy>(self, values: ArrayView3<'_, T>) -> Cow<'_, [T]> {
        let values = values.permuted_axes(self.array_axes());
        values.to_slice().map_or_else(|| values.iter().copied().collect(), Cow::Borrowed)
    }

    /// Undoes [`flatten`](Self::flatten) for cell values, if there is one for each cell.
    pub fn unflatten(self, values: Vec<f64>) -> Option<Array3<f64>> {
        let [i, j, k] = self.size().map(|nodes| (nodes - 1).max(1));
        let indices = self.grid.frame.indices[self.block];
        Some(Array3::from_shape_vec((k, j, i), values).ok()?.permuted_axes([2, 1, 0].map(|a| 2 - indices[a])))
    }

    /// For each axis of a `[k, j, i]` array in the file's order, the axis of the solver's array.
    fn array_axes(self) -> [usize; 3] {
        let mut axes = [0; 3];
        for (solver, file) in self.grid.frame.indices[self.block].into_iter().enumerate() {
            axes[2 - file] = 2 - solver;
        }
        axes
    }
}

/// An unknown's name in the file's axes: the second velocity of a 2-D grid in the x-z plane is `velocity_z`.
pub(super) fn file_name(grid: &Grid, unknown: &'static str) -> &'static str {
    VELOCITY.iter().position(|&name| name == unknown).map_or(unknown, |axis| VELOCITY[grid.frame.axes[axis]])
}
