//! All fluxes through one cell face.

use super::convection::muscl;
use super::turbulence::{Diffusion, MOST_TURBULENCE_EQUATIONS, TurbulenceModel, Unknowns};
use super::viscous::{self, Gradients};
use super::{PerfectGas, State, TransportProperties, equation};
use crate::real::{Real, Vector, each, unroll};

/// The geometry of a face, seen from its first cell.
#[derive(Clone, Copy, Debug)]
pub struct Face<R, const D: usize> {
    pub normal: Vector<R, D>,
    pub area: R,
    /// One over the distance between the two cells' centres along the normal.
    pub inverse_gap: R,
    /// The step from the first centre to the second.
    pub step: Vector<R, D>,
    /// Each cell's weight in the face's gradients and eddy viscosity: 1/2, or 0 on a no-slip wall.
    pub weight: R,
    /// Negative on a slip wall or a plane of symmetry.
    pub slip: R,
}

/// The terms that a face adds to the residuals of its two cells, and the fluxes that they came from.
#[derive(Clone, Copy)]
pub struct FaceFlux<R, const D: usize, const N: usize> {
    /// Through a unit area, from the first cell to the second.
    pub inviscid: State<R, D, N>,
    pub viscous: State<R, D, N>,
    /// For each turbulence equation, and each cell.
    turbulence: Unknowns<[R; 2]>,
}

/// What diffusion reads of a face's two cells.
#[derive(Clone, Copy)]
pub struct Neighbours<'a, R, const D: usize, const N: usize> {
    pub states: [State<R, D, N>; 2],
    pub properties: [&'a TransportProperties<R>; 2],
}

impl<R: Real, const D: usize, const N: usize> FaceFlux<R, D, N> {
    #[inline(always)]
    pub fn new(inviscid: State<R, D, N>) -> Self {
        // Adding a negative zero changes nothing, so the compiler drops it.
        let zero = inviscid.0[0].constant(-0.0);
        Self { inviscid, viscous: State([zero; N]), turbulence: [[zero; 2]; _] }
    }

    /// Lets the mass flux carry the turbulence of the middle two of four cells.
    #[inline(always)]
    pub fn advect(&mut self, cells: [State<R, D, N>; 4], second_order: bool) {
        unroll!(MOST_TURBULENCE_EQUATIONS, |n| if D + 2 + n < N {
            self.turbulence[n] = advection(self.inviscid.0[0], each!(|c| cells[c].turbulence()[n]), second_order);
        });
    }

    /// What the face adds to the residual of its first or second cell.
    #[inline(always)]
    pub fn residual(&self, side: usize, area: R) -> State<R, D, N> {
        State(each!(|v| {
            let flux = (self.inviscid.0[v] + self.viscous.0[v]) * area;
            match (v > D + 1, side) {
                (true, _) => self.turbulence[equation::<D>(v)][side] * area,
                (false, 0) => flux,
                (false, _) => -flux,
            }
        }))
    }
}

impl<R: Real, const D: usize> Face<R, D> {
    /// Keeps mass and enthalpy from crossing a wall, and leaves a slip wall only its pressure.
    ///
    /// The states on the two sides are no mirror images if the wall is heated, or if it is oblique to the axes and a
    /// limiter has acted on each component of velocity.
    #[inline(always)]
    pub fn without_wall_flux<const N: usize>(&self, flux: State<R, D, N>) -> State<R, D, N> {
        let open = self.weight + self.weight;
        let (flux, slips) = (State::of(flux.0[0] * open, flux.velocity(), flux.0[D + 1] * open), self.slip.below(0.0));
        if !R::maybe(slips) {
            return flux;
        }
        let zero = open.constant(0.0);
        State::select(slips, State::of(zero, self.normal * flux.velocity().dot(self.normal), zero), flux)
    }

    /// The gradients from the two cells' difference alone.
    #[inline(always)]
    pub fn normal_gradients<const N: usize>(&self, cells: [State<R, D, N>; 2]) -> Gradients<R, D, N> {
        Gradients::from_rows(
            #[inline(always)]
            |v| self.normal * ((cells[1].0[v] - cells[0].0[v]) * self.inverse_gap),
        )
    }

