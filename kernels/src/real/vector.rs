//! Short vectors of numbers.

use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use super::{Real, each, unroll};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector<R, const D: usize>(pub [R; D]);

impl<R: Real, const D: usize> Vector<R, D> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        let mut sum = self[0] * other[0];
        unroll!(D, |a| if a > 0 {
            sum = self[a].mul_add(other[a], sum);
        });
        sum
    }

    #[inline(always)]
    pub fn square(self) -> R {
        self.dot(self)
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: R, addend: Self) -> Self {
        Self(each!(|a| self[a].mul_add(factor, addend[a])))
    }

    #[inline(always)]
    pub fn varying(self) -> Self {
        Self(each!(|a| self[a].varying()))
    }

    #[inline(always)]
    pub fn frozen(self) -> Self {
        Self(each!(|a| self[a].frozen()))
    }

    /// The mirror image in the plane with this unit normal.
    #[inline(always)]
    pub fn reflected(self, normal: Self) -> Self {
        normal.mul_add(self.dot(normal) * -2.0, self)
    }

    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self(each!(|a| R::select(mask, yes[a], no[a])))
    }
}

impl<R, const D: usize> Index<usize> for Vector<R, D> {
    type Output = R;

    #[inline(always)]
    fn index(&self, a: usize) -> &R {
        &self.0[a]
    }
}

impl<R, const D: usize> IndexMut<usize> for Vector<R, D> {
    #[inline(always)]
    fn index_mut(&mut self, a: usize) -> &mut R {
        &mut self.0[a]
    }
}

impl<R: Real, const D: usize> Add for Vector<R, D> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(each!(|a| self[a] + other[a]))
    }
}

impl<R: Real, const D: usize> Sub for Vector<R, D> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(each!(|a| self[a] - other[a]))
    }
}

impl<R: Real, const D: usize> Mul<R> for Vector<R, D> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self(each!(|a| self[a] * factor))
    }
}

impl<R: Real, const D: usize> Neg for Vector<R, D> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(each!(|a| -self[a]))
    }
}
