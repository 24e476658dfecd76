//! The preconditioner's blocks: the derivatives of a first-order residual, with a pseudo-time term.

use super::fields::{Fields, Unseeded, Value};
use super::mesh::CellGeometry;
use crate::algebra::block::link_scale;
use crate::launch::{CellContext, CellKernel, Kernel, Link, Scalar, Site};
use crate::memory::Field;
use crate::physics::face::Face;
use crate::physics::{Gas, State, spalart_allmaras};
use crate::real::{Dual, Real, Vector, each, unroll};

/// Fills each cell's links and their sum, with ghosts taken as cells of their own.
#[derive(Clone, Copy)]
pub struct Assemble<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    pub cfl: Scalar,
    /// Each cell's factor on the CFL number.
    pub caution: Field<f32>,
    /// The least that the turbulence source may add to its own diagonal.
    pub source_floor: Scalar,
    pub inertia: Field<f32>,
    pub sums: Field<f32>,
    pub links: Field<u32>,
}

type Block<R, const N: usize> = [Vector<R, N>; N];

impl<const D: usize, const N: usize> Kernel for Assemble<D, N> {
    fn variant(&self) -> usize {
        usize::from(self.fields.viscous)
    }
}

impl<const D: usize, const N: usize> CellKernel for Assemble<D, N> {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let fields = &self.fields;
        let gas = fields.gas::<Unseeded, C>(context);
        let own = fields.state::<Value, C>(context, site.at);
        let zero = own.pressure().constant(0.0);
        let mut sum = [Vector([zero; N]); N];
        let mut pull = [Vector([zero; D]); D];
        if const { Fields::<D, N>::TURBULENT } {
            let own_row;
            (own_row, pull) = self.source_derivatives(context, site, &gas, own);
            unroll!(N, |column| sum[column][N - 1] = own_row[column]);
        }

        let mut wave_speeds = zero;
        for side in 0..2 * D {
            let (axis, high) = (side / 2, side % 2 == 1);
            let beyond = if high { site.at + site.strides[axis] } else { site.at - site.strides[axis] };
            let mut face = fields.face::<Unseeded, C>(context, axis, if high { beyond } else { site.at });
            face.normal = face.normal * gas.gamma.constant(if high { 1.0 } else { -1.0 });
            let (normal, area) = (Vector(each!(|a| face.normal[a].value)), face.area.value);
            wave_speeds = (own.velocity().dot(normal).abs() + own.temperature().sqrt()).mul_add(area, wave_speeds);

            let [near, mut far] = self.face_derivatives(&gas, &face, [own, fields.state::<Value, C>(context, beyond)]);
            sum = each!(|column| sum[column] + (near[column] + far[column]));
            if const { Fields::<D, N>::TURBULENT } {
                unroll!(D, |a| far[1 + a][N - 1] = pull[a].dot(normal).mul_add(area, far[1 + a][N - 1]));
            }
            context.store_link(&self.links, 2 * D, site.cell, side, &to_link(far));
        }

        let inertia = wave_speeds / (context.scalar(&self.cfl) * context.load(&self.caution, 0, site.cell) * 2.0);
        context.store(&self.inertia, 0, site.cell, inertia);
        for (column, sum) in sum.iter_mut().enumerate() {
            *sum = gas.stored(own.seeded(column)).column().mul_add(inertia, *sum);
        }
        let sum: [_; N] = each!(|column| sum[column].0);
        context.store_record(&self.sums, N * N, site.cell, sum.as_flattened());
        []
    }
}

impl<const D: usize, const N: usize> Assemble<D, N> {
    /// The derivatives of what a face adds to its first cell, by that cell's unknowns and by the other's.
    #[inline(always)]
    fn face_derivatives<R: Real>(
        &self,
        gas: &Gas<Dual<R>>,
        face: &Face<Dual<R>, D>,
        cells: [State<R, D, N>; 2],
    ) -> [Block<R, N>; 2] {
        let fixed = [cells[0].fixed(), cells[1].fixed()];
        let waves = face.rough_waves(gas, fixed);
        let fixed_media = [gas.medium(fixed[0]), gas.medium(fixed[1])];
        let mut columns = [[Vector(cells[0].0); 2]; N];
        for (column, by_side) in columns.iter_mut().enumerate() {
            *by_side = each!(|side| {
                let (mut states, mut media) = (fixed, fixed_media);
                states[side] = cells[side].seeded(column);
                media[side] = gas.medium(states[side]);
                let media = if self.fields.is_viscous() { Some([&media[0], &media[1]]) } else { None };
                face.rough(gas, &waves, states, media).residual(0, face.area).column()
            });
        }
        each!(|side| each!(|column| columns[column][side]))
    }

    /// The derivatives of the turbulence source's term in the residual: by the cell's own unknowns, and by each
    /// velocity component of a neighbour for a unit of outward face area.
    #[inline(always)]
    fn source_derivatives<C: CellContext>(
        &self,
        context: C,
        site: Site<C::Index>,
        gas: &Gas<Dual<C::Real>>,
        own: State<C::Real, D, N>,
    ) -> ([C::Real; N], [Vector<C::Real, D>; D]) {
        let fields = &self.fields;
        let gradients = fields.gradients::<Unseeded, C>(context, site.at);
        let vorticity = gradients.vorticity();
        let closeness = fields.geometry::<Unseeded, C>(context, CellGeometry::CLOSENESS, site.cell);
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        let unit = State::<C::Real, D, N>::unit(N - 1);

        // The last derivative is by the vorticity.
        let mut derivatives = [volume; 9];
        for column in [0, D + 1, D + 2, N] {
            let (w, vorticity) = (own.seeded(column), Dual::seeded(vorticity.value, column == N, 1.0));
            derivatives[column] = spalart_allmaras::source(gas, &gas.medium(w), w.turbulence(), vorticity, closeness)
                .slope()
                * (-1.0 / unit);
        }
        let mut by_state: [_; N] =
            each!(|v| if (1..=D).contains(&v) { volume.constant(0.0) } else { derivatives[v] * volume });
        by_state[N - 1] = by_state[N - 1].max(context.scalar(&self.source_floor));

        // A gradient is a sum of area times difference over twice the volume, so the volume cancels.
        let (g, factor) = (gradients.velocity(), derivatives[N] * 0.5 / vorticity.value);
        let by_gradient = each!(|a| Vector(each!(|b| (g[a][b].value - g[b][a].value) * factor)));
        (by_state, by_gradient)
    }
}

#[inline(always)]
fn to_link<R: Real, const N: usize>(block: Block<R, N>) -> Link<R, N, [R; N]> {
    let mut by_row: [R; N] = each!(|row| block[0][row].abs());
    unroll!(N, |column| by_row = each!(|row| by_row[row].max(block[column][row].abs())));
    let mut largest = by_row[0];
    unroll!(N, |row| largest = largest.max(by_row[row]));
    let scale = link_scale(largest);
    let inverse = scale.recip();
    Link { columns: each!(|column| (block[column] * inverse).0), scale }
}