    /// The mean of the two cells' gradients, with its normal part corrected to match the difference between them.
    #[inline(always)]
    pub fn gradients<T: TurbulenceModel, const N: usize>(
        &self,
        cells: [State<R, D, N>; 2],
        gradients: [&Gradients<R, D, N>; 2],
    ) -> Gradients<R, D, N> {
        Gradients::from_rows(
            #[inline(always)]
            |v| {
                let values = [cells[0].0[v], cells[1].0[v]];
                let damping = if v > D + 1 { T::gradient_damping(equation::<D>(v), values) } else { None };
                let weight = if let Some(damping) = damping { self.weight * damping } else { self.weight };
                let mean = (gradients[0].0[v] + gradients[1].0[v]) * weight;
                self.normal.mul_add((cells[1].0[v] - cells[0].0[v] - mean.dot(self.step)) * self.inverse_gap, mean)
            },
        )
    }

    /// Adds stress and heat conduction.
    #[inline(always)]
    pub fn diffuse<const N: usize>(
        &self,
        gas: &PerfectGas<R>,
        face_flux: &mut FaceFlux<R, D, N>,
        Neighbours { states, properties }: Neighbours<R, D, N>,
        gradients: &Gradients<R, D, N>,
        quadratic: bool,
    ) {
        let velocity = (states[0].velocity() + states[1].velocity()) * self.area.constant(0.5);
        face_flux.viscous =
            viscous::flux(gas, self.viscosities(properties), quadratic, velocity, gradients, self.normal);
    }

    /// Adds the diffusion of turbulence.
    #[inline(always)]
    pub fn diffuse_turbulence<T: TurbulenceModel, const N: usize>(
        &self,
        gas: &PerfectGas<R>,
        face_flux: &mut FaceFlux<R, D, N>,
        Neighbours { states, properties }: Neighbours<R, D, N>,
        gradients: &Gradients<R, D, N>,
    ) {
        if const { T::EQUATIONS == 0 } {
            return;
        }
        let first = gradients.0[(D + 2) % N].dot(self.normal);
        let derivatives = each!(|n| if (1..T::EQUATIONS).contains(&n) {
            gradients.0[(D + 2 + n) % N].dot(self.normal)
        } else {
            first
        });
        let (unknowns, viscosities) = (each!(|side| states[side].turbulence()), self.viscosities(properties));
        let diffused = T::diffusion(gas, &Diffusion { properties, unknowns, viscosities, derivatives });
        unroll!(MOST_TURBULENCE_EQUATIONS, |n| if n < T::EQUATIONS {
            face_flux.turbulence[n] = each!(|side| face_flux.turbulence[n][side] + diffused[n][side]);
        });
    }

    /// Molecular and eddy.
    #[inline(always)]
    fn viscosities(&self, [a, b]: [&TransportProperties<R>; 2]) -> [R; 2] {
        [(a.viscosity + b.viscosity) * 0.5, (a.eddy_viscosity + b.eddy_viscosity) * self.weight]
    }
}

/// What a unit area of a face adds by advection to the residuals of its two cells, which are the middle ones of
/// `values`. `mass_flux` goes from the first to the second.
#[inline(always)]
fn advection<R: Real>(mass_flux: R, values: [R; 4], second_order: bool) -> [R; 2] {
    let (jump, forward, backward) = (values[2] - values[1], mass_flux.at_least(0.0), mass_flux.at_most(0.0));
    if !second_order {
        return [backward * jump, forward * jump];
    }
    let size = values[1].abs() + values[2].abs() + 1e-15;
    let [a, b, c] = [(values[1] - values[0]) / size, jump / size, (values[3] - values[2]) / size];
    let extra = (forward * muscl::monotone(a, b) - backward * muscl::monotone(c, b)) * size;
    [backward.mul_add(jump, extra), forward.mul_add(jump, -extra)]
}
