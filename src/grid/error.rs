//! Why a grid was refused.

use std::io;
use std::path::PathBuf;

use super::Point;
use crate::model::INDEX_NAMES;

/// A fault in a grid, its map or its boundary conditions. Blocks and indices in the messages count from 1.
#[derive(Debug, thiserror::Error)]
pub enum GridError {
    /// The grid file or the map cannot be read, or is not what it should be.
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    /// The sizes, nodes or cells of the blocks cannot be solved on.
    #[error("{0}")]
    Geometry(String),
    /// Some cells are folded or empty. `cells` has the first few thousand of them, over all blocks.
    #[error("{problem}")]
    Cells { problem: String, cells: Vec<BrokenCell> },
    /// The temporary file of a large grid has failed.
    #[error("the grid's temporary file cannot be read back: {0}")]
    Store(#[from] io::Error),
    /// The faces of the blocks do not each have one condition.
    #[error("{0}")]
    Boundaries(String),
    /// An item of an entry's `on` selects nothing. Both are counted from 0.
    #[error("{problem}")]
    Selection { entry: usize, selector: usize, problem: String },
    /// The grid does not lie as `up` says, or is one cell thick but not 2-D.
    #[error("{0}")]
    Axes(String),
}

/// A cell that cannot be solved on, in the file's axes. Its block and indices count from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct BrokenCell {
    pub block: usize,
    pub index: [usize; 3],
    /// Eight, or four in 2-D, with i fastest and k slowest.
    pub corners: Vec<Point>,
    /// What is wrong, such as "has zero volume".
    pub fault: &'static str,
}

/// A position to seven digits, with as many coordinates as the grid has.
pub(super) fn position(point: Point, dimensions: usize) -> String {
    let coordinates: Vec<_> = point[..dimensions].iter().map(|&value| format!("{:?}", value as f32 + 0.0)).collect();
    format!("({})", coordinates.join(", "))
}

/// Indices as the user counts them: `i = 3, j = 1`.
pub(super) fn indices(index: [usize; 3], dimensions: usize) -> String {
    let named: Vec<_> = (0..dimensions).map(|axis| format!("{} = {}", INDEX_NAMES[axis], index[axis] + 1)).collect();
    named.join(", ")
}

/// Node counts: `35 x 25`.
pub(super) fn extent(size: &[usize]) -> String {
    size.iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")
}

pub(super) const AXIS_NAMES: [char; 3] = ['x', 'y', 'z'];
