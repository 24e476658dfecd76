//! `cuts.csv`: the walls' values along curves, at stations along the span.

use std::array::from_fn;
use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;

use super::OutputError;
use super::owned_files::OwnedFile;
use super::slice::Plane;
use super::surface::as_text;
use super::surface_mesh::{self, SurfaceMesh, Values, extent};
use crate::case::{Column, Setup};
use crate::grid::Grid;

/// The default stations, as shares of the way from the root to the tip.
const SHARES: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
const MOST_STATIONS: usize = 100;

/// The walls at one station; or all those of a 2-D grid.
#[derive(Clone, Debug)]
pub(crate) struct Cut {
    pub station: Option<f64>,
    /// The least and the greatest x.
    pub chord: [f64; 2],
    pub curves: Vec<Vec<Sample>>,
}

/// The middle of a face's piece of a curve, in the solver's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    /// Its face, among those of the walls, and that face's boundary.
    pub face: usize,
    boundary: usize,
    pub position: DVec3,
    pub cp: f64,
    /// The friction's size, with the sign of its x.
    pub cf: f64,
    pub yplus: f64,
    heat_flux: f64,
}

/// An end of a piece: the edge that it lies on, or twice its node.
type End = [usize; 2];

impl Cut {
    /// At the case's stations, or else those of its measured data, or else the default ones.
    pub fn all(Setup { grid, settings, measured, .. }: &Setup, surface_mesh: &SurfaceMesh) -> Vec<Self> {
        if grid.dimensions == 2 {
            return Vec::from_iter(Self::of_all(surface_mesh));
        }
        let mut stations: Vec<f64> = measured
            .iter()
            .flat_map(|table| table.rows([Column::Station]))
            .flatten()
            .filter(|at| at.is_finite())
            .collect();
        stations.sort_by(f64::total_cmp);
        stations.dedup();
        let [least, most] = surface_mesh.span(grid);
        if stations.is_empty() || stations.len() > MOST_STATIONS {
            let root = if least < 0.0 && most > 0.0 {
                0.0
            } else if most > 0.0 {
                least
            } else {
                most
            };
            let tip = if most >= -0.999 * least { most } else { least };
            let digits = 10f64.powi(2 - (tip - root).abs().max(1e-30).log10().floor() as i32);
            stations = SHARES.map(|share| ((root + share * (tip - root)) * digits).round() / digits).into();
        }
        let cut = |&station: &f64| Self::at(grid, surface_mesh, station);
        settings.output.stations.as_ref().unwrap_or(&stations).iter().filter_map(cut).collect()
    }

    /// The same, with a warning for each of the case's stations that misses the walls.
    pub fn all_or_warn(setup @ Setup { grid, settings, .. }: &Setup, surface_mesh: &SurfaceMesh) -> Vec<Self> {
        let cuts = Self::all(setup, surface_mesh);
        for station in settings.output.stations.iter().flatten() {
            if !cuts.iter().any(|cut| cut.station == Some(*station)) {
                let [least, most] = surface_mesh.span(grid);
                tracing::warn!("no wall lies at the station {station}: the walls reach from {least} to {most}");
            }
        }
        cuts
    }

    /// The share of the chord in 3-D, and x itself in 2-D.
    pub fn abscissa(&self, sample: &Sample) -> f64 {
        self.station
            .map_or(sample.position.x, |_| (sample.position.x - self.chord[0]) / (self.chord[1] - self.chord[0]))
    }

    fn of_all(surface_mesh: &SurfaceMesh) -> Option<Self> {
        let piece = |(index, (face, nodes)): (usize, (&crate::solver::WallFace, &[usize]))| {
            (
                [0, 1].map(|end| [nodes[end]; 2]),
                Sample::new([index, face.boundary], face.center.into(), surface_mesh::values(face)),
            )
        };
        Self::chained(
            None,
            extent(surface_mesh.points.iter().map(|point| point.x)),
            surface_mesh.iter().enumerate().map(piece).collect(),
        )
    }

