//! Filling the ghosts at interfaces.

use super::mesh::Interfaces;
use crate::device::Device;
use crate::error::Result;
use crate::halo::Halo;
use crate::launch::{Field, Float, Kernel, ListKernel, Scalar, TableContext};
use crate::memory::{Buffer, by_component};
use crate::real::{Vector, each, unroll};

/// The device's form of [`Interfaces`].
pub struct Copies {
    device: Device,
    local: Buffer<u32>,
    pub remote: Halo,
    rotations: Vec<([[Scalar; 3]; 3], Buffer<u32>)>,
}

/// Which components of a field rotate with a periodic interface.
#[derive(Clone, Copy)]
pub struct Vectors {
    pub first: usize,
    pub count: usize,
    /// Whether the first of them are the gradients of a vector's components.
    pub tensor: bool,
}

impl Copies {
    pub fn new(device: &Device, interfaces: &Interfaces, places: usize) -> Result<Self> {
        let rotations = interfaces.rotated.iter().map(|rotated| {
            Ok((rotated.rotation.map(|row| row.map(Scalar)), Buffer::table(device, 1, &rotated.places, places)?))
        });
        Ok(Self {
            device: device.clone(),
            local: Buffer::table(device, 2, &by_component(&interfaces.local), places)?,
            remote: Halo::new(device, &interfaces.remote, places, 1)?,
            rotations: rotations.collect::<Result<_>>()?,
        })
    }

    pub fn has_rotations(&self) -> bool {
        !self.rotations.is_empty()
    }

    /// Fills the ghosts whose cells are on this rank.
    pub fn copy<T: Float>(&self, (field, components): (Field<T>, usize)) -> Result<()> {
        self.device.list(self.local.length(), &Exchange { places: self.local.field(), field, components }).map(drop)
    }

    /// Rotates the ghosts' vectors, once all have been copied.
    pub fn rotate<T: Float, const D: usize>(&self, field: Field<T>, vectors: Vectors) -> Result<()> {
        self.rotations.iter().try_for_each(|(rotation, places)| {
            let kernel = Rotate::<T, D> { places: places.field(), field, rotation: *rotation, vectors };
            self.device.list(places.length(), &kernel).map(drop)
        })
    }
}

#[derive(Clone, Copy)]
struct Exchange<T> {
    /// For each ghost: its place, and the place that it copies.
    places: Field<u32>,
    field: Field<T>,
    components: usize,
}

impl<T: Float> Kernel for Exchange<T> {
    fn variant(&self) -> usize {
        self.components
    }
}

impl<T: Float> ListKernel for Exchange<T> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, ghost: C::Index) -> [C::Real; 0] {
        let [to, from] = each!(|end| context.lookup(&self.places, end, ghost));
        for component in 0..self.components {
            context.store(&self.field, component, to, context.load(&self.field, component, from));
        }
        []
    }
}

#[derive(Clone, Copy)]
struct Rotate<T, const D: usize> {
    places: Field<u32>,
    field: Field<T>,
    rotation: [[Scalar; 3]; 3],
    vectors: Vectors,
}

impl<T: Float, const D: usize> Kernel for Rotate<T, D> {
    fn variant(&self) -> usize {
        let Vectors { first, count, tensor } = self.vectors;
        first << 8 | count << 1 | usize::from(tensor)
    }
}

impl<T: Float, const D: usize> ListKernel for Rotate<T, D> {
    #[inline(always)]
    fn run<C: TableContext>(&self, context: C, ghost: C::Index) -> [C::Real; 0] {
        let (at, Vectors { first, count, tensor }) = (context.lookup(&self.places, 0, ghost), self.vectors);
        let rows: [Vector<_, D>; D] = each!(|a| Vector(each!(|b| context.scalar(&self.rotation[a][b]))));
        let columns = (first..first + D).map(|start| (start, D)).filter(|_| tensor);
        for (start, step) in (0..count).map(|vector| (first + vector * D, 1)).chain(columns) {
            let vector = Vector(each!(|a| context.reload(&self.field, start + a * step, at)));
            unroll!(D, |a| context.store(&self.field, start + a * step, at, rows[a].dot(vector)));
        }
        []
    }
}
