//! The distance from a point to one wall face.

use glam::DVec3;

use crate::geometry::Quad;

/// One cell face of a wall.
#[derive(Clone, Copy, Debug)]
pub enum Facet {
    Segment([DVec3; 2]),
    /// Four triangles round the centre of these corners, which go round the face and may coincide.
    Fan([DVec3; 4]),
}

impl Facet {
    pub fn squared_distance(&self, point: DVec3) -> f64 {
        match *self {
            Self::Segment([start, end]) => to_segment(point - start, end - start),
            Self::Fan(corners) => {
                let center = Quad([corners[0], corners[1], corners[3], corners[2]]).centre();
                let offset = point - center;
                let mut least = f64::INFINITY;
                for side in 0..4 {
                    let (a, b) = (corners[side] - center, corners[(side + 1) % 4] - center);
                    let edges = lesser(to_segment(offset, a), to_segment(offset - a, b - a));
                    least = lesser(least, lesser(edges, to_interior(offset, a, b)));
                }
                least
            }
        }
    }

    /// The direction in which a point's distance grows, up to its sign. Over a warped face it is the mean normal, since
    /// the triangles' own would tilt by the warp.
    pub fn normal_at(&self, point: DVec3) -> DVec3 {
        let offset = match *self {
            Self::Segment([start, end]) => from_segment(point - start, end - start),
            Self::Fan(corners) => {
                let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]);
                let sides = [0, 1, 2, 3].map(|side| (point - corners[side], corners[(side + 1) % 4] - corners[side]));
                if sides.iter().all(|(point, edge)| edge.cross(*point).dot(normal) >= 0.0) {
                    return normal.normalize_or_zero();
                }
                let [first, rest @ ..] = sides.map(|(point, edge)| from_segment(point, edge));
                rest.into_iter().fold(first, |a, b| if a.length_squared() < b.length_squared() { a } else { b })
            }
        };
        offset.normalize_or_zero()
    }
}

/// One machine instruction, unlike `f64::min`.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The squared distance to the segment from the origin to `end`, which may have no length.
fn to_segment(point: DVec3, end: DVec3) -> f64 {
    from_segment(point, end).length_squared()
}

/// The way to the point from the nearest one of that segment.
fn from_segment(point: DVec3, end: DVec3) -> DVec3 {
    let along = point.dot(end) / (end.length_squared() + f64::MIN_POSITIVE);
    point - along.clamp(0.0, 1.0) * end
}

/// The squared distance to the triangle of the origin, `a` and `b`, or infinity if the point is not over its inside.
///
/// It is measured to a point of the triangle and not to its plane, so that a sliver whose normal is mere round-off
/// cannot give too small an answer.
fn to_interior(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    let normal = a.cross(b);
    let (across, scale) = (normal.cross(point), normal.length_squared());
    let (u, v) = (b.dot(across), -a.dot(across));
    if u > 0.0 && v > 0.0 && u + v < scale {
        point.distance_squared(u / scale * a + v / scale * b)
    } else {
        f64::INFINITY
    }
}
