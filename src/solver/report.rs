//! Between the solver's fields, which hold one quantity after another, and arrays on a rank's blocks.

use ndarray::Axis;
use rayon::prelude::*;

use super::steady::Arrays;
use crate::partition::{Cell, Hierarchy, Level};

/// A level's values on the finest level, where each cell has its ancestor's.
pub fn scatter(hierarchy: &Hierarchy, level: usize, quantities: usize, values: &[f64]) -> Arrays {
    if level > 0 {
        let finer = hierarchy.aggregates(level - 1).expect("a coarser level has a finer");
        let quantity = |n| finer.parents.iter().map(move |&parent| values[n * finer.coarse_cells + parent as usize]);
        return scatter(hierarchy, level - 1, quantities, &(0..quantities).flat_map(quantity).collect::<Vec<_>>());
    }
    let level = &hierarchy.levels[0];
    let values = ndarray::aview1(values).into_shape_with_order((quantities, level.cell_count()));
    let values = values.expect("every quantity covers the cells");
    let block = |&block: &usize| {
        let part = level.part(block);
        let own = values.slice_axis(Axis(1), (part.first_cell..part.first_cell + part.cell_count()).into());
        let own = own.to_shape((quantities, part.cells[2], part.cells[1], part.cells[0])).expect("the sizes agree");
        let [i, j, k] = [0, 1, 2].map(|axis| 3 - level.part_axis(block, axis));
        own.view().permuted_axes([0, k, j, i]).as_standard_layout().into_owned()
    };
    level.own.par_iter().map(block).collect()
}

/// The inverse of [`scatter`]: a cell of a coarser level takes the values of one of its descendants.
pub fn gather(hierarchy: &Hierarchy, level: usize, arrays: &Arrays) -> Vec<f64> {
    let quantities = arrays.first().map_or(0, |array| array.dim().0);
    if level == 0 {
        let (level, mut values) = (&hierarchy.levels[0], Vec::new());
        for n in 0..quantities {
            for (&block, array) in level.own.iter().zip(arrays) {
                let in_part_order = [2, 1, 0].map(|axis| 2 - level.blocks[block].axes[axis]);
                values.extend(array.index_axis(Axis(0), n).permuted_axes(in_part_order));
            }
        }
        return values;
    }
    let finer = hierarchy.aggregates(level - 1).expect("a coarser level has a finer");
    let mut values = vec![0.0; quantities * finer.coarse_cells];
    let places =
        (0..quantities).flat_map(|n| finer.parents.iter().map(move |&parent| n * finer.coarse_cells + parent as usize));
    places.zip(gather(hierarchy, level - 1, arrays)).for_each(|(place, value)| values[place] = value);
    values
}

/// The first cell whose weighted residual is not finite, or else the one with the largest; and its size.
pub fn worst_cell(level: &Level, weighted_residual: &[f32]) -> Option<(f32, Cell)> {
    let sizes = weighted_residual.iter().map(|value| if value.is_nan() { f32::INFINITY } else { value.abs() });
    let (index, size) = sizes.enumerate().min_by(|a, b| b.1.total_cmp(&a.1))?;
    Some((size, level.cell(index % level.cell_count())))
}

/// The lesser fall, in orders of magnitude, of two relative residuals. A residual of exactly zero counts as round-off.
pub fn orders(flow: f64, turbulence: f64) -> f64 {
    if flow.is_nan() || turbulence.is_nan() { f64::NAN } else { -flow.max(turbulence).max(f64::EPSILON).log10() }
}
