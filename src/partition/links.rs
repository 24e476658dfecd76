//! Which cells a level's matrix couples.

use fulmar_kernels::{Connectivity, Neighbour, ReverseLinks};

use super::level::{Level, cells_of, cross, opposite};
use super::{Hierarchy, lines};
use crate::exchange::Comm;

pub struct Links {
    /// The cell that each link leads to; at a boundary, its own. A link to another rank leads to a ghost of its own.
    neighbours: Vec<u32>,
    halo: Vec<Neighbour>,
}

impl Links {
    /// Those of each [multigrid level](Hierarchy::multigrid). All ranks call this together.
    pub fn of_multigrid(hierarchy: &Hierarchy, ranks: Comm) -> Vec<Self> {
        hierarchy.multigrid().0.iter().map(|level| Self::new(level.level, ranks)).collect()
    }

    fn new(level: &Level, ranks: Comm) -> Self {
        let dimensions = level.dimensions();
        let mut neighbours = Vec::with_capacity(2 * dimensions * level.cell_count());
        for part in &level.parts {
            let steps = [1, part.cells[0], part.cells[0] * part.cells[1]].map(|step| step as u32);
            for cell in part.first_cell as u32..(part.first_cell + part.cell_count()) as u32 {
                for step in &steps[..dimensions] {
                    neighbours.extend([cell.wrapping_sub(*step), cell + step]);
                }
            }
        }
        let mut wanted = Vec::new();
        for patch in level.own_patches() {
            for cell in cells_of(patch) {
                let next = cross(patch, cell).map_or(cell, |(next, _)| next);
                neighbours[level.link(cell, patch.face)] = if level.owns(next.block) {
                    level.index(next) as u32
                } else {
                    let ghost = (level.cell_count() + wanted.len()) as u32;
                    wanted.push((level.blocks[next.block].rank, next, ghost));
                    ghost
                };
            }
        }
        Self { neighbours, halo: ranks.plan(wanted, |cell| level.index(cell) as u32) }
    }

    /// All ranks call this together.
    pub fn reverse(level: &Level, ranks: Comm) -> ReverseLinks {
        let (sides, mut local, mut wanted) = (2 * level.dimensions(), Vec::new(), Vec::new());
        for part in &level.parts {
            for (axis, step) in
                [1, part.cells[0], part.cells[0] * part.cells[1]].into_iter().enumerate().take(sides / 2)
            {
                let mut lower = part.cells.map(|count| 0..count);
                lower[axis].end -= 1;
                let links = crate::grid::indices(lower).map(|index| part.cell(index) * sides + 2 * axis);
                local.extend(links.map(|link| [link + 1, link + step * sides].map(|link| link as u32)));
            }
        }
        for patch in level.own_patches() {
            for (cell, (next, onward)) in cells_of(patch).filter_map(|cell| Some((cell, cross(patch, cell)?))) {
                let own = level.link(cell, patch.face) as u32;
                match level.owns(next.block).then(|| level.link(next, opposite(onward)) as u32) {
                    Some(back) => local.extend((own < back).then_some([own, back])),
                    None => wanted.push((level.blocks[next.block].rank, (next, opposite(onward)), own)),
                }
            }
        }
        ReverseLinks { local, remote: ranks.plan(wanted, |(cell, face)| level.link(cell, face) as u32) }
    }

    /// Adds the lines.
    pub fn connectivity(self, level: &Level) -> Connectivity {
        Connectivity {
            lines: lines::of_each_axis(level, &self.neighbours),
            neighbours: self.neighbours,
            halo: self.halo,
        }
    }
}
