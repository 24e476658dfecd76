//! The pseudo-time term: each cell's volume over its local step.

use crate::launch::{Context, Field};
use crate::real::{each, unroll};

/// The flow's equations share the first entry, and each turbulence equation has its own.
#[derive(Clone, Copy)]
pub struct PseudoTime(pub Field<f32>);

impl PseudoTime {
    /// For each equation.
    #[inline(always)]
    pub fn load<C: Context, const D: usize, const N: usize>(&self, context: C, cell: C::Index) -> [C::Real; N] {
        let of_flow = context.load(&self.0, 0, cell);
        each!(|v| if v > D + 1 { context.load(&self.0, v - D - 1, cell) } else { of_flow })
    }

    #[inline(always)]
    pub fn store<C: Context, const D: usize, const N: usize>(&self, context: C, cell: C::Index, all: [C::Real; N]) {
        unroll!(N, |v| if v > D {
            context.store(&self.0, v - D - 1, cell, all[v]);
        });
    }
}
