//! The central flux of Jameson, Schmidt and Turkel (AIAA 81-1259), with scalar dissipation.

use super::euler_flux;
use crate::physics::{Flow, PerfectGas, State};
use crate::real::{Real, Vector, each};

const SECOND: f64 = 0.5;
const FOURTH: f64 = 1.0 / 64.0;

/// The flux between `cells[1]` and `cells[2]`.
#[inline(always)]
pub fn flux<R: Real, const D: usize>(gas: &PerfectGas<R>, cells: [Flow<R, D>; 4], n: Vector<R, D>) -> Flow<R, D> {
    let p: [R; 4] = each!(|c| cells[c].pressure());
    let sensors: [R; 2] = each!(|c| (p[c] + p[c + 2] - p[c + 1] * 2.0).abs() / (p[c] + p[c + 2] + p[c + 1] * 2.0));
    let second = sensors[0].max(sensors[1]) * SECOND;
    let fourth = (-second + FOURTH).at_least(0.0);
    let mean = cells[1].towards(cells[2], second.constant(0.5));
    let spectral_radius = mean.velocity().dot(n).abs() + mean.temperature().sqrt();
    // Damping total enthalpy, not energy, leaves it uniform in a steady flow.
    let held: [Flow<R, D>; 4] = each!(|c| {
        let mut held = gas.conservative(cells[c]);
        held.0[D + 1] = held.0[D + 1] + p[c];
        held
    });
    let damping = State(each!(|v| {
        let jump = held[2].0[v] - held[1].0[v];
        fourth * (held[3].0[v] - held[0].0[v] - jump * 3.0) - second * jump
    }));
    damping.mul_add(
        spectral_radius,
        euler_flux(gas, cells[1], n).towards(euler_flux(gas, cells[2], n), spectral_radius.constant(0.5)),
    )
}
