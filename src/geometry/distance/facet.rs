//! The distance from a point to one wall face.

use glam::DVec3;

use crate::geometry::{Quad, Scalar, Vector};

/// One cell face of a wall.
#[derive(Clone, Copy, Debug)]
pub enum Facet<V = DVec3> {
    Segment([V; 2]),
    /// Four triangles round the centre of these corners, which go round the face and may coincide.
    Fan([V; 4]),
}

impl Facet {
    pub fn corners(&self) -> &[DVec3] {
        match self {
            Self::Segment(ends) => ends,
            Self::Fan(corners) => corners,
        }
    }

    /// `corner` gets the number of each too.
    pub fn map<V>(self, corner: impl Fn(usize, DVec3) -> V) -> Facet<V> {
        match self {
            Self::Segment(ends) => Facet::Segment(std::array::from_fn(|n| corner(n, ends[n]))),
            Self::Fan(corners) => Facet::Fan(std::array::from_fn(|n| corner(n, corners[n]))),
        }
    }
}

impl<V: Vector> Facet<V> {
    pub fn squared_distance(&self, point: V) -> V::Scalar {
        match *self {
            Self::Segment([start, end]) => to_segment(point - start, end - start),
            Self::Fan(corners) => {
                let center = Quad([corners[0], corners[1], corners[3], corners[2]]).centre();
                let offset = point - center;
                let mut least = offset.square().constant(f64::INFINITY);
                for side in 0..4 {
                    let (a, b) = (corners[side] - center, corners[(side + 1) % 4] - center);
                    let edges = to_segment(offset, a).lesser(to_segment(offset - a, b - a));
                    least = least.lesser(edges.lesser(to_interior(offset, a, b)));
                }
                least
            }
        }
    }

    /// The direction in which a point's distance grows, up to its sign. Over a warped face it is the mean normal, since
    /// the triangles' own would tilt by the warp.
    pub fn normal_at(&self, point: V) -> V {
        let offset = match *self {
            Self::Segment([start, end]) => from_segment(point - start, end - start),
            Self::Fan(corners) => {
                let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]);
                let sides = [0, 1, 2, 3].map(|side| (point - corners[side], corners[(side + 1) % 4] - corners[side]));
                if sides.iter().all(|(point, edge)| edge.cross(*point).dot(normal).value() >= 0.0) {
                    return normal.unit_or(DVec3::ZERO).0;
                }
                let [first, rest @ ..] = sides.map(|(point, edge)| from_segment(point, edge));
                rest.into_iter().fold(first, |a, b| if a.square().value() < b.square().value() { a } else { b })
            }
        };
        offset.unit_or(DVec3::ZERO).0
    }
}

/// The squared distance to the segment from the origin to `end`, which may have no length.
#[inline(always)]
fn to_segment<V: Vector>(point: V, end: V) -> V::Scalar {
    from_segment(point, end).square()
}

/// The way to the point from the nearest one of that segment.
#[inline(always)]
fn from_segment<V: Vector>(point: V, end: V) -> V {
    let square = end.square();
    let along = point.dot(end) / (square + square.constant(f64::MIN_POSITIVE));
    point - end.times(along.greater(along.constant(0.0)).lesser(along.constant(1.0)))
}

/// The squared distance to the triangle of the origin, `a` and `b`, or infinity if the point is not over its inside.
///
/// It is measured to a point of the triangle and not to its plane, so that a sliver whose normal is mere round-off
/// cannot give too small an answer.
#[inline(always)]
fn to_interior<V: Vector>(point: V, a: V, b: V) -> V::Scalar {
    let normal = a.cross(b);
    let (across, scale) = (normal.cross(point), normal.square());
    let (u, v) = (b.dot(across), a.dot(across) * -1.0);
    if u.value() > 0.0 && v.value() > 0.0 && (u + v).value() < scale.value() {
        (point - (a.times(u / scale) + b.times(v / scale))).square()
    } else {
        scale.constant(f64::INFINITY)
    }
}
