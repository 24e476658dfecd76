//! The nodes of the walls, each once.

use std::collections::HashMap;

use glam::DVec3;

use super::{Grid, Node, PatchKind, SharedNodes};

/// In the solver's axes. Nodes that an interface joins are one, and so are those that lie in one place.
pub(crate) struct WallNodes {
    pub nodes: Vec<WallNode>,
    /// Each face's boundary, and its nodes in order round it: anticlockwise as seen from the fluid. In 2-D it has two, with
    /// the fluid on the left.
    pub faces: Vec<(usize, Vec<usize>)>,
}

pub(crate) struct WallNode {
    pub position: DVec3,
    /// Its share of the faces round it: of their area vectors, which point into the fluid, and of their areas.
    pub area_vector: DVec3,
    pub area: f64,
    /// Of the first face that has it.
    pub boundary: usize,
    pub index: Node,
}

impl WallNodes {
    pub fn new(grid: &Grid) -> Self {
        let (joins, mut firsts, mut numbers) = (SharedNodes::new(grid), HashMap::new(), HashMap::new());
        let (mut nodes, mut faces) = (Vec::<WallNode>::new(), Vec::new());
        for patch in &grid.patches {
            let PatchKind::Boundary(boundary) = patch.beyond else { continue };
            for face in patch.single_faces().filter(|_| grid.boundaries[boundary].condition.is_wall()) {
                let mut number = |node| {
                    let index = (patch.block, node);
                    let position = *firsts.entry(joins.number(index)).or_insert(grid.blocks[patch.block].node(node));
                    *numbers.entry(position.map(|own| (own + 0.0).to_bits())).or_insert_with(|| {
                        nodes.push(WallNode {
                            position: position.into(),
                            area_vector: DVec3::ZERO,
                            area: 0.0,
                            boundary,
                            index,
                        });
                        nodes.len() - 1
                    })
                };
                let cell = face.cells.clone().map(|cells| cells.start);
                let mut corners = Vec::from_iter(patch.face.corners(cell, grid.dimensions).map(&mut number));
                let (area, at) = (-grid.outward_area(&face), |corner: usize| nodes[corners[corner]].position);
                let normal = if grid.dimensions == 3 {
                    (at(2) - at(0)).cross(at(3) - at(1))
                } else {
                    DVec3::Z.cross(at(1) - at(0))
                };
                if normal.dot(area) < 0.0 {
                    corners.reverse();
                }
                for &corner in &corners {
                    nodes[corner].area_vector += area / corners.len() as f64;
                    nodes[corner].area += area.length() / corners.len() as f64;
                }
                faces.push((boundary, corners));
            }
        }
        Self { nodes, faces }
    }
}

impl WallNode {
    /// A derivative by it, for a unit area that moves a unit length into the fluid.
    pub fn along_normal(&self, derivative: DVec3) -> f64 {
        derivative.dot(self.area_vector.normalize_or_zero()) / self.area
    }
}
