//! How an implicit solver scales a cell's unknowns, weighs its residual, and limits its change.

use super::turbulence::{MOST_TURBULENCE_EQUATIONS, TurbulenceModel, Unknowns};
use super::{PerfectGas, State, equation};
use crate::real::{Real, Vector, each, unroll};

/// The largest relative change of a cell in one step.
const LARGEST_CHANGE: f64 = 0.2;

/// The size of each unknown, and of its equation, in the linear solver.
#[inline(always)]
pub fn units<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
) -> [R; N] {
    let one = gas.gamma.constant(1.0);
    State::<R, D, N>::new(one, Vector([one; D]), one, T::units(gas, w.turbulence())).0
}

/// The weight of each equation in the solver's norm, given one over the area of the cell's faces.
#[inline(always)]
pub fn weights<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    inverse_surface: R,
) -> [R; N] {
    let sizes = T::residual_scales(gas, w.turbulence());
    let momentum = Vector([inverse_surface * gas.inverse_mach_scale; D]);
    State::<R, D, N>::new(
        inverse_surface,
        momentum,
        inverse_surface,
        each!(|n| if n < T::EQUATIONS { inverse_surface * 0.03 / sizes[n] } else { inverse_surface }),
    )
    .0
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
pub fn conservative_update<R: Real, const D: usize, const N: usize>(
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
pub fn turbulence_size<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    change: State<R, D, N>,
) -> R {
    let (scales, change) = (T::change_scales(gas, w.turbulence()), change.turbulence());
    let mut largest = gas.gamma.constant(0.0);
    unroll!(MOST_TURBULENCE_EQUATIONS, |n| if n < T::EQUATIONS {
        largest = (change[n].abs() / scales[n]).max(largest);
    });
    largest
}

/// The cell's volume times the relative rate at which its residual makes each turbulence unknown grow, or zero. Added to the
/// pseudo-time term, it keeps the step within the time of that growth.
///
/// Production can outweigh all else in a laminar cell, and Newton's method would then aim at a root below zero. With this
/// term a linear transport equation has an M-matrix, as in Noda's iteration (Numer. Math. 17, 1971), so its steps keep the
/// unknown positive. It vanishes with the residual, so the convergence stays quadratic.
#[inline(always)]
pub fn growth_rates<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    residual: [R; N],
) -> Unknowns<R> {
    let (values, residuals, density) = (w.turbulence(), State::<R, D, N>(residual).turbulence(), gas.density(w));
    let negligible = T::negligible(gas);
    each!(|n| {
        let rate = (-residuals[n]).at_least(0.0) / (density * (values[n].abs() + negligible[n]));
        R::select(values[n].below(0.0), rate.constant(0.0), rate)
    })
}

/// The state after a change. That of turbulence is kept within the model's limits.
#[inline(always)]
pub fn apply<T: TurbulenceModel, R: Real, const D: usize, const N: usize>(
    gas: &PerfectGas<R>,
    w: State<R, D, N>,
    change: State<R, D, N>,
) -> State<R, D, N> {
    let limits = T::change_limits(gas, w.turbulence());
    State(each!(|v| if v > D + 1 {
        let [least, most] = limits[equation::<D>(v)];
        w.0[v] + change.0[v].max(least).min(most)
    } else {
        w.0[v] + change.0[v]
    }))
}

/// A cell's factor on the CFL number after a step of this [`size`]: cut while the step is too large, then restored.
#[inline(always)]
pub fn next_cfl_factor<R: Real>(factor: R, size: R) -> R {
    R::select(size.constant(1.0).less(size), (factor * 0.2).at_least(1e-6), (factor * 2.0).at_most(1.0))
}
