//! What the formulas of the geometry need of a vector, so that they can be [differentiated](super::adjoint) too.

use std::ops::{Add, Div, Mul, Sub};

use glam::DVec3;

pub trait Scalar:
    Copy + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Mul<f64, Output = Self> + Div<f64, Output = Self>
{
    fn value(self) -> f64;
    /// A constant of the same kind as `self`.
    fn constant(self, value: f64) -> Self;
    fn sqrt(self) -> Self;

    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    #[inline(always)]
    fn abs(self) -> Self {
        if self.value() < 0.0 { self * -1.0 } else { self }
    }

    /// One machine instruction, unlike `f64::min`.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if self.value() < other.value() { self } else { other }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self.value() > other.value() { self } else { other }
    }
}

pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> + Div<f64, Output = Self>
{
    type Scalar: Scalar;

    /// A constant of the same kind as `self`.
    fn constant(self, value: DVec3) -> Self;
    fn times(self, factor: Self::Scalar) -> Self;
    fn dot(self, other: Self) -> Self::Scalar;
    fn cross(self, other: Self) -> Self;

    #[inline(always)]
    fn square(self) -> Self::Scalar {
        self.dot(self)
    }

    /// Its direction, or `otherwise` if it has none; and its length.
    #[inline(always)]
    fn unit_or(self, otherwise: DVec3) -> (Self, Self::Scalar) {
        let length = self.square().sqrt();
        if length.value() > 0.0 {
            (self.times(length.recip()), length)
        } else {
            (self.constant(otherwise), length.constant(0.0))
        }
    }
}

impl Scalar for f64 {
    #[inline(always)]
    fn value(self) -> f64 {
        self
    }

    #[inline(always)]
    fn constant(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        self.sqrt()
    }
}

impl Vector for DVec3 {
    type Scalar = f64;

    #[inline(always)]
    fn constant(self, value: DVec3) -> DVec3 {
        value
    }

    #[inline(always)]
    fn times(self, factor: f64) -> DVec3 {
        self * factor
    }

    #[inline(always)]
    fn dot(self, other: DVec3) -> f64 {
        self.dot(other)
    }

    #[inline(always)]
    fn cross(self, other: DVec3) -> DVec3 {
        self.cross(other)
    }
}
