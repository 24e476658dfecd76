//! Filling the ghosts at interfaces.

use super::mesh::Interfaces;
use crate::device::{Device, Result};
use crate::halo::Halo;
use crate::launch::{Kernel, ListKernel, Scalar, TableContext};
use crate::memory::{Buffer, Field, Float, by_component};
use crate::real::{Vector, each, unroll};

/// The device's form of [`Interfaces`].
pub struct Copies {
    device: Device,
    local: Buffer<u32>,
    pub remote: Halo,
    turns: Vec<([[Scalar; 3]; 3], Buffer<u32>)>,
}

/// Which components of a field turn with a periodic interface.
#[derive(Clone, Copy)]
pub struct Vectors {
    pub first: usize,
    pub count: usize,
    /// Whether the first of them are the gradients of a vector's components.
    pub tensor: bool,
}

impl Copies {
    pub fn new(device: &Device, interfaces: &Interfaces, places: usize) -> Result<Self> {
        let turns = interfaces.turned.iter().map(|turned| {
            Ok((turned.rotation.map(|row| row.map(Scalar)), Buffer::table(device, 1, &turned.places, places)?))
        });
        Ok(Self {
            device: device.clone(),
            local: Buffer::table(device, 2, &by_component(&interfaces.local), places)?,
            remote: Halo::new(device, &interfaces.remote, places, 1)?,
            turns: turns.collect::<Result<_>>()?,
        })
    }

    pub fn has_turns(&self) -> bool {
        !self.turns.is_empty()
    }

    /// Fills the ghosts whose cells are on this rank.
    pub fn copy<T: Float>(&self, (field, components): (Field<T>, usize)) -> Result<()> {
        self.device.list(self.local.length(), &Exchange { places: self.local.field(), field, components }).map(drop)
    }

    /// Turns the ghosts' vectors, once all have been copied.
    pub fn turn<T: Float, const D: usize>(&self, field: Field<T>, vectors: Vectors) -> Result<()> {
        self.turns.iter().try_for_each(|(rotation, places)| {
            let kernel = Turn::<T, D> { places: places.field(), field, rotation: *rotation, vectors };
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
struct Turn<T, const D: usize> {
    places: Field<u32>,
    field: Field<T>,
    rotation: [[Scalar; 3]; 3],
    vectors: Vectors,
}

impl<T: Float, const D: usize> Kernel for Turn<T, D> {
    fn variant(&self) -> usize {
        let Vectors { first, count, tensor } = self.vectors;
        first << 8 | count << 1 | usize::from(tensor)
    }
}

impl<T: Float, const D: usize> ListKernel for Turn<T, D> {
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
