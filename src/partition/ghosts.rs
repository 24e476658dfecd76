//! Where every ghost cell gets its value. Only ghosts across faces exist: none at edges or corners.

use fulmar_kernels::{GHOSTS, Interfaces};
use serde::{Deserialize, Serialize};

use super::level::{Cell, Level, cells_of, cross, opposite};
use crate::exchange::Ranks;
use crate::grid::{Beyond, Face};

/// The ghosts of one rank's parts.
pub struct Ghosts {
    /// For each layer, the place of every ghost at an interface, and what it copies.
    copies: [Vec<(u32, Source)>; GHOSTS],
    /// The faces of each of the grid's boundaries, and last the collapsed ones.
    pub boundaries: Vec<Vec<OuterFace>>,
    /// Whether some boundary's inner layers are ghosts of an interface.
    pub thin: bool,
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

/// A cell on any rank, or a ghost of the boundary so many steps past its side.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Source {
    cell: Cell,
    face: Face,
    steps: usize,
}

impl Ghosts {
    /// `boundaries` is how many the grid has.
    pub fn new(level: &Level, boundaries: usize) -> Self {
        let mut ghosts = Self { copies: Default::default(), boundaries: vec![Vec::new(); boundaries + 1], thin: false };
        for patch in level.own_patches() {
            let face = patch.face;
            for cell in cells_of(patch) {
                let places = std::array::from_fn(|layer| level.place_beyond(cell, face, layer + 1) as u32);
                if let Some((next, onward)) = cross(patch, cell) {
                    for (layer, source) in walk(level, next, onward).into_iter().enumerate() {
                        ghosts.copies[layer].push((places[layer], source));
                    }
                } else {
                    // Between two boundaries with too few cells, the last cell stands in for those missing.
                    let depth = walk(level, cell, opposite(face)).iter().filter(|source| source.steps == 0).count();
                    ghosts.thin |= depth > level.topology.cells[cell.block][face.axis];
                    let inside = std::array::from_fn(|layer| {
                        level.place_beyond(cell, opposite(face), layer.min(depth - 1)) as u32
                    });
                    let boundary = if let Beyond::Boundary(index) = patch.beyond { index } else { boundaries };
                    ghosts.boundaries[boundary].push(OuterFace { cell, face, ghosts: places, inside });
                }
            }
        }
        ghosts
    }

    /// The plan for the first `layers` of the ghosts at interfaces. All ranks call this together.
    pub fn interfaces(&self, level: &Level, layers: usize, ranks: Ranks) -> Interfaces {
        let locate = |Source { cell, face, steps }| level.place_beyond(cell, face, steps) as u32;
        let (mut local, mut wanted) = (Vec::new(), Vec::new());
        for &(place, source) in self.copies[..layers].iter().flatten() {
            match level.blocks[source.cell.block].rank {
                rank if rank == ranks.rank() => local.push([place, locate(source)]),
                rank => wanted.push((rank, source, place)),
            }
        }
        Interfaces { local, remote: ranks.plan(wanted, locate) }
    }
}

/// A cell and what follows it: other cells, through any interfaces, and then the ghosts of a boundary.
fn walk(level: &Level, cell: Cell, face: Face) -> [Source; GHOSTS] {
    let mut source = Source { cell, face, steps: 0 };
    std::array::from_fn(|layer| {
        if layer > 0 {
            source = match level.step(source.cell, source.face) {
                Some((cell, face)) => Source { cell, face, steps: 0 },
                None => Source { steps: source.steps + 1, ..source },
            };
        }
        source
    })
}
