//! The shape of one cell, by the solver's formulas.

use std::array::from_fn;

use ndarray::Array3;

use super::{Face, Point};

pub(super) fn add(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

pub(super) fn sub(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub(super) fn scale(a: Point, factor: f64) -> Point {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

pub(super) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(super) fn norm(a: Point) -> f64 {
    dot(a, a).sqrt()
}

/// A hexahedron. A 2-D cell is given unit depth in z, so that one set of formulas serves both.
pub(crate) struct Cell {
    /// Bit `a` of a corner's number is set on the high side of axis `a`.
    pub corners: [Point; 8],
}

impl Cell {
    /// A cell among nodes indexed `[k, j, i]`.
    #[inline(always)]
    pub fn new(nodes: &Array3<Point>, cell: [usize; 3]) -> Self {
        Self::from_fn(cell, if nodes.dim().0 == 1 { 2 } else { 3 }, |[i, j, k]| nodes[[k, j, i]])
    }

    #[inline(always)]
    pub fn from_fn([i, j, k]: [usize; 3], dimensions: usize, node: impl Fn([usize; 3]) -> Point) -> Self {
        let flat = dimensions == 2;
        let mut corners = [[0.0; 3]; 8];
        for (number, corner) in corners.iter_mut().enumerate() {
            let (i, j, layer) = (i + (number & 1), j + (number >> 1 & 1), number >> 2);
            *corner = node([i, j, if flat { k } else { k + layer }]);
            if flat {
                corner[2] = layer as f64;
            }
        }
        Self { corners }
    }

    /// The numbers of a face's corners, with the first of the next two axes running fastest.
    #[inline(always)]
    pub fn corners_of(face: Face) -> [usize; 4] {
        let first = usize::from(face.high) << face.axis;
        let [u, v] = face.tangents();
        let (u, v) = (1 << u, 1 << v);
        [first, first + u, first + v, first + u + v]
    }

    pub fn face_center(&self, face: Face) -> Point {
        scale(Self::corners_of(face).iter().fold([0.0; 3], |sum, &corner| add(sum, self.corners[corner])), 0.25)
    }

    pub fn center(&self) -> Point {
        scale(self.corners.into_iter().fold([0.0; 3], add), 0.125)
    }

    /// The area vector, which points to higher indices in a right-handed block.
    #[inline(always)]
    pub fn area(&self, face: Face) -> Point {
        let [a, b, c, d] = Self::corners_of(face);
        let edges = |p, q, r, s| add(self.edge(p, q), self.edge(r, s));
        scale(cross(edges(a, b, c, d), edges(a, c, b, d)), 0.25)
    }

    /// The mean of the four edges along an axis: the step from one face's centre to the other's.
    #[inline(always)]
    pub fn span(&self, axis: usize) -> Point {
        let corners = Self::corners_of(Face { axis, high: false });
        scale(corners.iter().fold([0.0; 3], |sum, &low| add(sum, self.edge(low, low + (1 << axis)))), 0.25)
    }

    /// The volumes between the centre and each face; negative in a left-handed block.
    #[inline]
    pub fn pyramids(&self) -> [[f64; 2]; 3] {
        [self.pyramids_along(0), self.pyramids_along(1), self.pyramids_along(2)]
    }

    pub fn volume(&self) -> f64 {
        self.pyramids().as_flattened().iter().sum()
    }

    /// The gradients of the three indices: they measure a displacement in cells.
    pub fn index_gradients(&self) -> [Point; 3] {
        let spans: [Point; 3] = from_fn(|axis| self.span(axis));
        let normals: [Point; 3] = from_fn(|axis| cross(spans[(axis + 1) % 3], spans[(axis + 2) % 3]));
        normals.map(|normal| scale(normal, dot(spans[0], normals[0]).recip()))
    }

    #[inline(always)]
    fn pyramids_along(&self, axis: usize) -> [f64; 2] {
        let height = scale(self.span(axis), 1.0 / 6.0);
        [dot(height, self.area(Face { axis, high: false })), dot(height, self.area(Face { axis, high: true }))]
    }

    #[inline(always)]
    fn edge(&self, from: usize, to: usize) -> Point {
        sub(self.corners[to], self.corners[from])
    }
}
