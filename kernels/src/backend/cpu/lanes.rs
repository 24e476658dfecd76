//! SIMD vectors as [`Real`] numbers.

use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use crate::launch::Float;
use crate::real::{Real, constant_operands};

/// The most lanes in any vector.
pub const MOST_LANES: usize = 16;

#[derive(Clone, Copy)]
pub struct Lanes<S, V>(pub V, PhantomData<S>);

impl<S: Simd, V: SimdFloat<S, Element: Float>> Lanes<S, V> {
    #[inline(always)]
    pub fn new(vector: V) -> Self {
        Self(vector, PhantomData)
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self::new(V::splat(simd, V::Element::from_f64(value)))
    }

    /// The first `count` lanes from a function of the lane; the rest are zero.
    #[inline(always)]
    pub fn from_fn(simd: S, count: usize, lane: impl Fn(usize) -> f64) -> Self {
        let mut vector = Self::splat(simd, 0.0).0;
        for (index, value) in vector.as_mut_slice().iter_mut().enumerate().take(count) {
            *value = V::Element::from_f64(lane(index));
        }
        Self::new(vector)
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl<S: Simd, V: SimdFloat<S, Element: Float>> $operator for Lanes<S, V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(<V as $operator>::$method(self.0, other.0))
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);
constant_operands!([S: Simd, V: SimdFloat<S, Element: Float>] Lanes<S, V>);

impl<S: Simd, V: SimdFloat<S, Element: Float>> Neg for Lanes<S, V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.0)
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Float>> Real for Lanes<S, V> {
    type Mask = V::Mask;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0.token(), value)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::new(self.0.mul_add(factor.0, addend.0))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::new(self.0.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::new(self.0.abs())
    }

    #[inline(always)]
    fn pow(self, exponent: Self) -> Self {
        Self::from_fn(self.0.token(), V::LEN, |lane| self.0[lane].to_f64().powf(exponent.0[lane].to_f64()))
    }

    #[inline(always)]
    fn less(self, other: Self) -> V::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn select(mask: V::Mask, yes: Self, no: Self) -> Self {
        Self::new(mask.select(yes.0, no.0))
    }

    #[inline(never)]
    fn out_of_line<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.token().vectorize(work)
    }

    #[inline(always)]
    fn maybe(mask: V::Mask) -> bool {
        mask.any_true()
    }
}
