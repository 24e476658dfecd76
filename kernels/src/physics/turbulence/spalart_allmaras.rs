//! The SA-neg model (Allmaras, Johnson and Spalart, ICCFD7-1902, 2012), as NASA's Turbulence Modeling Resource gives
//! it: with ft2, without the trip term, and with the smooth limiter on the modified vorticity.
//!
//! The unknown is the working variable over the free stream's kinematic viscosity.

use serde::{Deserialize, Serialize};

use super::model::*;
use super::rotation;
use crate::physics::{PerfectGas, TransportProperties};
use crate::real::math::{decay, inverse_sixth_root, tanh};
use crate::real::{Real, each};

pub(super) const CB1: f64 = 0.1355;
const CB2: f64 = 0.622;
const SIGMA: f64 = 2.0 / 3.0;
const KAPPA: f64 = 0.41;
const CV1: f64 = 7.1;
const CW1: f64 = CB1 / (KAPPA * KAPPA) + (1.0 + CB2) / SIGMA;
const CW2: f64 = 0.3;
const CW3: f64 = 2.0;
/// `(1 + CW3^6)^(1/6)`.
const FW_LIMIT: f64 = 2.005_174_745_150_421_6;
pub(super) const CT3: f64 = 1.2;
const CT4: f64 = 0.5;
const C2: f64 = 0.7;
const C3: f64 = 0.9;
const CN1: f64 = 16.0;
const CDES: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SpalartAllmaras {
    /// With QCR2000; with the correction for rotation and curvature; as a delayed detached-eddy simulation.
    pub qcr: bool,
    pub rotation: bool,
    pub detached: bool,
}

impl TurbulenceModel for SpalartAllmaras {
    const EQUATIONS: usize = 1;

    #[inline(always)]
    fn properties(self) -> ModelProperties {
        ModelProperties {
            unknowns: &["nu_tilde"],
            free_stream_keys: &["nu_tilde_ratio"],
            resolves_eddies: self.detached,
            reads_gradient_rate: self.rotation,
            ..ModelProperties::NONE
        }
    }

    fn free_stream(self, levels: FreeStreamTurbulence, _: f64) -> Unknowns<f64> {
        [levels.nu_tilde_ratio; _]
    }

    #[inline(always)]
    fn has_qcr(self) -> bool {
        self.qcr
    }

    #[inline(always)]
    fn eddy_viscosity<R: Real>(gas: &PerfectGas<R>, [density, viscosity]: [R; 2], unknowns: Unknowns<R>, _: R) -> R {
        let working = (density * unknowns[0] * gas.viscosity).at_least(0.0);
        working * fv1(working / viscosity)
    }

    /// One over the squared length scale, and the factor on production.
    #[inline(always)]
    fn source_inputs<R: Real, const D: usize>(self, local: &Local<R>, cell: impl Cell<R, D>) -> SourceInputs<R> {
        let (mut inv_length_sq, mut f_r1) = (cell.inv_wall_dist_sq(), cell.intermittency());
        if self.detached {
            let (viscosity, rate) = (local.viscosity + cell.eddy_viscosity(), cell.velocity_gradient().magnitude());
            inv_length_sq = ddes_inv_length_sq([local.density, viscosity], rate, inv_length_sq, cell.spacing());
        }
        if self.rotation {
            f_r1 = f_r1 * rotation::factor(&cell.velocity_gradient(), &cell.velocity_gradient_rate());
        }
        each!(|n| if n == 0 { inv_length_sq } else { f_r1 }.varying())
    }

    #[inline(always)]
    fn sources<R: Real>(self, gas: &PerfectGas<R>, local: &Local<R>, inputs: SourceInputs<R>) -> Unknowns<R> {
        [source(gas, local, inputs[0], inputs[1], None); _]
    }

    #[inline(always)]
    fn diffusion<R: Real>(gas: &PerfectGas<R>, face: &Diffusion<R>) -> Unknowns<[R; 2]> {
        [diffusion(gas, face.properties, each!(|side| face.unknowns[side][0]), face.derivatives[0]); _]
    }

    #[inline(always)]
    fn units<R: Real>(gas: &PerfectGas<R>, _: Unknowns<R>) -> Unknowns<R> {
        [gas.gamma.constant(1024.0); _]
    }

    #[inline(always)]
    fn change_scales<R: Real>(_: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        [unknowns[0].abs() + 3.0; _]
    }

    #[inline(always)]
    fn residual_scales<R: Real>(_: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        [unknowns[0].abs() + 10.0; _]
    }

