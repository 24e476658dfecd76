//! How an implicit solver scales a cell's unknowns, weighs its residual, and limits its change.

use super::turbulence::sst;
use super::{PerfectGas, State};
use crate::real::{Real, Vector, each};

/// The largest relative change of a cell in one step.
const LARGEST_CHANGE: f64 = 0.2;

/// The size of each unknown, and of its equation, in the linear solver. It keeps the entries of a block within the
/// range of half precision, and lets multigrid take a relative change of omega as smooth.
#[inline(always)]
pub fn units<R: Real, const D: usize, const N: usize>(gas: &PerfectGas<R>, w: State<R, D, N>) -> [R; N] {
    let one = gas.gamma.constant(1.0);
    let turbulence = if const { State::<R, D, N>::SST } { [sst::some_k(gas), w.0[N - 1]] } else { [one * 1024.0; 2] };
    State::<R, D, N>::new(one, Vector([one; D]), one, turbulence).0
}

/// What the changes and residuals of the turbulence unknowns are compared with.
#[inline(always)]
fn sizes<R: Real, const D: usize, const N: usize>(gas: &PerfectGas<R>, w: State<R, D, N>, sa_floor: f64) -> [R; 2] {
    let [first, omega] = w.turbulence();
    if const { State::<R, D, N>::SST } { [first.abs() + sst::some_k(gas), omega] } else { [first.abs() + sa_floor; 2] }
}

/// The weight of each equation in the solver's norm, given one over the area of the cell's faces.
#[inline(always)]
pub fn weights<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    inverse_surface: R,
) -> [R; N] {
    let sizes = sizes(gas, w, 10.0);
    let momentum = Vector([inverse_surface * gas.inverse_mach_scale; D]);
    State::<R, D, N>::new(inverse_surface, momentum, inverse_surface, each!(|n| inverse_surface * 0.03 / sizes[n])).0
}

/// The size of a change to the flow unknowns, as a multiple of the largest that is safe.
///
/// A strong shock that moves must fill a cell in a few steps, however little it held. So with `shocks`, density may
/// double, and pressure rise by a good part of what the stream brings.
#[inline(always)]
pub fn size<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    change: State<R, D, N>,
    shocks: bool,
) -> R {
    let (pressure, temperature) = (change.pressure() / w.pressure(), change.temperature() / w.temperature());
    let thermal = if shocks {
        let (density, ram) = (pressure - temperature, change.pressure() / (w.pressure() + gas.speed.square()));
        (density * LARGEST_CHANGE).max(ram).max(-density.min(pressure) * 0.5)
    } else {
        pressure.abs().max(temperature.abs())
    };
    thermal.max(change.velocity().square().sqrt() / (gas.speed * 2.0)) * (1.0 / LARGEST_CHANGE)
}

/// The change of state that alters the conserved variables by what `change` does to first order. Only such steps move a
/// strong shock the right way.
#[inline(always)]
pub fn conserving<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    change: State<R, D, N>,
) -> State<R, D, N> {
    let dilution = (change.pressure() / w.pressure() - change.temperature() / w.temperature() + 1.0).recip();
    let kinetic = gas.density(w) * change.velocity().square() * dilution * (gas.gamma - 1.0) * 0.5;
    let pressure = (change.pressure() - kinetic).max(w.pressure() * -0.5);
    let temperature = w.temperature() * ((pressure / w.pressure() + 1.0) * dilution - 1.0);
    State::new(pressure, change.velocity() * dilution, temperature, change.turbulence())
}

/// The relative size of a change to the turbulence unknowns.
#[inline(always)]
pub fn turbulence_size<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    change: State<R, D, N>,
) -> R {
    let (sizes, change) = (sizes(gas, w, 3.0), change.turbulence());
    (change[0].abs() / sizes[0]).max(change[1].abs() / sizes[1])
}

/// The state after a change. Turbulence may at most about quadruple, or fall to a small part of itself.
#[inline(always)]
pub fn apply<R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    change: State<R, D, N>,
) -> State<R, D, N> {
    let ([first, omega], sizes) = (w.turbulence(), sizes(gas, w, 3.0));
    // Both models bear a first unknown below zero, which the answer on a skewed grid may have.
    let slack = if const { State::<R, D, N>::SST } { sst::some_k(gas) * 1e-3 } else { first.constant(1.0) };
    let least = [first.at_least(0.0) * -0.9 - slack, omega * -0.7];
    let most = [sizes[0] * 3.0 - first.at_most(0.0), omega * 3.0];
    State(each!(|v| if v > D + 1 {
        w.0[v] + change.0[v].max(least[(v - D) % 2]).min(most[(v - D) % 2])
    } else {
        w.0[v] + change.0[v]
    }))
}

/// A cell's factor on the CFL number after a step of this [`size`]: cut while the step is too large, then restored.
#[inline(always)]
pub fn next_caution<R: Real>(factor: R, size: R) -> R {
    R::select(size.constant(1.0).less(size), (factor * 0.2).at_least(1e-6), (factor * 2.0).at_most(1.0))
}
