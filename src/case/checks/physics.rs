//! Models and schemes that do not go together, or not with the grid.

use crate::case::fault::{Fault, require};
use crate::case::{InitialTable, Settings};
use crate::grid::Grid;
use crate::model::{Flux, Method, Model, Precision, Reconstruction, Time};

/// Only Roe's flux keeps its accuracy and converges below this Mach number.
const SLOWEST_FOR_ANY_FLUX: f64 = 0.03;

pub(in crate::case) fn check(
    Settings { flow, turbulence, numerics, time, initial, .. }: &Settings,
) -> Result<(), Fault> {
    initial.as_ref().map(InitialTable::flow).transpose()?;
    time.as_ref().map(|time| check_time(time, flow.model)).transpose()?;
    let in_time = |wants: bool, key| require(!wants || time.is_some(), key, "this is for runs with a [time] table");
    let steady = |wants: bool, key| require(!wants || time.is_none(), key, "this is for steady runs, with no [time]");
    in_time(numerics.flux == Flux::Central, "numerics.flux")?;
    in_time(numerics.reconstruction == Reconstruction::Weno5Z, "numerics.reconstruction")?;
    in_time(flow.model.properties().resolves_eddies, "flow.model")?;
    steady(flow.target_cl.is_some(), "flow.target_cl")?;
    steady(numerics.point_vortex, "numerics.point_vortex")?;
    require(
        !numerics.point_vortex || flow.mach < 1.0,
        "numerics.point_vortex",
        "a point vortex needs a subsonic stream",
    )?;

    let is_explicit = time.as_ref().is_some_and(|time| time.method(flow.model) != Method::Dual);
    let is_precise = numerics.precision == Precision::F64;
    require(is_precise || is_explicit, "numerics.precision", "single precision is for explicit runs in time")?;
    let suits_speed = flow.mach >= SLOWEST_FOR_ANY_FLUX || (numerics.flux == Flux::Roe && !is_explicit);
    let message =
        format!("below Mach {SLOWEST_FOR_ANY_FLUX}, only an implicit run with Roe's flux is free of false drag");
    require(suits_speed, "flow.mach", &message)?;

    let is_twice = turbulence.n_crit.and(turbulence.intensity).is_some() && flow.model.properties().predicts_transition;
    require(!is_twice, "turbulence.n_crit", "give `n_crit` or `intensity`, not both")?;
    super::trip::check(turbulence, flow.model)
}

pub(in crate::case) fn suits(Settings { flow, numerics, output, .. }: &Settings, grid: &Grid) -> Result<(), Fault> {
    for (plane, number) in output.slices.iter().zip(1..) {
        let ((axis, at), key) = (plane.place(), format!("output.slices.{number}"));
        require(grid.dimensions == 3, &key, "slices are for 3-D grids")?;
        let meets = grid.blocks.iter().any(|block| (block.bounds()[0][axis]..=block.bounds()[1][axis]).contains(&at));
        require(meets, &key, "this plane misses the grid")?;
    }
    if grid.dimensions == 2 {
        require(output.stations.is_none(), "output.stations", "stations are for 3-D grids")?;
        require(flow.beta == 0.0, "flow.beta", "a 2-D flow has no sideslip: `beta` must be 0")?;
        require(!flow.model.properties().resolves_eddies, "flow.model", "detached eddies need a 3-D grid")
    } else {
        require(!numerics.point_vortex, "numerics.point_vortex", "a point vortex is for 2-D grids")
    }
}

/// The most ParaView frames of a run.
const MOST_FRAMES: f64 = 100_000.0;

fn check_time(time: &Time, model: Model) -> Result<(), Fault> {
    if time.method(model) == Method::Dual {
        require(time.step.is_some(), "time.end", "dual time stepping needs a `step` in [time]")?;
        require(time.cfl.is_none(), "time.cfl", "dual time stepping takes a `step`, not a `cfl`")?;
    } else {
        require(!model.is_turbulent(), "time.method", "a turbulence model needs `method = \"dual\"`")?;
        require(time.inner_drop.is_none(), "time.inner_drop", "only `method = \"dual\"` has inner iterations")?;
    }
    let is_in_time = time.average_from.is_none_or(|from| from < time.end);
    require(is_in_time, "time.average_from", "averaging must begin before `end`")?;
    let are_few = time.frame_every.is_none_or(|every| time.end / every <= MOST_FRAMES);
    require(are_few, "time.frame_every", &format!("this would write more than the limit of {MOST_FRAMES} frames"))
}
