//! How the steady solver weighs a cell's residual, and limits its change.

use super::{Gas, State};
use crate::real::{Real, each};

/// The largest relative change of a cell in one step.
const LARGEST_CHANGE: f64 = 0.2;

/// The weight of each equation in the solver's norm, given one over the area of the cell's faces.
#[inline(always)]
pub fn weights<R: Real, const D: usize, const N: usize>(turbulence: R, inverse_surface: R) -> State<R, D, N> {
    State(each!(|v| if v > D + 1 { inverse_surface * 0.03 / (turbulence.abs() + 10.0) } else { inverse_surface }))
}

/// The size of a change to the flow unknowns, as a multiple of the largest that is safe.
#[inline(always)]
pub fn size<R: Real, const D: usize, const N: usize>(gas: &Gas<R>, w: State<R, D, N>, change: State<R, D, N>) -> R {
    let thermal = (change.pressure() / w.pressure()).abs().max((change.temperature() / w.temperature()).abs());
    thermal.max(change.velocity().square().sqrt() / (gas.speed * 2.0)) * (1.0 / LARGEST_CHANGE)
}

/// The relative size of a change to the turbulence unknown.
#[inline(always)]
pub fn turbulence_size<R: Real, const D: usize, const N: usize>(w: State<R, D, N>, change: State<R, D, N>) -> R {
    change.turbulence().abs() / (w.turbulence().abs() + 3.0)
}

/// The state after a share of a change. Turbulence may at most about quadruple, or fall to about a tenth.
#[inline(always)]
pub fn apply<R: Real, const D: usize, const N: usize>(
    w: State<R, D, N>,
    change: State<R, D, N>,
    share: R,
) -> State<R, D, N> {
    let n = w.turbulence();
    let (least, most) = (n.at_least(0.0) * -0.9 - 1.0, (n.abs() + 3.0) * 3.0 - n.at_most(0.0));
    State(each!(|v| if v > D + 1 {
        n + (change.0[v] * share).max(least).min(most)
    } else {
        change.0[v].mul_add(share, w.0[v])
    }))
}

/// A cell's factor on the CFL number after a step of this [`size`]: cut while the step is too large, then restored.
#[inline(always)]
pub fn next_caution<R: Real>(factor: R, size: R) -> R {
    R::select(size.constant(1.0).less(size), (factor * 0.2).at_least(1e-6), (factor * 2.0).at_most(1.0))
}
