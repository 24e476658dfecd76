//! A sixth-order central flux that preserves kinetic energy (Pirozzoli, J. Comput. Phys. 229, 2010), and the sensor
//! that says where it would ring.

use crate::physics::{Flow, PerfectGas, State};
use crate::real::math::smooth_step;
use crate::real::{Real, Vector, each, unroll};

/// The pairs of cells that straddle the face, each with twice the central difference's weight for its span.
const PAIRS: [(usize, usize, f64); 6] =
    [(2, 3, 1.5), (1, 3, -0.3), (2, 4, -0.3), (0, 3, 1.0 / 30.0), (1, 4, 1.0 / 30.0), (2, 5, 1.0 / 30.0)];
/// The relative fourth differences at which the shock sensor leaves 0, and reaches 1.
const SENSOR_RANGE: [f64; 2] = [0.005, 0.02];

/// The flux between `cells[2]` and `cells[3]`.
#[inline(always)]
pub fn flux<R: Real, const D: usize>(gas: &PerfectGas<R>, cells: &[Flow<R, D>; 6], n: Vector<R, D>) -> Flow<R, D> {
    let densities: [R; 6] = each!(|c| gas.density(cells[c]));
    let speeds: [R; 6] = each!(|c| cells[c].velocity().dot(n));
    let enthalpies: [R; 6] = each!(|c| gas.excess_enthalpy(cells[c].velocity(), cells[c].temperature()));
    let zero = gas.gamma.constant(0.0);
    let (mut mass, mut momentum, mut energy, mut pressure) = (zero, Vector([zero; D]), zero, zero);
    unroll!(6, |pair| {
        let (a, b, weight) = PAIRS[pair];
        let half = (densities[a] + densities[b]) * (speeds[a] + speeds[b]) * (weight / 8.0);
        mass = mass + half;
        momentum = (cells[a].velocity() + cells[b].velocity()).mul_add(half, momentum);
        energy = (enthalpies[a] + enthalpies[b]).mul_add(half, energy);
        pressure =
            pressure + (cells[a].pressure() - gas.pressure + (cells[b].pressure() - gas.pressure)) * (weight / 2.0);
    });
    State::of(mass * 2.0, n.mul_add(pressure, momentum), energy)
}

/// 1 if a shock or a contact lies among the cells, and 0 if pressure and temperature are resolved.
#[inline(always)]
pub fn shock_sensor<R: Real, const D: usize>(cells: &[Flow<R, D>; 6]) -> R {
    let [pressure, temperature] = each!(|which| {
        let q: [R; 6] = each!(|c| cells[c].0[which * (D + 1)]);
        let [left, right] = each!(|c| (q[c] + q[c + 4] - (q[c + 1] + q[c + 3]) * 4.0 + q[c + 2] * 6.0).abs());
        (left + right) / (q[2] + q[3])
    });
    smooth_step((pressure.max(temperature) - SENSOR_RANGE[0]) * (1.0 / (SENSOR_RANGE[1] - SENSOR_RANGE[0])))
}
