//! Grid deformation: a linear map from the displacements of the walls' nodes to those of all nodes, and its transpose.
//!
//! A node takes a weighted mean of the rigid motions of the walls' nodes, so the layers on a wall move and turn with it. Its
//! displacement depends only on where it is, so interfaces stay closed.

mod clusters;
mod rotations;

use std::io;

use glam::DVec3;
use ndarray::Array3;
use rayon::prelude::*;

use crate::body::{normal, planes};
use crate::geometry::distance::Walls;
use crate::grid::{Block, Grid, Patch, PatchKind, Point, WallNodes};
use crate::model::Condition;
use clusters::{Clusters, smooth_step};
use rotations::Rotations;

/// In radii of a sphere round the walls: nodes beyond the second stay, and so does a far field beyond the first.
const REACH: [f64; 2] = [1.5, 10.0];
/// The tasks of a transpose. Fixed, so that its bits do not depend on the threads.
const TASKS: usize = 32;

pub struct Deformation {
    pub walls: WallNodes,
    clusters: Clusters,
    rotations: Rotations,
    /// Each block's size; and all their nodes before any deformation, with i fastest.
    sizes: Vec<[usize; 3]>,
    nodes: Vec<Point>,
    /// A centre, and the radii between which displacements fade.
    centre: DVec3,
    fading: [f64; 2],
    /// The normal of each symmetry plane, and the share of its displacement along that which each node loses.
    mirrors: Vec<(DVec3, Vec<f64>)>,
}

impl Deformation {
    /// Why a grid cannot be deformed, if it cannot.
    pub fn obstacle(grid: &Grid) -> Option<&'static str> {
        let has_walls = grid.bounds_of(|boundary| boundary.condition.is_wall()).is_some();
        (!has_walls).then_some("it has no wall").or((grid.motions.len() > 1).then_some("it is periodic"))
    }

    /// Of a grid that has no [obstacle](Self::obstacle).
    pub fn new(grid: &Grid) -> io::Result<Self> {
        let (walls, mut nodes) = (WallNodes::new(grid), Vec::new());
        grid.blocks.iter().try_for_each(|block| block.read_all().map(|own| nodes.extend(own)))?;
        let [low, high] = grid.bounds_of(|boundary| boundary.condition.is_wall()).expect("there are walls");
        let (centre, radius) = (low.midpoint(high), low.distance(high) / 2.0);
        let far_field =
            patches(grid, |condition| condition == Condition::Farfield).flat_map(|patch| grid.patch_nodes(patch));
        let nearest = far_field.map(|&node| centre.distance(node.into())).fold(f64::INFINITY, f64::min);
        let outer = if nearest > REACH[0] * radius { nearest.min(REACH[1] * radius) } else { REACH[1] * radius };
        Ok(Self {
            clusters: Clusters::new(walls.nodes.iter().map(|node| (node.position, node.area))),
            rotations: Rotations::new(&walls),
            sizes: grid.blocks.iter().map(Block::size).collect(),
            mirrors: mirrors(grid, &nodes, radius),
            fading: [1.001 * radius, outer],
            walls,
            nodes,
            centre,
        })
    }

    /// The blocks whose walls' nodes lie here. One in a symmetry plane stays in that.
    pub fn blocks(&self, positions: &[DVec3]) -> Vec<Block> {
        let moves = Vec::from_iter(positions.iter().zip(&self.walls.nodes).map(|(&to, from)| to - from.position));
        // Each motion is a rotation about the centre, and a translation.
        let rotations = self.rotations.of(&moves);
        let translations =
            moves.iter().zip(&rotations).zip(self.arms()).map(|((own, turn), arm)| own - turn.cross(arm));
        let [translations, rotations] = [translations.collect(), rotations].map(|own| self.clusters.means(&own));
        let moved = |scratch: &mut _, node: usize| -> Point {
            let point = DVec3::from(self.nodes[node]);
            let of_cluster = |cluster: usize| translations[cluster] + rotations[cluster].cross(point - self.centre);
            let mean = self.weights(node, scratch).map(|(cluster, weight)| of_cluster(cluster) * weight).sum();
            (point + self.mirrors_at(node).into_iter().fold(mean, kept)).into()
        };
        let nodes: Vec<_> = (0..self.nodes.len()).into_par_iter().map_init(Default::default, moved).collect();
        let mut nodes = nodes.into_iter();
        self.sizes.iter().map(|&size| Block::from_fn(size, |_| nodes.next().expect("each has moved"))).collect()
    }

    /// The derivatives by the walls' nodes, from those by the nodes of each block.
    pub fn transpose(&self, by_nodes: &[Array3<Point>]) -> Vec<DVec3> {
        let by_nodes = Vec::from_iter(by_nodes.iter().flatten());
        let task = |task: usize| {
            let (mut sums, mut scratch) = (vec![[DVec3::ZERO; 2]; self.clusters.count()], Default::default());
            let [first, end] = [task, task + 1].map(|own| own * by_nodes.len() / TASKS);
            for (node, &&derivative) in (first..).zip(&by_nodes[first..end]) {
                let own = self.mirrors_at(node).into_iter().rfold(DVec3::from(derivative), kept);
                let moment = (DVec3::from(self.nodes[node]) - self.centre).cross(own);
                for (cluster, weight) in self.weights(node, &mut scratch) {
                    sums[cluster] = [sums[cluster][0] + own * weight, sums[cluster][1] + moment * weight];
                }
            }
            sums
        };
        let parts: Vec<_> = (0..TASKS).into_par_iter().map(task).collect();
        let total = |which: usize, cluster: usize| parts.iter().map(|part| part[cluster][which]).sum();
        let [mut by_moves, mut by_rotations] =
            [0, 1].map(|which| self.clusters.spread((0..self.clusters.count()).map(|n| total(which, n)).collect()));
        by_rotations
            .iter_mut()
            .zip(&by_moves)
            .zip(self.arms())
            .for_each(|((own, &by_move), arm)| *own -= arm.cross(by_move));
        self.rotations.add_transposed(&by_rotations, &mut by_moves);
        by_moves
    }

    /// From the centre to each of the walls' nodes.
    fn arms(&self) -> impl Iterator<Item = DVec3> {
        self.walls.nodes.iter().map(|node| node.position - self.centre)
    }

    fn weights<'a>(
        &self,
        node: usize,
        [weights, open]: &'a mut [Vec<(usize, f64)>; 2],
    ) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let (point, [inner, outer]) = (DVec3::from(self.nodes[node]), self.fading);
        let share = 1.0 - smooth_step((point.distance(self.centre) - inner) / (outer - inner));
        weights.clear();
        let factor = if share > 0.0 { share / self.clusters.weights(point, weights, open) } else { 0.0 };
        weights.iter().map(move |&(cluster, weight)| (cluster, weight * factor))
    }

    /// The plane that a node lies in comes last, so that it holds at any angle to the others.
    fn mirrors_at(&self, node: usize) -> Vec<(DVec3, f64)> {
        let mut mirrors = Vec::from_iter(self.mirrors.iter().map(|(normal, losses)| (*normal, losses[node])));
        mirrors.sort_by(|a, b| a.1.total_cmp(&b.1));
        mirrors
    }
}

