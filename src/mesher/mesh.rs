//! A generated grid, and the pieces from which generators state its boundaries.

use std::ops::RangeInclusive;

use crate::grid::{Block, Face};
use crate::model::{BoundaryEntry, Condition, Gas, Reference, Selector};

/// A generated grid with its own conditions and reference values. Its interfaces are left to be found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The nodes.
    pub blocks: Vec<Block>,
    /// The conditions on the faces that are not interfaces.
    pub boundaries: Vec<BoundaryEntry>,
    /// The area, length and moment centre that suit the body.
    pub reference: Reference,
    /// The axis along which lift acts: 1 for y, 2 for z. A 3-D grid has one.
    pub up: Option<usize>,
}

impl Mesh {
    /// Gives the generator's inflows the totals of this free stream.
    pub fn set_free_stream(&mut self, mach: f64, gamma: f64) {
        let gas = Gas { gamma, ..Gas::default() };
        self.boundaries.iter_mut().for_each(|entry| entry.condition = entry.condition.in_stream(&gas, mach));
    }
}

pub(super) const WALL: Condition = Condition::Wall { temperature_ratio: None };

pub(super) fn boundary(name: &str, condition: Condition, on: impl IntoIterator<Item = Selector>) -> BoundaryEntry {
    BoundaryEntry { name: Some(name.into()), condition, in_forces: true, on: on.into_iter().collect() }
}

/// A whole side of a block, which is counted from 0.
pub(super) fn side(block: usize, axis: usize, high: bool) -> Selector {
    Selector::Region { block: block + 1, face: Face { axis, high }, nodes: [None; 3] }
}

/// The part of a side of the first block that lies between two nodes along i, which are counted from 0.
pub(super) fn part_of_side(axis: usize, high: bool, i: RangeInclusive<usize>) -> Selector {
    Selector::Region { block: 1, face: Face { axis, high }, nodes: [Some([i.start() + 1, i.end() + 1]), None, None] }
}
