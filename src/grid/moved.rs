//! A grid whose nodes have moved, with its patches and boundaries as they were.

use super::error::{indices, position};
use super::{Block, Grid, GridError, Patch, PatchKind, check};

/// The two sides of an interface's face may lie apart by this share of its size more than they did.
const GAP: f64 = 1e-6;

impl Grid {
    /// `blocks` have the sizes of its own. Folded cells and parted interfaces are refused.
    pub fn with_blocks(&self, blocks: Vec<Block>) -> Result<Self, GridError> {
        check::nodes(&blocks)?;
        check::cells(&blocks, &self.frame)?;
        let moved = Self { blocks, ..self.clone() };
        let is_mirrored = |(old, new): (&Block, &Block)| old.is_right_handed() != new.is_right_handed();
        if let Some(block) = self.blocks.iter().zip(&moved.blocks).position(is_mirrored) {
            return Err(GridError::Geometry(format!("block {} has been turned inside out", block + 1)));
        }
        for (patch, cell) in self.patches.iter().flat_map(|patch| patch.indices().map(move |cell| (patch, cell))) {
            if moved.gap(patch, cell) > self.gap(patch, cell) + GAP {
                let (at, block) = (position(moved.blocks[patch.block].centre(cell), self.dimensions), patch.block + 1);
                let cell = indices(cell, self.dimensions);
                return Err(GridError::Geometry(format!(
                    "an interface has parted: block {block}, cell {cell}, at {at}"
                )));
            }
        }
        Ok(moved)
    }

    /// The distance between the centres of a face on the two sides of an interface, over its size. Zero at a boundary.
    fn gap(&self, patch: &Patch, cell: [usize; 3]) -> f64 {
        let PatchKind::Interface(map) = patch.beyond else { return 0.0 };
        let (other, side) = (map.apply(patch.face.beyond(cell)).map(isize::cast_unsigned), map.meets(patch.face));
        let own = self.blocks[patch.block].outer_cell(patch.face, cell);
        let beyond = self.blocks[map.block].outer_cell(side, other).face(side).centre();
        let size = own.face(patch.face).area().length().powf(1.0 / (self.dimensions - 1) as f64);
        self.motions[map.motion].transform_point3(beyond).distance(own.face(patch.face).centre()) / size
    }
}
