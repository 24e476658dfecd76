//! The numbers that the physics is written over.
//!
//! A [`Real`] is an `f64`, a vector of SIMD lanes, a value in a recorded CUDA kernel, or a [`Dual`] over any of these.
//! Everything generic over it is `#[inline(always)]`: on the CPU, a function left out of line is compiled without the
//! vector instructions that were chosen at run time.

mod dual;
pub mod math;
mod vector;

use std::ops::{Add, Div, Mul, Neg, Sub};

pub use dual::Dual;
pub use vector::Vector;

/// Arithmetic without branches. Constants are `f64` right-hand operands.
pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// The result of a comparison.
    type Mask: Copy;
    /// Whether operations are recorded to run later, so that a branch while recording costs nothing then.
    const RECORDED: bool = false;

    /// A constant of the same kind as `self`, whose own value plays no part.
    fn constant(self, value: f64) -> Self;
    /// `self * factor + addend`, fused where the hardware can.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// `self` to a power that has no derivative. SIMD lanes take it one by one: keep it out of hot kernels.
    fn pow(self, exponent: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// False only if the mask is known to be false everywhere, so that work whose result it would discard can be
    /// skipped.
    fn maybe(mask: Self::Mask) -> bool;

    /// Runs `work` in a function of its own, which all callers share, with the instructions that numbers like `self`
    /// need. That is slower than inlining it, and far quicker to compile.
    #[inline(never)]
    fn out_of_line<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// The same number, known to have a derivative. What is passed out of line, or round a loop, must be made either this
    /// or [`frozen`](Self::frozen), or every operation on it would ask which it is.
    #[inline(always)]
    fn varying(self) -> Self {
        self
    }

    /// The same value, with no derivative.
    #[inline(always)]
    fn frozen(self) -> Self {
        self
    }

    /// A division by what is never zero, subnormal or infinite, for which a GPU needs no checks.
    #[inline(always)]
    fn over_normal(self, divisor: Self) -> Self {
        self / divisor
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// The larger value; `self` if either is NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(self.less(other), other, self)
    }

    /// The smaller value; `self` if either is NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(other.less(self), other, self)
    }

    #[inline(always)]
    fn at_least(self, floor: f64) -> Self {
        self.max(self.constant(floor))
    }

    #[inline(always)]
    fn at_most(self, ceiling: f64) -> Self {
        self.min(self.constant(ceiling))
    }

    #[inline(always)]
    fn below(self, limit: f64) -> Self::Mask {
        self.less(self.constant(limit))
    }

    #[inline(always)]
    fn square(self) -> Self {
        self * self
    }
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn mul_add(self, factor: f64, addend: f64) -> f64 {
        self * factor + addend
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> f64 {
        f64::abs(self)
    }

    #[inline(always)]
    fn less(self, other: f64) -> bool {
        self < other
    }

    #[inline(always)]
    fn select(mask: bool, yes: f64, no: f64) -> f64 {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn maybe(mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn pow(self, exponent: f64) -> f64 {
        self.powf(exponent)
    }
}

/// Gives a [`Real`] its operators with an `f64` on the right.
macro_rules! constant_operands {
    ([$($generics:tt)*] $number:ty) => {
        $crate::real::constant_operands!([$($generics)*] $number, Add, add);
        $crate::real::constant_operands!([$($generics)*] $number, Sub, sub);
        $crate::real::constant_operands!([$($generics)*] $number, Mul, mul);
    };
    ([$($generics:tt)*] $number:ty, $operator:ident, $method:ident) => {
        impl<$($generics)*> std::ops::$operator<f64> for $number {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                std::ops::$operator::$method(self, $crate::real::Real::constant(self, other))
            }
        }
    };
}
pub(crate) use constant_operands;

/// `std::array::from_fn`, with the loop unrolled and the closure inlined.
macro_rules! each {
    (|$index:pat_param| $element:expr) => {
        $crate::real::unrolled(
            #[inline(always)]
            |$index: usize| $element,
        )
    };
}
pub(crate) use each;

/// An unrolled loop over a constant count.
macro_rules! unroll {
    ($count:expr, |$index:pat_param| $body:expr) => {
        let _: [(); $count] = $crate::real::each!(|$index| $body);
    };
}
pub(crate) use unroll;

#[inline(always)]
pub fn unrolled<T: Copy, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    const { assert!(N >= 1 && N <= 9) };
    let mut array = [element(0); N];
    macro_rules! fill {
        ($($index:literal)*) => {$(
            if const { $index < N } {
                array[$index % N] = element($index);
            }
        )*};
    }
    fill!(1 2 3 4 5 6 7 8);
    array
}
