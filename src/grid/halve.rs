//! The grid of every other node.

use super::{Block, Grid, GridError, PatchKind, check};

impl Grid {
    /// Drops every other plane of nodes, which must keep the ends of all blocks and patches.
    pub(crate) fn halved(&self) -> Result<Self, GridError> {
        let mut patches = self.patches.clone();
        for patch in &mut patches {
            let counts = self.blocks[patch.block].cells();
            for axis in 0..self.dimensions {
                let (cells, is_across) = (&mut patch.cells[axis], axis == patch.face.axis);
                let odd = if is_across { [counts[axis], 0] } else { [cells.start, cells.end] }
                    .into_iter()
                    .find(|plane| plane % 2 == 1);
                if let Some(plane) = odd {
                    let (block, index) = (patch.block + 1, ["i", "j", "k"][self.frame.indices[patch.block][axis]]);
                    let place = format!("block {block} or one of its patches ends at {index} = {}", plane + 1);
                    return Err(GridError::Boundaries(format!("{place}, and only odd nodes are kept")));
                }
                *cells = cells.start / 2..cells.end.div_ceil(2);
                if let PatchKind::Interface(map) = &mut patch.beyond {
                    map.offset[axis] = map.offset[axis].div_euclid(2);
                }
            }
        }
        let blocks = self.blocks.iter().map(halved).collect::<Result<Vec<_>, _>>()?;
        check::cells(&blocks, &self.frame)?;
        Ok(Self { blocks, patches, ..self.clone() })
    }
}

fn halved(block: &Block) -> std::io::Result<Block> {
    let (size, mut row) = (block.size(), Ok(Default::default()));
    let halved = Block::from_fn(size.map(|nodes| nodes.div_ceil(2)), |[i, j, k]| {
        if i == 0 && row.is_ok() {
            row = block.read([0..size[0], 2 * j..2 * j + 1, 2 * k..2 * k + 1]);
        }
        row.as_ref().map_or([0.0; 3], |row| row[[0, 0, 2 * i]])
    });
    row.map(|_| halved)
}
