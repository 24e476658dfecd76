//! The loads on walls, from the same fluxes that the residual uses.

use super::fields::Fields;
use super::mesh::WallGroup;
use super::mode::{Mode, Number};
use crate::device::{Device, Result};
use crate::launch::{Kernel, ListKernel, TableContext};
use crate::memory::{Buffer, Field, by_component};
use crate::real::{Real, Vector, each, unroll};

/// The loads on a group of wall faces. Pressure is less the free stream's.
#[derive(Clone, Copy, Debug, Default)]
pub struct WallTotals {
    pub pressure_force: [f64; 3],
    pub viscous_force: [f64; 3],
    pub moment: [f64; 3],
}

/// The loads on a unit area of one wall face.
#[derive(Clone, Copy, Debug)]
pub struct WallLoad {
    pub pressure: f64,
    pub friction: [f64; 3],
    /// Of the first cell's centre.
    pub yplus: f64,
    /// The heat that is conducted out of the fluid, and the mass that leaves it.
    pub heat: f64,
    pub mass: f64,
}

pub struct Wall {
    axis: usize,
    places: Buffer<u32>,
    geometry: Buffer<f64>,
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
            loads: Buffer::zeros(device, 7, group.faces.len())?,
        })
    }

    /// The totals, or their slopes.
    pub fn totals<M: Mode, const D: usize, const N: usize>(
        &self,
        mode: M,
        device: &Device,
        fields: Fields<D, N>,
    ) -> Result<WallTotals> {
        assert!(self.axis < D);
        let (places, geometry, loads) = (self.places.field(), self.geometry.field(), self.loads.field());
        let sums = device
            .list(self.places.length(), &Loads { _mode: mode, fields, axis: self.axis, places, geometry, loads })?;
        let [pressure_force, viscous_force, moment] = bytemuck::cast(sums);
        Ok(WallTotals { pressure_force, viscous_force, moment })
    }

    /// The loads behind the last [`totals`](Self::totals).
    pub fn read(&self) -> Result<Vec<WallLoad>> {
        let (values, faces) = (self.loads.read()?, self.loads.length());
        let load = |face: usize| {
            let [x, y, z, pressure, yplus, heat, mass] = std::array::from_fn(|entry| values[entry * faces + face]);
            WallLoad { pressure, friction: [x, y, z], yplus, heat, mass }
        };
        Ok((0..faces).map(load).collect())
    }
}

#[derive(Clone, Copy)]
struct Loads<M, const D: usize, const N: usize> {
    _mode: M,
    fields: Fields<D, N>,
    axis: usize,
    /// For each face: its place and stride.
    places: Field<u32>,
    /// Its arm, and the sign that turns its normal into the wall.
    geometry: Field<f64>,
    /// The entries of its [`WallLoad`], with friction first.
    loads: Field<f64>,
}

impl<M: Mode, const D: usize, const N: usize> Kernel for Loads<M, D, N> {
    fn variant(&self) -> usize {
        self.fields.equations.variant(self.axis)
    }
}

impl<M: Mode, const D: usize, const N: usize> ListKernel<9> for Loads<M, D, N> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, item: C::Index) -> [C::Real; 9] {
        let fields = &self.fields;
        let [at, stride] = each!(|entry| context.lookup(&self.places, entry, item));
        let sign = M::fixed(context.load(&self.geometry, 3, item));
        let zero = sign.constant(0.0);
        let face = fields.face::<M, C>(context, self.axis, at, stride);
        let crossing = fields.crossing::<M, C, false>(context, &face, at, stride);
        let pressure = crossing.inviscid.velocity().dot(face.normal);
        let friction = crossing.viscous.velocity() * sign;

        if const { !M::SLOPES } {
            let mut yplus = zero;
            if fields.is_viscous() {
                let [a, b] = [at - stride, at].map(|place| fields.medium::<M, C>(context, place));
                let shear = face.normal.mul_add(-friction.dot(face.normal), friction).square().sqrt();
                let gap = face.inverse_gap.at_least(f64::MIN_POSITIVE).recip();
                let density = |place| fields.gas::<M, C>(context).density(fields.state::<M, C>(context, place));
                yplus = (shear * (density(at - stride) + density(at)) * 0.5).sqrt() * gap / (a.viscosity + b.viscosity);
            }
            let [a, b] = [at - stride, at].map(|place| fields.state::<M, C>(context, place).velocity());
            let heat = crossing.viscous.0[D + 1] * sign - friction.dot(a + b) * 0.5;
            let rest = [pressure, yplus, heat, crossing.inviscid.0[0] * sign];
            unroll!(D, |a| context.store(&self.loads, a, item, M::result(friction[a])));
            unroll!(4, |entry| context.store(&self.loads, 3 + entry, item, M::result(rest[entry])));
        }

        let in_space = |vector: Vector<Number<M, C>, D>| {
            Vector::<_, 3>(each!(|a| if a < D { vector[a] * face.area } else { zero }))
        };
        let (push, drag) = (in_space(face.normal * (pressure * sign)), in_space(friction));
        let (arm, force): ([_; 3], _) = (each!(|a| M::fixed(context.load(&self.geometry, a, item))), push + drag);
        let moment =
            Vector::<_, 3>(each!(|a| arm[(a + 1) % 3] * force[(a + 2) % 3] - arm[(a + 2) % 3] * force[(a + 1) % 3]));
        each!(|total| M::result([push, drag, moment][total / 3][total % 3]))
    }
}
