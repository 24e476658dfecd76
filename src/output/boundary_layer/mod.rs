//! The boundary layers along a section, or at a wing's stations: their thicknesses, and where they change their kind.

mod profile;

use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::OutputError;
use super::arrays::Fetch;
use super::cuts::{Cut, Sample};
use super::owned_files::OwnedFile;
use super::surface_mesh::SurfaceMesh;
use crate::case::Setup;
use crate::geometry::crossings;
use crate::grid::SharedNodes;
use crate::solver::{Outcome, Status, WallFace};
pub(crate) use profile::Integrals;
use profile::Profiles;

/// Behind this share of the chord, a face whose normal has more than the second along x is part of a blunt edge's base.
const BASE: (f64, f64) = (0.98, 0.9);
/// Behind this share, reversed flow is only the layer leaving the trailing edge.
const TRAILING_EDGE: f64 = 0.997;

/// The boundary layer on one side of a section, from its stagnation point. Places are shares of the local chord.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BoundaryLayer {
    /// In 3-D, the place along the span.
    pub station: Option<f64>,
    /// Which of the section's separate curves it lies on, counted from 1.
    pub curve: usize,
    /// The side of that curve.
    pub side: Side,
    /// Where the eddy viscosity first reaches half that of a turbulent layer; nothing if it never does.
    pub transition: Option<f64>,
    /// Each place where the friction turns against the flow.
    pub separation: Vec<f64>,
    /// Each place where it turns back.
    pub reattachment: Vec<f64>,
    #[serde(skip)]
    pub(crate) points: Vec<LayerPoint>,
}

/// A side of a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// It faces up.
    Upper,
    /// It faces down.
    Lower,
}

/// Where an airfoil's boundary layers turn turbulent, as shares of the chord: 1 on a side that stays laminar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transition {
    /// On the upper side.
    pub upper: f64,
    /// On the lower side.
    pub lower: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LayerPoint {
    position: DVec3,
    pub x_over_c: f64,
    /// Along the section, away from its stagnation point.
    pub cf: f64,
    pub integrals: Option<Integrals>,
}

impl BoundaryLayer {
    /// Of the no-slip walls, at the stations of the [cuts](Cut::all).
    pub(crate) fn all(setup @ Setup { grid, settings, .. }: &Setup, outcome: &Outcome, fetch: Fetch) -> Vec<Self> {
        if !setup.problem.flow.unit_reynolds.is_finite() || outcome.status == Status::Diverged {
            return Vec::new();
        }
        let (faces, profiles, mut layers) = (&outcome.surface[..], Profiles::new(setup), Vec::new());
        for cut in Cut::all(setup, &SurfaceMesh::new(grid, &SharedNodes::new(grid), faces)) {
            // A flap does not shorten a generated section's chord.
            let [nose, tail] = if settings.grid.flap.is_some() { [0.0, 1.0] } else { cut.chord };
            let x_over_c = |sample: &Sample| (sample.position.x - nose) / (tail - nose);
            for (samples, curve) in cut.curves.iter().zip(1..) {
                let has_layer = |sample: &&Sample| {
                    let (face, normal) =
                        (&faces[sample.face], DVec3::from(faces[sample.face].area).normalize_or_zero());
                    grid.boundaries[face.boundary].condition.is_no_slip()
                        && !(x_over_c(sample) > BASE.0 && normal.x > BASE.1)
                };
                for path in from_stagnation(samples.iter().filter(has_layer).collect()) {
                    let mut point = |n: usize| {
                        let [before, after] =
                            [n.saturating_sub(1), (n + 1).min(path.len() - 1)].map(|n| path[n].position);
                        let (face, downstream) = (&faces[path[n].face], (after - before).normalize_or_zero());
                        let (cf, integrals) =
                            (downstream.dot(face.cf.into()), profiles.integrals(face, downstream, fetch));
                        LayerPoint { position: path[n].position, x_over_c: x_over_c(path[n]), cf, integrals }
                    };
                    let side = Side::of(path.iter().map(|sample| &faces[sample.face]), grid.frame.up);
                    layers.push(Self::along(cut.station, curve, side, (0..path.len()).map(&mut point).collect()));
                }
            }
        }
        layers
    }