    /// It may about quadruple, or fall to a tenth. The answer on a skewed grid may be below zero.
    #[inline(always)]
    fn change_limits<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<[R; 2]> {
        let (value, scale) = (unknowns[0], Self::change_scales(gas, unknowns)[0]);
        [[value.at_least(0.0) * -0.9 - 1.0, scale * 3.0 - value.at_most(0.0)]; _]
    }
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

/// Production less destruction in a unit volume. `f_r1` is a factor on production. A transition model gives its own `ft2`.
#[inline(always)]
pub fn source<R: Real>(gas: &PerfectGas<R>, local: &Local<R>, inv_wall_dist_sq: R, f_r1: R, ft2: Option<R>) -> R {
    let Local { density, viscosity, unknowns: [unknown, ..], vorticity, .. } = *local;
    let working = unknown * gas.viscosity;
    let rate = working * inv_wall_dist_sq;
    let chi = (working * density / viscosity).at_least(0.0);
    let fv2 = -(chi / chi.mul_add(fv1(chi), chi.constant(1.0))) + 1.0;
    let scale = rate.at_least(0.0) * (1.0 / (KAPPA * KAPPA));
    let extra = scale * fv2;
    let threshold = vorticity * -C2;
    let low = extra.min(threshold);
    let limited = vorticity * ((vorticity * (C2 * C2) + low * C3) / (vorticity * (C3 - 2.0 * C2) - low));
    let modified = vorticity + R::select(extra.less(threshold), limited, extra);
    let r = R::select(scale.less(modified * 10.0), scale / modified.max(scale * 0.1), scale.constant(10.0));
    let ft2 = if let Some(ft2) = ft2 { ft2 } else { decay(chi.square() * CT4) * CT3 };
    let positive = (f_r1 - ft2) * modified * CB1 - (fw(r) * CW1 - ft2 * (CB1 / (KAPPA * KAPPA))) * rate;
    let negative = vorticity * (CB1 * (1.0 - CT3)) + rate * CW1;
    density * unknown * R::select(unknown.below(0.0), negative, positive)
}

/// One over the squared length scale of a delayed detached-eddy simulation (Spalart and others, Theor. Comput. Fluid Dyn.
/// 20, 2006). The viscosity is molecular plus eddy, `rate` the velocity gradient's magnitude, and `spacing` the longest side.
#[inline(always)]
fn ddes_inv_length_sq<R: Real>([density, viscosity]: [R; 2], rate: R, inv_wall_dist_sq: R, spacing: R) -> R {
    let diffusion = viscosity * inv_wall_dist_sq * (8.0 / (KAPPA * KAPPA));
    let depth = diffusion / (density * rate).max(diffusion * (1.0 / 3.0));
    let (distance, shielding) = (inv_wall_dist_sq.at_least(1e-12).sqrt().recip(), tanh(depth.square() * depth));
    let detached = distance.min(spacing * CDES);
    (distance - detached).mul_add(shielding, detached).square().recip()
}

/// What a unit area of a face adds by diffusion to the residuals of the cells on its two sides. `derivative` is the
/// unknown's derivative from the first to the second.
#[inline(always)]
pub fn diffusion<R: Real>(
    gas: &PerfectGas<R>,
    properties: [&TransportProperties<R>; 2],
    unknowns: [R; 2],
    derivative: R,
) -> [R; 2] {
    let molecular =
        (properties[0].viscosity + properties[1].viscosity) / (properties[0].density + properties[1].density);
    let working = (unknowns[0] + unknowns[1]) * (gas.viscosity * 0.5);
    let mut diffusivity = molecular + working;
    if R::maybe(working.below(0.0)) {
        let chi = working.at_most(0.0) / molecular;
        let cube = chi.square() * chi;
        diffusivity = R::select(working.below(0.0), molecular + working * (cube + CN1) / (-cube + CN1), diffusivity);
    }
    let jumps = [unknowns[1] - unknowns[0], unknowns[0] - unknowns[1]];
    let derivatives = [derivative * (-1.0 / SIGMA), derivative * (1.0 / SIGMA)];
    each!(|side| {
        let diffusivity = jumps[side].mul_add(gas.viscosity * (0.5 * CB2), diffusivity);
        properties[side].density * diffusivity * derivatives[side]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::State;

    const NO_CLOSURE: Closure<f64> = Closure { blending: 0.0, limiter: 0.0 };

    fn properties_at(unknown: f64) -> TransportProperties<f64> {
        let state = State::<_, 2, 5>([1.0 / 1.4, 0.0, 0.0, 1.0, unknown]);
        TransportProperties::new::<SpalartAllmaras, 2, 5>(&PerfectGas::air(1.0, 1.0), state, NO_CLOSURE)
    }

    fn local(unknown: f64, vorticity: f64) -> Local<f64> {
        Local { density: 1.0, viscosity: 1.0, unknowns: [unknown; _], vorticity, strain: 0.0, closure: NO_CLOSURE }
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
        let cell = |y: f64| properties_at(KAPPA * y);
        for y in [0.5, 5.0, 30.0, 1000.0] {
            let vorticity = 1.0 / (1.0 + cell(y).eddy_viscosity);
            let face = |other: f64| {
                diffusion(&gas, [&cell(y), &cell(other)], [KAPPA * y, KAPPA * other], KAPPA * (other - y) * 10.0)[0]
            };
            let balance = (face(y + 0.1) + face(y - 0.1)) * 10.0
                - source(&gas, &local(KAPPA * y, vorticity), y.powi(-2), 1.0, None);
            assert!(balance.abs() < 1e-8, "{balance} at y+ {y}");
        }
    }

    #[test]
    fn detached_eddies_keep_the_wall_distance_in_a_logarithmic_layer_and_take_the_spacing_outside() {
        let (fluid, inv_wall_dist_sq) = ([1.0, 1.0 + properties_at(KAPPA * 1e3).eddy_viscosity], 1e-6);
        assert!(
            (ddes_inv_length_sq(fluid, 1.0 / (KAPPA * 1e3), inv_wall_dist_sq, 1.0) / inv_wall_dist_sq - 1.0).abs()
                < 1e-12
        );
        assert!((ddes_inv_length_sq(fluid, 1e3, inv_wall_dist_sq, 1.0) * 0.65 * 0.65 - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_negative_value_has_no_eddy_viscosity_and_decays() {
        let gas = PerfectGas::air(1.0, 1.0);
        let cell = properties_at(-2.0);
        assert_eq!(cell.eddy_viscosity, 0.0);
        assert!((source(&gas, &local(-2.0, 3.0), 0.25, 1.0, None) - (0.1355 * 0.2 * 6.0 + CW1)).abs() < 1e-13);
    }
}
