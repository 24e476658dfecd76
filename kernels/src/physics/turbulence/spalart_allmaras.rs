//! The SA-neg model (Allmaras, Johnson and Spalart, ICCFD7-1902, 2012), as NASA's Turbulence Modeling Resource gives
//! it: with ft2, without the trip term, and with the smooth limiter on the modified vorticity.

use crate::physics::{Medium, PerfectGas};
use crate::real::math::{decay, inverse_sixth_root, tanh};
use crate::real::{Real, each};

const CB1: f64 = 0.1355;
const CB2: f64 = 0.622;
const SIGMA: f64 = 2.0 / 3.0;
const KAPPA: f64 = 0.41;
const CV1: f64 = 7.1;
const CW1: f64 = CB1 / (KAPPA * KAPPA) + (1.0 + CB2) / SIGMA;
const CW2: f64 = 0.3;
const CW3: f64 = 2.0;
/// `(1 + CW3^6)^(1/6)`.
const FW_LIMIT: f64 = 2.005_174_745_150_421_6;
const CT3: f64 = 1.2;
const CT4: f64 = 0.5;
const C2: f64 = 0.7;
const C3: f64 = 0.9;
const CN1: f64 = 16.0;
const CDES: f64 = 0.65;

/// The eddy viscosity, from the working variable times density, and the molecular viscosity.
#[inline(always)]
pub fn eddy_viscosity<R: Real>(working: R, viscosity: R) -> R {
    let working = working.at_least(0.0);
    working * fv1(working / viscosity)
}

#[inline(always)]
fn fv1<R: Real>(chi: R) -> R {
    let cube = chi.square() * chi;
    cube / (cube + CV1 * CV1 * CV1)
}

/// The wall function of the destruction term, arranged so that the sixth root is of a number from 1 to 2.
#[inline(always)]
fn fw<R: Real>(r: R) -> R {
    let g = (((r.square() * r).square() - r) * CW2 + r) * (1.0 / CW3);
    let folded = R::select(g.below(1.0), g, g.at_least(1.0).recip());
    g.at_most(1.0) * inverse_sixth_root((folded.square() * folded).square() + 1.0) * FW_LIMIT
}

/// Production less destruction in a unit volume. `inv_wall_dist_sq` is one over the squared wall distance, and `boost` a
/// factor on production.
#[inline(always)]
pub fn source<R: Real>(
    gas: &PerfectGas<R>,
    medium: &Medium<R>,
    unknown: R,
    vorticity: R,
    inv_wall_dist_sq: R,
    boost: R,
) -> R {
    let working = unknown * gas.viscosity;
    let rate = working * inv_wall_dist_sq;
    let chi = (working * medium.density / medium.viscosity).at_least(0.0);
    let fv2 = -(chi / chi.mul_add(fv1(chi), chi.constant(1.0))) + 1.0;
    let scale = rate.at_least(0.0) * (1.0 / (KAPPA * KAPPA));
    let extra = scale * fv2;
    let threshold = vorticity * -C2;
    let low = extra.min(threshold);
    let limited = vorticity * ((vorticity * (C2 * C2) + low * C3) / (vorticity * (C3 - 2.0 * C2) - low));
    let modified = vorticity + R::select(extra.less(threshold), limited, extra);
    let r = R::select(scale.less(modified * 10.0), scale / modified.max(scale * 0.1), scale.constant(10.0));
    let ft2 = decay(chi.square() * CT4) * CT3;
    let positive = (boost - ft2) * modified * CB1 - (fw(r) * CW1 - ft2 * (CB1 / (KAPPA * KAPPA))) * rate;
    let negative = vorticity * (CB1 * (1.0 - CT3)) + rate * CW1;
    medium.density * unknown * R::select(unknown.below(0.0), negative, positive)
}

/// The closeness of a delayed detached-eddy simulation (Spalart and others, Theor. Comput. Fluid Dyn. 20, 2006), from
/// the velocity gradient's magnitude and the cell's longest side.
#[inline(always)]
pub fn detached_closeness<R: Real>(medium: &Medium<R>, deformation: R, inv_wall_dist_sq: R, spacing: R) -> R {
    let diffusion = (medium.viscosity + medium.eddy_viscosity) * inv_wall_dist_sq * (8.0 / (KAPPA * KAPPA));
    let depth = diffusion / (medium.density * deformation).max(diffusion * (1.0 / 3.0));
    let (distance, shielding) = (inv_wall_dist_sq.at_least(1e-12).sqrt().recip(), tanh(depth.square() * depth));
    let detached = distance.min(spacing * CDES);
    (distance - detached).mul_add(shielding, detached).square().recip()
}

