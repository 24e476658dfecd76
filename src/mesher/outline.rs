//! The innermost grid line: the lower side of the wake cut, the airfoil, and the upper side of the cut.

use glam::DVec2;

use super::naca::Naca;
use super::spacing::{cluster, position, scale_for};

/// How the cells of one side are shared between an even spread and clusters at its two ends.
struct Clustering {
    /// The weights of the clusters, against 1 a chord for the even spread.
    nose_weight: f64,
    tail_weight: f64,
    /// The sizes of their cores, in nose radii and in chords.
    nose_scale: f64,
    tail_scale: f64,
}

const VISCOUS: Clustering = Clustering { nose_weight: 0.7, tail_weight: 0.15, nose_scale: 0.5, tail_scale: 0.008 };
/// Milder, so that cells of one height are nearly square all round.
const INVISCID: Clustering = Clustering { nose_weight: 0.15, tail_weight: 0.1, nose_scale: 2.0, tail_scale: 0.03 };

/// The share of the cells along i that lies on each side of the wake cut.
const WAKE_SHARE: f64 = 1.0 / 7.0;
/// The distance, in chords, over which the cut turns from the camber line's direction to the x axis.
const WAKE_TURN: f64 = 0.5;

/// The nodes of j = 0.
pub struct Outline {
    pub nodes: Vec<DVec2>,
    /// Cells on each side of the cut.
    pub wake_cells: usize,
    /// The height that makes the wall's shortest cells square.
    pub square_height: f64,
    /// The distances of the cut's nodes from the trailing edge.
    wake: Vec<f64>,
}

impl Outline {
    pub fn new(section: &Naca, cells: usize, farfield: f64, viscous: bool) -> Self {
        let wake_cells = wake_cells(cells);
        let wall_cells = cells - 2 * wake_cells;
        let clustering = if viscous { &VISCOUS } else { &INVISCID };
        let sides = [-1.0, 1.0].map(|sign| Side::new(section, sign, clustering));
        let wall = (1..wall_cells).map(|node| {
            let from_nose = (2 * node).abs_diff(wall_cells) as f64 / wall_cells as f64;
            sides[usize::from(2 * node >= wall_cells)].point(from_nose)
        });
        let spacing = |fraction| sides.iter().map(|side| side.slope(fraction)).sum::<f64>() / wall_cells as f64;

        let direction = section.trailing_direction();
        let length = 2.0 * farfield - (wake_point(direction, farfield).x - 1.0);
        let scale = scale_for(cluster, length, wake_cells, spacing(1.0));
        let station = |node| position(|s| cluster(s, scale), length, node as f64 / wake_cells as f64);
        let wake: Vec<_> = (0..=wake_cells).map(station).collect();
        let cut = wake.iter().map(|&distance| wake_point(direction, distance));

        let nodes = cut.clone().rev().chain(wall).chain(cut).collect();
        Self { nodes, wake_cells, square_height: spacing(0.0), wake }
    }

    /// How far node `i` lies behind the trailing edge; zero on the airfoil.
    pub fn behind_edge(&self, i: usize) -> f64 {
        let from_outflow = i.min(self.nodes.len() - 1 - i);
        self.wake[self.wake_cells.saturating_sub(from_outflow)]
    }
}

/// The count near the wake's share that is a multiple of the highest power of two that also divides `cells`.
fn wake_cells(cells: usize) -> usize {
    let share = WAKE_SHARE * cells as f64;
    let nearest_multiple = |power: u32| ((share / f64::from(1 << power)).round() as usize) << power;
    let mut counts = (1..=cells.trailing_zeros()).rev().map(nearest_multiple);
    counts.find(|&count| (count as f64 / share - 1.0).abs() < 0.2).unwrap_or_else(|| nearest_multiple(0))
}

/// The point at a distance along the cut: a tractrix, which leaves the trailing edge along `direction`.
fn wake_point(direction: DVec2, distance: f64) -> DVec2 {
    // The tangent of half the cut's angle to the x axis decays exponentially.
    let start = direction.y / (1.0 + direction.x);
    let here = start * (-distance / WAKE_TURN).exp();
    let bend = DVec2::new(((1.0 + here * here) / (1.0 + start * start)).ln(), 2.0 * (start.atan() - here.atan()));
    DVec2::new(1.0 + distance, 0.0) + WAKE_TURN * bend
}

/// The upper or lower surface, from the nose to the trailing edge.
struct Side<'a> {
    section: &'a Naca,
    sign: f64,
    clustering: &'a Clustering,
    /// The arc length at even steps of the section's parameter.
    arcs: Vec<f64>,
}

impl<'a> Side<'a> {
    const STEPS: usize = 8192;

    fn new(section: &'a Naca, sign: f64, clustering: &'a Clustering) -> Self {
        let point = |step: usize| section.point(sign * step as f64 / Self::STEPS as f64);
        let mut arcs = vec![0.0];
        for step in 0..Self::STEPS {
            arcs.push(arcs[step] + point(step).distance(point(step + 1)));
        }
        Self { section, sign, clustering, arcs }
    }

    /// The arc length that holds a fraction of the side's cells.
    fn arc(&self, fraction: f64) -> f64 {
        let Clustering { nose_weight, tail_weight, nose_scale, tail_scale } = self.clustering;
        let (length, nose_scale) = (self.arcs[Self::STEPS], nose_scale * self.section.nose_radius());
        let count = |s| s + nose_weight * cluster(s, nose_scale) - tail_weight * cluster(length - s, *tail_scale);
        position(count, length, fraction)
    }

    /// The rate of change of [`Self::arc`] at the nose (0) or the trailing edge (1).
    fn slope(&self, end: f64) -> f64 {
        const STEP: f64 = 1e-5;
        (self.arc((end - STEP).abs()) - self.arc(end)).abs() / STEP
    }

    fn point(&self, fraction: f64) -> DVec2 {
        let arc = self.arc(fraction);
        let step = self.arcs[1..Self::STEPS].partition_point(|&start| start <= arc);
        let within = (arc - self.arcs[step]) / (self.arcs[step + 1] - self.arcs[step]);
        self.section.point(self.sign * (step as f64 + within) / Self::STEPS as f64)
    }
}
