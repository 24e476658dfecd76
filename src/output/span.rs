//! `span.csv`: lift and drag, strip by strip along the span.

use std::path::Path;

use glam::DVec3;
use rayon::prelude::*;

use super::OutputError;
use super::cuts::span_axis;
use super::owned_files::OwnedFile;
use super::slice::Plane;
use super::surface_mesh::{SurfaceMesh, extent};
use crate::case::Setup;
use crate::model::Flow;

/// The most strips, and the least share of the span that one has.
const STRIPS: usize = 40;
const NARROWEST: f64 = 0.005;

/// Lengths are in the grid's unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strip {
    pub station: f64,
    width: f64,
    pub chord: f64,
    /// For a unit of span, over the dynamic pressure.
    pub lift: f64,
    drag: f64,
}

impl Strip {
    /// Of the walls that count towards the forces. A face's load is spread evenly over its own part of the span.
    pub fn all(Setup { grid, problem, .. }: &Setup, surface_mesh: &SurfaceMesh, alpha: f64) -> Vec<Self> {
        let (axis, counted) =
            (span_axis(grid), || surface_mesh.iter().filter(|(face, _)| grid.boundaries[face.boundary].in_forces));
        let edges =
            edges(counted().flat_map(|(_, nodes)| nodes).map(|&node| surface_mesh.points[node][axis]).collect());
        if grid.dimensions == 2 || edges.len() < 2 {
            return Vec::new();
        }
        let mut sums = vec![DVec3::ZERO; edges.len() - 1];
        for (face, nodes) in counted() {
            let [from, to] = extent(nodes.iter().map(|&node| surface_mesh.points[node][axis]));
            let force = DVec3::from(face.cf) * DVec3::from(face.area).length() - DVec3::from(face.area) * face.cp;
            let [first, last] = [from, to].map(|place| edges[1..sums.len()].partition_point(|&edge| edge <= place));
            for (sum, strip) in sums[first..=last].iter_mut().zip(first..) {
                let overlap = to.min(edges[strip + 1]) - from.max(edges[strip]);
                *sum += force * if first == last { 1.0 } else { overlap / (to - from) };
            }
        }
        let [stream, lift] = Flow { alpha, ..problem.flow }.wind_axes(grid.frame.up).map(DVec3::from);
        let strip = |(strip, sum): (usize, &DVec3)| {
            let (station, width) = (edges[strip].midpoint(edges[strip + 1]), edges[strip + 1] - edges[strip]);
            let crossing = |nodes: &[usize], n: usize| {
                let [a, b] = [n, (n + 1) % 4].map(|corner| surface_mesh.points[nodes[corner]]);
                Some(a.lerp(b, Plane::new((axis, station), edges[0]).parts(a, b)?).x)
            };
            let [nose, tail] = extent(counted().flat_map(|(_, nodes)| (0..4).filter_map(move |n| crossing(nodes, n))));
            let chord = (tail - nose).max(0.0);
            Self { station, width, chord, lift: sum.dot(lift) / width, drag: sum.dot(stream) / width }
        };
        sums.par_iter().enumerate().map(strip).collect()
    }
}

/// At quantiles of the nodes' places. On a wing those are rows of nodes, so that no row of faces is cut into equal parts.
fn edges(mut places: Vec<f64>) -> Vec<f64> {
    places.sort_by(f64::total_cmp);
    let (Some(&least), Some(&most)) = (places.first(), places.last()) else { return places };
    let (mut edges, narrowest) =
        (Vec::from_iter((0..STRIPS).map(|n| places[n * places.len() / STRIPS])), NARROWEST * (most - least));
    edges.retain(|&edge| edge < most - narrowest);
    edges.dedup_by(|edge, last| *edge - *last < narrowest);
    [edges, vec![most]].concat()
}

pub(super) fn write_span(folder: &Path, strips: &[Strip]) -> Result<(), OutputError> {
    OwnedFile::SPAN.write_rows(folder, |rows| {
        strips.iter().try_for_each(|&Strip { station, width, chord, lift, drag }| {
            rows.serialize((
                station,
                width,
                chord,
                lift,
                drag,
                [lift, drag].map(|load| (chord > 0.0).then(|| load / chord)),
            ))
        })
    })
}
