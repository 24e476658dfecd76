//! MUSCL reconstruction with kappa = 1/3 (van Leer, J. Comput. Phys. 32, 1979).
//!
//! In a steady flow, van Albada's limiter (Astron. Astrophys. 108, 1982) is blended in between Mach 0.8 and 1. Slower
//! flow has no standing shocks, and limiting it adds several percent to the drag on a coarse grid. It also moves transition.
//! A shock that moves may do so through gas at rest, so a run in time that may have one keeps the limiter on.

use crate::physics::State;
use crate::real::math::smooth_step;
use crate::real::{Real, each, unroll};

/// The squared Mach number at which limiting begins.
const LIMITER_ONSET_MACH_SQUARED: f64 = 0.64;
/// Differences well below these are not limited: of pressure or velocity, and of temperature.
const SMOOTH: [f64; 2] = [0.02, 0.008];
/// The same where the limiter is always on, over the cell's own pressure, speed of sound or temperature.
const SMOOTH_IN_TIME: f64 = 0.005;
/// A face keeps at least this share of its cell's pressure and temperature.
const LEAST: f64 = 0.2;

/// The states on the two sides of the face between `cells[1]` and `cells[2]`. Turbulence keeps its cell value.
#[inline(always)]
pub fn reconstruct<R: Real, const D: usize, const N: usize>(
    cells: [State<R, D, N>; 4],
    by_mach: bool,
) -> [State<R, D, N>; 2] {
    let speeds: [R; 4] = each!(|c| cells[c].velocity().square());
    let margins: [R; 4] = each!(|c| cells[c].temperature() * LIMITER_ONSET_MACH_SQUARED - speeds[c]);
    let mut sides = [cells[1], cells[2]];
    let stencils = [[cells[0], cells[1], cells[2]], [cells[3], cells[2], cells[1]]];
    unroll!(2, |side| {
        let [far, own, across] = stencils[side];
        unroll!(N, |v| if v < D + 2 {
            sides[side].0[v] = own.0[v] + unlimited(own.0[v] - far.0[v], across.0[v] - own.0[v]);
        });
    });
    if !by_mach || R::maybe(margins[0].min(margins[1]).min(margins[2].min(margins[3])).below(0.0)) {
        let machs: [R; 4] = each!(|c| speeds[c] / cells[c].temperature());
        unroll!(2, |side| {
            let [far, own, across] = stencils[side];
            let (one, t) = (own.pressure().constant(1.0), own.temperature());
            // The limiter's share, and the squares of smooth differences of pressure, velocity and temperature.
            let (share, floors): (R, [R; 3]) = if by_mach {
                let share = smooth_step(
                    (machs[1].max(machs[2]).max(machs[3 * side]) - LIMITER_ONSET_MACH_SQUARED)
                        * (1.0 / (1.0 - LIMITER_ONSET_MACH_SQUARED)),
                );
                (share, each!(|kind| one.constant(SMOOTH[kind / 2].powi(2))))
            } else {
                (one, each!(|kind| [own.pressure().square(), t, t.square()][kind] * SMOOTH_IN_TIME.powi(2)))
            };
            unroll!(N, |v| if v < D + 2 {
                let (a, b, floor) = (own.0[v] - far.0[v], across.0[v] - own.0[v], floors[v.min(1) + v / (D + 1) % 2]);
                sides[side].0[v] = if by_mach {
                    share.mul_add(limited(a, b, floor) - unlimited(a, b), sides[side].0[v])
                } else {
                    own.0[v] + limited(a, b, floor)
                };
            });
            sides[side] = kept_positive(own, sides[side]);
        });
    }
    sides
}

/// A state at a face, whose pressure and temperature are kept well above zero.
#[inline(always)]
pub fn kept_positive<R: Real, const D: usize, const N: usize>(
    cell: State<R, D, N>,
    face: State<R, D, N>,
) -> State<R, D, N> {
    State(each!(|v| if v == 0 || v == D + 1 { face.0[v].max(cell.0[v] * LEAST) } else { face.0[v] }))
}

/// The limited step to a face for a quantity that must stay positive, given its relative differences.
#[inline(always)]
pub fn monotone<R: Real>(a: R, b: R) -> R {
    // Far larger differences make no other step, and their squares could overflow.
    limited(a.at_least(-1e6).at_most(1e6), b, a.constant(SMOOTH[0].powi(2)))
}

/// The step from a cell to its face, given the difference `a` away from the face and `b` across it.
#[inline(always)]
fn unlimited<R: Real>(a: R, b: R) -> R {
    a.mul_add(a.constant(1.0 / 6.0), b * (1.0 / 3.0))
}

#[inline(always)]
fn limited<R: Real>(a: R, b: R, floor: R) -> R {
    let s = (a + a).mul_add(b, floor).over_normal(a.mul_add(a, b.mul_add(b, floor)));
    s * 0.25 * (s * (1.0 / 3.0)).mul_add(b - a, a + b)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pressures(values: [f64; 4], speed: f64) -> [f64; 2] {
        reconstruct(values.map(|p| State::<_, 2, 4>([p, speed, 0.0, 1.0])), true).map(State::pressure)
    }

    #[test]
    fn slow_flow_recovers_a_parabola_from_its_cell_averages() {
        let average = |x: f64| 2.0 + x + x * x + 1.0 / 12.0;
        for side in pressures([-1.5, -0.5, 0.5, 1.5].map(average), 0.5) {
            assert!((side - 2.0).abs() < 1e-14);
        }
    }

    #[test]
    fn a_supersonic_jump_does_not_overshoot() {
        let [left, right] = pressures([1.0, 2.0, 2.0, 2.0], 1.5);
        assert!((left - 2.0).abs() < 1e-3 && right == 2.0);
    }
}
