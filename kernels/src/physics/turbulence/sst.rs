//! Menter's shear-stress transport model (AIAA J. 32, 1994), as SSTm, SST-Vm and SST-2003m.
//!
//! Rates, omega among them, are here times the free stream's kinematic viscosity, as the unknown is.

use crate::equations::Sst;
use crate::physics::{Medium, PerfectGas};
use crate::real::math::tanh;
use crate::real::{Real, each};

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

/// What a cell's gradients and wall distance make of the model.
#[derive(Clone, Copy, Debug)]
pub struct Closure<R> {
    /// The eddy viscosity is that of at least this omega.
    pub limit: R,
    /// F1: 1 near a wall, and 0 away from walls.
    pub blend: R,
}

/// All that the sources read of a cell.
#[derive(Clone, Copy)]
pub struct Cell<R> {
    pub variant: Sst,
    pub density: R,
    pub unknowns: [R; 2],
    pub vorticity: R,
    pub strain: R,
    /// The scalar product of the two unknowns' gradients.
    pub alignment: R,
}

/// The sources of the two equations in a unit volume.
pub struct Sources<R> {
    pub production: [R; 2],
    pub destruction: [R; 2],
    /// Of omega.
    pub cross_diffusion: R,
}

/// A value of k that is small in a boundary layer, and large outside.
#[inline(always)]
pub fn some_k<R: Real>(gas: &PerfectGas<R>) -> R {
    gas.speed.square() * 1e-3
}

#[inline(always)]
pub fn eddy_viscosity<R: Real>(gas: &PerfectGas<R>, density: R, [k, omega]: [R; 2], limit: R) -> R {
    density * k.at_least(0.0) * gas.viscosity / omega.max(limit)
}

/// Omega in the viscous sublayer. `inv_wall_dist_sq` is one over the squared wall distance. A wall takes ten times the value
/// at its first cell's centre.
#[inline(always)]
pub fn sublayer_omega<R: Real>(gas: &PerfectGas<R>, kinematic_viscosity: R, inv_wall_dist_sq: R) -> R {
    kinematic_viscosity * inv_wall_dist_sq * gas.viscosity * (6.0 / BETA[0])
}

#[inline(always)]
fn mix<R: Real>(blend: R, [near, far]: [f64; 2]) -> R {
    blend * (near - far) + far
}

impl<R: Real> Cell<R> {
    /// The rate of deformation that limits the stress.
    #[inline(always)]
    pub fn limiting_rate(&self) -> R {
        if self.variant == Sst::Revised { self.strain } else { self.vorticity }
    }

    #[inline(always)]
    pub fn closure(&self, gas: &PerfectGas<R>, viscosity: R, inv_wall_dist_sq: R) -> Closure<R> {
        let (k, inverse_omega) = (self.unknowns[0].at_least(1e-24), self.unknowns[1].recip());
        let time = gas.viscosity * inverse_omega;
        let eddy = (k * (inv_wall_dist_sq + 1e-12)).sqrt() * time * (1.0 / BETA_STAR);
        let viscous = viscosity / self.density * inv_wall_dist_sq * time;
        let floor = if self.variant == Sst::Revised { 1e-10 } else { 1e-20 };
        let cross = (self.density * self.alignment * inverse_omega * (2.0 * SIGMAS[1][1])).at_least(floor);
        // Where a boundary layer is still laminar, k is nothing, and F1 would flicker with the sign of its gradient.
        let reach = self.density * (k + some_k(gas) * viscous * 100.0) * inv_wall_dist_sq * (4.0 * SIGMAS[1][1]);
        let first = eddy.max(viscous * 500.0).at_most(3.0);
        let first = R::select(reach.less(first * cross), reach / cross.max(reach * 0.25), first);
        let second = (eddy * 2.0).max(viscous * 500.0).at_most(6.0);
        Closure {
            limit: self.limiting_rate()
                * tanh(second.square())
                * gas.viscosity
                * (1.0 / A1)
                * if self.variant == Sst::Coarse { 0.0 } else { 1.0 },
            blend: tanh(first.square().square()),
        }
    }