    fn along(station: Option<f64>, curve: usize, side: Side, points: Vec<LayerPoint>) -> Self {
        // The greatest pressure can be a face or two from the stagnation point.
        let friction = points.iter().skip_while(|point| point.cf <= 0.0).map(|point| [point.x_over_c, point.cf]);
        let turbulence = points.iter().filter_map(|point| Some([point.x_over_c, point.integrals?.turbulence - 1.0]));
        let (friction, turbulence) = (Vec::from_iter(friction), Vec::from_iter(turbulence));
        let at_once = turbulence.first().filter(|first| first[1] >= 0.0).map(|first| first[0]);
        let transition = at_once.or(zeros(&turbulence, true).next());
        let [separation, reattachment] =
            [false, true].map(|rising| zeros(&friction, rising).filter(|&x| x < TRAILING_EDGE).collect());
        Self { station, curve, side, transition, separation, reattachment, points }
    }

    /// Such as `upper`, or `upper at 0.5`.
    pub(crate) fn name(&self) -> String {
        let side = if self.side == Side::Upper { "upper" } else { "lower" };
        let curve = if self.curve > 1 { format!(" of curve {}", self.curve) } else { String::new() };
        format!("{side}{curve}{}", self.station.map_or(String::new(), |at| format!(" at {}", at as f32)))
    }
}

impl Side {
    fn of<'a>(faces: impl Iterator<Item = &'a WallFace>, up: usize) -> Self {
        if faces.map(|face| face.area[up]).sum::<f64>() >= 0.0 { Self::Upper } else { Self::Lower }
    }
}

impl Transition {
    /// Of a 2-D body that has one layer on each side.
    pub(crate) fn of(layers: &[BoundaryLayer]) -> Option<Self> {
        let on = |side| layers.iter().find(|layer| layer.side == side).map(|layer| layer.transition.unwrap_or(1.0));
        let is_airfoil = layers.len() == 2 && layers[0].station.is_none() && layers[0].curve == layers[1].curve;
        Some(Self { upper: on(Side::Upper)?, lower: on(Side::Lower)? }).filter(|_| is_airfoil)
    }
}

/// The two halves of a curve that goes round a nose, each from the greatest pressure in its middle half; or else the
/// whole curve, from its front.
fn from_stagnation(mut curve: Vec<&Sample>) -> Vec<Vec<&Sample>> {
    let (count, x) = (curve.len(), |n: usize| curve[n].position.x);
    let Some(nose) = (0..count).min_by(|&a, &b| x(a).total_cmp(&x(b))).filter(|_| count > 1) else { return Vec::new() };
    if nose == 0 || nose + 1 == count {
        if nose > 0 {
            curve.reverse();
        }
        return vec![curve];
    }
    let middle = x(nose).midpoint(x(0).min(x(count - 1)));
    let front = (1..count - 1).filter(|&n| x(n) <= middle);
    let stagnation = front.max_by(|&a, &b| curve[a].cp.total_cmp(&curve[b].cp)).unwrap_or(nose);
    vec![curve[..=stagnation].iter().rev().copied().collect(), curve[stagnation..].to_vec()]
}

/// Each place at which a curve rises through zero, or falls through it.
fn zeros(curve: &[[f64; 2]], rising: bool) -> impl Iterator<Item = f64> {
    crossings(curve, 0.0).filter(move |&(_, rises)| rises == rising).map(|(x, _)| x)
}

/// Writes `boundary_layer.csv`, if there are any.
pub(crate) fn write_layers(folder: &Path, setup: &Setup, layers: &[BoundaryLayer]) -> Result<(), OutputError> {
    if layers.is_empty() {
        return Ok(());
    }
    OwnedFile::LAYERS.write_rows(folder, |rows| {
        for layer in layers {
            for &LayerPoint { position, x_over_c, cf, integrals } in &layer.points {
                let sizes = integrals.map_or([None; 4], |of| {
                    [of.edge_speed, of.displacement, of.momentum, of.displacement / of.momentum].map(Some)
                });
                let (place, amplification) =
                    (setup.grid.frame.to_file(position.into()), integrals.and_then(|of| of.amplification));
                rows.serialize((layer.station, layer.curve, layer.side, place, x_over_c, cf, sizes, amplification))?;
            }
        }
        Ok(())
    })
}