    /// A face keeps its own values, so that a peak or a shock is not smeared, and takes only their slope from its nodes.
    pub fn at(grid: &Grid, surface_mesh: &SurfaceMesh, station: f64) -> Option<Self> {
        let plane = Plane::new((span_axis(grid), station), surface_mesh.span(grid)[0]);
        let (mut pieces, mut xs) = (Vec::new(), Vec::new());
        for (index, (face, nodes)) in surface_mesh.iter().enumerate() {
            let crossing = |n: usize| {
                let [a, b] = [nodes[n].min(nodes[(n + 1) % 4]), nodes[n].max(nodes[(n + 1) % 4])];
                let share = plane.parts(surface_mesh.points[a], surface_mesh.points[b])?;
                let values: Values = from_fn(|n| {
                    surface_mesh.means[a][n] + share * (surface_mesh.means[b][n] - surface_mesh.means[a][n])
                });
                Some(([a, b], surface_mesh.points[a].lerp(surface_mesh.points[b], share), values))
            };
            for [a, b] in Vec::from_iter((0..4).filter_map(crossing)).as_chunks().0 {
                let middle = |n: usize| nodes.iter().map(|&node| surface_mesh.means[node][n]).sum::<f64>() / 4.0;
                let values = from_fn(|n| surface_mesh::values(face)[n] + a.2[n].midpoint(b.2[n]) - middle(n));
                pieces.push(([a.0, b.0], Sample::new([index, face.boundary], a.1.midpoint(b.1), values)));
                xs.extend([a.1.x, b.1.x]);
            }
        }
        Self::chained(Some(station), extent(xs), pieces)
    }

    /// An open curve starts at one of its ends, and a closed one at its rear.
    fn chained(station: Option<f64>, chord: [f64; 2], pieces: Vec<([End; 2], Sample)>) -> Option<Self> {
        let mut meeting = HashMap::<End, Vec<usize>>::new();
        pieces
            .iter()
            .zip(0..)
            .for_each(|((ends, _), piece)| ends.iter().for_each(|end| meeting.entry(*end).or_default().push(piece)));
        let x_beyond = |end: &End| meeting[end].iter().map(|&piece| pieces[piece].1.position.x).sum::<f64>();
        let mut starts: Vec<End> = pieces.iter().flat_map(|(ends, _)| *ends).collect();
        starts.sort_by(|a, b| meeting[a].len().cmp(&meeting[b].len()).then(x_beyond(b).total_cmp(&x_beyond(a))));
        let (mut is_used, mut curves) = (vec![false; pieces.len()], Vec::new());
        for mut end in starts {
            let mut curve = Vec::new();
            while let Some(&piece) = meeting[&end].iter().find(|&&piece| !is_used[piece]) {
                let ([a, b], sample) = pieces[piece];
                (is_used[piece], end) = (true, if a == end { b } else { a });
                curve.push(sample);
            }
            curves.extend((!curve.is_empty()).then_some(curve));
        }
        (!curves.is_empty()).then_some(Self { station, chord, curves })
    }
}

impl Sample {
    fn new([face, boundary]: [usize; 2], position: DVec3, [cp, x, y, z, yplus, heat_flux]: Values) -> Self {
        Self { face, boundary, position, cp, cf: signed_friction([x, y, z]), yplus, heat_flux }
    }
}

impl SurfaceMesh<'_> {
    pub(super) fn span(&self, grid: &Grid) -> [f64; 2] {
        extent(self.points.iter().map(|point| point[span_axis(grid)]))
    }
}

/// Its size, with the sign of its x.
pub(crate) fn signed_friction(cf: [f64; 3]) -> f64 {
    DVec3::from(cf).length().copysign(cf[0])
}

pub(super) fn span_axis(grid: &Grid) -> usize {
    3 - grid.frame.up
}

pub(super) fn write_cuts(folder: &Path, grid: &Grid, cuts: &[Cut]) -> Result<(), OutputError> {
    OwnedFile::CUTS.write_rows(folder, |rows| {
        for (cut, (curve, number)) in
            cuts.iter().flat_map(|cut| cut.curves.iter().zip(1..).map(move |curve| (cut, curve)))
        {
            for sample @ &Sample { boundary, position, cp, cf, yplus, heat_flux, .. } in curve {
                let name = as_text(&grid.boundaries[boundary].name);
                rows.serialize((
                    cut.station,
                    number,
                    name,
                    position.to_array(),
                    cut.abscissa(sample),
                    cp,
                    cf,
                    yplus,
                    heat_flux,
                ))?;
            }
        }
        Ok(())
    })
}
