//! The O-grid round one section, as a smooth map.
//!
//! Joukowski's transformation, z = (s + 1/s) / 2 with z = -1 inside the nose and z = 1 at the tail, opens a section into
//! a near circle. Grid lines are the images of the rays from its middle. They cannot cross, they meet the wall almost at
//! right angles, and they gather along the wake. Vectors stand for complex numbers here.

use glam::{DVec2, FloatExt};

/// The height at which a ray is half bent, in quarter chords.
const BEND_HEIGHT: f64 = 4.0;

/// The two points at which the transformation is singular.
#[derive(Clone, Copy)]
pub struct Foci {
    pub nose: DVec2,
    pub tail: DVec2,
}

impl Foci {
    /// The two points s that a point of the section's plane comes from, the outer one first.
    fn sources(self, point: DVec2) -> [DVec2; 2] {
        let scale = reciprocal(0.5 * (self.tail - self.nose));
        let [from_nose, from_tail] = [self.nose, self.tail].map(|focus| (point - focus).rotate(scale));
        let (z, root) = (from_tail + DVec2::X, square_root(from_nose.rotate(from_tail)));
        if z.dot(root) > 0.0 { [z + root, z - root] } else { [z - root, z + root] }
    }

    fn source_near(self, point: DVec2, near: DVec2) -> DVec2 {
        let [outer, inner] = self.sources(point);
        if outer.distance_squared(near) <= inner.distance_squared(near) { outer } else { inner }
    }

    /// The angle between the rays of two points that are close together.
    pub fn angle(self, from: DVec2, to: DVec2) -> f64 {
        let [start, _] = self.sources(from);
        turn(start, self.source_near(to, start)).abs()
    }
}

pub struct Plane {
    /// The distance from the symmetry plane.
    pub y: f64,
    centre: DVec2,
    /// A quarter of the way from one focus to the other, and the reciprocal of that length.
    quarter: DVec2,
    per_length: f64,
    /// Where the rays start.
    hub: DVec2,
    /// From there to the near circle, at even steps of the ring's parameter.
    rays: Vec<DVec2>,
    /// The angle by which each ray bends on the way to the far field.
    bends: Vec<f64>,
}

impl Plane {
    /// `ring` runs from the tail along the lower side to the nose, which is its middle point, and back along the upper
    /// side. The line from the tail leaves along `wake`. There is no grid if a ray would meet the ring twice.
    pub fn new(y: f64, foci: Foci, wake: DVec2, ring: &[DVec2]) -> Option<Self> {
        let nose = ring.len() / 2;
        let mut circle = vec![foci.sources(ring[nose])[0]; ring.len()];
        for step in 1..=nose {
            for (next, last) in [(nose + step, nose + step - 1), (nose - step, nose + 1 - step)] {
                circle[next] = foci.source_near(ring[next], circle[last]);
            }
        }
        let (centre, quarter) = (foci.nose.midpoint(foci.tail), 0.25 * (foci.tail - foci.nose));
        // The transformation doubles angles at the tail.
        let hub = DVec2::new(0.0, -(0.5 * turn(quarter, wake)).tan());
        let (rays, bends) = (circle.iter().map(|point| point - hub).collect::<Vec<_>>(), vec![0.0; ring.len()]);
        let is_star = rays.array_windows().all(|&[from, to]| from.perp_dot(to) < 0.0);
        is_star.then(|| Self { y, centre, quarter, per_length: quarter.length_recip(), hub, rays, bends })
    }

    /// Bends the rays until they are parallel to those of `other`. Straight rays of sections with different twists or
    /// shapes would drift apart without limit, and fold the cells between them.
    pub fn follow(&mut self, other: &Self) {
        for ((bend, &own), &led) in self.bends.iter_mut().zip(&self.rays).zip(&other.rays) {
            *bend = turn(self.quarter.rotate(own), other.quarter.rotate(led));
        }
    }

    /// The x and z at about `height` from the wall, on the line that starts at `along`: -1 and 1 are the tail, reached
    /// along the lower and the upper side, and 0 is the nose.
    pub fn point(&self, along: f64, height: f64) -> DVec2 {
        let place = 0.5 * (along + 1.0) * (self.rays.len() - 1) as f64;
        let step = (place as usize).min(self.rays.len() - 2);
        let ray = self.rays[step].lerp(self.rays[step + 1], place - step as f64);
        let bend = self.bends[step].lerp(self.bends[step + 1], place - step as f64);
        // A ray longer by the part g reaches the distance g (g radius + rate) / (1 + g), at the wall and far from it.
        let (radius, inverse, height) = (ray.length(), reciprocal(self.hub + ray), height * self.per_length);
        let rate = radius * inverse.rotate(inverse).distance(DVec2::X);
        let growth = (height - rate + ((height - rate).powi(2) + 4.0 * radius * height).sqrt()) / (2.0 * radius);
        let source = self.hub + (1.0 + growth) * DVec2::from_angle(bend * height / (height + BEND_HEIGHT)).rotate(ray);
        self.centre + self.quarter.rotate(source + reciprocal(source))
    }
}

/// Unlike `DVec2::angle_to`, this keeps its precision for small angles.
fn turn(from: DVec2, to: DVec2) -> f64 {
    from.perp_dot(to).atan2(from.dot(to))
}

fn reciprocal(number: DVec2) -> DVec2 {
    DVec2::new(number.x, -number.y) / number.length_squared()
}

fn square_root(number: DVec2) -> DVec2 {
    number.length().sqrt() * DVec2::from_angle(0.5 * number.to_angle())
}
