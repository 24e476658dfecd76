//! Coder's amplification factor transport model of transition (AFT2019b; AIAA 2019-0039), on SA-neg.
//!
//! The unknowns are SA-neg's, the amplification factor n of the e^N method, and the intermittency. `docs/transition.md`
//! lists where the model departs from the published one, and why.

use serde::{Deserialize, Serialize};

use super::envelope;
use super::model::*;
use super::spalart_allmaras::{self, CB1, CT3, SpalartAllmaras};
use crate::physics::PerfectGas;
use crate::real::math::{decay, smooth_step, softplus};
use crate::real::{Real, Vector, each};

const C2: f64 = 0.06;
const C3: f64 = 50.0;
/// The intermittency's production, and the share of `n_crit` over which its onset is rounded. The published switch, with a
/// factor of 100, acts within one cell, and Newton's method cannot follow it.
const C1: f64 = 5.0;
const ONSET_WIDTH: f64 = 0.25;
/// Where transition sets in, turbulence is produced as if the working variable were greater by this part of the viscosity.
/// It puts the onset on a flat plate where Drela's envelope has it. Half of it acts at the second's `F_onset`.
const SEED: f64 = 0.1;
const HALF_SEEDED: f64 = 0.03;
/// What a trip adds to `F_onset`, and to the seed.
const TRIP: [f64; 2] = [20.0, 5.0];
/// The strain's Reynolds numbers between which the seed comes in. That of a turbulent sublayer is below the first.
const SEEDED_RE_V: [f64; 2] = [50.0, 250.0];
/// No laminar layer reaches this Reynolds number of the wall distance. The growth of n ends at twice it.
const THICKEST_LAYER: f64 = 5e4;
/// It also ends between these multiples of `n_crit`.
const SATURATION: [f64; 2] = [1.2, 2.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AmplificationFactorTransport {}

impl TurbulenceModel for AmplificationFactorTransport {
    const EQUATIONS: usize = 3;
    const READS_STRAIN: bool = true;

    /// Transition moves the boundary layer ahead of it, and so its own cause. Whole steps overshoot in that loop.
    #[inline(always)]
    fn properties(self) -> ModelProperties {
        ModelProperties {
            unknowns: &["nu_tilde", "amplification", "intermittency"],
            free_stream_keys: &["nu_tilde_ratio", "n_crit", "intensity"],
            predicts_transition: true,
            relaxation: 0.5,
            usual_iterations: 180,
            ..ModelProperties::NONE
        }
    }

    fn free_stream(self, levels: FreeStreamTurbulence, _: f64) -> Unknowns<f64> {
        [levels.nu_tilde_ratio, 0.0, 1.0]
    }

    #[inline(always)]
    fn eddy_viscosity<R: Real>(gas: &PerfectGas<R>, fluid: [R; 2], unknowns: Unknowns<R>, limiter: R) -> R {
        SpalartAllmaras::eddy_viscosity(gas, fluid, unknowns, limiter)
    }

    /// One over the squared wall distance; whether a trip is ahead; the working variable upstream; and the derivative of
    /// the wall-normal velocity along that normal.
    #[inline(always)]
    fn source_inputs<R: Real, const D: usize>(self, _: &Local<R>, cell: impl Cell<R, D>) -> SourceInputs<R> {
        let (normal, gradient) = (cell.wall_normal(), cell.velocity_gradient());
        let normal_strain = Vector(each!(|a| gradient.0[a].dot(normal))).dot(normal);
        [cell.inv_wall_dist_sq(), cell.behind_trip(), cell.upstream(0), normal_strain]
    }

    #[inline(always)]
    fn sources<R: Real>(self, gas: &PerfectGas<R>, local: &Local<R>, inputs: SourceInputs<R>) -> Unknowns<R> {
        let Local { density, viscosity, unknowns: unknowns @ [_, n, intermittency], vorticity, strain, .. } = *local;
        let ([inv_wall_dist_sq, behind_trip, upstream, normal_strain], fluid) = (inputs, [density, viscosity]);
        let (dist_sq, share, one) = ((inv_wall_dist_sq + 1e-12).recip(), n / gas.n_crit, density.constant(1.0));
        let re_v = density * strain * dist_sq / (viscosity + Self::eddy_viscosity(gas, fluid, unknowns, one));

        // With its own eddy viscosity, a cell could keep itself turbulent, and transition would stay wherever it had been.
        let r_t = Self::eddy_viscosity(gas, fluid, [upstream; _], one) / viscosity;
        let (f_turb, f_onset3) = (decay((r_t * 0.5).square().square()), decay(r_t.square() * r_t * (1.4 / 42.875)));
        let f_onset = softplus((share - f_onset3) * (1.0 / ONSET_WIDTH)) * ONSET_WIDTH + behind_trip * TRIP[0];
        let of_intermittency =
            strain * f_onset * (-intermittency + 1.0) * C1 - vorticity * f_turb * (intermittency * C3 - 1.0) * C2;

        let seed =
            (f_onset / (f_onset + HALF_SEEDED) * SEED + behind_trip * TRIP[1]) * f_turb * rising(re_v, SEEDED_RE_V);
        let ft2 = (-intermittency + 1.0) * CT3;
        let of_working = spalart_allmaras::source(gas, local, inv_wall_dist_sq, one, Some(ft2));

        let re_d_sq = dist_sq * (gas.speed / (gas.viscosity * THICKEST_LAYER)).square();
        let active = (-rising(re_d_sq, [1.0, 4.0]) + 1.0) * (-rising(share, SATURATION) + 1.0);
        let growth = envelope::growth(envelope::shape_factor(normal_strain * dist_sq * density / viscosity), re_v);
        [
            of_working + density * vorticity * seed * CB1,
            density * vorticity * growth * active,
            density * of_intermittency,
        ]
    }

    #[inline(always)]
    fn diffusion<R: Real>(gas: &PerfectGas<R>, face: &Diffusion<R>) -> Unknowns<[R; 2]> {
        let [n, intermittency] = each!(|n| -(face.viscosities[0] + face.viscosities[1]) * face.derivatives[1 + n]);
        [SpalartAllmaras::diffusion(gas, face)[0], [n, -n], [intermittency, -intermittency]]
    }

    #[inline(always)]
    fn wall_ghost<R: Real>(_: &PerfectGas<R>, inside: &WallCell<R>) -> Unknowns<R> {
        let [working, n, intermittency] = inside.unknowns;
        [-working, n, intermittency]
    }

    /// Near walls, a cold start has the working variable of SA-neg's free stream, and so about its first residual.
    #[inline(always)]
    fn initial<R: Real>(
        _: &PerfectGas<R>,
        [working, n, intermittency]: Unknowns<R>,
        inv_wall_dist_sq: R,
        cold: bool,
    ) -> Unknowns<R> {
        [if cold { working + smooth_step(inv_wall_dist_sq * 1e-3) * 3.0 } else { working }, n, intermittency]
    }

    #[inline(always)]
    fn units<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        beside(SpalartAllmaras::units(gas, unknowns), [64.0, 16.0])
    }

    #[inline(always)]
    fn change_scales<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        beside(SpalartAllmaras::change_scales(gas, unknowns), [20.0, 4.0])
    }

    /// The intermittency's sources are far stiffer than the others.
    #[inline(always)]
    fn residual_scales<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        beside(SpalartAllmaras::residual_scales(gas, unknowns), [30.0, 1000.0])
    }

    /// Only the working variable feeds its own growth.
    #[inline(always)]
    fn negligible<R: Real>(gas: &PerfectGas<R>) -> Unknowns<R> {
        beside(SpalartAllmaras::negligible(gas), [1e6, 1e6])
    }

    /// The answer on a skewed grid may lie a little outside the physical ranges.
    #[inline(always)]
    fn change_limits<R: Real>(gas: &PerfectGas<R>, unknowns @ [_, n, intermittency]: Unknowns<R>) -> Unknowns<[R; 2]> {
        let of_n = [(-n - 0.5).at_least(-3.0), n.constant(3.0)];
        [SpalartAllmaras::change_limits(gas, unknowns)[0], of_n, [-intermittency, -intermittency + 1.02]]
    }
}

/// Rises smoothly from 0 to 1 between two values.
#[inline(always)]
fn rising<R: Real>(x: R, [from, to]: [f64; 2]) -> R {
    smooth_step((x - from) * (1.0 / (to - from)))
}

/// SA-neg's value, and constants for the other two unknowns.
#[inline(always)]
fn beside<R: Real>([working, ..]: Unknowns<R>, [n, intermittency]: [f64; 2]) -> Unknowns<R> {
    [working, working.constant(n), working.constant(intermittency)]
}
