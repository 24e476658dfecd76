//! All that crosses one cell face.

use super::roe::Waves;
use super::viscous::{self, Gradients};
use super::{Gas, Medium, State, muscl, spalart_allmaras};
use crate::real::{Real, Vector, each};

/// The width of the entropy fix, over the speed of sound: in the residual, and in the preconditioner.
const FIX: f64 = 0.05;
const PRECONDITIONER_FIX: f64 = 0.1;

/// The geometry of a face, seen from its first cell.
#[derive(Clone, Copy, Debug)]
pub struct Face<R, const D: usize> {
    pub normal: Vector<R, D>,
    pub area: R,
    /// One over the distance between the two cells' centres along the normal.
    pub inverse_gap: R,
    /// The step from the first centre to the second, times `inverse_gap`.
    pub step: Vector<R, D>,
    /// Each cell's weight in the face's gradients and eddy viscosity: 1/2, or 0 on a no-slip wall.
    pub weight: R,
}

/// The terms that a face adds to the residuals of its two cells, and the fluxes that they came from.
#[derive(Clone, Copy)]
pub struct Crossing<R, const D: usize, const N: usize> {
    /// Through a unit area, from the first cell to the second.
    pub inviscid: State<R, D, N>,
    pub viscous: State<R, D, N>,
    /// For each cell.
    turbulence: [R; 2],
}

impl<R: Real, const D: usize, const N: usize> Crossing<R, D, N> {
    /// What the face adds to the residual of its first or second cell.
    #[inline(always)]
    pub fn residual(&self, side: usize, area: R) -> State<R, D, N> {
        State(each!(|v| {
            let flux = (self.inviscid.0[v] + self.viscous.0[v]) * area;
            match (v > D + 1, side) {
                (true, _) => self.turbulence[side] * area,
                (false, 0) => flux,
                (false, _) => -flux,
            }
        }))
    }
}

impl<R: Real, const D: usize> Face<R, D> {
    /// The second-order convective flux, from the two cells on each side.
    #[inline(always)]
    pub fn convect<const N: usize>(&self, gas: &Gas<R>, cells: [State<R, D, N>; 4]) -> Crossing<R, D, N> {
        let mut sides = muscl::reconstruct(cells);
        // No mass crosses a wall if its two sides are mirror images, so a heated wall's get one temperature.
        let levelling = (sides[1].temperature() - sides[0].temperature()) * (-self.weight + 0.5);
        sides[0].0[D + 1] = sides[0].temperature() + levelling;
        sides[1].0[D + 1] = sides[1].temperature() - levelling;
        inviscid(Waves::new(gas, sides, self.normal, FIX).flux(gas, sides, self.normal))
    }

    /// The waves of the preconditioner's flux.
    #[inline(always)]
    pub fn rough_waves<const N: usize>(&self, gas: &Gas<R>, cells: [State<R, D, N>; 2]) -> Waves<R, D> {
        Waves::new(gas, cells, self.normal, PRECONDITIONER_FIX).rebalanced()
    }

    /// The preconditioner's stand-in for the whole face: first order, with the given waves, and diffusion along the
    /// normal only.
    #[inline(always)]
    pub fn rough<const N: usize>(
        &self,
        gas: &Gas<R>,
        waves: &Waves<R, D>,
        cells: [State<R, D, N>; 2],
        media: Option<[&Medium<R>; 2]>,
    ) -> Crossing<R, D, N> {
        let crossing = inviscid(waves.flux(gas, cells, self.normal));
        let Some(media) = media else { return crossing };
        let gradients = Gradients::from_rows(
            #[inline(always)]
            |v| self.normal * self.normal_slope(cells, v),
        );
        self.with_diffusion(gas, crossing, cells, media, &gradients)
    }

    /// Adds the full viscous terms and the turbulence model's transport. The face's gradient is the mean of the two
    /// cells', with its normal part corrected to match the difference between them.
    #[inline(always)]
    pub fn diffuse<const N: usize>(
        &self,
        gas: &Gas<R>,
        crossing: Crossing<R, D, N>,
        cells: [State<R, D, N>; 2],
        media: [&Medium<R>; 2],
        gradients: [&Gradients<R, D, N>; 2],
    ) -> Crossing<R, D, N> {
        let gradients = Gradients::from_rows(
            #[inline(always)]
            |v| {
                let mean = (gradients[0].0[v] + gradients[1].0[v]) * self.weight;
                self.normal.mul_add(self.normal_slope(cells, v) - mean.dot(self.step), mean)
            },
        );
        self.with_diffusion(gas, crossing, cells, media, &gradients)
    }

    #[inline(always)]
    fn normal_slope<const N: usize>(&self, cells: [State<R, D, N>; 2], v: usize) -> R {
        (cells[1].0[v] - cells[0].0[v]) * self.inverse_gap
    }

    #[inline(always)]
    fn with_diffusion<const N: usize>(
        &self,
        gas: &Gas<R>,
        mut crossing: Crossing<R, D, N>,
        cells: [State<R, D, N>; 2],
        media: [&Medium<R>; 2],
        gradients: &Gradients<R, D, N>,
    ) -> Crossing<R, D, N> {
        let viscosity = (media[0].viscosity + media[1].viscosity) * 0.5;
        let eddy_viscosity = (media[0].eddy_viscosity + media[1].eddy_viscosity) * self.weight;
        let velocity = (cells[0].velocity() + cells[1].velocity()) * viscosity.constant(0.5);
        crossing.viscous = viscous::flux(gas, [viscosity, eddy_viscosity], velocity, gradients, self.normal);
        if const { State::<R, D, N>::TURBULENT } {
            let unknowns = [cells[0].turbulence(), cells[1].turbulence()];
            crossing.turbulence = spalart_allmaras::transport(
                gas,
                media,
                unknowns,
                crossing.inviscid.0[0],
                gradients.0[N - 1].dot(self.normal),
            );
        }
        crossing
    }
}

#[inline(always)]
fn inviscid<R: Real, const D: usize, const N: usize>(flux: State<R, D, N>) -> Crossing<R, D, N> {
    // Adding a negative zero changes nothing, so the compiler drops it.
    let zero = flux.0[0].constant(-0.0);
    Crossing { inviscid: flux, viscous: State([zero; N]), turbulence: [zero; 2] }
}
