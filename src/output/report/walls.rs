//! Plots of Cp, Cf and y+, beside the user's measured data.

use serde::{Deserialize, Serialize};

use crate::case::{Column, Measured, Setup};
use crate::grid::SharedNodes;
use crate::model::Model;
use crate::output::Panel;
use crate::output::cuts::Cut;
use crate::output::surface_mesh::{SurfaceMesh, extent};
use crate::solver::WallFace;

/// The most stations that are plotted.
const MOST_STATIONS: usize = 12;
/// Measured data belong to a station that is within this share of its chord.
const NEAR: f64 = 1e-3;

/// What is plotted of a [`Cut`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    station: Option<f64>,
    chord: f64,
    /// The abscissa, Cp, Cf and y+.
    curves: Vec<Vec<[f32; 4]>>,
}

impl Profile {
    pub(super) fn all(cuts: &[Cut]) -> Vec<Self> {
        let profile = |cut: &Cut| {
            let point = |sample| [cut.abscissa(sample), sample.cp, sample.cf, sample.yplus].map(|value| value as f32);
            let curve = |curve| {
                <[_]>::iter(curve).map(point).filter(|point| point.iter().all(|value| value.is_finite())).collect()
            };
            Self {
                station: cut.station,
                chord: cut.chord[1] - cut.chord[0],
                curves: cut.curves.iter().map(Vec::as_slice).map(curve).collect(),
            }
        };
        cuts.iter().step_by(cuts.len().div_ceil(MOST_STATIONS).max(1)).map(profile).collect()
    }

    /// Those of all stations.
    pub fn of(setup: &Setup, surface: &[WallFace]) -> Vec<Self> {
        Self::all(&cuts(setup, surface))
    }

    /// That of the middle station.
    pub fn middle(setup: &Setup, surface: &[WallFace]) -> Option<Self> {
        let cuts = cuts(setup, surface);
        Self::all(cuts.get(cuts.len() / 2..)?).into_iter().next()
    }

    fn measured(&self, table: &Measured, column: Column) -> Vec<[f64; 2]> {
        let placed = table.rows([Column::Station, Column::X, column]);
        match self.station.filter(|_| !placed.is_empty()) {
            None => table.rows([Column::X, column]),
            Some(at) => placed
                .into_iter()
                .filter(|row| (row[0] - at).abs() <= NEAR * self.chord)
                .map(|[_, x, value]| [x, value])
                .collect(),
        }
    }
}

fn cuts(setup: &Setup, surface: &[WallFace]) -> Vec<Cut> {
    Cut::all_or_warn(setup, &SurfaceMesh::new(&setup.grid, &SharedNodes::new(&setup.grid), surface))
}

/// Of Cp, Cf and y+: for each station of the first of the named flows, a plot with a line for each of them.
pub(crate) fn wall_plots(flows: &[(String, &[Profile])], measured: &[Measured], model: Model) -> [Vec<Panel>; 3] {
    let quantities = [(1, "Cp", Some(Column::Cp)), (2, "Cf", Some(Column::Cf)), (3, "y+", None)];
    quantities.map(|(place, label, column)| {
        let panel = |(number, first): (usize, &Profile)| {
            let title = first.station.map_or(label.into(), |at| format!("{label} at the station {}", at as f32));
            let mut panel = Panel::new(title, if first.station.is_some() { "x / c" } else { "x" }, label);
            let mut sizes = Vec::new();
            for (name, profile) in flows.iter().filter_map(|(name, profiles)| Some((name, profiles.get(number)?))) {
                sizes.extend(profile.curves.iter().flatten().map(|point| f64::from(point[place])));
                panel.lines(
                    name,
                    profile
                        .curves
                        .iter()
                        .map(|curve| curve.iter().map(|point| [point[0], point[place]].map(f64::from))),
                );
            }
            for (table, column) in measured.iter().filter_map(|table| Some((table, column?))) {
                let points = first.measured(table, column);
                sizes.extend(points.iter().map(|point| point[1]));
                panel.marks(&table.name, points);
            }
            let [least, most] = extent(sizes);
            let margin = 0.03 * (most - least);
            if place == 1 && margin > 0.0 { panel.y_range(most + margin..least - margin) } else { panel }
        };
        let profiles = flows.first().map_or(&[][..], |(_, profiles)| profiles);
        profiles.iter().enumerate().filter(|_| place == 1 || model != Model::Euler).map(panel).collect()
    })
}
