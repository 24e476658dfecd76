//! Where the boundary layers are tripped.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::fault::{Fault, require};
use super::{Chords, Model, Problem, Symmetry, Turbulence};
use crate::grid::Grid;

/// In the solver's axes and the grid's units. It is of the whole grid, and so the same on every rank and level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trip {
    /// Above the body and below it.
    pub places: [f64; 2],
    line: Line,
    pub up: DVec3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Line {
    /// A place is the x at zero span, which grows with the span at this rate.
    Straight { slope: f64 },
    /// A place is a share of the local chord.
    OnChords(Chords),
}

impl Trip {
    pub fn of(grid: &Grid, problem @ Problem { turbulence, .. }: &Problem) -> Option<Self> {
        let (upper, lower, line) = match turbulence.trip_x_over_c {
            Some(upper) => {
                let chords = Chords::of(grid, Symmetry::of(grid, problem))?;
                (upper, turbulence.trip_lower_x_over_c, Line::OnChords(chords))
            }
            None => {
                let slope = turbulence.trip_sweep.unwrap_or(0.0).to_radians().tan();
                (turbulence.trip?, turbulence.trip_lower, Line::Straight { slope })
            }
        };
        Some(Self { places: [upper, lower.unwrap_or(upper)], line, up: DVec3::AXES[grid.frame.up] })
    }

    /// The x behind which turbulence is produced, for a point above the body or below it.
    pub fn x(&self, point: DVec3, is_below: bool) -> f64 {
        let place = self.places[usize::from(is_below)];
        match &self.line {
            Line::Straight { slope } => place + point.dot(DVec3::X.cross(self.up)).abs() * slope,
            Line::OnChords(chords) => {
                let chord = chords.at(point);
                chord.leading + place * chord.length()
            }
        }
    }
}

/// The rules between the keys of a trip.
pub(super) fn check(turbulence: &Turbulence, model: Model) -> Result<(), Fault> {
    let Turbulence { trip, trip_lower, trip_sweep, trip_x_over_c, trip_lower_x_over_c, .. } = turbulence;
    let key = if trip.is_some() { "turbulence.trip" } else { "turbulence.trip_x_over_c" };
    require(!turbulence.has_trip() || model.is_turbulent(), key, "a trip needs a turbulence model")?;
    require(trip.is_none() || trip_x_over_c.is_none(), key, "give `trip` or `trip_x_over_c`, not both")?;
    for (key, value, main, name) in [
        ("trip_lower", trip_lower, trip, "trip"),
        ("trip_sweep", trip_sweep, trip, "trip"),
        ("trip_lower_x_over_c", trip_lower_x_over_c, trip_x_over_c, "trip_x_over_c"),
    ] {
        require(value.is_none() || main.is_some(), &format!("turbulence.{key}"), &format!("this needs `{name}` too"))?;
    }
    Ok(())
}

pub(super) fn suits(grid: &Grid, problem: &Problem) -> Result<(), Fault> {
    let has_chord = problem.turbulence.trip_x_over_c.is_none() || Trip::of(grid, problem).is_some();
    require(has_chord, "turbulence.trip_x_over_c", "there is no chord: the grid has no `wall` that runs along x")
}
