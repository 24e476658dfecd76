//! The distance from any point to the nearest no-slip wall.

mod facet;
#[cfg(test)]
mod tests;
mod tree;

use glam::DVec3;
use rayon::prelude::*;

use crate::geometry::Point;
use facet::Facet;
use tree::{Tree, WallPatch};

/// Points to a parallel task. Fixed, so that the result's bits do not depend on the thread count.
const CHUNK: usize = 2048;

/// The no-slip walls of a grid, ready for searching.
///
/// A wall face is a segment in 2-D, and four triangles round the mean of its corners in 3-D.
#[derive(Clone, Debug)]
pub struct Walls {
    tree: Option<Tree>,
}

impl Walls {
    /// Each of `patches` is the nodes of a wall's patch.
    pub fn new(patches: Vec<WallPatch>) -> Self {
        Self { tree: (!patches.is_empty()).then(|| Tree::new(patches)) }
    }

    /// The exact distance of each point from the nearest wall; infinite if the grid has none.
    ///
    /// Any order of the points gives the same answer, but it comes soonest if each lies near the one before.
    pub fn distances(&self, points: &[Point]) -> Vec<f64> {
        self.measure(points, f64::INFINITY, |distance, _, _| distance)
    }

    /// The same, each with the unit normal of the wall there. Its sign is arbitrary.
    pub fn distances_and_normals(&self, points: &[Point]) -> Vec<(f64, DVec3)> {
        self.measure(points, (f64::INFINITY, DVec3::ZERO), |distance, facet, point| (distance, facet.normal_at(point)))
    }

    fn measure<T: Clone + Send>(
        &self,
        points: &[Point],
        without_walls: T,
        measure: impl Fn(f64, &Facet, DVec3) -> T + Sync,
    ) -> Vec<T> {
        let mut values = vec![without_walls; points.len()];
        if let Some(tree) = &self.tree {
            values.par_chunks_mut(CHUNK).zip(points.par_chunks(CHUNK)).for_each(|(values, points)| {
                let mut guess = 0;
                for (value, &point) in values.iter_mut().zip(points) {
                    let nearest = tree.nearest(point, guess);
                    guess = nearest.facet;
                    *value = measure(nearest.squared_distance.sqrt(), tree.facet(guess), point.into());
                }
            });
        }
        values
    }
}
