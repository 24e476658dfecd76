//! Values at the nodes of the volume: means of the cells that touch them, on both sides of an interface.

use std::array::from_fn;
use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;

use super::arrays::{Arrays, Fetch};
use crate::grid::{Grid, SharedNodes};
use crate::solver::Slab;

const NAMES: [&str; 8] =
    ["density", "velocity", "temperature", "mach", "cp", "eddy_viscosity", "vorticity", "q_criterion"];

/// The components of all the arrays, at one cell or node.
type Values = [f32; 12];

pub(super) struct Nodal<'a> {
    grid: &'a Grid,
    joins: &'a SharedNodes<'a>,
    /// Each array's place among those of the cells, and its components' among the [`Values`].
    pub arrays: Vec<(usize, Range<usize>)>,
    /// For each number of a joined node, its place among the sums over the cells round it, which have their counts.
    places: Vec<Option<u32>>,
    sums: Vec<(Values, f32)>,
}

/// The cells of one block that the next nodes touch, in the file's order.
#[derive(Default)]
pub(super) struct Window {
    first: usize,
    cells: VecDeque<Values>,
}

impl<'a> Nodal<'a> {
    pub fn new(grid: &'a Grid, joins: &'a SharedNodes, cell_arrays: &Arrays, fetch: Fetch) -> Self {
        let mut end = 0;
        let array = |name: &&str| {
            let (number, start) = (cell_arrays.position(name)?, end);
            end += Arrays::width(name);
            Some((number, start..end))
        };
        let arrays = NAMES.iter().filter_map(array).collect();
        let mut nodal = Self { grid, joins, arrays, places: vec![None; joins.count()], sums: Vec::new() };
        for patch in SharedNodes::patches(grid) {
            for piece in Slab::cover(patch.block, patch.cells.clone().map(|cells| cells.len())) {
                let in_block = |index: [usize; 3]| from_fn(|axis| patch.cells[axis].start + index[axis]);
                let cells: Vec<_> = piece.indices().map(in_block).collect();
                let values = nodal.pack(&cell_arrays.in_cells(patch.block, &cells, fetch));
                for (cell, values) in cells.into_iter().zip(values) {
                    patch.face.corners(cell, grid.dimensions).for_each(|node| nodal.add((patch.block, node), &values));
                }
            }
        }
        nodal
    }

    /// Takes the arrays of the block's next cells.
    pub fn push(&self, window: &mut Window, arrays: &[Vec<f64>]) {
        window.cells.extend(self.pack(arrays));
    }

    /// Each array at the next box of nodes, if the window has all their cells. The box is in the file's indices, in which
    /// the block has `size` nodes.
    pub fn take(
        &self,
        window: &mut Window,
        block: usize,
        size: [usize; 3],
        nodes: &[Range<usize>; 3],
    ) -> Option<Vec<Vec<f32>>> {
        let counts = size.map(|nodes| (nodes - 1).max(1));
        let cell = |node: [usize; 3], corner: usize| {
            let [i, j, k] = from_fn(|a| (node[a] + (corner >> a & 1)).saturating_sub(1).min(counts[a] - 1));
            (k * counts[1] + j) * counts[0] + i
        };
        if cell(from_fn(|a| nodes[a].end - 1), 7) >= window.first + window.cells.len() {
            return None;
        }
        let mean = |node: [usize; 3]| {
            let number = self.joins.number((block, self.grid.frame.indices[block].map(|axis| node[axis])));
            let (sum, count) = number.and_then(|number| self.places[number]).map_or_else(
                || {
                    (
                        (0..8).fold([0.0; _], |sum, corner| {
                            added(&sum, &window.cells[cell(node, corner) - window.first])
                        }),
                        8.0,
                    )
                },
                |place| self.sums[place as usize],
            );
            sum.map(|sum| sum / count)
        };
        let indices: Vec<_> = Slab { block, cells: nodes.clone() }.indices().collect();
        let means: Vec<Values> = indices.into_par_iter().with_min_len(1024).map(mean).collect();
        // Later nodes touch nothing before the layer under these: a plane in 3-D, and a row in 2-D.
        let slowest = (0..3).rfind(|&axis| size[axis] > 1).unwrap_or(0);
        let needed = cell(from_fn(|a| if a == slowest { nodes[a].start } else { 0 }), 0);
        window.cells.drain(..needed - std::mem::replace(&mut window.first, needed));
        let array = |(_, range): &(usize, Range<usize>)| {
            means.iter().flat_map(|values| &values[range.clone()]).copied().collect()
        };
        Some(self.arrays.par_iter().map(array).collect())
    }

    fn add(&mut self, node: crate::grid::Node, values: &Values) {
        let number = self.joins.number(node).expect("an interface lies on sides");
        let place = *self.places[number].get_or_insert(self.sums.len() as u32) as usize;
        self.sums.resize(self.sums.len().max(place + 1), Default::default());
        self.sums[place] = (added(&self.sums[place].0, values), self.sums[place].1 + 1.0);
    }

    fn pack(&self, arrays: &[Vec<f64>]) -> Vec<Values> {
        let cell = |cell: usize| {
            let mut values = Values::default();
            for (number, range) in &self.arrays {
                let given = &arrays[*number][cell * range.len()..];
                values[range.clone()].iter_mut().zip(given).for_each(|(value, &given)| *value = given as f32);
            }
            values
        };
        (0..arrays[0].len()).into_par_iter().with_min_len(4096).map(cell).collect()
    }
}

fn added(a: &Values, b: &Values) -> Values {
    from_fn(|n| a[n] + b[n])
}
