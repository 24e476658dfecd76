//! Where the boundary layers are tripped.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Chords, Symmetry};
use crate::grid::Grid;
use crate::model::Problem;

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
