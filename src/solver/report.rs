//! A rank's values from level to level, one quantity after another, and what its residual tells.

use crate::partition::{Cell, Hierarchy, Level};

/// A level's values on the finest level, where each cell has its ancestor's.
pub fn to_finest(hierarchy: &Hierarchy, level: usize, values: Vec<f64>) -> Vec<f64> {
    (0..level).rev().fold(values, |values, finer| {
        let finer = hierarchy.aggregates(finer).expect("a coarser level has a finer");
        let quantities = values.chunks(finer.coarse_cells.max(1));
        let mut fine = Vec::with_capacity(quantities.len() * finer.parents.len());
        quantities.for_each(|coarse| fine.extend(finer.parents.iter().map(|&parent| coarse[parent as usize])));
        fine
    })
}

/// The inverse of [`to_finest`]: a cell of a coarser level takes the values of one of its descendants.
pub fn from_finest(hierarchy: &Hierarchy, level: usize, values: Vec<f64>) -> Vec<f64> {
    (0..level).fold(values, |values, finer| {
        let finer = hierarchy.aggregates(finer).expect("a coarser level has a finer");
        let quantities = values.chunks(finer.parents.len().max(1));
        let mut coarse = vec![0.0; quantities.len() * finer.coarse_cells];
        for (fine, coarse) in quantities.zip(coarse.chunks_mut(finer.coarse_cells.max(1))) {
            finer.parents.iter().zip(fine).for_each(|(&parent, &value)| coarse[parent as usize] = value);
        }
        coarse
    })
}

/// The first cell whose weighted residual is not finite, or else the one with the largest; and its size.
pub fn worst_cell(level: &Level, weighted_residual: &[f32]) -> Option<(f32, Cell)> {
    let sizes = weighted_residual.iter().map(|value| if value.is_nan() { f32::INFINITY } else { value.abs() });
    let (index, size) = sizes.enumerate().min_by(|a, b| b.1.total_cmp(&a.1))?;
    Some((size, level.cell(index % level.cell_count())))
}

/// The first cell whose pressure is not positive, given a state.
pub fn first_broken_cell(level: &Level, state: &[f64]) -> Option<(f32, Cell)> {
    let index = state[..level.cell_count()].iter().position(|&pressure| !(pressure > 0.0 && pressure.is_finite()))?;
    Some((f32::INFINITY, level.cell(index)))
}

/// The lesser fall, in orders of magnitude, of two relative residuals. A residual of exactly zero counts as round-off.
pub fn orders(flow: f64, turbulence: f64) -> f64 {
    if flow.is_nan() || turbulence.is_nan() { f64::NAN } else { -flow.max(turbulence).max(f64::EPSILON).log10() }
}
