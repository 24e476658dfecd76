//! The loads on walls, from the same fluxes that the residual uses.

use super::fields::Fields;
use super::mesh::WallGroup;
use super::mode::{Mode, Number};
use crate::device::Device;
use crate::error::Result;
use crate::launch::{Field, Kernel, ListKernel, TableContext};
use crate::memory::{Buffer, by_component};
use crate::physics::turbulence::TurbulenceModel;
use crate::real::{Real, Vector, each, unroll};

/// The integrals over a group of faces. Pressure is less the free stream's.
#[derive(Clone, Copy, Debug, Default)]
pub struct WallTotals {
    /// Each a force, and its moment.
    pub pressure: [[f64; 3]; 2],
    pub friction: [[f64; 3]; 2],
    /// The heat that is conducted out of the fluid, and the mass that leaves it.
    pub heat: f64,
    pub mass: f64,
}

/// The loads on a unit area of one wall face.
#[derive(Clone, Copy, Debug)]
pub struct WallLoad {
    pub pressure: f64,
    pub friction: [f64; 3],
    /// Of the first cell's centre.
    pub yplus: f64,
    pub heat: f64,
}

const TOTALS: usize = 14;

impl WallTotals {
    /// In the order of the fields.
    pub fn entries(&self) -> [f64; TOTALS] {
        let loads: [f64; TOTALS - 2] = bytemuck::cast([self.pressure, self.friction]);
        std::array::from_fn(|n| loads.get(n).copied().unwrap_or([self.heat, self.mass][n % 2]))
    }

    pub fn from_entries(entries: &[f64]) -> Self {
        let [loads @ .., heat, mass] = <[f64; TOTALS]>::try_from(entries).expect("each total has an entry");
        let [pressure, friction] = bytemuck::cast(loads);
        Self { pressure, friction, heat, mass }
    }
}

pub struct Wall {
    axis: usize,
    places: Buffer<u32>,
    pub geometry: Buffer<f64>,
    loads: Buffer<f64>,
}

impl Wall {
    pub fn new(device: &Device, group: &WallGroup, places: usize) -> Result<Self> {
        assert!(
            group.faces.iter().all(|face| face.at >= 2 * face.stride && ((face.at + face.stride) as usize) < places)
        );
        let indices: Vec<_> = group.faces.iter().map(|face| [face.at, face.stride]).collect();
        let geometry: Vec<_> = group
            .faces
            .iter()
            .map(|face| [face.arm[0], face.arm[1], face.arm[2], if face.high { 1.0 } else { -1.0 }])
            .collect();
        Ok(Self {
            axis: group.axis,
            places: Buffer::from_slice(device, 2, &by_component(&indices))?,
            geometry: Buffer::from_slice(device, 4, &by_component(&geometry))?,
            loads: Buffer::zeros(device, 6, group.faces.len())?,
        })
    }

    /// The totals, or their tangents.
    pub fn totals<M: Mode, T: TurbulenceModel, const D: usize, const N: usize>(
        &self,
        mode: M,
        device: &Device,
        fields: Fields<T, D, N>,
    ) -> Result<WallTotals> {
        assert!(self.axis < D);
        let (places, geometry, loads) = (self.places.field(), self.geometry.field(), self.loads.field());
        let sums = device
            .list(self.places.length(), &Loads { _mode: mode, fields, axis: self.axis, places, geometry, loads })?;
        Ok(WallTotals::from_entries(&sums))
    }

    /// The loads behind the last [`totals`](Self::totals).
    pub fn read(&self) -> Result<Vec<WallLoad>> {
        let (values, faces) = (self.loads.read()?, self.loads.length());
        let load = |face: usize| {
            let [x, y, z, pressure, yplus, heat] = std::array::from_fn(|entry| values[entry * faces + face]);
            WallLoad { pressure, friction: [x, y, z], yplus, heat }
        };
        Ok((0..faces).map(load).collect())
    }
}

#[derive(Clone, Copy)]
struct Loads<M, T, const D: usize, const N: usize> {
    _mode: M,
    fields: Fields<T, D, N>,
    axis: usize,
    /// For each face: its place and stride.
    places: Field<u32>,
    /// Its arm, and the sign that turns its normal into the wall.
    geometry: Field<f64>,
    /// The entries of its [`WallLoad`], with friction first.
    loads: Field<f64>,
}

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> Kernel for Loads<M, T, D, N> {
    fn variant(&self) -> usize {
        self.fields.equations.variant(self.axis)
    }
}

impl<M: Mode, T: TurbulenceModel, const D: usize, const N: usize> ListKernel<TOTALS> for Loads<M, T, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, item: C::Index) -> [C::Real; TOTALS] {
        let fields = &self.fields;
        let [at, stride] = each!(|entry| context.lookup(&self.places, entry, item));
        let sign = M::fixed(context.load(&self.geometry, 3, item));
        let zero = sign.constant(0.0);
        let face = fields.face::<M, C>(context, self.axis, at, stride);
        let face_flux = fields.face_flux::<M, C, false>(context, &face, at, stride);
        let pressure = face_flux.inviscid.velocity().dot(face.normal);
        let friction = face_flux.viscous.velocity() * sign;

        let [a, b] = [at - stride, at].map(|place| fields.state::<M, C>(context, place).velocity());
        let (heat, mass) =
            (face_flux.viscous.0[D + 1] * sign - friction.dot(a + b) * 0.5, face_flux.inviscid.0[0] * sign);
        if const { !M::TANGENTS } {
            let mut yplus = zero;
            if fields.is_viscous() {
                let [a, b] = [at - stride, at].map(|place| fields.properties::<M, C>(context, place));
                let shear = face.normal.mul_add(-friction.dot(face.normal), friction).square().sqrt();
                let gap = face.inverse_gap.at_least(f64::MIN_POSITIVE).recip();
                let density = |place| fields.gas::<M, C>(context).density(fields.state::<M, C>(context, place));
                yplus = (shear * (density(at - stride) + density(at)) * 0.5).sqrt() * gap / (a.viscosity + b.viscosity);
            }
            unroll!(D, |a| context.store(&self.loads, a, item, M::result(friction[a])));
            unroll!(3, |entry| context.store(&self.loads, 3 + entry, item, M::result([pressure, yplus, heat][entry])));
        }

        let in_space = |vector: Vector<Number<M, C>, D>| {
            Vector::<_, 3>(each!(|a| if a < D { vector[a] * face.area } else { zero }))
        };
        let arm: [_; 3] = each!(|a| M::fixed(context.load(&self.geometry, a, item)));
        let loads = [face.normal * (pressure * sign), friction].map(in_space).map(|force| {
            [force.0, each!(|a| arm[(a + 1) % 3] * force[(a + 2) % 3] - arm[(a + 2) % 3] * force[(a + 1) % 3])]
        });
        let mut totals = loads.into_iter().flatten().flatten().chain([heat * face.area, mass * face.area]);
        std::array::from_fn(|_| M::result(totals.next().unwrap_or(zero)))
    }
}
