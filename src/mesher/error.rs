//! Why a grid cannot be generated.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::airfoil::{CELL_LIMITS, FARFIELD_LIMITS, REYNOLDS_LIMITS};

/// A request that the mesher refuses.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    #[error(
        "unknown airfoil {0:?}: give a NACA section such as \"naca2412\", \"naca23012\" or \"naca0012-tmr\", the path of \
        a coordinate file, or CST coefficients"
    )]
    UnknownSection(String),
    #[error("airfoil {section:?} cannot be meshed: {reason}")]
    Shape { section: String, reason: String },
    #[error(
        "cells = {0:?} is out of range: give {around} round the airfoil and its wake, and {out} from the wall outwards",
        around = span(&CELL_LIMITS[0]),
        out = span(&CELL_LIMITS[1])
    )]
    Cells([usize; 2]),
    #[error("farfield = {0} is out of range: give {limits} chords", limits = span(&FARFIELD_LIMITS))]
    Farfield(f64),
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
    Folded { section: String, cells: [usize; 2], cell: [usize; 2] },
    /// `key` is a dotted path into the recipe, with lists counted from 1; it is empty if no one key is at fault.
    #[error("{message}")]
    Recipe { key: String, message: String },
}

fn span(limits: &RangeInclusive<impl Display>) -> String {
    format!("{} to {}", limits.start(), limits.end())
}
