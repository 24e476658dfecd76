//! Cell gradients, by Green-Gauss from the face neighbours.

use super::fields::{Fields, Mode};
use super::mesh::CellGeometry;
use crate::launch::{CellContext, CellKernel, Kernel, Site};
use crate::physics::viscous::Gradients;
use crate::real::{Real, Vector, unroll};

#[derive(Clone, Copy)]
pub struct CellGradients<M, const D: usize, const N: usize>(pub M, pub Fields<D, N>);

impl<M: Mode, const D: usize, const N: usize> Kernel for CellGradients<M, D, N> {}

impl<M: Mode, const D: usize, const N: usize> CellKernel for CellGradients<M, D, N> {
    type Precision = M::Precision;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let fields = &self.1;
        let own = fields.state::<M, C>(context, site.at);
        let share = fields.geometry::<M, C>(context, CellGeometry::VOLUME, site.cell).recip() * 0.5;
        let zero = Vector([share.constant(0.0); D]);
        let mut sum = Gradients([zero; N]);
        unroll!(D, |axis| {
            let (before, after) = (site.at - site.strides[axis], site.at + site.strides[axis]);
            let cells = [fields.state::<M, C>(context, before), own, fields.state::<M, C>(context, after)];
            unroll!(2, |side| {
                let face = fields.face::<M, C>(context, axis, [site.at, after][side]);
                let reach = face.normal * (face.area * share);
                sum = Gradients::from_rows(
                    #[inline(always)]
                    |v| reach.mul_add(cells[side + 1].0[v] - cells[side].0[v], sum.0[v]),
                );
            });
        });
        fields.store_derived::<M, C>(context, site.at, &sum);
        []
    }
}
