//! The cell faces of a grid's boundaries.

use glam::DVec3;

use super::{Beyond, Boundary, Cell, Grid, Patch};

/// The corners of a cell face, in order round it. In 2-D it reaches from z = 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quad(pub [DVec3; 4]);

impl Quad {
    pub fn edges(self) -> [[DVec3; 2]; 4] {
        std::array::from_fn(|n| [self.0[n], self.0[(n + 1) % 4]])
    }

    /// Of either sign.
    pub fn area(self) -> DVec3 {
        0.5 * (self.0[2] - self.0[0]).cross(self.0[3] - self.0[1])
    }
}

impl Grid {
    /// The patches of the boundaries that are `wanted`.
    pub(crate) fn patches_of(&self, wanted: impl Fn(&Boundary) -> bool) -> impl Iterator<Item = &Patch> {
        let is_wanted = move |beyond| matches!(beyond, Beyond::Boundary(index) if wanted(&self.boundaries[index]));
        self.patches.iter().filter(move |patch| is_wanted(patch.beyond))
    }

    /// Their cell faces.
    pub(crate) fn faces_of(&self, wanted: impl Fn(&Boundary) -> bool) -> impl Iterator<Item = Quad> {
        self.patches_of(wanted).flat_map(move |patch| {
            let [a, b, d, c] = Cell::corners_of(patch.face);
            patch.indices().map(move |index| {
                let cell = self.blocks[patch.block].outer_cell(patch.face, index);
                Quad([a, b, c, d].map(|corner| cell.corners[corner].into()))
            })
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
}

impl Boundary {
    /// Whether it is a wall that counts towards the total forces.
    pub(crate) fn is_counted(&self) -> bool {
        self.condition.is_wall() && self.in_forces
    }
}
