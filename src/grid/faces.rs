//! The cell faces of a grid's boundaries.

use glam::DVec3;

use super::{Boundary, Grid, Patch, PatchKind};
use crate::geometry::Quad;

impl Grid {
    /// The patches of the boundaries that are `wanted`.
    pub(crate) fn patches_of(&self, wanted: impl Fn(&Boundary) -> bool) -> impl Iterator<Item = &Patch> {
        let is_wanted = move |beyond| matches!(beyond, PatchKind::Boundary(index) if wanted(&self.boundaries[index]));
        self.patches.iter().filter(move |patch| is_wanted(patch.beyond))
    }

    /// Their cell faces.
    pub(crate) fn faces_of(&self, wanted: impl Fn(&Boundary) -> bool) -> impl Iterator<Item = Quad> {
        self.patches_of(wanted).flat_map(move |patch| {
            patch.indices().map(move |index| self.blocks[patch.block].outer_cell(patch.face, index).face(patch.face))
        })
    }

    /// The lowest and the highest coordinates of their nodes, unless they have no size.
    pub(crate) fn bounds_of(&self, wanted: impl Fn(&Boundary) -> bool) -> Option<[DVec3; 2]> {
        self.bounds_round(self.patches_of(wanted))
    }

    /// The same for any patches.
    pub(crate) fn bounds_round<'a>(&self, patches: impl Iterator<Item = &'a Patch>) -> Option<[DVec3; 2]> {
        let nodes = patches.flat_map(|patch| self.patch_nodes(patch)).map(|&node| DVec3::from(node));
        let [low, high] =
            nodes.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], node| [low.min(node), high.max(node)]);
        low.distance(high).is_normal().then_some([low, high])
    }

    /// The patches of each boundary.
    pub(crate) fn patches_by_boundary(&self) -> Vec<Vec<&Patch>> {
        let mut patches = vec![Vec::new(); self.boundaries.len()];
        for patch in &self.patches {
            if let PatchKind::Boundary(boundary) = patch.beyond {
                patches[boundary].push(patch);
            }
        }
        patches
    }
}

impl Boundary {
    /// Whether it is a wall that counts towards the total forces.
    pub(crate) fn is_counted(&self) -> bool {
        self.condition.is_wall() && self.in_forces
    }
}
