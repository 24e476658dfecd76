//! Values that parse, but that no flow can have.

use crate::case::Settings;
use crate::case::fault::{Fault, require};
use crate::grid::Grid;
use crate::model::{BoundaryEntry, Condition, Model};

/// The rules between keys, which the schema does not state.
pub(in crate::case) fn settings(Settings { grid, flow, reference, .. }: &Settings) -> Result<(), Fault> {
    let has_viscosity = flow.model == Model::Euler || flow.reynolds.or(flow.altitude).is_some();
    require(has_viscosity, "flow.model", "a viscous model needs `reynolds` in [flow]")?;
    if grid.file.is_some() && (reference.area.is_none() || reference.length.is_none()) {
        let key = if *reference == Default::default() { "grid.file" } else { "reference" };
        return Err(Fault::at(key, "a case with a grid file needs `area` and `length` in [reference]")
            .help("both are in grid units; the area is of the part that is meshed, and per unit span in 2-D"));
    }
    Ok(())
}

/// Checks the case's entries against the free stream and against the conditions that the whole grid ended up with.
pub(in crate::case) fn conditions(
    entries: &[BoundaryEntry],
    grid: &Grid,
    settings @ Settings { flow, time, .. }: &Settings,
) -> Result<(), Fault> {
    inflow_speed(entries, grid, settings)?;
    let mut walls = grid.boundaries.iter().filter(|boundary| boundary.condition.is_wall()).peekable();
    if (walls.peek().is_some() || time.is_none()) && !walls.any(|wall| wall.in_forces) {
        tracing::warn!("no wall counts towards the forces, so they will be zero");
    }
    for (entry, number) in entries.iter().zip(1..) {
        let key = |key: &str| format!("boundary.{number}.{key}");
        match entry.condition {
            Condition::Wall { temperature_ratio: Some(_) }
            | Condition::MovingWall { temperature_ratio: Some(_), .. }
                if flow.model == Model::Euler =>
            {
                tracing::warn!("`{}` has no effect in an Euler run", key("temperature_ratio"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The checks of inflows that depend on the Mach number. A supersonic one may also come from a generator, a map or a
/// CGNS file.
pub(in crate::case) fn inflow_speed(
    entries: &[BoundaryEntry],
    grid: &Grid,
    Settings { flow, gas, .. }: &Settings,
) -> Result<(), Fault> {
    let exit = lowest_exit_pressure(grid);
    for (BoundaryEntry { condition, .. }, number) in entries.iter().zip(1..) {
        let Some([pressure, _]) = condition.in_stream(gas, flow.mach).totals(gas, flow.mach) else { continue };
        let (key, subject) = match condition {
            Condition::Inflow { total_pressure_ratio: None, .. } => {
                ("type", format!("the free stream's total pressure, {pressure:.5} at Mach {},", flow.mach))
            }
            _ => ("total_pressure_ratio", "this total pressure".into()),
        };
        let message = format!("{subject} cannot drive a flow: it must exceed {exit}, the lowest at an exit");
        require(pressure > exit, &format!("boundary.{number}.{key}"), &message)?;
    }
    let entry = entries.iter().position(|entry| entry.condition == Condition::SupersonicInflow);
    let has_one = grid.boundaries.iter().any(|boundary| boundary.condition == Condition::SupersonicInflow);
    require(
        flow.mach >= 1.0 || !has_one,
        &entry.map_or("flow.mach".into(), |index| format!("boundary.{}.type", index + 1)),
        "a supersonic inflow needs a `flow.mach` of at least 1",
    )
}

/// Zero if some exit fixes no pressure, or there is none.
fn lowest_exit_pressure(grid: &Grid) -> f64 {
    let pressures = grid.boundaries.iter().filter_map(|boundary| match boundary.condition {
        Condition::Outflow { pressure_ratio } => Some(pressure_ratio),
        Condition::Farfield => Some(1.0),
        Condition::MassOutflow { .. } | Condition::SupersonicOutflow | Condition::Extrapolate => Some(0.0),
        _ => None,
    });
    pressures.reduce(f64::min).unwrap_or(0.0)
}
