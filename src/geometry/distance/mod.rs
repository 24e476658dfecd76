//! The distance from any point to the nearest no-slip wall.

mod facet;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use crate::geometry::{Point, Scalar, Tape};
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

    /// Those of a sum over the points, whose `weights` on one over the squared distance and on the normal are given by number: by
    /// each point, and by the corners of the nearest faces, which are named by where they are.
    pub fn derivatives(
        &self,
        points: &[Point],
        weights: impl Fn(usize) -> (f64, DVec3) + Sync,
    ) -> (Vec<DVec3>, Vec<[DVec3; 2]>) {
        const POINT: usize = 4;
        let mut by_points = vec![DVec3::ZERO; points.len()];
        let Some(tree) = &self.tree else { return (by_points, Vec::new()) };
        let chunks = by_points.par_chunks_mut(CHUNK).zip(points.par_chunks(CHUNK)).enumerate();
        let by_corners = chunks.flat_map_iter(|(chunk, (by_points, points))| {
            let (mut guess, mut tape, mut by_facets) = (0, Tape::default(), BTreeMap::<_, [DVec3; 4]>::new());
            for (number, (by_point, &point)) in (chunk * CHUNK..).zip(by_points.iter_mut().zip(points)) {
                guess = tree.nearest(point, guess).facet;
                let (facet, point) =
                    (tree.facet(guess).map(|n, corner| tape.input(n, corner)), tape.input(POINT, point.into()));
                let ((by_inverse_square, by_normal), by_facet) = (weights(number), by_facets.entry(guess).or_default());
                facet.squared_distance(point).recip().weigh_scalar(by_inverse_square);
                if by_normal != DVec3::ZERO {
                    facet.normal_at(point).weigh(by_normal);
                }
                tape.transpose(|label, derivative| *by_facet.get_mut(label).unwrap_or(&mut *by_point) += derivative);
            }
            by_facets
                .into_iter()
                .flat_map(|(facet, sums)| tree.facet(facet).corners().iter().zip(sums).map(|(&at, sum)| [at, sum]))
        });
        let by_corners = by_corners.collect();
        (by_points, by_corners)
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
