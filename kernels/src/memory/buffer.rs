//! Arrays on a device.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::allocation::{AddressSpace, Allocation, Allocator};
use crate::backend::Backend;
use crate::error::Result;
use crate::launch::Field;

/// Elements past the end of each component, which a vector load may touch.
const SLACK: usize = 16;

/// An array of one or more components, each contiguous. It starts as zeros.
pub struct Buffer<T> {
    allocation: Allocation,
    space: AddressSpace,
    components: usize,
    length: usize,
    element: PhantomData<T>,
}

/// An odd number of cache lines of four-byte elements, so that components fall in different cache sets.
fn stride(length: usize) -> usize {
    ((length + SLACK).div_ceil(16) | 1) * 16
}

impl<T: Pod + Sync> Buffer<T> {
    pub fn zeros(device: &impl AsRef<Allocator>, components: usize, length: usize) -> Result<Self> {
        let allocation = device.as_ref().allocate(components, stride(length) * size_of::<T>())?;
        Ok(Self { allocation, space: device.as_ref().address_space(), components, length, element: PhantomData })
    }

    /// A copy of `values`, which holds the components one after another.
    pub fn from_slice(device: &impl AsRef<Allocator>, components: usize, values: &[T]) -> Result<Self> {
        let mut buffer = Self::zeros(device, components, values.len() / components)?;
        buffer.write(values)?;
        Ok(buffer)
    }

    pub fn components(&self) -> usize {
        self.components
    }

    /// Elements in each component.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn write(&mut self, values: &[T]) -> Result<()> {
        assert_eq!(values.len(), self.components * self.length);
        for (component, values) in values.chunks(self.length.max(1)).enumerate() {
            self.allocation.write(self.offset(component), bytemuck::cast_slice(values))?;
        }
        Ok(())
    }

    /// Says that no value will be read before it is written again, so that a streamed run need not keep any.
    pub fn discard(&mut self) -> Result<()> {
        if let Allocation::Paged(paged) = &self.allocation { paged.discard() } else { Ok(()) }
    }

    /// Sets all of each component to one value.
    pub fn fill(&mut self, values: &[T]) -> Result<()> {
        assert_eq!(values.len(), self.components);
        for (component, &value) in values.iter().enumerate() {
            self.allocation.write(self.offset(component), bytemuck::cast_slice(&vec![value; self.length]))?;
        }
        Ok(())
    }

    /// The components, one after another.
    pub fn read(&self) -> Result<Vec<T>> {
        self.read_components(0..self.components)
    }

    pub fn read_components(&self, components: Range<usize>) -> Result<Vec<T>> {
        self.read_with(components, |offset, bytes| self.allocation.read(None, offset, bytes))
    }

    /// As [`read`](Self::read), on the output stream, which must have been made to wait for the writes.
    pub fn read_async(&self, device: &Backend) -> Result<Vec<T>> {
        self.read_with(0..self.components, |offset, bytes| self.allocation.read(Some(device), offset, bytes))
    }

    fn read_with(&self, components: Range<usize>, read: impl Fn(usize, &mut [u8]) -> Result<()>) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); components.len() * self.length];
        for (component, values) in components.zip(values.chunks_mut(self.length.max(1))) {
            read(self.offset(component), bytemuck::cast_slice_mut(values))?;
        }
        Ok(values)
    }

    /// For a launch on the device of whatever owns this buffer. One that a caller has passed in takes
    /// [`field_on`](Self::field_on).
    pub fn field(&self) -> Field<T> {
        let stride = stride(self.length);
        Field { address: self.allocation.address(), stride, capacity: self.components * stride, element: PhantomData }
    }

    /// For a launch on this device.
    #[track_caller]
    pub fn field_on(&self, device: &impl AsRef<Allocator>) -> Field<T> {
        self.assert_is_on(device);
        self.field()
    }

    #[track_caller]
    pub fn assert_is_on(&self, device: &impl AsRef<Allocator>) {
        assert!(self.space == device.as_ref().address_space(), "this field belongs to another device");
    }

    fn offset(&self, component: usize) -> usize {
        component * stride(self.length) * size_of::<T>()
    }
}

impl Buffer<u32> {
    /// A table of indices, each of which must be less than `bound`.
    pub fn table(device: &impl AsRef<Allocator>, components: usize, indices: &[u32], bound: usize) -> Result<Self> {
        assert!(indices.iter().max().is_none_or(|&index| (index as usize) < bound), "an index is out of range");
        Self::from_slice(device, components, indices)
    }
}

/// The `K` components of each item, rearranged to come one after another.
pub fn by_component<T: Copy, const K: usize>(items: &[[T; K]]) -> Vec<T> {
    (0..K).flat_map(|component| items.iter().map(move |item| item[component])).collect()
}
