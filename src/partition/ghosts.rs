//! Where every ghost cell gets its value. Only ghosts across faces exist: none at edges or corners.

use std::collections::BTreeMap;

use fulmar_kernels::{Interfaces, MOST_GHOSTS, Rotated};
use glam::{DAffine3, DMat3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::level::{Cell, Level, cells_of, opposite};
use crate::exchange::Comm;
use crate::grid::{Face, PatchKind};

/// The ghosts of one rank's parts.
pub struct Ghosts {
    /// For each layer, every ghost at an interface.
    copies: Vec<Vec<Ghost>>,
    /// The faces of each of the grid's boundaries, and last the collapsed ones.
    pub boundaries: Vec<Vec<OuterFace>>,
    /// Whether some boundary's inner layers are themselves ghosts.
    pub thin: bool,
    /// For each part, axis and end: whether some ghost there comes from another rank.
    pub exposed: Vec<[[bool; 2]; 3]>,
    pub periodic: Vec<PeriodicFace>,
}

/// A cell's side on a periodic interface.
#[derive(Clone, Copy)]
pub struct PeriodicFace {
    /// The place of its first ghost, its matrix link, and the number of its motion.
    pub ghost: u32,
    link: u32,
    pub motion: usize,
    /// Whether the cell beyond it is its own.
    is_self: bool,
}

/// A cell's side that has no cell beyond it.
#[derive(Clone, Copy)]
pub struct OuterFace {
    pub cell: Cell,
    pub face: Face,
    /// Places, from the face outwards and from the face inwards. Layers that the level lacks repeat its last.
    pub ghosts: [u32; MOST_GHOSTS],
    pub inside: [u32; MOST_GHOSTS],
}

#[derive(Clone, Copy)]
struct Ghost {
    place: u32,
    source: Source,
    /// The motions of the steps to it.
    path: Path,
}

type Path = [u32; MOST_GHOSTS];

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
        let mut ghosts = Self {
            copies: vec![Vec::new(); level.ghosts],
            boundaries: vec![Vec::new(); boundaries + 1],
            thin: false,
            exposed: vec![[[false; 2]; 3]; level.parts.len()],
            periodic: Vec::new(),
        };
        for patch in level.own_patches() {
            let face = patch.face;
            if let PatchKind::Interface(map) = patch.beyond {
                cells_of(patch).for_each(|cell| ghosts.add_copies(level, cell, face, map.motion));
                continue;
            }
            ghosts.thin |= level.topology.cells[patch.block][face.axis] < level.ghosts;
            let boundary = if let PatchKind::Boundary(index) = patch.beyond { index } else { boundaries };
            ghosts.boundaries[boundary].extend(cells_of(patch).map(|cell| {
                let layers = |face, first: usize| {
                    std::array::from_fn(|layer| {
                        level.place_beyond(cell, face, first + layer.min(level.ghosts - 1)) as u32
                    })
                };
                OuterFace { cell, face, ghosts: layers(face, 1), inside: layers(opposite(face), 0) }
            }));
        }
        ghosts
    }

    /// The plan for the first `layers` of the ghosts at interfaces. All ranks call this together.
    pub fn interfaces(&self, level: &Level, layers: usize, motions: &[DAffine3], ranks: Comm) -> Interfaces {
        let locate = |Source { cell, face, steps }| level.place_beyond(cell, face, steps) as u32;
        let (mut local, mut wanted) = (Vec::new(), Vec::new());
        let ghosts = self.copies[..layers].iter().flatten();
        for &Ghost { place, source, .. } in ghosts.clone() {
            match level.blocks[source.cell.block].rank {
                rank if rank == ranks.rank() => local.push([place, locate(source)]),
                rank => wanted.push((rank, source, place)),
            }
        }
        // In this order a row's ghosts are written together, and with those of the next row.
        local.par_sort_unstable();
        let rotated = rotated(ghosts.map(|ghost| (ghost.path, ghost.place)), motions).filter(rotates).collect();
        Interfaces { local, remote: ranks.plan(wanted, locate), rotated }
    }

    /// The matrix links that lead from a cell to itself, and the others that lead through a rotation.
    pub fn periodic_links(&self, motions: &[DAffine3]) -> [Vec<Rotated>; 2] {
        [true, false].map(|is_self| {
            let faces = self.periodic.iter().filter(|face| face.is_self == is_self);
            let groups = rotated(faces.map(|face| ([face.motion as u32, 0, 0], face.link)), motions);
            groups.filter(|group| is_self || rotates(group)).collect()
        })
    }

    /// Walks on from a cell: to other cells, through any interfaces, and then to the ghosts of a boundary.
    fn add_copies(&mut self, level: &Level, cell: Cell, face: Face, motion: usize) {
        let place = |layer: usize| level.place_beyond(cell, face, layer + 1) as u32;
        if motion > 0 {
            let is_self = level.step(cell, face).is_some_and(|(next, ..)| next == cell);
            self.periodic.push(PeriodicFace { ghost: place(0), link: level.link(cell, face) as u32, motion, is_self });
        }
        let exposed = &mut self.exposed[level.part_number(cell.block)][level.part_axis(cell.block, face.axis)];
        let (mut source, mut path) = (Source { cell, face, steps: 0 }, Path::default());
        for (layer, copies) in self.copies.iter_mut().enumerate() {
            match level.step(source.cell, source.face) {
                Some((cell, face, motion)) => (source, path[layer]) = (Source { cell, face, steps: 0 }, motion as u32),
                None => source.steps += 1,
            }
            exposed[usize::from(face.high)] |= !level.owns(source.cell.block);
            copies.push(Ghost { place: place(layer), source, path });
        }
    }
}

/// Groups places by the motions along their path, leaving out those that have none.
fn rotated(places: impl Iterator<Item = (Path, u32)>, motions: &[DAffine3]) -> impl Iterator<Item = Rotated> {
    let mut groups = BTreeMap::<_, Vec<u32>>::new();
    places
        .filter(|&(path, _)| path != Path::default())
        .for_each(|(path, place)| groups.entry(path).or_default().push(place));
    groups.into_iter().map(|(path, places)| {
        let rotation: DMat3 = path.into_iter().map(|motion| motions[motion as usize].matrix3).product();
        Rotated { rotation: rotation.transpose().to_cols_array_2d(), places }
    })
}

fn rotates(group: &Rotated) -> bool {
    group.rotation != DMat3::IDENTITY.to_cols_array_2d()
}
