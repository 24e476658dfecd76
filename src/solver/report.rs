//! Between the solver's arrays and the user's blocks.

use ndarray::{Array4, Axis};
use rayon::prelude::*;

use super::results::{Field, WorstCell};
use crate::partition::{Hierarchy, Level, Metrics};

/// Values for each cell of a level, one quantity after another, as arrays `[quantity, k, j, i]` on the user's blocks.
pub fn scatter(hierarchy: &Hierarchy, level: usize, values: &[f64]) -> Vec<Array4<f64>> {
    if level > 0 {
        let parents = hierarchy.aggregates(level - 1).expect("a coarser level has a finer");
        let quantities = values.chunks(parents.coarse_cells);
        let finer: Vec<f64> =
            quantities.flat_map(|values| parents.parents.iter().map(|&parent| values[parent as usize])).collect();
        return scatter(hierarchy, level - 1, &finer);
    }
    let level = &hierarchy.levels[0];
    let values = ndarray::aview1(values).into_shape_with_order((values.len() / level.cell_count(), level.cell_count()));
    let values = values.expect("every quantity covers the cells");
    let block = |block: usize| {
        let part = &level.parts[block];
        let own = values.slice_axis(Axis(1), (part.first_cell..part.first_cell + part.cell_count()).into());
        let own = own.to_shape((own.nrows(), part.cells[2], part.cells[1], part.cells[0])).expect("the sizes agree");
        let [i, j, k] = [0, 1, 2].map(|axis| 3 - level.part_axis(block, axis));
        own.view().permuted_axes([0, k, j, i]).as_standard_layout().into_owned()
    };
    (0..level.parts.len()).into_par_iter().map(block).collect()
}

/// The inverse of [`scatter`] on the user's grid. `None` if the field has other unknowns or blocks.
pub fn gather(level: &Level, field: &Field, unknowns: &[&str]) -> Option<Vec<f64>> {
    let shape = |[ni, nj, nk]: [usize; 3]| (unknowns.len(), nk, nj, ni);
    let fits = field.blocks.iter().map(Array4::dim).eq(level.grid.blocks.iter().map(|block| shape(block.cells())));
    let unknown =
        |v| level.map_cells(|cell| field.blocks[cell.block][[v, cell.index[2], cell.index[1], cell.index[0]]]);
    (fits && field.unknowns == unknowns).then(|| (0..unknowns.len()).flat_map(unknown).collect())
}

/// The first cell whose weighted residual is not finite, or else the one with the largest.
pub fn worst_cell(level: &Level, weighted_residual: &[f32]) -> WorstCell {
    let size = |value: f32| if value.is_nan() { f32::INFINITY } else { value.abs() };
    let worst = weighted_residual.iter().enumerate().min_by(|a, b| size(*b.1).total_cmp(&size(*a.1)));
    let index = worst.map_or(0, |(index, _)| index % level.cell_count());
    let cell = level.cell(index);
    WorstCell { block: cell.block, cell: cell.index, position: Metrics::new(level, 1.0).positions()[index] }
}

/// The lesser fall, in orders of magnitude, of two relative residuals. A residual of exactly zero counts as round-off.
pub fn orders(flow: f64, turbulence: f64) -> f64 {
    if flow.is_nan() || turbulence.is_nan() { f64::NAN } else { -flow.max(turbulence).max(f64::EPSILON).log10() }
}
