//! The HLLC flux (Toro, Spruce and Speares, Shock Waves 4, 1994), with Davis's wave speeds.

use super::euler_flux;
use crate::physics::{Flow, PerfectGas, State};
use crate::real::{Real, Vector, each};

/// Near a strong `shock` it turns into the HLL flux, which has no carbuncle. In a slow stream the jump in normal
/// velocity is scaled by `mach_scaling` (Thornber and others, J. Comput. Phys. 227, 2008).
#[inline(always)]
pub fn flux<R: Real, const D: usize>(
    gas: &PerfectGas<R>,
    mut sides: [Flow<R, D>; 2],
    n: Vector<R, D>,
    shock: Option<R>,
    mach_scaling: Option<R>,
) -> Flow<R, D> {
    if let Some(mach_scaling) = mach_scaling {
        let shift = n * ((sides[1].velocity() - sides[0].velocity()).dot(n) * (-mach_scaling + 1.0) * 0.5);
        let velocities = [sides[0].velocity() + shift, sides[1].velocity() - shift];
        sides = each!(|s| State::of(sides[s].pressure(), velocities[s], sides[s].temperature()));
    }
    let speeds: [R; 2] = each!(|s| sides[s].velocity().dot(n));
    let sounds: [R; 2] = each!(|s| sides[s].temperature().sqrt());
    let waves =
        [(speeds[0] - sounds[0]).min(speeds[1] - sounds[1]), (speeds[0] + sounds[0]).max(speeds[1] + sounds[1])];
    // The mass that each wave sweeps up.
    let swept: [R; 2] = each!(|s| gas.density(sides[s]) * (waves[s] - speeds[s]));
    let contact = (sides[1].pressure() - sides[0].pressure() + swept[0] * speeds[0] - swept[1] * speeds[1])
        / (swept[0] - swept[1]);

    let from_right = contact.below(0.0);
    let (w, outward) = (State::select(from_right, sides[1], sides[0]), [waves[0].at_most(0.0), waves[1].at_least(0.0)]);
    let pairs = [speeds, waves, swept, outward];
    let [speed, wave, swept, outward_wave] = each!(|n| R::select(from_right, pairs[n][1], pairs[n][0]));
    let (conservative, density, slip) = (gas.conservative(w), swept / (wave - contact), contact - speed);
    let energy = conservative.0[D + 1] / conservative.0[0] + slip * (contact + w.pressure() / swept);
    let star: Flow<R, D> = State::of(density, n.mul_add(slip, w.velocity()) * density, density * energy);
    let sharp = State(each!(|v| star.0[v] - conservative.0[v])).mul_add(outward_wave, euler_flux(gas, w, n));

    let Some(shock) = shock else { return sharp };
    let (inverse, conservative) =
        ((outward[1] - outward[0]).recip(), [gas.conservative(sides[0]), gas.conservative(sides[1])]);
    let mean = euler_flux(gas, sides[0], n).towards(euler_flux(gas, sides[1], n), -outward[0] * inverse);
    let blunt =
        State(each!(|v| conservative[1].0[v] - conservative[0].0[v])).mul_add(outward[0] * outward[1] * inverse, mean);
    sharp.towards(blunt, shock)
}
