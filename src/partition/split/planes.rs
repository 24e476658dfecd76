//! The grid planes where patches end, followed through interfaces.

use super::Topology;
use super::boxes::Cells;
use crate::grid::{Patch, PatchKind};

/// Runs of cells that halve this many times are as good as any.
const ENOUGH_HALVINGS: u32 = 5;

#[derive(Clone)]
pub struct Planes<'a> {
    /// For each block and axis, in order, with both ends. Plane `n` comes before cell `n`.
    pub planes: Vec<[Vec<usize>; 3]>,
    /// For each block, the patches that count.
    patches: Vec<Vec<&'a Patch>>,
}

impl<'a> Planes<'a> {
    /// The edges of the patches that count, followed through those same patches.
    pub fn new(topology: &'a Topology, counts: impl Fn(&Patch) -> bool) -> Self {
        let of_block = |numbers: Vec<usize>| {
            numbers.into_iter().map(|number| &topology.patches[number]).filter(|patch| counts(patch)).collect()
        };
        let mut planes = Self {
            planes: topology.cells.iter().map(|cells| cells.map(|count| vec![0, count])).collect(),
            patches: topology.patches_by_block().into_iter().map(of_block).collect(),
        };
        for patch in topology.patches.iter().filter(|patch| counts(patch)) {
            for axis in patch.face.tangents() {
                planes.add(patch.block, axis, patch.cells[axis].start);
                planes.add(patch.block, axis, patch.cells[axis].end);
            }
        }
        planes
    }

    /// Adds a plane, and all those that it runs into.
    pub fn add(&mut self, block: usize, axis: usize, plane: usize) {
        let mut pending = vec![(block, axis, plane)];
        while let Some((block, axis, plane)) = pending.pop() {
            let Err(place) = self.planes[block][axis].binary_search(&plane) else { continue };
            self.planes[block][axis].insert(place, plane);
            for patch in self.patches[block].iter().filter(|patch| patch.face.axis != axis) {
                if let (PatchKind::Interface(map), true) = (patch.beyond, patch.cells[axis].contains(&plane)) {
                    let mut after = Cells::new(&patch.cells);
                    after.start[axis] = plane.cast_signed();
                    let image = &after.image(&map).ranges()[map.axis[axis]];
                    pending.push((map.block, map.axis[axis], if map.sign[axis] > 0 { image.start } else { image.end }));
                }
            }
        }
    }

    /// What one more plane costs multigrid, which keeps it on every level: nothing if it is there already, and more the
    /// shorter the runs of cells beside it are, and the fewer times they halve. The worst costs a little over 1.
    pub fn harm(&self, block: usize, axis: usize, plane: usize) -> f64 {
        let planes = &self.planes[block][axis];
        let Err(place) = planes.binary_search(&plane) else { return 0.0 };
        let (before, after) = (plane - planes[place - 1], planes[place] - plane);
        let halvings = before.trailing_zeros().max(after.trailing_zeros()).min(ENOUGH_HALVINGS);
        0.05 * f64::from(1 + ENOUGH_HALVINGS - halvings) + 1.0 / before.min(after) as f64
    }
}
