//! What a turbulence model needs to know of the walls: how far they are, which way they face, and where they are tripped.

use std::collections::HashMap;

use fulmar_kernels::CellGeometry;
use glam::{DAffine3, DVec3};
use ndarray::Array2;

use crate::geometry::distance::Walls;
use crate::grid::Point;
use crate::partition::{Metrics, Nodes};
use crate::solver::config::SolverConfig;

/// Fills those entries of each cell, and gives its distance from the nearest wall in the grid's units.
pub fn measure(nodes: &Nodes, metrics: &Metrics, config: &SolverConfig, cells: &mut Array2<f64>) -> Vec<f64> {
    let (walls, centres) = (search_tree(&images(nodes, config)), metrics.centres());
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

/// From derivatives by those entries: the derivatives by each cell's centre, and by the nodes of the walls, in the grid's units.
pub fn derivatives(
    nodes: &Nodes,
    metrics: &Metrics,
    config: &SolverConfig,
    by: &Array2<f64>,
) -> (Vec<DVec3>, Vec<(usize, Array2<Point>)>) {
    let (images, equations) = (images(nodes, config), config.scales.equations);
    let normal_axes = if equations.model().predicts_transition { equations.dimensions } else { 0 };
    let (by_centres, by_corners) = search_tree(&images).derivatives(&metrics.centres(), |cell| {
        let by_normal =
            [0, 1, 2].map(|a| if a < normal_axes { by[[CellGeometry::WALL_NORMAL + a, cell]] } else { 0.0 });
        (by[[CellGeometry::INV_WALL_DIST_SQ, cell]] * config.scales.length.powi(2), by_normal.into())
    });
    let mut sums = HashMap::<_, DVec3>::new();
    by_corners
        .into_iter()
        .for_each(|[at, derivative]| *sums.entry(at.to_array().map(f64::to_bits)).or_default() += derivative);
    // Of the nodes that lie in one place, the first takes all.
    let mut by_walls = Vec::from_iter(nodes.walls.iter().map(|(patch, nodes)| (*patch, nodes.mapv(|_| [0.0; 3]))));
    for (number, (motion, image)) in images.iter().enumerate() {
        by_walls[number % nodes.walls.len()].1.zip_mut_with(image, |sum, at| {
            let derivative = sums.remove(&at.map(f64::to_bits)).unwrap_or_default();
            *sum = (DVec3::from(*sum) + motion.matrix3.transpose() * derivative).into();
        });
    }
    (by_centres, by_walls)
}

/// The patches of the walls; and then those of each neighbouring period, with the motion that leads there.
fn images(nodes: &Nodes, config: &SolverConfig) -> Vec<(DAffine3, Array2<Point>)> {
    let moved = |motion: DAffine3| {
        nodes
            .walls
            .iter()
            .map(move |(_, patch)| (motion, patch.mapv(|node| motion.transform_point3(node.into()).into())))
    };
    [DAffine3::IDENTITY].into_iter().chain(neighbouring_periods(&config.motions)).flat_map(moved).collect()
}

fn search_tree(images: &[(DAffine3, Array2<Point>)]) -> Walls {
    Walls::new(images.iter().map(|(_, patch)| patch.view()).collect())
}

/// The motions to the copies of a periodic grid that touch it: across a side, and across an edge.
fn neighbouring_periods(motions: &[DAffine3]) -> impl Iterator<Item = DAffine3> {
    let pairs = (1..motions.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .filter(|&(first, second)| first.div_ceil(2) != second.div_ceil(2))
        .map(|(first, second)| motions[first] * motions[second])
}
