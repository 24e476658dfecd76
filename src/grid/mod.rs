//! The user's grid: blocks of nodes, and what lies beyond each of their faces.

mod block;
mod check;
pub(crate) mod error;
mod faces;
mod formats;
pub(crate) mod frame;
mod halve;
pub(crate) mod load;
mod moved;
pub(crate) mod multiblock;
pub(crate) mod patch;
mod shared_nodes;
mod store;
mod topology;
mod wall_nodes;

pub use crate::geometry::Point;
pub use crate::model::Face;
pub use block::Block;
pub(crate) use block::{boxes, indices};
pub(crate) use check::{MAX_BLOCKS, MAX_NODES};
pub(crate) use error::{BrokenCell, GridError};
pub use formats::cgns::guard_hdf5;
pub(crate) use formats::input::{Input, unreadable};
pub(crate) use frame::Frame;
pub(crate) use load::{Source, assemble, load, read_blocks};
pub(crate) use multiblock::Grid;
pub(crate) use patch::{Boundary, CellMap, Patch, PatchKind};
pub(crate) use shared_nodes::{Node, SharedNodes};
pub(crate) use store::folder as temporary_folder;
pub(crate) use wall_nodes::{WallNode, WallNodes};
