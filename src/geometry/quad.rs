//! Centres, area vectors and volumes. The solver, the checks of a grid and the results all take them from here.
//!
//! A face's area vector is the cross product of the means of its opposite edges, so those of a cell sum to zero.
//! Centres are the means of the nodes. A 2-D cell has unit depth.

use glam::DVec3;

use super::vector::Vector;

/// The corners of a cell face, with the first of its two index directions running fastest.
#[derive(Clone, Copy, Debug)]
pub struct Quad<V = DVec3>(pub [V; 4]);

/// The centre of a face, and its area vector.
#[derive(Clone, Copy)]
pub struct FaceMetrics<V = DVec3> {
    pub centre: V,
    pub area: V,
}

impl<V: Vector> Quad<V> {
    #[inline(always)]
    pub fn centre(self) -> V {
        self.corner_sum() / 4.0
    }

    /// It points to higher indices in a right-handed block.
    #[inline(always)]
    pub fn area(self) -> V {
        self.extruded_area([false; 2])
    }

    /// The same for the edge of a 2-D cell, which is given unit depth in z along the direction that `is_depth`.
    #[inline(always)]
    pub fn extruded_area(self, is_depth: [bool; 2]) -> V {
        let [a, b, c, d] = self.0;
        let along_u = if is_depth[0] { a.constant(DVec3::Z) } else { ((b - a) + (d - c)) / 2.0 };
        let along_v = if is_depth[1] { a.constant(DVec3::Z) } else { ((c - a) + (d - b)) / 2.0 };
        along_u.cross(along_v)
    }

    /// In order round it.
    pub fn edges(self) -> [[V; 2]; 4] {
        let [a, b, c, d] = self.0;
        [[a, b], [b, d], [d, c], [c, a]]
    }

    #[inline(always)]
    fn corner_sum(self) -> V {
        let [a, b, c, d] = self.0;
        (a + d) + (b + c)
    }
}

/// Of the cell between two opposite faces.
#[inline(always)]
pub fn cell_centre<V: Vector>(low: Quad<V>, high: Quad<V>) -> V {
    (low.corner_sum() + high.corner_sum()) / 8.0
}

/// The step from the centre of a face to that of the opposite one.
#[inline(always)]
pub fn span<V: Vector>([low, high]: [FaceMetrics<V>; 2]) -> V {
    high.centre - low.centre
}

/// By the divergence theorem, from a cell's opposite faces along each of its two or three axes.
#[inline(always)]
pub fn cell_volume<V: Vector>(dimensions: usize, mut faces: impl FnMut(usize) -> [FaceMetrics<V>; 2]) -> V::Scalar {
    let term = |[low, high]: [FaceMetrics<V>; 2]| span([low, high]).dot(low.area + high.area);
    let mut sum = term(faces(0));
    for axis in 1..dimensions {
        sum = sum + term(faces(axis));
    }
    sum / (2 * dimensions) as f64
}
