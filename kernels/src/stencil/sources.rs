//! The sources of the turbulence models in a cell.

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Mode, Number};
use crate::equations::Sst;
use crate::launch::{Context, Site};
use crate::physics::turbulence::{rotation, spalart_allmaras, sst};
use crate::physics::viscous::{Deformation, Gradients};
use crate::physics::{Medium, State};
use crate::real::{Real, Vector, each, unroll};

impl<const D: usize, const N: usize> Fields<D, N> {
    /// For each turbulence equation, in a unit volume.
    #[inline(always)]
    pub fn sources<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>) -> [Number<M, C>; 2] {
        let (gas, w) = (self.gas::<M, C>(context), self.state::<M, C>(context, site.at));
        let (medium, gradients) = (self.medium::<M, C>(context, site.at), self.gradients::<M, C>(context, site.at));
        if const { Self::SST } {
            let (closure, onset) = (self.closure::<M, C>(context, site.at), self.onset::<M, C>(context, site));
            self.sst_cell(medium.density, w, &gradients).sources(&gas, closure, onset).totals()
        } else {
            let [inv_wall_dist_sq, boost] = self.sa_setting::<M, C>(context, site, &medium, &gradients.velocity());
            [spalart_allmaras::source(
                &gas,
                &medium,
                w.0[N - 1],
                gradients.velocity().vorticity(),
                inv_wall_dist_sq,
                boost,
            ); 2]
        }
    }

    #[inline(always)]
    pub fn sst_cell<R: Real>(&self, density: R, w: State<R, D, N>, gradients: &Gradients<R, D, N>) -> sst::Cell<R> {
        sst::Cell {
            variant: self.equations.sst().unwrap_or(Sst::Strain),
            density,
            unknowns: w.turbulence(),
            vorticity: gradients.velocity().vorticity(),
            strain: gradients.velocity().strain(),
            alignment: gradients.0[N - 2].dot(gradients.0[N - 1]),
        }
    }

    /// The factor on production, in a flow with a trip.
    #[inline(always)]
    pub fn onset<M: Mode, C: Context>(&self, context: C, site: Site<C::Index>) -> Option<Number<M, C>> {
        if self.equations.tripped {
            Some(self.geometry::<M, C>(context, CellGeometry::INTERMITTENCY, site.cell))
        } else {
            None
        }
    }

    /// The closeness and the factor on production that the variants of the Spalart-Allmaras model give its source.
    #[inline(always)]
    pub fn sa_setting<M: Mode, C: Context>(
        &self,
        context: C,
        site: Site<C::Index>,
        medium: &Medium<Number<M, C>>,
        deformation: &Deformation<Number<M, C>, D>,
    ) -> [Number<M, C>; 2] {
        let mut inv_wall_dist_sq = self.geometry::<M, C>(context, CellGeometry::INV_WALL_DIST_SQ, site.cell);
        let mut boost = self.onset::<M, C>(context, site).unwrap_or(inv_wall_dist_sq.constant(1.0));
        if self.equations.is_detached() {
            let spacing = self.geometry::<M, C>(context, CellGeometry::SPACING, site.cell);
            inv_wall_dist_sq =
                spalart_allmaras::detached_closeness(medium, deformation.magnitude(), inv_wall_dist_sq, spacing);
        }
        if self.equations.has_rotation() {
            boost = boost * rotation::factor(deformation, &self.change_along_flow::<M, C>(context, site, deformation));
        }
        [inv_wall_dist_sq.varying(), boost.varying()]
    }

    #[inline(always)]
    fn change_along_flow<M: Mode, C: Context>(
        &self,
        context: C,
        site: Site<C::Index>,
        own: &Deformation<Number<M, C>, D>,
    ) -> Deformation<Number<M, C>, D> {
        let velocity = self.state::<M, C>(context, site.at).velocity();
        let mut change = [Vector([velocity[0].constant(0.0).varying(); D]); D];
        for side in 0..2 * D {
            let rate = self.reach::<M, C>(context, site, side / 2, side % 2).dot(velocity);
            unroll!(D, |a| {
                let beyond = self.gradient::<M, C>(context, 1 + a, site.beside(side / 2, side % 2));
                change[a] = Vector(each!(|b| (beyond[b] - own.0[a][b]).mul_add(rate, change[a][b]).varying()));
            });
        }
        if self.equations.has_rotation_in_time() {
            let per_step = self.geometry::<M, C>(context, CellGeometry::PER_STEP, site.cell);
            unroll!(D, |a| {
                change[a] = Vector(each!(|b| {
                    let last = self.geometry::<M, C>(context, CellGeometry::LAST_GRADIENT + a * D + b, site.cell);
                    (own.0[a][b] - last).mul_add(per_step, change[a][b]).varying()
                }));
            });
        }
        Deformation(change)
    }
}
