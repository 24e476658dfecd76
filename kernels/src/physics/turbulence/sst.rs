//! Menter's shear-stress transport model (AIAA J. 32, 1994), as SSTm, SST-Vm and SST-2003m.
//!
//! The unknowns are k, and omega times the free stream's kinematic viscosity, so neither depends on the unit of length. All
//! other rates here are times that viscosity too.

use serde::{Deserialize, Serialize};

use super::model::*;
use crate::physics::PerfectGas;
use crate::real::math::tanh;
use crate::real::{Dual, Real, each};

/// The free stream's k in NASA's reference results.
const REFERENCE_K: f64 = 9e-9;
const BETA_STAR: f64 = 0.09;
const KAPPA: f64 = 0.41;
const A1: f64 = 0.31;
/// Each near a wall, and away from walls.
const SIGMAS: [[f64; 2]; 2] = [[0.85, 1.0], [0.5, 0.856]];
const BETA: [f64; 2] = [0.075, 0.0828];
const GAMMA: [f64; 2] = [gamma(0), gamma(1)];
const REVISED_GAMMA: [f64; 2] = [5.0 / 9.0, 0.44];

const fn gamma(set: usize) -> f64 {
    BETA[set] / BETA_STAR - SIGMAS[1][set] * KAPPA * KAPPA / 0.3
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sst {
    pub variant: Variant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Variant {
    /// SSTm.
    Strain,
    /// SST-Vm.
    Vorticity,
    /// SST-2003m.
    Revised,
    /// SST-Vm with no limit on the stress, and with boundary layers that are turbulent from their start; so on a coarse grid
    /// it neither separates nor stays laminar where it should not.
    Coarse,
}

/// The sources of the two equations in a unit volume.
struct Sources<R> {
    production: [R; 2],
    destruction: [R; 2],
    /// Of omega.
    cross_diffusion: R,
}

impl TurbulenceModel for Sst {
    const EQUATIONS: usize = 2;
    const HAS_CLOSURE: bool = true;
    const READS_STRAIN: bool = true;

    #[inline(always)]
    fn properties(self) -> ModelProperties {
        ModelProperties {
            unknowns: &["k", "omega"],
            free_stream_keys: &["intensity", "viscosity_ratio"],
            usual_iterations: 140,
            ..ModelProperties::NONE
        }
    }

    fn free_stream(self, levels: FreeStreamTurbulence, mach: f64) -> Unknowns<f64> {
        let k = levels.intensity.map_or(REFERENCE_K, |intensity| 1.5 * (intensity * mach).powi(2));
        both(k, k / levels.viscosity_ratio)
    }

    fn coarse(self) -> Self {
        Self { variant: Variant::Coarse }
    }

    #[inline(always)]
    fn closure<R: Real, const D: usize>(
        self,
        gas: &PerfectGas<R>,
        local: &Local<R>,
        cell: impl Cell<R, D>,
    ) -> Closure<R> {
        self.f1_and_limiter(gas, local, cell.gradient(0).dot(cell.gradient(1)), cell.inv_wall_dist_sq())
    }

    #[inline(always)]
    fn eddy_viscosity<R: Real>(gas: &PerfectGas<R>, [density, _]: [R; 2], [k, omega, _]: Unknowns<R>, limiter: R) -> R {
        density * k.at_least(0.0) * gas.viscosity / omega.max(limiter)
    }

    /// The scalar product of the two unknowns' gradients, and the factor on the production of k.
    #[inline(always)]
    fn source_inputs<R: Real, const D: usize>(self, _: &Local<R>, cell: impl Cell<R, D>) -> SourceInputs<R> {
        let (gradient_product, mut intermittency) = (cell.gradient(0).dot(cell.gradient(1)), cell.intermittency());
        // A captured shock's strain would make more k in one cell than flows out of it, so k would grow out of nothing.
        if let Some(shock) = cell.shock() {
            intermittency = intermittency * (-shock + 1.0);
        }
        each!(|n| if n == 0 { gradient_product } else { intermittency })
    }

    #[inline(always)]
    fn sources<R: Real>(self, gas: &PerfectGas<R>, local: &Local<R>, inputs: SourceInputs<R>) -> Unknowns<R> {
        let Sources { production, destruction, cross_diffusion } = self.terms(gas, local, inputs);
        both(production[0] - destruction[0], production[1] - destruction[1] + cross_diffusion)
    }

    /// F1 and F2 are held fixed.
    #[inline(always)]
    fn source_derivatives<R: Real>(
        self,
        gas: &PerfectGas<Dual<R>>,
        local: &Local<Dual<R>>,
        inputs: SourceInputs<Dual<R>>,
        own: Option<usize>,
    ) -> Unknowns<R> {
        let rate = self.limiting_rate(local);
        let closure = Closure { limiter: local.closure.limiter * (rate / rate.frozen()), ..local.closure };
        let terms = self.terms(gas, &Local { closure, ..*local }, inputs);
        let [k, omega] = each!(|n| {
            let (lost, made) = (terms.destruction[n].tangent(), terms.production[n].tangent());
            // Without the neighbours' part, only the size of the cross-diffusion's derivative is of use.
            let crossed = if n == 1 { terms.cross_diffusion.value.abs() } else { lost.constant(0.0) };
            if own == Some(n) { lost - made + crossed } else { lost - made }
        });
        both(k, omega)
    }

    #[inline(always)]
    fn diffusion<R: Real>(_: &PerfectGas<R>, face: &Diffusion<R>) -> Unknowns<[R; 2]> {
        let Diffusion { properties: [a, b], viscosities: [viscosity, eddy_viscosity], derivatives, .. } = *face;
        let f1 = (a.blending + b.blending) * 0.5;
        let [k, omega] = each!(|n| -blend(f1, SIGMAS[n]).mul_add(eddy_viscosity, viscosity) * derivatives[n]);
        both([k, -k], [omega, -omega])
    }

    /// It is 1 where the two omegas are alike and falls to 0 with either, which keeps omega positive on a skewed grid.
    #[inline(always)]
    fn gradient_damping<R: Real>(n: usize, [a, b]: [R; 2]) -> Option<R> {
        if n == 0 {
            return None;
        }
        let inverse = (a + b).recip();
        Some(a * inverse * (b * inverse) * 4.0)
    }

    /// The wall has ten times the sublayer's omega at its first cell's centre.
    #[inline(always)]
    fn wall_ghost<R: Real>(gas: &PerfectGas<R>, inside: &WallCell<R>) -> Unknowns<R> {
        let WallCell { unknowns: [k, omega, _], kinematic_viscosity, inv_wall_dist_sq } = *inside;
        both(-k, (sublayer_omega(gas, kinematic_viscosity, inv_wall_dist_sq) * 20.0 - omega).max(omega * 0.01))
    }

    /// Raises omega towards its value in a viscous sublayer.
    #[inline(always)]
    fn initial<R: Real>(
        gas: &PerfectGas<R>,
        [k, omega, _]: Unknowns<R>,
        inv_wall_dist_sq: R,
        cold: bool,
    ) -> Unknowns<R> {
        let sublayer = sublayer_omega(gas, gas.viscosity, inv_wall_dist_sq);
        both(k, if cold { omega + sublayer } else { omega.max(sublayer * 0.5) })
    }

    /// Multigrid can take a relative change of omega as smooth.
    #[inline(always)]
    fn units<R: Real>(gas: &PerfectGas<R>, [_, omega, _]: Unknowns<R>) -> Unknowns<R> {
        both(k_ref(gas), omega)
    }

    #[inline(always)]
    fn change_scales<R: Real>(gas: &PerfectGas<R>, [k, omega, _]: Unknowns<R>) -> Unknowns<R> {
        both(k.abs() + k_ref(gas), omega)
    }

    /// Transition grows from a free stream's k, which has decayed to about ten times this. Less is lost in a linear solve's error.
    #[inline(always)]
    fn negligible<R: Real>(gas: &PerfectGas<R>) -> Unknowns<R> {
        both(k_ref(gas) * 1e-7, gas.gamma.constant(0.0))
    }

    /// Each may about quadruple, or fall to a small part of itself. The answer on a skewed grid may have a k below zero, but
    /// a k that overshoots far loses the laminar layer's growth.
    #[inline(always)]
    fn change_limits<R: Real>(gas: &PerfectGas<R>, unknowns @ [k, omega, _]: Unknowns<R>) -> Unknowns<[R; 2]> {
        let scale = Self::change_scales(gas, unknowns)[0];
        let least = k.at_least(0.0) * -0.9 + k.at_most(0.0) * 3.0 - k_ref(gas) * 1e-6;
        both([least, scale * 3.0 - k.at_most(0.0)], [omega * -0.7, omega * 3.0])
    }
}

impl Sst {
    /// The rate that limits the stress.
    #[inline(always)]
    fn limiting_rate<R: Real>(self, local: &Local<R>) -> R {
        if self.variant == Variant::Revised { local.strain } else { local.vorticity }
    }

    /// The limiter is that rate times F2 over a1: the eddy viscosity is that of at least this omega.
    #[inline(always)]
    fn f1_and_limiter<R: Real>(
        self,
        gas: &PerfectGas<R>,
        local: &Local<R>,
        gradient_product: R,
        inv_wall_dist_sq: R,
    ) -> Closure<R> {
        let Local { density, viscosity, unknowns: [k, omega, _], .. } = *local;
        let (k, inverse_omega) = (k.at_least(1e-24), omega.recip());
        let time = gas.viscosity * inverse_omega;
        let eddy = (k * (inv_wall_dist_sq + 1e-12)).sqrt() * time * (1.0 / BETA_STAR);
        let viscous = viscosity / density * inv_wall_dist_sq * time;
        let floor = if self.variant == Variant::Revised { 1e-10 } else { 1e-20 };
        let cd_kw = (density * gradient_product * inverse_omega * (2.0 * SIGMAS[1][1])).at_least(floor);
        // Where a boundary layer is still laminar, k is nothing, and F1 would flicker with the sign of its gradient.
        let bound = density * (k + k_ref(gas) * viscous * 100.0) * inv_wall_dist_sq * (4.0 * SIGMAS[1][1]);
        let arg1 = eddy.max(viscous * 500.0).at_most(3.0);
        let arg1 = R::select(bound.less(arg1 * cd_kw), bound / cd_kw.max(bound * 0.25), arg1);
        let arg2 = (eddy * 2.0).max(viscous * 500.0).at_most(6.0);
        let (f1, f2) = (tanh(arg1.square().square()), tanh(arg2.square()));
        let limiter = self.limiting_rate(local) * f2 * gas.viscosity * (1.0 / A1);
        Closure { blending: f1, limiter: limiter * if self.variant == Variant::Coarse { 0.0 } else { 1.0 } }
    }

    #[inline(always)]
    fn terms<R: Real>(
        self,
        gas: &PerfectGas<R>,
        local: &Local<R>,
        [gradient_product, intermittency, ..]: SourceInputs<R>,
    ) -> Sources<R> {
        let Local { density, unknowns: [k, omega, _], closure: Closure { blending: f1, limiter }, .. } = *local;
        let (variant, revised) = (self.variant, self.variant == Variant::Revised);
        let rate = if matches!(variant, Variant::Vorticity | Variant::Coarse) { local.vorticity } else { local.strain }
            * gas.viscosity;
        let (effective, scale) = (omega.max(limiter), density / gas.viscosity);
        let capped = rate.square().min(omega * effective * (BETA_STAR * if revised { 10.0 } else { 20.0 }));
        // A coarse grid's boundary layers have something to grow from, wherever they are sheared.
        let seeded = if variant == Variant::Coarse { k + k_ref(gas) * 0.1 } else { k };
        let of_k = seeded.at_least(0.0) * capped / effective * scale;
        let of_omega = if revised { blend(f1, REVISED_GAMMA) * capped } else { blend(f1, GAMMA) * rate.square() };
        Sources {
            production: [of_k * intermittency, of_omega * scale],
            destruction: [k * omega * scale * BETA_STAR, blend(f1, BETA) * omega.square() * scale],
            cross_diffusion: (-f1 + 1.0) * density * gradient_product * gas.viscosity / omega * (2.0 * SIGMAS[1][1]),
        }
    }
}

#[inline(always)]
fn both<X: Copy>(k: X, omega: X) -> Unknowns<X> {
    [k, omega, omega]
}

/// A value of k that is small in a boundary layer, and large outside.
#[inline(always)]
fn k_ref<R: Real>(gas: &PerfectGas<R>) -> R {
    gas.speed.square() * 1e-3
}

#[inline(always)]
fn sublayer_omega<R: Real>(gas: &PerfectGas<R>, kinematic_viscosity: R, inv_wall_dist_sq: R) -> R {
    kinematic_viscosity * inv_wall_dist_sq * gas.viscosity * (6.0 / BETA[0])
}

#[inline(always)]
fn blend<R: Real>(f1: R, [near, far]: [f64; 2]) -> R {
    f1 * (near - far) + far
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In wall units, k = 1/0.3 and omega = 1/(0.3 kappa y) balance the inner model in a layer of constant stress.
    #[test]
    fn the_logarithmic_layer_is_an_equilibrium() {
        let (gas, y) = (PerfectGas::air(1.0, 1.0), 1e7);
        let (unknowns, shear) = (both(1.0 / 0.3, 1.0 / (0.3 * KAPPA * y)), 1.0 / (KAPPA * y));
        for model in [Variant::Strain, Variant::Vorticity].map(|variant| Sst { variant }) {
            let closure = Closure { blending: 0.0, limiter: 0.0 };
            let local = Local { density: 1.0, viscosity: 1.0, unknowns, vorticity: shear, strain: shear, closure };
            let closure = model.f1_and_limiter(&gas, &local, 0.0, y.powi(-2));
            assert!((Sst::eddy_viscosity(&gas, [1.0; 2], unknowns, closure.limiter) * shear - 1.0).abs() < 1e-12);
            let [k, omega, _] = model.sources(&gas, &Local { closure, ..local }, [0.0, 1.0, 0.0, 0.0]);
            let diffused = SIGMAS[1][0] / (0.3 * y * y);
            assert!(closure.blending > 0.999 && (k / shear).abs() < 1e-12 && (omega / diffused + 1.0).abs() < 1e-3);
        }
    }
}
