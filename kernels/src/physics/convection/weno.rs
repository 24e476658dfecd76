//! WENO5-Z (Borges and others, J. Comput. Phys. 227, 2008) in the finite-difference form of Jiang, Shu and Zhang
//! (SIAM J. Sci. Comput. 35, 2013): point values are interpolated to the face, and the upwind flux is corrected. That
//! keeps the fifth order in several dimensions.

use super::euler_flux;
use crate::physics::{Flow, PerfectGas, State};
use crate::real::{Real, Vector, each, unroll};

/// What is added to each smoothness measure: a constant, and this share of the squared second differences. They keep the
/// product of three measures, and the weights, within the range of single precision.
const FLOOR: f64 = 1e-12;
const LEAST_SHARE: f64 = 1e-9;

/// The states on the two sides of the face between `cells[2]` and `cells[3]`.
#[inline(always)]
pub fn interpolate<R: Real, const D: usize>(cells: &[Flow<R, D>; 6]) -> [Flow<R, D>; 2] {
    let mut sides = [cells[2], cells[3]];
    for v in 0..D + 2 {
        let values: [R; 6] = each!(|c| cells[c].0[v].varying());
        let steps: [R; 5] = each!(|c| values[c + 1] - values[c]);
        let bends: [R; 4] = each!(|c| steps[c + 1] - steps[c]);
        let twists: [R; 3] = each!(|c| bends[c + 1] - bends[c]);
        let floor = Vector(bends).square() * LEAST_SHARE + 4.0 * FLOOR;
        let bent: [R; 4] = each!(|c| (bends[c] * (13.0 / 3.0)).mul_add(bends[c], floor));
        sides[0].0[v] = values[2] + to_face(each!(|c| steps[c]), each!(|k| bent[k]), [twists[0], twists[1]]);
        sides[1].0[v] = values[3] - to_face(each!(|c| steps[4 - c]), each!(|k| bent[3 - k]), [twists[2], twists[1]]);
    }
    each!(|side| super::muscl::kept_positive(cells[2 + side], sides[side].varying()))
}

/// The step from a cell to its face, given the four differences that lead up to the face and one past it, the share of
/// curvature in each stencil's measure, and the third differences. It is the middle stencil's step, and the others' excess.
#[inline(always)]
fn to_face<R: Real>([a, b, c, d]: [R; 4], bent: [R; 3], twists: [R; 2]) -> R {
    let slopes = [b * 3.0 - a, b + c, c * 3.0 - d];
    // Four times Jiang and Shu's measures, which gives the same weights.
    let beta: [R; 3] = each!(|k| slopes[k].mul_add(slopes[k], bent[k]));
    let contrast = (beta[0] - beta[2]).over_normal(beta[0] * beta[1] * beta[2]);
    let boosts: [R; 3] = each!(|k| (contrast * (beta[[1, 0, 0][k]] * beta[[2, 2, 1][k]])).square() + 1.0);
    // The ideal weights are as 1, 10 and 5.
    let excess = boosts[0].mul_add(twists[0] * 3.0, boosts[2] * twists[1] * 5.0);
    (c * 3.0 + b - excess.over_normal(boosts[1] * 10.0 + (boosts[2] * 5.0 + boosts[0]))) * 0.125
}

/// What turns the flux at the face into one whose differences are derivatives, in a smooth flow.
#[inline(always)]
pub fn correction<R: Real, const D: usize>(
    gas: &PerfectGas<R>,
    cells: &[Flow<R, D>; 6],
    n: Vector<R, D>,
) -> Flow<R, D> {
    let pairs: [Vector<R, 5>; 3] =
        each!(|c| Vector(euler_flux(gas, cells[c], n).0) + Vector(euler_flux(gas, cells[5 - c], n).0));
    let mut sum = Vector([gas.gamma.constant(0.0); 5]);
    unroll!(2, |c| sum = (pairs[c] - pairs[2]).mul_add(gas.gamma.constant([19.0, -137.0][c] / 3840.0), sum));
    State(sum.0)
}
