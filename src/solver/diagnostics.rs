//! What a rank's residual or state tells of a run.

use crate::partition::{Cell, Level};

/// The first cell whose weighted residual is not finite, or else the one with the largest; and its size.
pub fn worst_cell(level: &Level, weighted_residual: &[f32]) -> Option<(f32, Cell)> {
    let sizes = weighted_residual.iter().map(|value| if value.is_nan() { f32::INFINITY } else { value.abs() });
    let (index, size) = sizes.enumerate().min_by(|a, b| b.1.total_cmp(&a.1))?;
    Some((size, level.cell(index % level.cell_count())))
}

/// The first cell whose pressure or temperature is not positive, given a state.
pub fn first_broken_cell(level: &Level, state: &[f64]) -> Option<(f32, Cell)> {
    let (cells, temperature) = (level.cell_count(), level.dimensions() + 1);
    let is_sound = |value: f64| value > 0.0 && value.is_finite();
    let index = (0..cells).find(|&cell| !(is_sound(state[cell]) && is_sound(state[temperature * cells + cell])))?;
    Some((f32::INFINITY, level.cell(index)))
}

/// The lesser fall, in orders of magnitude, of two relative residuals. A residual of exactly zero counts as round-off.
pub fn orders(flow: f64, turbulence: f64) -> f64 {
    if flow.is_nan() || turbulence.is_nan() { f64::NAN } else { -flow.max(turbulence).max(f64::EPSILON).log10() }
}
