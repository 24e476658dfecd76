//! The preconditioner's blocks: the derivatives of a first-order residual, with its terms in time.
//!
//! Each unknown and equation is in its cell's [units](crate::physics::step::units).

use super::fields::Fields;
use super::mesh::CellGeometry;
use super::mode::{Unseeded, Value};
use super::pseudo_time::PseudoTime;
use crate::algebra::block::{self, VECTOR};
use crate::launch::{CellContext, CellKernel, Field, Kernel, Scalar, Site};
use crate::physics::convection::Convection;
use crate::physics::face::{Face, FaceFlux, Neighbours};
use crate::physics::turbulence::{Closure, Local, TurbulenceModel, Unknowns};
use crate::physics::{PerfectGas, State, TransportProperties, equation, step};
use crate::real::{Dual, Real, Vector, each, unroll};

/// The share that is left out of a source's derivative where that weakens the diagonal. With all of it, a line of cells at
/// transition is nearly singular, and multigrid magnifies its error.
const PRODUCTION_LEFT_OUT: f64 = 0.2;

/// Fills each cell's links and their sum, with ghosts taken as cells of their own.
#[derive(Clone, Copy)]
pub struct Assemble<T, const D: usize, const N: usize> {
    pub fields: Fields<T, D, N>,
    pub cfl: Scalar,
    /// Of a backward difference in time, or zero.
    pub rate: Scalar,
    /// Each cell's factor on the CFL number.
    pub cfl_factor: Field<f32>,
    /// Of the present state.
    pub weighted_residual: Field<f32>,
    pub pseudo_time: PseudoTime,
    pub row_sums: Field<f32>,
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
    own: Unknowns<[R; N]>,
    by_neighbour: Unknowns<[Vector<R, D>; D]>,
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Kernel for Assemble<T, D, N> {
    fn variant(&self) -> usize {
        self.fields.equations.variant(0)
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> CellKernel for Assemble<T, D, N> {
    type Precision = f32;

    #[inline(always)]
    fn run<C: CellContext>(&self, context: C, site: Site<C::Index>) -> [C::Real; 0] {
        let fields = &self.fields;
        let (gas, own) = (fields.gas::<Unseeded, C>(context), self.side(context, site.at));
        let (zero, per_unit) = (gas.gamma.value.constant(0.0), each!(|v| own.units[v].recip()));
        let mut sum = [Vector([zero; N]); N];
        let mut rows = SourceRows { own: [[zero; N]; _], by_neighbour: [[Vector([zero; D]); D]; _] };
        if const { T::EQUATIONS > 0 } {
            rows = self.source_rows(context, site, &gas, &own);
            unroll!(N, |v| if v > D + 1 {
                unroll!(N, |column| sum[column][v] = rows.own[equation::<D>(v)][column]);
                sum[v][v] = sum[v][v] - sum[v][v].at_most(0.0) * PRODUCTION_LEFT_OUT;
            });
        }

        let (mut spectral_radii, mut sound) = (zero, own.state.temperature().sqrt());
        if fields.equations.scheme.low_mach {
            sound = sound * fields.gas::<Value, C>(context).mach_scaling(own.state);
        }
        for side in 0..2 * D {
            let (axis, high) = (side / 2, side % 2 == 1);
            let beyond = site.beside(axis, side % 2);
            let mut face =
                fields.face::<Unseeded, C>(context, axis, if high { beyond } else { site.at }, site.strides[axis]);
            face.normal = face.normal * gas.gamma.constant(if high { 1.0 } else { -1.0 });
            let (normal, area) = (Vector(each!(|a| face.normal[a].value)), face.area.value);
            spectral_radii = (own.state.velocity().dot(normal).abs() + sound).mul_add(area, spectral_radii);

            let shock = fields.shock::<Unseeded, C>(context, [site.at, beyond]);
            let convection = Convection { gas: &gas, scheme: fields.equations.scheme, normal: face.normal, shock };
            let cells = [own, self.side(context, beyond)];
            let [near, mut far] = self.face_derivatives(&convection, &face, &cells, &per_unit);
            sum = each!(|column| sum[column] + (near[column] + far[column]));
            unroll!(N, |v| if v > D + 1 {
                unroll!(D, |a| far[1 + a][v] =
                    rows.by_neighbour[equation::<D>(v)][a].dot(normal).mul_add(area, far[1 + a][v]));
            });
            context.store_off_diagonal(
                &self.links,
                2 * D,
                site.cell,
                side,
                &block::to_off_diagonal(each!(|column| far[column].0)),
            );
        }

        let of_flow = spectral_radii / (context.scalar(&self.cfl) * context.load(&self.cfl_factor, 0, site.cell) * 2.0);
        let weights = fields.weights(context, site.cell, own.state);
        let residual = each!(|v| context.load(&self.weighted_residual, v, site.cell) / weights[v]);
        let growth = step::growth_rates::<T, _, D, N>(&fields.gas::<Value, C>(context), own.state, residual);
        let diagonal: [_; N] = each!(|v| if v > D + 1 { of_flow + growth[equation::<D>(v)] } else { of_flow });
        self.pseudo_time.store::<C, D, N>(context, site.cell, diagonal);
        let in_time =
            fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell) * context.scalar(&self.rate);
        for (column, sum) in sum.iter_mut().enumerate() {
            let held = gas.conservative(own.state.seeded(column, &own.units)).column(&per_unit);
            *sum = Vector(each!(|v| held[v].mul_add(diagonal[v] + in_time, sum[v])));
        }
        let sum: [_; N] = each!(|column| sum[column].0);
        context.store_record(&self.row_sums, N * N, site.cell, sum.as_flattened());
        []
    }
}

impl<T: TurbulenceModel, const D: usize, const N: usize> Assemble<T, D, N> {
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
    /// of first order, with its dissipation frozen and diffusion along its normal only.
    #[inline(always)]
    fn face_derivatives<R: Real>(
        &self,
        convection: &Convection<Dual<R>, D>,
        face: &Face<Dual<R>, D>,
        cells: &[Side<R, D, N>; 2],
        per_unit: &[R; N],
    ) -> [Block<R, N>; 2] {
        let (gas, fixed) = (convection.gas, [cells[0].state.fixed(), cells[1].state.fixed()]);
        let dissipation = convection.first_order_dissipation(fixed);
        let fixed_properties: [_; 2] =
            each!(|side| TransportProperties::new::<T, D, N>(gas, fixed[side], cells[side].closure));
        let mut columns = [[Vector(cells[0].state.0); 2]; N];
        for (column, by_side) in columns.iter_mut().enumerate() {
            *by_side = each!(|side| {
                let (mut states, mut properties) = (fixed, fixed_properties);
                states[side] = cells[side].state.seeded(column, &cells[side].units);
                properties[side] = TransportProperties::new::<T, D, N>(gas, states[side], cells[side].closure);
                let mut face_flux = FaceFlux::new(dissipation.flux(gas, states, face.normal));
                if self.fields.is_viscous() {
                    let gradients = face.normal_gradients(states);
                    face_flux.advect([states[0], states[0], states[1], states[1]], false);
                    let neighbours = Neighbours { states, properties: [&properties[0], &properties[1]] };
                    face.diffuse(gas, &mut face_flux, neighbours, &gradients, false);
                    face.diffuse_turbulence::<T, N>(gas, &mut face_flux, neighbours, &gradients);
                }
                face_flux.residual(0, face.area).column(per_unit)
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
        let fields = &self.fields;
        let gradients = fields.gradients::<Value, C>(context, site.at);
        let (base, inputs) = fields.source_arguments::<Value, C>(context, site, &gradients);
        let (rates, one) = ([base.vorticity, base.strain], gas.gamma.value.constant(1.0));
        // The last two columns are by the vorticity and by the strain.
        let mut columns: [Unknowns<_>; VECTOR + 2] = [[one.constant(0.0); _]; _];
        for column in [0].into_iter().chain(D + 1..N + 1 + usize::from(T::READS_STRAIN)) {
            let w = own.state.seeded(column, &own.units);
            let (density, viscosity) = (gas.density(w), gas.molecular_viscosity(w.temperature()));
            let [vorticity, strain] = each!(|n| Dual::seeded(rates[n], column == N + n, one));
            let local = Local { density, viscosity, unknowns: w.turbulence(), vorticity, strain, closure: own.closure };
            let own = (D + 2..N).contains(&column).then_some(equation::<D>(column));
            columns[column] = fields.model.source_derivatives(gas, &local, each!(|n| Dual::fixed(inputs[n])), own);
        }

        // A gradient is a sum of area times difference over twice the volume, so the volume cancels here.
        let volume = fields.geometry::<Value, C>(context, CellGeometry::VOLUME, site.cell);
        let (twice_rotation, twice_strain) =
            (gradients.velocity().twice_rotation(), gradients.velocity().twice_strain());
        let per_unit: Unknowns<_> = each!(|n| own.units[(D + 2 + n) % N].recip());
        SourceRows {
            own: each!(|n| each!(|column| columns[column][n] * (volume * per_unit[n]))),
            by_neighbour: each!(|n| {
                let [by_vorticity, by_strain] = each!(|rate| columns[N + rate][n] * per_unit[n] * 0.5 / rates[rate]);
                each!(|a| twice_strain[a].mul_add(by_strain, twice_rotation[a] * by_vorticity))
            }),
        }
    }
}
