//! A perfect gas with Sutherland's viscosity.

use serde::{Deserialize, Serialize};

use super::State;
use crate::real::{Real, Vector, each};

/// Below this Mach number an upwind flux would add false drag, unless it is scaled to dissipate as it does here.
pub const MACH_CUTOFF: f64 = 0.15;

/// The critical amplification factor of a quiet wind tunnel.
pub const DEFAULT_N_CRIT: f64 = 9.0;

/// The constants of a run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PerfectGas<R> {
    pub gamma: R,
    /// Specific heat at constant pressure, `1 / (gamma - 1)`.
    pub heat_capacity: R,
    /// Conductivity over molecular viscosity, and over eddy viscosity.
    pub conduction: R,
    pub eddy_conduction: R,
    /// Sutherland's constant over the free stream's temperature.
    pub sutherland: R,
    /// The free stream's viscosity, pressure, total enthalpy and speed.
    pub viscosity: R,
    pub pressure: R,
    pub enthalpy: R,
    pub speed: R,
    /// How many times slower than [`MACH_CUTOFF`] the free stream is; at least 1.
    pub inverse_mach_scale: R,
    /// The amplification factor at which a transition model makes a boundary layer turbulent.
    pub n_crit: R,
}

/// What diffusion needs to know of a cell, beyond its unknowns.
#[derive(Clone, Copy, Debug)]
pub struct TransportProperties<R> {
    pub density: R,
    pub viscosity: R,
    pub eddy_viscosity: R,
    /// The turbulence model's blending function, if it has one.
    pub blending: R,
}

impl PerfectGas<f64> {
    /// `reynolds` is per unit length; `sutherland` is over the free stream's temperature.
    pub fn new(gamma: f64, [prandtl, turbulent_prandtl]: [f64; 2], sutherland: f64, mach: f64, reynolds: f64) -> Self {
        let heat_capacity = 1.0 / (gamma - 1.0);
        Self {
            gamma,
            heat_capacity,
            conduction: heat_capacity / prandtl,
            eddy_conduction: heat_capacity / turbulent_prandtl,
            sutherland,
            viscosity: mach / reynolds,
            pressure: 1.0 / gamma,
            enthalpy: heat_capacity + 0.5 * mach * mach,
            speed: mach,
            inverse_mach_scale: (MACH_CUTOFF / mach).max(1.0),
            n_crit: DEFAULT_N_CRIT,
        }
    }

    #[cfg(test)]
    pub fn air(mach: f64, reynolds: f64) -> Self {
        Self::new(1.4, [0.72, 0.9], 110.4 / 300.0, mach, reynolds)
    }
}

impl<R> PerfectGas<R> {
    #[inline(always)]
    pub fn map<T>(&self, convert: impl Fn(&R) -> T) -> PerfectGas<T> {
        PerfectGas {
            gamma: convert(&self.gamma),
            heat_capacity: convert(&self.heat_capacity),
            conduction: convert(&self.conduction),
            eddy_conduction: convert(&self.eddy_conduction),
            sutherland: convert(&self.sutherland),
            viscosity: convert(&self.viscosity),
            pressure: convert(&self.pressure),
            enthalpy: convert(&self.enthalpy),
            speed: convert(&self.speed),
            inverse_mach_scale: convert(&self.inverse_mach_scale),
            n_crit: convert(&self.n_crit),
        }
    }
}

impl<R: Real> PerfectGas<R> {
    #[inline(always)]
    pub fn density<const D: usize, const N: usize>(&self, w: State<R, D, N>) -> R {
        self.gamma * w.pressure() / w.temperature()
    }

    /// Total enthalpy, less the free stream's. Energy is balanced with this, which amounts to subtracting a multiple of
    /// the mass equation and lets the Jacobian's blocks be inverted without pivoting.
    #[inline(always)]
    pub fn excess_enthalpy<const D: usize>(&self, velocity: Vector<R, D>, temperature: R) -> R {
        temperature.mul_add(self.heat_capacity, velocity.square() * 0.5 - self.enthalpy)
    }

    /// The share of the speed of sound that a flux scaled to a slow stream works with. It is 1 from Mach 0.5 on.
    #[inline(always)]
    pub fn mach_scaling<const D: usize, const N: usize>(&self, w: State<R, D, N>) -> R {
        self.mach_scaling_at(w.velocity().square() / w.temperature())
    }

    #[inline(always)]
    pub fn mach_scaling_at(&self, mach_squared: R) -> R {
        (self.inverse_mach_scale.square().recip() + mach_squared * 4.0).at_most(1.0).sqrt()
    }

    #[inline(always)]
    pub fn molecular_viscosity(&self, temperature: R) -> R {
        sutherland(
            self.viscosity * temperature * temperature.sqrt(),
            [temperature, temperature.constant(1.0)],
            self.sutherland,
        )
    }

    /// The conservative variables. The turbulence equations are not conservative: only its own unknown
    /// changes the entry of each.
    #[inline(always)]
    pub fn conservative<const D: usize, const N: usize>(&self, w: State<R, D, N>) -> State<R, D, N> {
        let density = self.density(w);
        let energy = density * self.excess_enthalpy(w.velocity(), w.temperature()) - w.pressure();
        State::new(density, w.velocity() * density, energy, each!(|n| density.frozen() * w.turbulence()[n]))
    }

    /// The inverse of [`conservative`](Self::conservative), without turbulence.
    #[inline(always)]
    pub fn primitive<const D: usize, const N: usize>(&self, conservative: State<R, D, N>) -> State<R, D, N> {
        let (density, volume) = (conservative.0[0], conservative.0[0].recip());
        let velocity = conservative.velocity() * volume;
        let internal = conservative.0[D + 1].mul_add(volume, self.enthalpy - velocity.square() * 0.5);
        let pressure_volume = internal * (self.gamma - 1.0);
        State::of(density * pressure_volume, velocity, self.gamma * pressure_volume)
    }
}

/// Sutherland's law. `power_law` is the viscosity at the `reference` temperature, times the ratio of the temperatures to
/// the power 3/2.
#[inline(always)]
pub fn sutherland<R: Real>(power_law: R, [temperature, reference]: [R; 2], constant: R) -> R {
    power_law * (reference + constant) / (temperature + constant)
}

/// The ratio of pressures in an isentropic change with this ratio of temperatures.
#[inline(always)]
pub fn isentropic_pressure_ratio<R: Real>(gamma: R, temperature_ratio: R) -> R {
    temperature_ratio.pow(gamma * (gamma - 1.0).recip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn viscosity_follows_the_standard_atmosphere() {
        // U.S. Standard Atmosphere, 1976: 1.7894e-5 Pa s at 288.15 K, and 1.4216e-5 at 216.65 K.
        let gas = PerfectGas::new(1.4, [0.72, 0.9], 110.4 / 288.15, 1.0, 1.0);
        let cold = gas.molecular_viscosity(216.65 / 288.15);
        assert!((cold - 1.4216 / 1.7894).abs() < 1e-4);
    }
}
