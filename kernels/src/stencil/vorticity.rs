//! Vorticity and the Q-criterion, for output.

use super::fields::Fields;
use super::grid::{DeviceGrid, in_precision};
use super::mode::Values;
use crate::error::Result;
use crate::launch::{CellContext, CellKernel, Field, Kernel, Site};
use crate::memory::Buffer;
use crate::physics::turbulence::TurbulenceModel;
use crate::physics::viscous::VelocityGradient;
use crate::real::{Real, unroll};

impl DeviceGrid {
    /// The components of vorticity, of which a 2-D flow has only the third; and then Q (Hunt, Wray and Moin, 1988). The
    /// ghosts must have been filled.
    pub fn read_vorticity_and_q(&self) -> Result<Vec<f32>> {
        let out = Buffer::zeros(&self.device, 2 * self.equations.dimensions - 2, self.cell_count())?;
        in_precision!(self, {
            let kernel = Vorticity::<M, T, D, N> { _mode: M::default(), fields: self.fields(), out: out.field() };
            self.device.cells(&self.domain, &kernel)
        })?;
        out.read()
    }
}

#[derive(Clone, Copy)]
struct Vorticity<M, T, const D: usize, const N: usize> {
    _mode: M,
    fields: Fields<T, D, N>,
    out: Field<f32>,
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Vorticity<M, T, D, N> {
    fn variant(&self) -> usize {
        self.fields.is_viscous().into()
    }
}

impl<M: Values, T: TurbulenceModel, const D: usize, const N: usize> CellKernel for Vorticity<M, T, D, N> {
    type Precision = M::Precision;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let VelocityGradient(g) = self.fields.green_gauss::<M, C>(context, site).velocity();
        let (mut trace, components) = (g[0][0].constant(0.0), 2 * D - 3);
        unroll!(D, |a| {
            unroll!(D, |b| trace = g[a][b].mul_add(g[b][a], trace));
            if a < components {
                let (from, to) = if D == 2 { (0, 1) } else { ((a + 1) % D, (a + 2) % D) };
                context.store(&self.out, a, site.cell, M::result(g[to][from] - g[from][to]));
            }
        });
        context.store(&self.out, components, site.cell, M::result(trace * -0.5));
        []
    }
}
