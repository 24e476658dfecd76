//! An outflow whose one pressure is found, in every residual, from the mass flow that it must pass.
//!
//! A sound wave that leaves carries the mass flux plus the pressure over the speed of sound. The pressure is that at
//! which the sum of these over the faces leaves the given mass flow. So Newton's method sees the condition exactly, and
//! the state alone decides the residual.

use super::ghosts::BoundaryFaces;
use super::mode::Mode;
use crate::launch::{Kernel, ListKernel, TableContext};
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Real, each};

#[derive(Clone, Copy)]
pub struct MassFlowOutlet {
    pub mass_flow: f64,
    /// The pressure that the faces are given, and what is added to it.
    given: f64,
    pub shift: f64,
    /// The faces' areas over the speed of sound.
    admittance: f64,
}

impl MassFlowOutlet {
    pub fn new([mass_flow, given]: [f64; 2]) -> Self {
        Self { mass_flow, given, shift: 0.0, admittance: 1.0 }
    }

    /// The shift's derivatives by the totals of [`OutgoingWave`].
    pub fn slopes(&self) -> [f64; 2] {
        [1.0, -(self.given + self.shift)].map(|slope| slope / self.admittance)
    }

    /// The shift and its tangent, from the totals of [`OutgoingWave`].
    pub fn update<M: Mode>(&mut self, [wave, admittance]: [f64; 2]) -> [f64; 2] {
        if M::TANGENTS {
            return [self.shift, self.slopes()[0] * wave + self.slopes()[1] * admittance];
        }
        let pressure = ((wave - self.mass_flow) / admittance).max(0.01 * self.given);
        (self.shift, self.admittance) = (pressure - self.given, admittance);
        [self.shift, 0.0]
    }
}

/// Sums the wave that leaves through a condition's faces, and their admittance; each extrapolated from two cells.
#[derive(Clone, Copy)]
pub struct OutgoingWave<M, T, const D: usize, const N: usize>(pub M, pub BoundaryFaces<T, D, N>);

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> Kernel for OutgoingWave<M, T, D, N> {}

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> ListKernel<2> for OutgoingWave<M, T, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 2] {
        let (condition, fields) = (&self.1, &self.1.fields);
        let [near, far] = each!(|layer| fields.state::<M, C>(context, condition.inside(context, layer, face)));
        let w = near.towards(far, near.pressure().constant(-0.5));
        let (mass, admittance) = (
            fields.gas::<M, C>(context).density(w) * w.velocity().dot(condition.normal::<M, C>(context, face)),
            near.temperature().sqrt().recip(),
        );
        let area = context.load(&condition.geometry, 3, face);
        [M::result(w.pressure().mul_add(admittance, mass)) * area, M::result(admittance) * area]
    }
}
