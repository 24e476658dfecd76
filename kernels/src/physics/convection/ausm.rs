//! The AUSM+-up flux (Liou, J. Comput. Phys. 214, 2006), with the mean of the two speeds of sound.

use super::convective_flux;
use crate::physics::{Flow, PerfectGas, State};
use crate::real::{Real, Vector, each};

const BETA: f64 = 0.125;
const KP: f64 = 0.25;
const KU: f64 = 0.75;

/// The scaling to low speeds ends at the Mach number `mach_cutoff`.
#[inline(always)]
pub fn flux<R: Real, const D: usize>(
    gas: &PerfectGas<R>,
    sides: [Flow<R, D>; 2],
    n: Vector<R, D>,
    mach_cutoff: R,
) -> Flow<R, D> {
    let sound = (sides[0].temperature().sqrt() + sides[1].temperature().sqrt()) * 0.5;
    let (inverse, densities) = (sound.recip(), [gas.density(sides[0]), gas.density(sides[1])]);
    // Each side's Mach number towards the other.
    let machs = [sides[0].velocity().dot(n) * inverse, -sides[1].velocity().dot(n) * inverse];
    let mean_square = (machs[0].square() + machs[1].square()) * 0.5;
    let reference = mean_square.max(mach_cutoff.square()).at_most(1.0).sqrt();
    let scaling = reference * (-reference + 2.0);
    let alpha = (scaling.square() * 5.0 - 4.0) * (3.0 / 16.0);
    let [left, right] = each!(|side| split(machs[side], alpha));

    let (twice_density, fall) = (densities[0] + densities[1], sides[0].pressure() - sides[1].pressure());
    let driven = (-mean_square + 1.0).at_least(0.0) * fall * inverse.square() * (2.0 * KP) / (scaling * twice_density);
    let speed = (left[0] - right[0] + driven) * sound;
    let impact = left[1] * right[1] * twice_density * scaling * sound.square() * (machs[0] + machs[1]) * KU;
    let pressure = left[1] * sides[0].pressure() + right[1] * sides[1].pressure() - gas.pressure + impact;
    let from_right = speed.below(0.0);
    let mass = speed * R::select(from_right, densities[1], densities[0]);
    convective_flux(gas, mass, State::select(from_right, sides[1], sides[0]), n * pressure)
}

/// The parts of a side's Mach number and of its pressure that reach the face.
#[inline(always)]
fn split<R: Real>(mach: R, alpha: R) -> [R; 2] {
    let m = mach.at_least(-1.0).at_most(1.0);
    let (ahead, behind) = ((m + 1.0).square() * 0.25, (m - 1.0).square() * 4.0);
    [ahead * (behind * BETA + 1.0) + (mach - 1.0).at_least(0.0), ahead * (-m + 2.0 + alpha * m * behind)]
}
