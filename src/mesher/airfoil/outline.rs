//! The innermost grid line: the wall between two tails, which are the sides of the wake or the halves of the base.

use glam::DVec2;

use super::Topology;
use super::layers::Layers;
use super::wake::Wake;
use super::wall::{Clustering, Wall};
use crate::mesher::section::Section;
use crate::mesher::spacing::{cluster, position, scale_for, share};

pub struct Outline<'a> {
    wall: Wall<'a>,
    pub tail: Tail<'a>,
    /// The cells on each tail, and on the wall.
    pub tail_cells: usize,
    pub wall_cells: usize,
}

pub enum Tail<'a> {
    Wake(Wake<'a>),
    /// The lower and the upper trailing edge, and the size of the cores of the clusters there.
    Base([DVec2; 2], f64),
    /// That of an O-grid round a sharp edge.
    Absent,
}

/// A point of the outline.
#[derive(Clone, Copy)]
pub struct Foot {
    pub at: DVec2,
    /// The distance down the wake; zero on the airfoil.
    pub behind_edge: f64,
}

impl<'a> Outline<'a> {
    pub fn new(
        section: &'a Section,
        topology: Topology,
        cells: usize,
        mut clustering: Clustering,
        layers: &'a Layers,
        farfield: f64,
    ) -> Self {
        let half_base = 0.5 * section.trailing_edge_thickness();
        let tail_cells = match topology {
            Topology::C => share(cells, clustering.wake_share),
            Topology::O if half_base > 0.0 => share(cells, base_share(half_base, clustering.tail_pitch)),
            Topology::O => 0,
        };
        let wall_cells = cells - 2 * tail_cells;
        // The cells on either side of the trailing edge are equally long.
        let cell_ratio = (2 * tail_cells) as f64 / wall_cells as f64;
        let tail = match topology {
            Topology::C => Tail::Wake(Wake::new(section, layers, farfield, clustering.tail_pitch * cell_ratio)),
            Topology::O if half_base > 0.0 => {
                clustering.tail_pitch = clustering.tail_pitch.min(half_base / cell_ratio);
                let scale = scale_for(cluster, 1.0, clustering.tail_pitch * cell_ratio / half_base);
                Tail::Base([-1.0, 1.0].map(|u| section.point(u)), scale)
            }
            Topology::O => Tail::Absent,
        };
        Self { wall: Wall::new(section, &clustering), tail, tail_cells, wall_cells }
    }

    /// The nodes when each tail and the wall have these numbers of cells.
    pub fn feet(&self, tail_cells: usize, wall_cells: usize) -> Vec<Foot> {
        let tail = |side| (1..=tail_cells).map(move |node| self.on_tail(side, node as f64 / tail_cells as f64));
        let on_wall = |node| Foot { at: self.wall.point(node as f64 / wall_cells as f64), behind_edge: 0.0 };
        tail(-1.0).rev().chain((0..=wall_cells).map(on_wall)).chain(tail(1.0)).collect()
    }

    /// The point of the lower or upper tail that has a fraction of its cells between it and the trailing edge.
    fn on_tail(&self, side: f64, fraction: f64) -> Foot {
        match &self.tail {
            Tail::Wake(wake) => {
                let behind_edge = wake.distance(fraction);
                Foot { at: wake.point(behind_edge, side), behind_edge }
            }
            Tail::Base([lower, upper], scale) => {
                let from_middle = 1.0 - position(|part| cluster(part, *scale), 1.0, fraction);
                Foot { at: lower.midpoint(*upper) + 0.5 * side * from_middle * (upper - lower), behind_edge: 0.0 }
            }
            Tail::Absent => unreachable!("it has no cells"),
        }
    }
}

/// The share of the cells along i that lets those on half a base grow from the corner about as fast as the wall's do.
fn base_share(half_base: f64, tail_pitch: f64) -> f64 {
    0.01 * cluster(half_base, tail_pitch / 32.0).clamp(2.0, 10.0)
}
