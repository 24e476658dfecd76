//! Where every ghost cell gets its value. Only ghosts across faces exist: none at edges or corners.

use fulmar_kernels::GHOSTS;

use super::level::{Cell, Level, cells_of, cross, opposite};
use crate::grid::{Beyond, Face};

pub struct Ghosts {
    /// For each layer, the place of every ghost at an interface, and the place that it copies.
    pub exchange: [Vec<[u32; 2]>; GHOSTS],
    /// The faces of each of the grid's boundaries, and last the collapsed ones.
    pub boundaries: Vec<Vec<OuterFace>>,
}

/// A cell's side that has no cell beyond it.
#[derive(Clone, Copy)]
pub struct OuterFace {
    pub cell: Cell,
    pub face: Face,
    /// Places, from the face outwards and from the face inwards.
    pub ghosts: [u32; GHOSTS],
    pub inside: [u32; GHOSTS],
}

impl Ghosts {
    pub fn new(level: &Level) -> Self {
        let collapsed = level.grid.boundaries.len();
        let mut ghosts = Self { exchange: Default::default(), boundaries: vec![Vec::new(); collapsed + 1] };
        for patch in &level.grid.patches {
            for cell in cells_of(patch) {
                let face = patch.face;
                let places = std::array::from_fn(|layer| level.place_beyond(cell, face, layer + 1) as u32);
                if let Some((next, onward)) = cross(patch, cell) {
                    for (layer, source) in walk(level, next, onward, 1).into_iter().enumerate() {
                        ghosts.exchange[layer].push([places[layer], source]);
                    }
                } else {
                    let boundary = if let Beyond::Boundary(index) = patch.beyond { index } else { collapsed };
                    let inside = walk(level, cell, opposite(face), 0);
                    ghosts.boundaries[boundary].push(OuterFace { cell, face, ghosts: places, inside });
                }
            }
        }
        ghosts
    }
}

/// The places of a cell and of those that follow it, through any interfaces. At a boundary the walk goes on into its
/// ghosts at this `pace`: 1, or 0 to stay at the last cell.
fn walk(level: &Level, mut cell: Cell, mut face: Face, pace: usize) -> [u32; GHOSTS] {
    let mut overshoot = 0;
    std::array::from_fn(|layer| {
        if layer > 0 {
            match level.step(cell, face) {
                Some(next) => (cell, face) = next,
                None => overshoot += pace,
            }
        }
        level.place_beyond(cell, face, overshoot) as u32
    })
}
