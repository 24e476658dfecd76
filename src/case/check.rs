//! Values that parse, but that no flow can have.

use super::fault::{Fault, require, require_positive};
use super::{BoundaryEntry, Condition, FlowTable, Model, Settings};
use crate::grid::Grid;

/// All that can be checked without the grid.
pub(super) fn settings(settings: &Settings) -> Result<(), Fault> {
    let Settings { grid, flow: stream, gas, turbulence, reference, solver, output, .. } = settings;
    let positive = [
        ("grid.farfield", grid.farfield),
        ("flow.reynolds", stream.reynolds),
        ("flow.reynolds_length", stream.reynolds_length),
        ("flow.temperature", Some(stream.temperature)),
        ("gas.prandtl", Some(gas.prandtl)),
        ("gas.turbulent_prandtl", Some(gas.turbulent_prandtl)),
        ("turbulence.nu_tilde_ratio", Some(turbulence.nu_tilde_ratio)),
        ("reference.area", reference.area),
        ("reference.length", reference.length),
        ("solver.residual_drop", Some(solver.residual_drop)),
        ("solver.max_iterations", Some(solver.max_iterations as f64)),
        ("solver.max_seconds", solver.max_seconds),
    ];
    positive.into_iter().try_for_each(|(key, value)| require_positive(key, value))?;
    for (key, value) in [
        ("gas.sutherland_temperature", gas.sutherland_temperature),
        ("output.checkpoint_seconds", output.checkpoint_seconds),
    ] {
        require(value >= 0.0, key, &format!("`{key}` must not be negative"))?;
    }
    require(gas.gamma > 1.0 && gas.gamma <= 3.0, "gas.gamma", "`gas.gamma` must be above 1, and at most 3")?;
    flow(stream)?;
    grid_keys(settings)
}

fn flow(flow: &FlowTable) -> Result<(), Fault> {
    require(flow.mach > 0.0 && flow.mach <= 50.0, "flow.mach", "`flow.mach` must be between 0.03 and 50")?;
    let too_slow = "`flow.mach` must be at least 0.03, below which the scheme adds false drag; \
        Mach 0.1 at the same Reynolds number gives the coefficients of incompressible flow";
    require(flow.mach >= 0.03, "flow.mach", too_slow)?;
    require(flow.alpha.abs() <= 180.0, "flow.alpha", "`flow.alpha` must be between -180 and 180 degrees")?;
    require(flow.beta == 0.0, "flow.beta", "sideslip is not supported by this version of Fulmar: `beta` must be 0")?;
    let has_viscosity = flow.model == Model::Euler || flow.reynolds.is_some();
    require(has_viscosity, "flow.model", "a viscous model needs `reynolds` in [flow]")
}

/// Each kind of grid has keys of its own.
fn grid_keys(Settings { grid, reference, .. }: &Settings) -> Result<(), Fault> {
    let (kind, foreign) = match (&grid.airfoil, &grid.file) {
        (Some(_), None) => ("a generated grid", [("map", grid.map.is_some()), ("up", grid.up.is_some())]),
        (None, Some(_)) => ("a grid file", [("cells", grid.cells.is_some()), ("farfield", grid.farfield.is_some())]),
        (Some(_), Some(_)) => return Err(Fault::at("grid.file", "[grid] takes `airfoil` or `file`, not both")),
        (None, None) => return Err(Fault::at("grid", "[grid] needs `airfoil` or `file`")),
    };
    for (key, given) in foreign {
        require(!given, &format!("grid.{key}"), &format!("`{key}` does not apply to {kind}"))?;
    }
    if grid.file.is_some() && (reference.area.is_none() || reference.length.is_none()) {
        let key = if *reference == Default::default() { "grid.file" } else { "reference" };
        return Err(Fault::at(key, "a case with a grid file needs `area` and `length` in [reference]")
            .help("both are in grid units; the area is of the part that is meshed, and per unit span in 2-D"));
    }
    Ok(())
}

/// Checks the case's entries against the free stream and against the conditions that the whole grid ended up with.
pub(super) fn conditions(entries: &[BoundaryEntry], grid: &Grid, flow: &FlowTable) -> Result<(), Fault> {
    let exit = lowest_exit_pressure(grid);
    if !grid.boundaries.iter().any(|boundary| boundary.condition.is_wall() && boundary.in_forces) {
        tracing::warn!("no wall counts towards the forces, so they will be zero");
    }
    for (entry, number) in entries.iter().zip(1..) {
        let key = |key: &str| format!("boundary.{number}.{key}");
        match entry.condition {
            Condition::Inflow { total_pressure_ratio, .. } => {
                let message =
                    format!("this total pressure cannot drive a flow: it must exceed {exit}, the lowest at an exit");
                require(total_pressure_ratio > exit, &key("total_pressure_ratio"), &message)?;
            }
            Condition::SupersonicInflow => {
                require(flow.mach >= 1.0, &key("type"), "a supersonic inflow needs a `flow.mach` of at least 1")?;
            }
            Condition::Wall { temperature_ratio: Some(_) } if flow.model == Model::Euler => {
                tracing::warn!("`{}` has no effect in an Euler run", key("temperature_ratio"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Zero if some exit fixes no pressure, or there is none.
fn lowest_exit_pressure(grid: &Grid) -> f64 {
    let pressures = grid.boundaries.iter().filter_map(|boundary| match boundary.condition {
        Condition::Outflow { pressure_ratio } => Some(pressure_ratio),
        Condition::Farfield => Some(1.0),
        Condition::SupersonicOutflow | Condition::Extrapolate => Some(0.0),
        _ => None,
    });
    pressures.reduce(f64::min).unwrap_or(0.0)
}
