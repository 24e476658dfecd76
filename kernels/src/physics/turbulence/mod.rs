//! Turbulence models, under the names and in the forms of NASA's Turbulence Modeling Resource.
//!
//! Their equations are the non-conservative ones, times density.

pub mod rotation;
pub mod spalart_allmaras;
pub mod sst;

use super::convection::muscl;
use crate::real::Real;

/// What a unit area of a face adds by advection to the residuals of its two cells, which are the middle ones of
/// `values`. `mass_flux` goes from the first to the second.
#[inline(always)]
pub fn advection<R: Real>(mass_flux: R, values: [R; 4], second_order: bool) -> [R; 2] {
    let (jump, forward, backward) = (values[2] - values[1], mass_flux.at_least(0.0), mass_flux.at_most(0.0));
    if !second_order {
        return [backward * jump, forward * jump];
    }
    let size = values[1].abs() + values[2].abs() + 1e-15;
    let [a, b, c] = [(values[1] - values[0]) / size, jump / size, (values[3] - values[2]) / size];
    let extra = (forward * muscl::monotone(a, b) - backward * muscl::monotone(c, b)) * size;
    [backward.mul_add(jump, extra), forward.mul_add(jump, -extra)]
}
