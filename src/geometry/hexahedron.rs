//! One cell, by its corners.

use std::array::from_fn;

use glam::DVec3;
use ndarray::Array3;

use super::Point;
use super::quad::{FaceMetrics, Quad, cell_centre, cell_volume, span};
use crate::model::Face;

/// A cell. One in 2-D reaches from z = 0 to 1.
pub struct Hexahedron {
    /// Bit `a` of a corner's number is set on the high side of axis `a`.
    pub corners: [DVec3; 8],
}

impl Hexahedron {
    /// A cell among nodes indexed `[k, j, i]`.
    #[inline(always)]
    pub fn new(nodes: &Array3<Point>, cell: [usize; 3]) -> Self {
        Self::from_fn(cell, if nodes.dim().0 == 1 { 2 } else { 3 }, |[i, j, k]| nodes[[k, j, i]])
    }

    #[inline(always)]
    pub fn from_fn([i, j, k]: [usize; 3], dimensions: usize, node: impl Fn([usize; 3]) -> Point) -> Self {
        let flat = dimensions == 2;
        let mut corners = [DVec3::ZERO; 8];
        for (number, corner) in corners.iter_mut().enumerate() {
            let (i, j, layer) = (i + (number & 1), j + (number >> 1 & 1), number >> 2);
            *corner = node([i, j, if flat { k } else { k + layer }]).into();
            if flat {
                corner.z = layer as f64;
            }
        }
        Self { corners }
    }

    /// The numbers of a face's corners, in the order of a [`Quad`].
    #[inline(always)]
    pub fn corners_of(face: Face) -> [usize; 4] {
        let first = usize::from(face.high) << face.axis;
        let [u, v] = face.tangents();
        let (u, v) = (1 << u, 1 << v);
        [first, first + u, first + v, first + u + v]
    }

    #[inline(always)]
    pub fn face(&self, face: Face) -> Quad {
        let [a, b, c, d] = Self::corners_of(face);
        Quad([self.corners[a], self.corners[b], self.corners[c], self.corners[d]])
    }

    /// The two faces across an axis.
    #[inline(always)]
    pub fn opposite_faces(&self, axis: usize) -> [FaceMetrics; 2] {
        let (low, high) = (self.face(Face { axis, high: false }), self.face(Face { axis, high: true }));
        [
            FaceMetrics { centre: low.centre(), area: low.area() },
            FaceMetrics { centre: high.centre(), area: high.area() },
        ]
    }

    pub fn centre(&self) -> DVec3 {
        cell_centre(self.face(Face { axis: 2, high: false }), self.face(Face { axis: 2, high: true }))
    }

    /// The step between the centres of the faces across an axis.
    #[inline(always)]
    pub fn span(&self, axis: usize) -> DVec3 {
        span(self.opposite_faces(axis))
    }

    /// Negative in a left-handed block.
    pub fn volume(&self) -> f64 {
        cell_volume(3, |axis| self.opposite_faces(axis))
    }

    /// The gradients of the three indices: they measure a displacement in cells.
    pub fn index_gradients(&self) -> [DVec3; 3] {
        let spans: [DVec3; 3] = from_fn(|axis| self.span(axis));
        let normals: [DVec3; 3] = from_fn(|axis| spans[(axis + 1) % 3].cross(spans[(axis + 2) % 3]));
        normals.map(|normal| normal / spans[0].dot(normals[0]))
    }
}
