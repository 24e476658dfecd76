//! Structured grids in CGNS.
//!
//! `adf` and `hdf` read the two containers into one `tree`. Of that, only the nodes that describe the zones, their
//! `conditions` and their `connections` are looked into, and those that would change the `physics`.

mod adf;
mod conditions;
mod connections;
mod container;
mod contents;
mod data_sets;
mod entry;
mod guard;
mod hdf;
mod physics;
mod places;
mod reading;
mod tree;
mod zone;

use super::input::Input;
use crate::grid::Block;
use crate::grid::topology::declared::Declared;
use container::Result;
pub use guard::guard_hdf5;
use reading::read;
use tree::{Node, OtherFiles};

pub fn is_cgns(head: &[u8]) -> bool {
    adf::is_adf(head) || hdf::is_hdf5(head)
}

/// The blocks of a file, and what it says about their sides.
pub fn parse(input: &Input) -> Result<(Vec<Block>, Vec<Declared>)> {
    let guarded = hdf::is_hdf5(input.head()).then(|| guard::read(input)).flatten();
    let (blocks, rows) = guarded.unwrap_or_else(|| read(&Node::root(input, OtherFiles::Follow)?))?;
    Ok((blocks, rows.into_iter().map(Declared::from).collect()))
}
