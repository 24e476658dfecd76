//! An outflow whose one pressure is found, in every residual, from the mass flow that it must pass.
//!
//! So Newton's method sees the condition exactly, and the state alone decides the residual.

use super::ghosts::Condition;
use super::mode::Mode;
use crate::device::Result;
use crate::launch::{Kernel, ListKernel, TableContext};
use crate::physics::convection::Convection;
use crate::real::each;

/// The flow is so nearly linear in the pressure that the secant method reaches round-off in fewer steps.
const MOST_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub struct Throttle {
    target: f64,
    /// What is added to the given pressure, and the mass flow's derivative by that.
    pub shift: f64,
    response: f64,
}

impl Throttle {
    pub fn new(target: f64) -> Self {
        Self { target, shift: 0.0, response: f64::NEG_INFINITY }
    }

    /// Sets the pressure. `flow` fills the ghosts for a shift and its slope, and gives the mass flow that `M` is after.
    /// It may be shifted down to `least`.
    pub fn settle<M: Mode>(&mut self, least: f64, mut flow: impl FnMut([f64; 2]) -> Result<f64>) -> Result<()> {
        if M::SLOPES {
            let drift = flow([self.shift, 0.0])?;
            return flow([self.shift, -drift / self.response]).map(drop);
        }
        let (mut earlier, mut shift) = ((0.0, flow([0.0; 2])?), 1e-4 * least);
        for _ in 0..MOST_STEPS {
            let passed = flow([shift, 0.0])?;
            self.shift = shift;
            // A shorter step has too few digits; and supersonic flow does not respond.
            if (shift - earlier.0).abs() > -1e-6 * least {
                self.response = Some((passed - earlier.1) / (shift - earlier.0))
                    .filter(|&response| response < 0.0)
                    .unwrap_or(f64::NEG_INFINITY);
            }
            (earlier, shift) = ((shift, passed), (shift + (self.target - passed) / self.response).max(least));
            if shift == earlier.0 {
                break;
            }
        }
        Ok(())
    }
}

/// Sums the mass that leaves through a condition's faces.
#[derive(Clone, Copy)]
pub struct MassFlow<M, const D: usize, const N: usize>(pub M, pub Condition<D, N>);

impl<M: Mode, const D: usize, const N: usize> Kernel for MassFlow<M, D, N> {
    fn variant(&self) -> usize {
        self.1.variant()
    }
}

impl<M: Mode, const D: usize, const N: usize> ListKernel<1> for MassFlow<M, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, face: C::Index) -> [C::Real; 1] {
        let (condition, fields) = (&self.1, &self.1.fields);
        let inside = |layer| fields.state::<M, C>(context, condition.inside(context, layer, face));
        let ghost = fields.state::<M, C>(context, condition.outside(context, 0, face));
        let (gas, normal) = (&fields.gas::<M, C>(context), condition.normal::<M, C>(context, face));
        let convection = Convection { gas, scheme: fields.equations.scheme, normal, shock: None };
        let flux =
            convection.flux::<N, false>(each!(|c| if c < 2 { inside(1 - c) } else { ghost }), || [inside(2), ghost]);
        [M::result(flux.0[0]) * context.load(&condition.geometry, 3, face)]
    }
}