/// What a unit area of a face adds by diffusion to the residuals of the cells on its two sides. `slope` is the
/// unknown's derivative from the first to the second.
#[inline(always)]
pub fn diffusion<R: Real>(gas: &PerfectGas<R>, media: [&Medium<R>; 2], unknowns: [R; 2], slope: R) -> [R; 2] {
    let molecular = (media[0].viscosity + media[1].viscosity) / (media[0].density + media[1].density);
    let working = (unknowns[0] + unknowns[1]) * (gas.viscosity * 0.5);
    let mut diffusivity = molecular + working;
    if R::maybe(working.below(0.0)) {
        let chi = working.at_most(0.0) / molecular;
        let cube = chi.square() * chi;
        diffusivity = R::select(working.below(0.0), molecular + working * (cube + CN1) / (-cube + CN1), diffusivity);
    }
    let jumps = [unknowns[1] - unknowns[0], unknowns[0] - unknowns[1]];
    let slopes = [slope * (-1.0 / SIGMA), slope * (1.0 / SIGMA)];
    each!(|side| {
        let diffusivity = jumps[side].mul_add(gas.viscosity * (0.5 * CB2), diffusivity);
        media[side].density * diffusivity * slopes[side]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::State;
    use crate::physics::turbulence::sst::Closure;

    fn medium_at(unknown: f64) -> Medium<f64> {
        let state = State::<_, 2, 5>([1.0 / 1.4, 0.0, 0.0, 1.0, unknown]);
        PerfectGas::air(1.0, 1.0).medium(state, Closure { limit: 0.0, blend: 0.0 })
    }

    #[test]
    fn the_wall_function_is_the_published_one() {
        for r in (0..=200).map(|n| f64::from(n) * 0.05) {
            let g = r + 0.3 * (r.powi(6) - r);
            assert!((fw(r) - g * (65.0 / (g.powi(6) + 64.0)).powf(1.0 / 6.0)).abs() < 1e-14, "at {r}");
        }
    }

    /// In wall units the model's exact solution is kappa y, in a layer of constant stress.
    #[test]
    fn the_law_of_the_wall_is_an_equilibrium() {
        let gas = PerfectGas::air(1.0, 1.0);
        let medium = |y: f64| medium_at(KAPPA * y);
        for y in [0.5, 5.0, 30.0, 1000.0] {
            let vorticity = 1.0 / (1.0 + medium(y).eddy_viscosity);
            let face = |other: f64| {
                diffusion(&gas, [&medium(y), &medium(other)], [KAPPA * y, KAPPA * other], KAPPA * (other - y) * 10.0)[0]
            };
            let balance = (face(y + 0.1) + face(y - 0.1)) * 10.0
                - source(&gas, &medium(y), KAPPA * y, vorticity, y.powi(-2), 1.0);
            assert!(balance.abs() < 1e-8, "{balance} at y+ {y}");
        }
    }

    #[test]
    fn detached_eddies_keep_the_wall_distance_in_a_logarithmic_layer_and_take_the_spacing_outside() {
        let (medium, inv_wall_dist_sq) = (medium_at(KAPPA * 1e3), 1e-6);
        assert!(
            (detached_closeness(&medium, 1.0 / (KAPPA * 1e3), inv_wall_dist_sq, 1.0) / inv_wall_dist_sq - 1.0).abs()
                < 1e-12
        );
        assert!((detached_closeness(&medium, 1e3, inv_wall_dist_sq, 1.0) * 0.65 * 0.65 - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_negative_value_has_no_eddy_viscosity_and_decays() {
        let gas = PerfectGas::air(1.0, 1.0);
        let medium = medium_at(-2.0);
        assert_eq!(medium.eddy_viscosity, 0.0);
        assert!((source(&gas, &medium, -2.0, 3.0, 0.25, 1.0) - (0.1355 * 0.2 * 6.0 + CW1)).abs() < 1e-13);
    }
}
