//! Trips that contradict each other, or the grid.

use crate::body::Trip;
use crate::case::fault::{Fault, require};
use crate::grid::Grid;
use crate::model::{Model, Problem, Turbulence};

/// The rules between the keys of a trip.
pub(in crate::case) fn check(turbulence: &Turbulence, model: Model) -> Result<(), Fault> {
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

pub(in crate::case) fn suits(grid: &Grid, problem: &Problem) -> Result<(), Fault> {
    let has_chord = problem.turbulence.trip_x_over_c.is_none() || Trip::of(grid, problem).is_some();
    require(has_chord, "turbulence.trip_x_over_c", "there is no chord: the grid has no `wall` that runs along x")
}
