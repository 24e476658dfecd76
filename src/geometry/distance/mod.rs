//! The distance from any point to the nearest no-slip wall.

mod facet;
#[cfg(test)]
mod tests;
mod tree;

use rayon::prelude::*;

use crate::geometry::Point;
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
        let mut distances = vec![f64::INFINITY; points.len()];
        if let Some(tree) = &self.tree {
            distances.par_chunks_mut(CHUNK).zip(points.par_chunks(CHUNK)).for_each(|(distances, points)| {
                let mut guess = 0;
                for (distance, &point) in distances.iter_mut().zip(points) {
                    let nearest = tree.nearest(point, guess);
                    guess = nearest.facet;
                    *distance = nearest.squared_distance.sqrt();
                }
            });
        }
        distances
    }
}
