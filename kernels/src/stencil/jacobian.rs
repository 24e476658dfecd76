//! The preconditioner's blocks: the derivatives of a first-order residual, with its terms in time.
//!
//! Each unknown and equation is in its cell's [units](crate::physics::step::units).

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Unseeded, Value};
use crate::algebra::block::link_scale;
use crate::launch::{CellContext, CellKernel, Kernel, Link, Scalar, Site};
use crate::memory::Field;
use crate::physics::convection::Convection;
use crate::physics::face::{Crossing, Face, Neighbours};
use crate::physics::turbulence::spalart_allmaras;
use crate::physics::turbulence::sst::Closure;
use crate::physics::{PerfectGas, State};
use crate::real::{Dual, Real, Vector, each, unroll};

/// Fills each cell's links and their sum, with ghosts taken as cells of their own.
#[derive(Clone, Copy)]
pub struct Assemble<const D: usize, const N: usize> {
    pub fields: Fields<D, N>,
    pub cfl: Scalar,
    /// Of a backward difference in time, or zero.
    pub rate: Scalar,
    /// Each cell's factor on the CFL number.
    pub cfl_factor: Field<f32>,
    /// 1 for all derivatives of the turbulence model, or 0 for those that are safe far from the answer.
    pub exact: Scalar,
    pub inertia: Field<f32>,
    pub sums: Field<f32>,
    pub links: Field<u32>,
}

type Block<R, const N: usize> = [Vector<R, N>; N];

/// A cell as its faces see it.
#[derive(Clone, Copy)]
struct Side<R, const D: usize, const N: usize> {
    state: State<R, D, N>,
    units: [R; N],
    closure: Closure<Dual<R>>,
}

/// The derivatives of the sources' term in the residual of each turbulence equation: by the cell's own unknowns, and by
/// each velocity component of a neighbour for a unit of outward face area.
struct SourceRows<R, const D: usize, const N: usize> {
    own: [[R; N]; 2],
    pull: [[Vector<R, D>; D]; 2],
}

impl<const D: usize, const N: usize> Kernel for Assemble<D, N> {
    fn variant(&self) -> usize {
        self.fields.equations.variant(0)
    }
}

impl<const D: usize, const N: usize> CellKernel for Assemble<D, N> {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let (fields, exact) = (&self.fields, context.scalar(&self.exact));
        let (gas, own) = (fields.gas::<Unseeded, C>(context), self.side(context, site.at));
        let (zero, per_unit) = (exact.constant(0.0), each!(|v| own.units[v].recip()));
        let mut sum = [Vector([zero; N]); N];
        let mut rows = SourceRows { own: [[zero; N]; 2], pull: [[Vector([zero; D]); D]; 2] };
        if const { Fields::<D, N>::TURBULENT } {
            rows = self.source_rows(context, site, &gas, &own);
            unroll!(N, |v| if v > D + 1 {
                unroll!(N, |column| sum[column][v] = rows.own[(v - D) % 2][column]);
            });
        }

        let (mut wave_speeds, mut sound) = (zero, own.state.temperature().sqrt());
        if fields.equations.scheme.low_mach {
            sound = sound * fields.gas::<Value, C>(context).slowness(own.state);
        }
        for side in 0..2 * D {
            let (axis, high) = (side / 2, side % 2 == 1);
            let beyond = site.beside(axis, side % 2);
            let mut face =
                fields.face::<Unseeded, C>(context, axis, if high { beyond } else { site.at }, site.strides[axis]);
            face.normal = face.normal * gas.gamma.constant(if high { 1.0 } else { -1.0 });
            let (normal, area) = (Vector(each!(|a| face.normal[a].value)), face.area.value);
            wave_speeds = (own.state.velocity().dot(normal).abs() + sound).mul_add(area, wave_speeds);

            let shock = fields.shock::<Unseeded, C>(context, [site.at, beyond]);
            let convection = Convection { gas: &gas, scheme: fields.equations.scheme, normal: face.normal, shock };
            let cells = [own, self.side(context, beyond)];
            let [near, mut far] = self.face_derivatives(&convection, &face, &cells, &per_unit, exact);
            sum = each!(|column| sum[column] + (near[column] + far[column]));
            unroll!(N, |v| if v > D + 1 {
                unroll!(D, |a| far[1 + a][v] = rows.pull[(v - D) % 2][a].dot(normal).mul_add(area, far[1 + a][v]));
            });
            context.store_link(&self.links, 2 * D, site.cell, side, &to_link(far));
        }

        let inertia = wave_speeds / (context.scalar(&self.cfl) * context.load(&self.cfl_factor, 0, site.cell) * 2.0);
        context.store(&self.inertia, 0, site.cell, inertia);
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        let inertia = volume.mul_add(context.scalar(&self.rate), inertia);
        for (column, sum) in sum.iter_mut().enumerate() {
            *sum = gas.stored(own.state.seeded(column, &own.units)).column(&per_unit).mul_add(inertia, *sum);
        }
        let sum: [_; N] = each!(|column| sum[column].0);
        context.store_record(&self.sums, N * N, site.cell, sum.as_flattened());
        []
    }
}

impl<const D: usize, const N: usize> Assemble<D, N> {
    #[inline(always)]
    fn side<C: CellContext>(&self, context: C, at: C::Index) -> Side<C::Real, D, N> {
        let state = self.fields.state::<Value, C>(context, at);
        Side {
            state,
            units: self.fields.units(context, state),
            closure: self.fields.closure::<Unseeded, C>(context, at),
        }
    }