    /// `onset` is the factor on the production of k.
    #[inline(always)]
    pub fn sources(&self, gas: &PerfectGas<R>, closure: Closure<R>, onset: Option<R>) -> Sources<R> {
        let (Self { variant, density, unknowns: [k, omega], .. }, Closure { limit, blend }) = (*self, closure);
        let revised = variant == Sst::Revised;
        let rate =
            if matches!(variant, Sst::Vorticity | Sst::Coarse) { self.vorticity } else { self.strain } * gas.viscosity;
        let (effective, scale) = (omega.max(limit), density / gas.viscosity);
        let capped = rate.square().min(omega * effective * (BETA_STAR * if revised { 10.0 } else { 20.0 }));
        // A coarse grid's boundary layers have something to grow from, wherever they are sheared.
        let fed = if variant == Sst::Coarse { k + some_k(gas) * 0.1 } else { k };
        let of_k = fed.at_least(0.0) * capped / effective * scale;
        let of_omega = if revised { mix(blend, REVISED_GAMMA) * capped } else { mix(blend, GAMMA) * rate.square() };
        Sources {
            production: [if let Some(onset) = onset { of_k * onset } else { of_k }, of_omega * scale],
            destruction: [k * omega * scale * BETA_STAR, mix(blend, BETA) * omega.square() * scale],
            cross_diffusion: (-blend + 1.0) * density * self.alignment * gas.viscosity / omega * (2.0 * SIGMAS[1][1]),
        }
    }
}

impl<R: Real> Sources<R> {
    #[inline(always)]
    pub fn totals(&self) -> [R; 2] {
        [self.production[0] - self.destruction[0], self.production[1] - self.destruction[1] + self.cross_diffusion]
    }
}

/// The diffusive flux of each unknown through a face with these viscosities, given its derivative across the face.
#[inline(always)]
pub fn diffusion<R: Real>([viscosity, eddy_viscosity]: [R; 2], media: [&Medium<R>; 2], slopes: [R; 2]) -> [R; 2] {
    let blend = (media[0].blend + media[1].blend) * 0.5;
    each!(|n| -mix(blend, SIGMAS[n]).mul_add(eddy_viscosity, viscosity) * slopes[n])
}

/// The weight of the part of a face's gradient of omega that does not come from its own two cells. It is 1 where they are alike
/// and falls to 0 with either, which keeps omega positive on a skewed grid.
#[inline(always)]
pub fn evenness<R: Real>(a: R, b: R) -> R {
    let inverse = (a + b).recip();
    a * inverse * (b * inverse) * 4.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In wall units, k = 1/0.3 and omega = 1/(0.3 kappa y) balance the inner model in a layer of constant stress.
    #[test]
    fn the_logarithmic_layer_is_an_equilibrium() {
        let (gas, y) = (PerfectGas::air(1.0, 1.0), 1e7);
        let (unknowns, shear) = ([1.0 / 0.3, 1.0 / (0.3 * KAPPA * y)], 1.0 / (KAPPA * y));
        for variant in [Sst::Strain, Sst::Vorticity] {
            let cell = Cell { variant, density: 1.0, unknowns, vorticity: shear, strain: shear, alignment: 0.0 };
            let closure = cell.closure(&gas, 1.0, y.powi(-2));
            assert!((eddy_viscosity(&gas, 1.0, unknowns, closure.limit) * shear - 1.0).abs() < 1e-12);
            let [k, omega] = cell.sources(&gas, closure, None).totals();
            let diffused = SIGMAS[1][0] / (0.3 * y * y);
            assert!(closure.blend > 0.999 && (k / shear).abs() < 1e-12 && (omega / diffused + 1.0).abs() < 1e-3);
        }
    }
}
