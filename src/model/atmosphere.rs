//! The standard atmosphere.

/// Air's gas constant, in J/(kg K).
pub const GAS_CONSTANT: f64 = 287.053;
const GRAVITY: f64 = 9.80665;
/// The U.S. Standard Atmosphere, 1976: kelvin and pascals at sea level; the top of each layer in geopotential metres,
/// and its rise in temperature for each metre.
pub const SEA_LEVEL: [f64; 2] = [288.15, 101_325.0];
const LAYERS: [[f64; 2]; 7] =
    [[11e3, -6.5e-3], [20e3, 0.0], [32e3, 1e-3], [47e3, 2.8e-3], [51e3, 0.0], [71e3, -2.8e-3], [84_852.0, -2e-3]];

/// Temperature and pressure at a geopotential altitude in metres.
pub fn standard_atmosphere(altitude: f64) -> [f64; 2] {
    let ([mut temperature, mut pressure], mut base) = (SEA_LEVEL, 0.0);
    for [top, lapse] in LAYERS {
        let (rise, below) = (altitude.min(top) - base, temperature);
        temperature += lapse * rise;
        let height = if lapse == 0.0 { rise / below } else { (temperature / below).ln() / lapse };
        pressure *= (-GRAVITY / GAS_CONSTANT * height).exp();
        base += rise;
    }
    [temperature, pressure]
}
