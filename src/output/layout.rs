//! A block's arrays, rearranged from the solver's axes and indices to the file's.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use ndarray::{ArrayView3, ArrayViewMut3};

use crate::grid::{Grid, Point};
use crate::solver::Slab;

/// The names of the velocity's components along the three axes.
pub(super) const VELOCITY: [&str; 3] = ["velocity_x", "velocity_y", "velocity_z"];

/// One block as the user's file has it. Arrays that are already in that order are borrowed.
#[derive(Clone, Copy)]
pub(crate) struct Layout<'a> {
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

    /// Covers the cells, in the file's order.
    pub fn slabs(self) -> impl Iterator<Item = Slab> + Send {
        self.cover(self.size().map(|nodes| (nodes - 1).max(1)))
    }

    /// The nodes in the file's axes and order, box by box.
    pub fn nodes(self) -> impl Iterator<Item = io::Result<Vec<Point>>> {
        self.cover(self.size()).map(move |slab| {
            let nodes = self.grid.blocks[self.block].read(slab.cells)?;
            Ok(self.flatten(nodes.view()).iter().map(|&node| self.grid.frame.to_file(node)).collect())
        })
    }

    /// Covers the nodes as [`nodes`](Self::nodes) does, with ranges along the axes of [`node_shape`](Self::node_shape).
    pub fn node_ranges(self) -> impl Iterator<Item = Vec<Range<usize>>> {
        self.cover(self.size()).map(move |slab| self.ranges(&slab))
    }

    /// A slab's ranges along the axes of [`cell_shape`](Self::cell_shape).
    pub fn ranges(self, slab: &Slab) -> Vec<Range<usize>> {
        let size = self.grid.blocks[self.block].size();
        let axes = self.array_axes().into_iter().map(|axis| 2 - axis);
        axes.filter(|&axis| size[axis] > 1).map(|axis| slab.cells[axis].clone()).collect()
    }

    /// Values indexed by the solver's `[k, j, i]`, with the file's i running fastest.
    pub fn flatten<T: Copy>(self, values: ArrayView3<'_, T>) -> Cow<'_, [T]> {
        let values = values.permuted_axes(self.array_axes());
        values.to_slice().map_or_else(|| values.iter().copied().collect(), Cow::Borrowed)
    }

    /// Undoes [`flatten`](Self::flatten).
    pub fn unflatten(self, flat: &[f64], values: ArrayViewMut3<f64>) {
        let mut values = values.permuted_axes(self.array_axes());
        let flat = ArrayView3::from_shape(values.dim(), flat).expect("there is a value for each cell");
        values.assign(&flat);
    }

    /// Boxes in the solver's indices that follow one another in the file, where the block has this size.
    fn cover(self, size: [usize; 3]) -> impl Iterator<Item = Slab> + Send {
        let indices = self.grid.frame.indices[self.block];
        Slab::cover(self.block, size).map(move |slab| Slab { cells: indices.map(|n| slab.cells[n].clone()), ..slab })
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

/// The slabs that cover a grid, in the order in which the files hold them.
pub fn slabs(grid: &Grid) -> impl Iterator<Item = Slab> + Send {
    (0..grid.blocks.len()).flat_map(|block| Layout::new(grid, block).slabs())
}

/// An unknown's name in the file's axes: the second velocity of a 2-D grid in the x-z plane is `velocity_z`.
pub(super) fn file_name<'a>(grid: &Grid, unknown: &'a str) -> &'a str {
    VELOCITY.iter().position(|&name| name == unknown).map_or(unknown, |axis| VELOCITY[grid.frame.axes[axis]])
}

/// The vector, such as `mean_velocity`, that a quantity is a component of, and the file's axis that it lies along.
pub(super) fn component<'a>(grid: &Grid, quantity: &'a str) -> Option<(&'a str, usize)> {
    let axis = ["_x", "_y", "_z"].iter().position(|ending| quantity.ends_with(ending))?;
    Some((quantity.rsplit_once('_')?.0, grid.frame.axes[axis]))
}