fn kept(displacement: DVec3, (normal, loss): (DVec3, f64)) -> DVec3 {
    displacement - normal * (loss * displacement.dot(normal))
}

fn patches(grid: &Grid, is_wanted: impl Fn(Condition) -> bool) -> impl Iterator<Item = &Patch> {
    grid.patches
        .iter()
        .filter(move |patch| matches!(patch.beyond, PatchKind::Boundary(n) if is_wanted(grid.boundaries[n].condition)))
}

/// A node loses all in the plane, and nothing on a wall elsewhere. `size` is the body's.
fn mirrors(grid: &Grid, nodes: &[Point], size: f64) -> Vec<(DVec3, Vec<f64>)> {
    let mut groups: Vec<(DVec3, Vec<Patch>)> = Vec::new();
    for patch in patches(grid, |condition| condition == Condition::Symmetry).flat_map(|patch| planes(grid, patch)) {
        let own = normal(grid, &patch);
        match groups.iter_mut().find(|(normal, _)| normal.dot(own) > 1.0 - 1e-7) {
            Some((_, patches)) => patches.push(patch),
            None => groups.push((own, vec![patch])),
        }
    }
    if groups.is_empty() {
        return Vec::new();
    }
    let distances = |patches: Vec<&Patch>| {
        Walls::new(patches.into_iter().map(|patch| grid.patch_nodes(patch)).collect()).distances(nodes)
    };
    let heights = distances(patches(grid, Condition::is_wall).collect());
    let loss = |(gap, height): (f64, &f64)| if gap < 1e-9 * size { 1.0 } else { (height / gap.hypot(*height)).powi(2) };
    let of_group = |(normal, patches): &(DVec3, Vec<Patch>)| {
        (*normal, distances(patches.iter().collect()).into_iter().zip(&heights).map(loss).collect())
    };
    groups.iter().map(of_group).collect()
}
