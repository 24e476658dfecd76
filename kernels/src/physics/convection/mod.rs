//! The convective flux through a face, by any scheme.
//!
//! A flux is through a unit area, from left to right. The free stream's pressure is left out of the momentum, and its
//! total enthalpy out of the energy.

mod ausm;
mod central;
mod hllc;
mod jst;
pub mod muscl;
pub mod roe;
#[cfg(test)]
mod tests;
mod weno;

use super::{Flow, FluxScheme, Marching, PerfectGas, Scheme, State};
use crate::real::math::smooth_step;
use crate::real::{Real, Vector, each};
use roe::RoeAverage;

/// The width of the entropy fix, over the speed of sound: in the residual, and in the preconditioner.
const FIX: f64 = 0.05;
const PRECONDITIONER_FIX: f64 = 0.1;

/// What a flux needs to know of a face, apart from the cells.
#[derive(Clone, Copy)]
pub struct Convection<'a, R, const D: usize> {
    pub gas: &'a PerfectGas<R>,
    pub scheme: Scheme,
    pub normal: Vector<R, D>,
    /// How near a strong shock is, from 0 to 1, if the scheme has a sensor for them.
    pub shock: Option<R>,
}

impl<R: Real, const D: usize> Convection<'_, R, D> {
    /// The flux between the middle two of four cells in a row. `further` gives the next cell on each side. A `HOT`
    /// kernel has the usual scheme inline; all others share one copy of the code.
    #[inline(always)]
    pub fn flux<const N: usize, const HOT: bool>(
        &self,
        cells: [State<R, D, N>; 4],
        further: impl FnOnce() -> [State<R, D, N>; 2],
    ) -> State<R, D, N> {
        if HOT && self.scheme.flux == FluxScheme::Roe && !self.scheme.weno {
            return self.roe(self.muscl(cells));
        }
        let ends = if self.scheme.ghosts() > 2 { further() } else { [cells[0], cells[3]] };
        self.any(&each!(|c| if c.is_multiple_of(5) { ends[c / 5] } else { cells[(c + 3) % 4] }.flow())).flow()
    }

    /// The dissipation of the preconditioner's first-order flux. It is at least that of the scheme, and much more at a strong
    /// shock, where freezing it is a poor derivative.
    #[inline(always)]
    pub fn first_order_dissipation<const N: usize>(&self, cells: [State<R, D, N>; 2]) -> RoeAverage<R, D> {
        let waves = RoeAverage::new(self.gas, cells, self.normal, PRECONDITIONER_FIX);
        match self.scheme.flux {
            FluxScheme::Jst => waves.blended_with_hll(self.gas.gamma.constant(0.3)),
            _ => {
                let waves = self.adapt(waves).rebalanced(self.shock);
                if let Some(shock) = self.shock { waves.damped(shock * 0.5) } else { waves }
            }
        }
    }

    #[inline(always)]
    fn any(&self, cells: &[Flow<R, D>; 6]) -> Flow<R, D> {
        self.out_of_line(
            cells,
            #[inline(always)]
            |this, cells| {
                let inner = each!(|c| cells[c + 1]);
                match (this.scheme.flux, this.scheme.ghosts()) {
                    (FluxScheme::Jst, _) => jst::flux(this.gas, inner, this.normal),
                    (_, 2) => this.upwind(&this.muscl(inner)),
                    _ => this.high_order(cells),
                }
            },
        )
    }

    #[inline(always)]
    fn high_order(&self, cells: &[Flow<R, D>; 6]) -> Flow<R, D> {
        let (shock_sensor, central) = (central::shock_sensor(cells), self.scheme.flux == FluxScheme::Central);
        let smooth = if central {
            central::flux(self.gas, cells, self.normal)
        } else {
            weno::correction(self.gas, cells, self.normal)
        };
        if central && !R::maybe((-shock_sensor).below(0.0)) {
            return smooth;
        }
        let upwind = self.upwind(&weno::interpolate(cells));
        if central { smooth.towards(upwind, shock_sensor) } else { smooth.mul_add(-shock_sensor + 1.0, upwind) }
    }

    #[inline(always)]
    fn upwind(&self, sides: &[Flow<R, D>; 2]) -> Flow<R, D> {
        self.out_of_line(
            sides,
            #[inline(always)]
            |this, &sides| match this.scheme.flux {
                FluxScheme::Hllc => {
                    let middle = sides[0].towards(sides[1], this.gas.gamma.constant(0.5));
                    let mach_scaling = if this.scheme.low_mach { Some(this.gas.mach_scaling(middle)) } else { None };
                    hllc::flux(this.gas, sides, this.normal, this.shock, mach_scaling)
                }
                FluxScheme::AusmUp => {
                    // Its scaling to a slow stream would shorten an explicit step in proportion.
                    let explicit = this.scheme.marching == Marching::Explicit;
                    let mach_cutoff = if explicit { this.gas.speed.constant(1.0) } else { this.gas.speed };
                    ausm::flux(this.gas, sides, this.normal, mach_cutoff)
                }
                _ => this.roe(sides),
            },
        )
    }

    #[inline(always)]
    fn out_of_line<const K: usize>(
        &self,
        cells: &[Flow<R, D>; K],
        flux: impl FnOnce(&Convection<R, D>, &[Flow<R, D>; K]) -> Flow<R, D>,
    ) -> Flow<R, D> {
        let flux = self.gas.gamma.out_of_line(
            #[inline(always)]
            || {
                let gas = &self.gas.map(
                    #[inline(always)]
                    |value| value.frozen(),
                );
                let this = Convection { gas, normal: self.normal.frozen(), shock: self.shock.map(R::varying), ..*self };
                flux(&this, &each!(|c| cells[c].varying()))
            },
        );
        flux.varying()
    }

    /// A steady shock settles only if the cells in it are of first order.
    #[inline(always)]
    fn muscl<const N: usize>(&self, cells: [State<R, D, N>; 4]) -> [State<R, D, N>; 2] {
        let steady = self.scheme.marching == Marching::Steady;
        let sides = muscl::reconstruct(cells, steady || self.scheme.steady_limiter);
        match self.shock {
            Some(shock) if steady => each!(|side| sides[side].towards(cells[1 + side], shock)),
            _ => sides,
        }
    }

    #[inline(always)]
    fn roe<const N: usize>(&self, sides: [State<R, D, N>; 2]) -> State<R, D, N> {
        self.adapt(RoeAverage::new(self.gas, sides, self.normal, FIX)).flux(self.gas, sides, self.normal)
    }

    #[inline(always)]
    fn adapt(&self, mut waves: RoeAverage<R, D>) -> RoeAverage<R, D> {
        if let Some(shock) = self.shock {
            waves = waves.blended_with_hll(shock);
        }
        if self.scheme.low_mach { waves.with_low_mach_fix(self.gas) } else { waves }
    }
}

/// How strong a shock lies between the pressures on the two sides of a cell: 0 up to a ratio of 2, and 1 from 5 on.
#[inline(always)]
pub fn shock_strength<R: Real>(before: R, after: R) -> R {
    smooth_step((before.max(after) / before.min(after) - 2.0) * (1.0 / 3.0))
}

/// The flux of one state.
#[inline(always)]
fn euler_flux<R: Real, const D: usize>(gas: &PerfectGas<R>, w: Flow<R, D>, n: Vector<R, D>) -> Flow<R, D> {
    convective_flux(gas, gas.density(w) * w.velocity().dot(n), w, n * (w.pressure() - gas.pressure))
}

/// The flux of a stream of mass that has this state, and a force.
#[inline(always)]
fn convective_flux<R: Real, const D: usize>(
    gas: &PerfectGas<R>,
    mass: R,
    w: Flow<R, D>,
    force: Vector<R, D>,
) -> Flow<R, D> {
    State::of(mass, w.velocity().mul_add(mass, force), mass * gas.excess_enthalpy(w.velocity(), w.temperature()))
}