    /// The derivatives of what a face adds to its first cell, by that cell's unknowns and by the other's. The face is
    /// of first order, with its waves frozen and diffusion along its normal only.
    #[inline(always)]
    fn face_derivatives<R: Real>(
        &self,
        convection: &Convection<Dual<R>, D>,
        face: &Face<Dual<R>, D>,
        cells: &[Side<R, D, N>; 2],
        per_unit: &[R; N],
        exact: R,
    ) -> [Block<R, N>; 2] {
        let (gas, fixed) = (convection.gas, [cells[0].state.fixed(), cells[1].state.fixed()]);
        let waves = convection.rough_waves(fixed);
        let fixed_media: [_; 2] = each!(|side| gas.medium(fixed[side], cells[side].closure));
        let mut columns = [[Vector(cells[0].state.0); 2]; N];
        for (column, by_side) in columns.iter_mut().enumerate() {
            *by_side = each!(|side| {
                let (mut states, mut media) = (fixed, fixed_media);
                states[side] = cells[side].state.seeded(column, &cells[side].units);
                media[side] = gas.medium(states[side], cells[side].closure);
                let mut crossing = Crossing::new(waves.flux(gas, states, face.normal));
                if self.fields.is_viscous() {
                    let gradients = face.normal_gradients(states);
                    crossing.advect([states[0], states[0], states[1], states[1]], false);
                    let neighbours = Neighbours { states, media: [&media[0], &media[1]] };
                    face.diffuse(gas, &mut crossing, neighbours, &gradients, false);
                    if const { Fields::<D, N>::SST } {
                        let eddy = media[side].eddy_viscosity;
                        media[side].eddy_viscosity = Dual::new(eddy.value, eddy.slope() * exact);
                    }
                    let neighbours = Neighbours { states, media: [&media[0], &media[1]] };
                    face.diffuse_turbulence(gas, &mut crossing, neighbours, &gradients);
                }
                let mut entries = crossing.residual(0, face.area).column(per_unit);
                if const { Fields::<D, N>::SST } && column < D + 2 {
                    unroll!(2, |n| entries[N - 2 + n] = entries[N - 2 + n] * exact);
                }
                entries
            });
        }
        each!(|side| each!(|column| columns[column][side]))
    }

    #[inline(always)]
    fn source_rows<C: CellContext>(
        &self,
        context: C,
        site: Site<C::Index>,
        gas: &PerfectGas<Dual<C::Real>>,
        own: &Side<C::Real, D, N>,
    ) -> SourceRows<C::Real, D, N> {
        let (fields, exact) = (&self.fields, context.scalar(&self.exact));
        let deformation = fields.gradients::<Value, C>(context, site.at).velocity();
        let (rates, one) = ([deformation.vorticity(), deformation.strain()], exact.constant(1.0));
        // The last two columns are by the vorticity and by the strain.
        let mut columns = [[exact.constant(0.0); 2]; 9];
        if const { Fields::<D, N>::SST } {
            let frozen =
                fields.sst_cell(gas.gamma, own.state.fixed(), &fields.gradients::<Unseeded, C>(context, site.at));
            for column in [0, D + 1, D + 2, D + 3, N, N + 1] {
                let (w, mut cell) = (own.state.seeded(column, &own.units), frozen);
                (cell.density, cell.unknowns) = (gas.density(w), w.turbulence());
                [cell.vorticity, cell.strain] = each!(|n| Dual::seeded(rates[n], column == N + n, one));
                let limit = own.closure.limit * (cell.limiting_rate() / frozen.limiting_rate());
                let onset = fields.onset::<Unseeded, C>(context, site);
                let sources = cell.sources(gas, Closure { limit, ..own.closure }, onset);
                columns[column] = each!(|n| {
                    let (lost, made) = (sources.destruction[n].slope(), sources.production[n].slope());
                    // Without the neighbours' part, only the size of the cross-diffusion's derivative is of use.
                    let crossed = if n == 1 { sources.cross_diffusion.value.abs() } else { lost.constant(0.0) };
                    if column == D + 2 + n { lost - made * exact + crossed } else { (lost - made) * exact }
                });
            }
        } else {
            let medium = fields.medium::<Value, C>(context, site.at);
            let setting = fields.sa_setting::<Value, C>(context, site, &medium, &deformation);
            let [inv_wall_dist_sq, boost] = each!(|n| Dual::fixed(setting[n]));
            for column in [0, D + 1, D + 2, N] {
                let (w, vorticity) = (own.state.seeded(column, &own.units), Dual::seeded(rates[0], column == N, one));
                let medium = gas.medium(w, own.closure);
                columns[column][0] =
                    -spalart_allmaras::source(gas, &medium, w.0[N - 1], vorticity, inv_wall_dist_sq, boost).slope();
            }
            let diagonal = &mut columns[N - 1][0];
            *diagonal = diagonal.at_most(0.0).mul_add(exact, diagonal.at_least(0.0));
        }

        // A gradient is a sum of area times difference over twice the volume, so the volume cancels in the pull.
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        let (spin, stretch) = (deformation.spin(), deformation.stretch());
        let per_unit: [_; 2] = each!(|n| own.units[(D + 2 + n) % N].recip());
        SourceRows {
            own: each!(|n| each!(|column| columns[column][n] * (volume * per_unit[n]))),
            pull: each!(|n| {
                let [by_spin, by_stretch] = each!(|rate| columns[N + rate][n] * per_unit[n] * 0.5 / rates[rate]);
                each!(|a| stretch[a].mul_add(by_stretch, spin[a] * by_spin))
            }),
        }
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
