//! Which nodes on the outside of the blocks are one and the same.

use std::array::from_fn;

use super::{Face, Grid, Patch, PatchKind};

/// A block, and indices in it.
pub(crate) type Node = (usize, [usize; 3]);

/// Numbers the nodes on the blocks' sides, so that those which an interface joins have one number. A periodic interface
/// joins none.
pub(crate) struct SharedNodes<'a> {
    grid: &'a Grid,
    /// Where each side of each block starts in `firsts`.
    starts: Vec<[usize; 6]>,
    /// For each node, the place of the first that it is joined to.
    firsts: Vec<usize>,
}

impl<'a> SharedNodes<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let mut count = 0;
        let mut start = |size: [usize; 3], side: usize| {
            let nodes = if side < 2 * grid.dimensions { size.iter().product::<usize>() / size[side / 2] } else { 0 };
            count += nodes;
            count - nodes
        };
        let starts = grid.blocks.iter().map(|block| from_fn(|side| start(block.size(), side))).collect();
        let mut joins = Self { grid, starts, firsts: (0..count).collect() };
        for patch in Self::patches(grid) {
            let PatchKind::Interface(map) = patch.beyond else { continue };
            // The other block has the same interface.
            if map.block < patch.block {
                continue;
            }
            for node in patch.indices().flat_map(|cell| patch.face.corners(cell, grid.dimensions)) {
                // Along a reversed axis, a cell's first node becomes the last of its image.
                let mut other = map.apply(node.map(|index| index as isize));
                (0..grid.dimensions).for_each(|a| other[map.axis[a]] += isize::from(map.sign[a] < 0));
                joins.join([(patch.block, node), (map.block, other.map(|index| index as usize))]);
            }
        }
        for place in 0..count {
            joins.firsts[place] = joins.firsts[joins.firsts[place]];
        }
        joins
    }

    /// The patches whose nodes are joined to others.
    pub fn patches(grid: &Grid) -> impl Iterator<Item = &Patch> {
        grid.patches.iter().filter(|patch| matches!(patch.beyond, PatchKind::Interface(map) if map.motion == 0))
    }

    /// Every number is below this.
    pub fn count(&self) -> usize {
        self.firsts.len()
    }

    /// Nothing for a node inside its block.
    pub fn number(&self, node: Node) -> Option<usize> {
        Some(self.firsts[self.place(node)?])
    }

    fn place(&self, (block, index): Node) -> Option<usize> {
        let size = self.grid.blocks[block].size();
        let is_on = |face: &Face| index[face.axis] == if face.high { size[face.axis] - 1 } else { 0 };
        let face = Face::all(self.grid.dimensions).find(is_on)?;
        let [u, v] = face.tangents();
        Some(self.starts[block][face.number()] + index[v] * size[u] + index[u])
    }

    fn join(&mut self, nodes: [Node; 2]) {
        let [a, b] = nodes.map(|node| {
            let mut place = self.place(node).expect("an interface lies on sides");
            while self.firsts[place] != place {
                self.firsts[place] = self.firsts[self.firsts[place]];
                place = self.firsts[place];
            }
            place
        });
        self.firsts[a.max(b)] = a.min(b);
    }
}
