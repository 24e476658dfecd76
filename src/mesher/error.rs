//! Why a grid cannot be generated.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// The limits of an airfoil's grid.
pub(super) const CELL_LIMITS: [RangeInclusive<usize>; 2] = [32..=8192, 16..=2048];
pub(crate) const FARFIELD_LIMITS: RangeInclusive<f64> = 5.0..=10_000.0;
pub(super) const REYNOLDS_LIMITS: RangeInclusive<f64> = 1.0..=1e10;

/// A request that the mesher refuses.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// A name that is neither a section nor a file.
    #[error(
        "unknown airfoil {0:?}: give a NACA section such as \"naca2412\", \"naca23012\" or \"naca0012-tmr\", the path of \
        a coordinate file, or CST coefficients"
    )]
    UnknownSection(String),
    /// A section that is not sound.
    #[error("airfoil {section:?} cannot be meshed: {reason}")]
    Shape {
        /// The section's name.
        section: String,
        /// What is wrong with it.
        reason: String,
    },
    /// Counts of cells that are out of range.
    #[error(
        "cells = {0:?} is out of range: give {around} round the airfoil and its wake, and {out} from the wall outwards",
        around = span(&CELL_LIMITS[0]),
        out = span(&CELL_LIMITS[1])
    )]
    Cells([usize; 2]),
    /// A distance that is out of range.
    #[error("farfield = {0} is out of range: give {limits} chords", limits = span(&FARFIELD_LIMITS))]
    Farfield(f64),
    /// A Reynolds number that is out of range.
    #[error(
        "a Reynolds number of {0:e} per chord is out of the mesher's range, {low} to {high:e}",
        low = REYNOLDS_LIMITS.start(),
        high = REYNOLDS_LIMITS.end()
    )]
    Reynolds(f64),
    /// `cell` is i and j, counted from 1.
    #[error(
        "cells = {cells:?} cannot follow the shape of airfoil {section:?}: cell {cell:?} folds; try more cells, or the other topology"
    )]
    Folded {
        /// The section's name.
        section: String,
        /// The counts that were asked for.
        cells: [usize; 2],
        /// The first folded cell.
        cell: [usize; 2],
    },
    /// `key` is a dotted path into the recipe, with lists counted from 1; it is empty if no one key is at fault.
    #[error("{message}")]
    Recipe {
        /// The key at fault.
        key: String,
        /// What is wrong with it.
        message: String,
    },
}

fn span(limits: &RangeInclusive<impl Display>) -> String {
    format!("{} to {}", limits.start(), limits.end())
}
