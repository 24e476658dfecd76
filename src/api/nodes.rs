//! A grid's nodes as arrays, in the axes and the index order of the result files.

use std::io;

use ndarray::Array4;

use crate::grid::{Block, Grid};
use crate::output::Layout;

/// Each block's, indexed `[k, j, i, xyz]`.
pub fn read(grid: &Grid) -> io::Result<Vec<Array4<f64>>> {
    let of_block = |block| {
        let (layout, mut values) = (Layout::new(grid, block), Vec::new());
        layout.nodes().try_for_each(|part| part.map(|part| values.extend(part.into_flattened())))?;
        Ok(Array4::from_shape_vec(shape(layout), values).expect("every node has three coordinates"))
    };
    (0..grid.blocks.len()).map(of_block).collect()
}

/// The inverse, for arrays of the same shapes.
pub fn blocks(grid: &Grid, nodes: &[Array4<f64>]) -> Result<Vec<Block>, String> {
    if nodes.len() != grid.blocks.len() {
        return Err(format!("the grid has {} block(s), and {} were given", grid.blocks.len(), nodes.len()));
    }
    let block = |(number, nodes): (usize, &Array4<f64>)| {
        let (expected, indices) = (shape(Layout::new(grid, number)), grid.frame.indices[number]);
        if nodes.shape() != expected {
            return Err(format!("block {} has nodes of shape {expected:?}, not {:?}", number + 1, nodes.shape()));
        }
        Ok(Block::par_from_fn(grid.blocks[number].size(), |index| {
            let mut place = [0; 3];
            indices.into_iter().zip(index).for_each(|(axis, at)| place[2 - axis] = at);
            let [x, y, z] = grid.frame.to_solver([0, 1, 2].map(|axis| nodes[[place[0], place[1], place[2], axis]]));
            [x, y, if grid.dimensions == 3 { z } else { 0.0 }]
        }))
    };
    nodes.iter().enumerate().map(block).collect()
}

fn shape(layout: Layout) -> [usize; 4] {
    let [i, j, k] = layout.size();
    [k, j, i, 3]
}
