//! Checking the values of a recipe's keys.

use std::ops::RangeInclusive;

use super::MeshError;
use crate::grid::MAX_NODES;

/// The refusal of a key's value. `problem` goes on from the key's name.
pub(super) fn refusal(key: &str, problem: impl AsRef<str>) -> MeshError {
    MeshError::Recipe { key: key.into(), message: format!("`{key}` {}", problem.as_ref()) }
}

pub(super) fn require(holds: bool, key: &str, problem: impl AsRef<str>) -> Result<(), MeshError> {
    if holds { Ok(()) } else { Err(refusal(key, problem)) }
}

pub(super) fn within(key: &str, value: f64, limits: RangeInclusive<f64>) -> Result<f64, MeshError> {
    let problem = format!("must be from {} to {}", limits.start(), limits.end());
    require(limits.contains(&value), key, problem).map(|()| value)
}

pub(super) fn positive(key: &str, value: f64) -> Result<f64, MeshError> {
    require(value > 0.0 && value.is_finite(), key, "must be greater than 0").map(|()| value)
}

/// The most cells along one direction.
const MOST_CELLS: usize = 1 << 20;

/// Checks cell counts against their least values, and against the limits on size.
pub(super) fn counts<const N: usize>(key: &str, cells: &[usize], least: [usize; N]) -> Result<[usize; N], MeshError> {
    let fits = |cells: &[usize; N]| cells.iter().zip(least).all(|(count, least)| (least..=MOST_CELLS).contains(count));
    let problem = || refusal(key, format!("must be {N} numbers, from {least:?} to {MOST_CELLS} each"));
    let cells = cells.try_into().ok().filter(fits).ok_or_else(problem)?;
    node_limit(key, cells.iter().map(|count| count + 1).product())?;
    Ok(cells)
}

pub(super) fn node_limit(key: &str, nodes: usize) -> Result<(), MeshError> {
    require(nodes <= MAX_NODES, key, format!("gives {nodes} nodes, but the limit is {MAX_NODES}"))
}
