//! The small rotation of the walls at each node: that which best fits the turning of the edges round it.

use glam::{DMat3, DVec3};

use crate::grid::WallNodes;

/// Keeps the rotation about a line of edges finite.
const DAMPING: f64 = 1e-3;

pub struct Rotations {
    /// Each edge's two nodes, and its vector over the square of its length.
    edges: Vec<([usize; 2], DVec3)>,
    /// For each node, the inverse of the matrix of its least squares.
    inverses: Vec<DMat3>,
}

impl Rotations {
    pub fn new(WallNodes { nodes, faces }: &WallNodes) -> Self {
        let (mut edges, mut matrices) = (Vec::new(), vec![DMat3::IDENTITY * DAMPING; nodes.len()]);
        for (_, corners) in faces {
            for ends in (0..corners.len()).map(|n| [corners[n], corners[(n + 1) % corners.len()]]) {
                let edge = nodes[ends[1]].position - nodes[ends[0]].position;
                let Some(along) = edge.try_normalize() else { continue };
                let across = DMat3::IDENTITY - DMat3::from_cols(along * along.x, along * along.y, along * along.z);
                ends.iter().for_each(|&node| matrices[node] += across);
                edges.push((ends, edge / edge.length_squared()));
            }
        }
        Self { edges, inverses: matrices.iter().map(DMat3::inverse).collect() }
    }

    /// Each as a vector along its axis, from the displacements of the nodes.
    pub fn of(&self, moves: &[DVec3]) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; moves.len()];
        for &(ends @ [from, to], edge) in &self.edges {
            ends.iter().for_each(|&node| sums[node] += edge.cross(moves[to] - moves[from]));
        }
        self.inverses.iter().zip(sums).map(|(inverse, sum)| *inverse * sum).collect()
    }

    /// Adds the transpose of that.
    pub fn add_transposed(&self, by_rotations: &[DVec3], by_moves: &mut [DVec3]) {
        for &(ends @ [from, to], edge) in &self.edges {
            let term = ends.iter().map(|&node| self.inverses[node] * by_rotations[node]).sum::<DVec3>().cross(edge);
            by_moves[to] += term;
            by_moves[from] -= term;
        }
    }
}
