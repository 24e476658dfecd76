//! The free stream as air in SI units.

use serde::Serialize;

use super::Settings;
use super::fault::{Fault, require};
use crate::model::{Flow, GAS_CONSTANT, Gas, standard_atmosphere};

/// Air's viscosity in Pa s at a temperature in kelvin.
const VISCOSITY: (f64, f64) = (1.716e-5, 273.15);

/// A free stream in SI units. The density and the pressure follow from the Reynolds number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Air {
    /// In m/s.
    pub speed: f64,
    /// Dynamic, in Pa s.
    pub viscosity: f64,
    /// In kg/m^3.
    pub density: Option<f64>,
    /// In Pa.
    pub pressure: Option<f64>,
}

impl Air {
    /// Of a loaded case; nothing for another gas, whose constant and viscosity the case does not give. A grid whose unit
    /// is not given is taken to be in metres.
    pub(crate) fn of(flow: &Flow, Settings { gas, grid, flow: table, output, .. }: &Settings) -> Option<Self> {
        let length = table.reynolds_length.unwrap_or(1.0) * grid.metres_per_unit.unwrap_or(1.0);
        let (speed, viscosity) = speed_and_viscosity(gas, flow.mach, flow.temperature);
        let density = table
            .reynolds
            .filter(|_| flow.unit_reynolds.is_finite() || output.dimensional)
            .map(|reynolds| reynolds / length * viscosity / speed);
        let pressure = density.map(|density| density * GAS_CONSTANT * flow.temperature);
        is_air(gas).then_some(Self { speed, viscosity, density, pressure })
    }
}

fn is_air(gas: &Gas) -> bool {
    let air = Gas::default();
    gas.gamma == air.gamma && (gas.sutherland_temperature - air.sutherland_temperature).abs() < 1.0
}

fn speed_and_viscosity(gas: &Gas, mach: f64, temperature: f64) -> (f64, f64) {
    (
        mach * (gas.gamma * GAS_CONSTANT * temperature).sqrt(),
        VISCOSITY.0 * gas.viscosity_ratio(temperature, VISCOSITY.1),
    )
}

/// The rules between the keys that give the free stream dimensions.
pub(super) fn check(Settings { grid, flow, gas, output, .. }: &Settings) -> Result<(), Fault> {
    for (is_asked, key) in [(flow.altitude.is_some(), "flow.altitude"), (output.dimensional, "output.dimensional")] {
        require(!is_asked || is_air(gas), key, "this is for air, and [gas] gives another gas")?;
        let has_unit = !is_asked || grid.metres_per_unit.is_some();
        require(has_unit, key, "this needs `metres_per_unit` in [grid]: for a generated airfoil, its chord in metres")?;
    }
    for (is_given, key) in
        [(flow.reynolds.is_some(), "flow.reynolds"), (flow.temperature.is_some(), "flow.temperature")]
    {
        require(!is_given || flow.altitude.is_none(), key, "this follows from `altitude`: give one or the other")?;
    }
    let has_density = !output.dimensional || flow.reynolds.is_some() || flow.altitude.is_some();
    require(has_density, "output.dimensional", "this needs `altitude` or `reynolds` in [flow], for the air's density")
}

/// Puts the temperature and the Reynolds number in the place of an altitude.
pub(super) fn descend(Settings { grid, flow, gas, reference, .. }: &mut Settings) {
    let Some(altitude) = flow.altitude.take() else { return };
    let [temperature, pressure] = standard_atmosphere(altitude);
    let (speed, viscosity) = speed_and_viscosity(gas, flow.mach, temperature);
    let length =
        *flow.reynolds_length.get_or_insert(reference.length.unwrap_or(1.0)) * grid.metres_per_unit.unwrap_or(1.0);
    flow.reynolds = Some(pressure / (GAS_CONSTANT * temperature) * speed * length / viscosity);
    flow.temperature = Some(temperature);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_atmosphere_has_its_published_values() {
        let published =
            [[0.0, 288.15, 101_325.0], [5e3, 255.65, 54_019.9], [11e3, 216.65, 22_632.1], [20e3, 216.65, 5474.89]];
        for [altitude, temperature, pressure] in
            published.into_iter().chain([[47e3, 270.65, 110.906], [-500.0, 291.4, 107_478.0]])
        {
            let found = standard_atmosphere(altitude);
            assert!((found[0] - temperature).abs() < 1e-9 && (found[1] / pressure - 1.0).abs() < 1e-5, "{found:?}");
        }
    }
}
