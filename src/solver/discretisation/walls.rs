//! What a turbulence model needs to know of the walls: how far they are, which way they face, and where they are tripped.

use fulmar_kernels::CellGeometry;
use glam::{DAffine3, DVec3};
use ndarray::Array2;

use crate::geometry::distance::Walls;
use crate::grid::Point;
use crate::partition::{Metrics, Nodes};
use crate::solver::config::SolverConfig;

/// Fills those entries of each cell, and gives its distance from the nearest wall in the grid's units.
pub fn measure(nodes: &Nodes, metrics: &Metrics, config: &SolverConfig, cells: &mut Array2<f64>) -> Vec<f64> {
    let patches = nodes.walls.iter().map(|(_, nodes)| nodes);
    let moved = |motion: DAffine3| {
        patches.clone().map(move |patch| patch.mapv(|node| motion.transform_point3(node.into()).into()))
    };
    let images: Vec<Array2<Point>> = neighbouring_periods(&config.motions).flat_map(moved).collect();
    let (walls, centres) =
        (Walls::new(patches.clone().chain(&images).map(|patch| patch.view()).collect()), metrics.centres());
    let distances = if config.scales.equations.model().predicts_transition {
        let (distances, normals): (Vec<_>, Vec<_>) = walls.distances_and_normals(&centres).into_iter().unzip();
        for axis in 0..config.scales.equations.dimensions {
            let entries = cells.row_mut(CellGeometry::WALL_NORMAL + axis);
            entries.into_iter().zip(&normals).for_each(|(entry, normal)| *entry = normal[axis]);
        }
        distances
    } else {
        walls.distances(&centres)
    };
    let inv_wall_dist_sq = distances.iter().map(|distance| (config.scales.length / distance).powi(2));
    cells
        .row_mut(CellGeometry::INV_WALL_DIST_SQ)
        .iter_mut()
        .zip(inv_wall_dist_sq)
        .for_each(|(entry, inv_wall_dist_sq)| *entry = inv_wall_dist_sq);

    if let Some(trip) = &config.trip {
        // A cell is below the body if rising would bring it nearer.
        let risen = |(&centre, distance): (&Point, &f64)| (DVec3::from(centre) + trip.up * (0.01 * distance)).into();
        let probe = (trip.places[0] != trip.places[1] && !nodes.walls.is_empty())
            .then(|| walls.distances(&centres.iter().zip(&distances).map(risen).collect::<Vec<_>>()));
        for (cell, intermittency) in cells.row_mut(CellGeometry::INTERMITTENCY).iter_mut().enumerate() {
            let (centre, below) =
                (DVec3::from(centres[cell]), probe.as_ref().is_some_and(|risen| risen[cell] < distances[cell]));
            *intermittency = f64::from(centre.x > trip.x(centre, below));
        }
    }
    distances
}

/// The motions to the copies of a periodic grid that touch it: across a side, and across an edge.
fn neighbouring_periods(motions: &[DAffine3]) -> impl Iterator<Item = DAffine3> {
    let pairs = (1..motions.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .filter(|&(first, second)| first.div_ceil(2) != second.div_ceil(2))
        .map(|(first, second)| motions[first] * motions[second])
}
