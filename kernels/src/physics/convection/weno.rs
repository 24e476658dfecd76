//! WENO5-Z (Borges and others, J. Comput. Phys. 227, 2008) in the finite-difference form of Jiang, Shu and Zhang
//! (SIAM J. Sci. Comput. 35, 2013): point values are interpolated to the face, and the upwind flux is corrected. That
//! keeps the fifth order in several dimensions.

use super::exact;
use crate::physics::{Flow, Gas, State};
use crate::real::{Real, Vector, each, unroll};

/// Keeps the product of three smoothness measures within the range of single precision.
const FLOOR: f64 = 1e-12;

/// The states on the two sides of the face between `cells[2]` and `cells[3]`.
#[inline(always)]
pub fn interpolate<R: Real, const D: usize>(cells: &[Flow<R, D>; 6]) -> [Flow<R, D>; 2] {
    let mut sides = [cells[2], cells[3]];
    for v in 0..D + 2 {
        let values: [R; 6] = each!(|c| cells[c].0[v].varying());
        let steps: [R; 5] = each!(|c| values[c + 1] - values[c]);
        sides[0].0[v] = values[2] + to_face(each!(|c| steps[c]));
        sides[1].0[v] = values[3] - to_face(each!(|c| steps[4 - c]));
    }
    each!(|side| super::muscl::kept_positive(cells[2 + side], sides[side].varying()))
}

/// The step from a cell to its face, given the four differences that lead up to the face and one past it.
#[inline(always)]
fn to_face<R: Real>([a, b, c, d]: [R; 4]) -> R {
    let shapes = [(b - a, b * 3.0 - a), (c - b, b + c), (d - c, c * 3.0 - d)];
    // Four times Jiang and Shu's measures, which gives the same weights.
    let beta: [R; 3] = each!(|k| (shapes[k].0 * (13.0 / 3.0)).mul_add(shapes[k].0, shapes[k].1.square() + 4.0 * FLOOR));
    let contrast = (beta[0] - beta[2]).over_normal(beta[0] * beta[1] * beta[2]);
    let weights: [R; 3] = each!(|k| {
        let (ratio, ideal) = (contrast * (beta[(k + 1) % 3] * beta[(k + 2) % 3]), a.constant([1.0, 10.0, 5.0][k]));
        ratio.abs().at_most(1e9).square().mul_add(ideal, ideal)
    });
    let steps = Vector([b * 7.0 - a * 3.0, b + c * 3.0, c * 5.0 - d]);
    Vector(weights).dot(steps).over_normal((weights[0] + weights[1] + weights[2]) * 8.0)
}

/// What turns the flux at the face into one whose differences are derivatives, in a smooth flow.
#[inline(always)]
pub fn correction<R: Real, const D: usize>(gas: &Gas<R>, cells: &[Flow<R, D>; 6], n: Vector<R, D>) -> Flow<R, D> {
    let pairs: [Vector<R, 5>; 3] = each!(|c| Vector(exact(gas, cells[c], n).0) + Vector(exact(gas, cells[5 - c], n).0));
    let mut sum = Vector([gas.gamma.constant(0.0); 5]);
    unroll!(2, |c| sum = (pairs[c] - pairs[2]).mul_add(gas.gamma.constant([19.0, -137.0][c] / 3840.0), sum));
    State(sum.0)
}
