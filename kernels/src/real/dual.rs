//! Forward-mode derivatives.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Real, constant_operands};

/// A value and its derivative along one direction.
///
/// A tangent of `None` is a zero that costs nothing: which tangents exist is known at compile time once a kernel is
/// inlined, so geometry, constants and frozen values add no arithmetic.
#[derive(Clone, Copy, Debug)]
pub struct Dual<R> {
    pub value: R,
    tangent: Option<R>,
}

impl<R: Real> Dual<R> {
    #[inline(always)]
    pub fn new(value: R, tangent: R) -> Self {
        Self { value, tangent: Some(tangent) }
    }

    #[inline(always)]
    pub fn fixed(value: R) -> Self {
        Self { value, tangent: None }
    }

    /// A value with the given tangent if `chosen`, and zero otherwise. The choice may be made at run time: a
    /// loop over a Jacobian's columns builds many times faster than one copy of the physics for each.
    #[inline(always)]
    pub fn seeded(value: R, chosen: bool, tangent: R) -> Self {
        if R::RECORDED && !chosen {
            Self::fixed(value)
        } else {
            Self::new(value, if chosen { tangent } else { value.constant(0.0) })
        }
    }

    #[inline(always)]
    pub fn tangent(self) -> R {
        match self.tangent {
            Some(tangent) => tangent,
            None => self.value.constant(0.0),
        }
    }

    /// The chain rule: a function's value at `self`, given its derivative there.
    #[inline(always)]
    fn chain(self, value: R, derivative: R) -> Self {
        Self { value, tangent: accumulate(self.tangent, derivative, None) }
    }
}

/// The body of an operation. Where numbers are recorded, it is one call: which tangents exist is then not always known at
/// compile time, and thousands of inlined questions about them would take minutes to build.
macro_rules! operation {
    ($body:block) => {
        if const { R::RECORDED } { called(move || $body) } else { $body }
    };
}

#[inline(never)]
fn called<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// `tangent * factor + sum`.
#[inline(always)]
fn accumulate<R: Real>(tangent: Option<R>, factor: R, sum: Option<R>) -> Option<R> {
    match (tangent, sum) {
        (Some(tangent), Some(sum)) => Some(tangent.mul_add(factor, sum)),
        (Some(tangent), None) => Some(tangent * factor),
        (None, sum) => sum,
    }
}

impl<R: Real> Neg for Dual<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        operation!({
            match self.tangent {
                Some(tangent) => Self::new(-self.value, -tangent),
                None => Self::fixed(-self.value),
            }
        })
    }
}

impl<R: Real> Add for Dual<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        operation!({
            let tangent = match (self.tangent, other.tangent) {
                (Some(a), Some(b)) => Some(a + b),
                (tangent, None) | (None, tangent) => tangent,
            };
            Self { value: self.value + other.value, tangent }
        })
    }
}

impl<R: Real> Sub for Dual<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        operation!({
            let tangent = match (self.tangent, other.tangent) {
                (Some(a), Some(b)) => Some(a - b),
                (None, Some(b)) => Some(-b),
                (tangent, None) => tangent,
            };
            Self { value: self.value - other.value, tangent }
        })
    }
}

impl<R: Real> Mul for Dual<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        operation!({
            let tangent = accumulate(self.tangent, other.value, accumulate(other.tangent, self.value, None));
            Self { value: self.value * other.value, tangent }
        })
    }
}

impl<R: Real> Div for Dual<R> {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        operation!({
            let inverse = other.value.recip();
            let value = self.value * inverse;
            Self { value, tangent: accumulate(accumulate(other.tangent, -value, self.tangent), inverse, None) }
        })
    }
}

constant_operands!([R: Real] Dual<R>);

impl<R: Real> Real for Dual<R> {
    type Mask = R::Mask;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::fixed(self.value.constant(value))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        operation!({
            let tangent =
                accumulate(self.tangent, factor.value, accumulate(factor.tangent, self.value, addend.tangent));
            Self { value: self.value.mul_add(factor.value, addend.value), tangent }
        })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        operation!({
            let root = self.value.sqrt();
            self.chain(root, root.recip() * 0.5)
        })
    }

    #[inline(always)]
    fn abs(self) -> Self {
        operation!({
            let one = self.value.constant(1.0);
            self.chain(self.value.abs(), R::select(self.value.below(0.0), -one, one))
        })
    }

    #[inline(always)]
    fn less(self, other: Self) -> R::Mask {
        self.value.less(other.value)
    }

    #[inline(always)]
    fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        operation!({
            let value = R::select(mask, yes.value, no.value);
            match (yes.tangent, no.tangent) {
                (None, None) => Self::fixed(value),
                _ => Self::new(value, R::select(mask, yes.tangent(), no.tangent())),
            }
        })
    }

    #[inline(always)]
    fn maybe(mask: R::Mask) -> bool {
        R::maybe(mask)
    }

    #[inline(always)]
    fn out_of_line<T>(self, work: impl FnOnce() -> T) -> T {
        self.value.out_of_line(work)
    }

    #[inline(always)]
    fn varying(self) -> Self {
        if R::RECORDED { self } else { Self::new(self.value, self.tangent()) }
    }

    #[inline(always)]
    fn frozen(self) -> Self {
        Self::fixed(self.value)
    }

    #[inline(always)]
    fn pow(self, exponent: Self) -> Self {
        operation!({
            let power = self.value.pow(exponent.value);
            self.chain(power, exponent.value * power / self.value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn everything<R: Real>(x: R) -> R {
        let y = (x * x + 2.0).sqrt() / (x - 5.0).abs() - x.recip();
        (-y).mul_add(x, x.constant(3.0) - x).max(x * -9.0) + x.pow(x.constant(1.7))
    }

    #[test]
    fn slopes_match_central_differences() {
        for x in [0.3, 1.1, 7.0] {
            let difference = (everything(x + 1e-6) - everything(x - 1e-6)) / 2e-6;
            let dual = everything(Dual::new(x, 1.0));
            assert!((dual.value - everything(x)).abs() < 1e-13);
            assert!((dual.tangent() - difference).abs() < 1e-7, "at {x}");
        }
    }

    #[test]
    fn a_frozen_factor_has_no_slope() {
        let x = Dual::new(3.0, 1.0);
        assert_eq!((x.frozen() * x).tangent(), 3.0);
    }
}
