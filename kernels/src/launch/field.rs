//! A kernel's view of an array, and the types of its elements.

use std::marker::PhantomData;

use bytemuck::Pod;
use fearless_simd::{Simd, SimdFloat, SimdFloatElement};

/// A scalar type and its widest vector in each instruction set.
pub trait Native: SimdFloatElement {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
}

impl Native for f64 {
    type Vector<S: Simd> = S::f64s;
}

impl Native for f32 {
    type Vector<S: Simd> = S::f32s;
}

/// A floating-point type that fields are stored in, or that a kernel computes with.
pub trait Float: Pod + Send + Sync + Native {
    const C_NAME: &'static str;

    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;
}

macro_rules! float {
    ($type:ty, $name:literal) => {
        impl Float for $type {
            const C_NAME: &'static str = $name;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
        }
    };
}
float!(f64, "double");
float!(f32, "float");

/// A kernel's handle on a buffer, valid while that lives.
#[derive(Clone, Copy)]
pub struct Field<T> {
    pub address: usize,
    /// Elements from one component to the next.
    pub stride: usize,
    /// Elements in all.
    pub capacity: usize,
    pub element: PhantomData<T>,
}

impl<T> Field<T> {
    /// Memory that no buffer owns, with no gaps between its components.
    pub fn over(address: usize, length: usize, components: usize) -> Self {
        Self { address, stride: length, capacity: length * components, element: PhantomData }
    }

    /// All components as one, with the zeros between them.
    pub fn flat(self) -> Self {
        Self { stride: self.capacity, ..self }
    }

    /// An array of records, whose entries are taken as components.
    pub fn by_entry(self) -> Self {
        Self { stride: 1, ..self }
    }
}
