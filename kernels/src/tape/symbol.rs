//! Numbers whose arithmetic goes on the tape.
//!
//! They fuse products with sums themselves, and the compiler may not. So the bits of a result do not depend on how the
//! kernel is launched.

use std::ops::{Add, BitXor, Div, Mul, Neg, Rem, Sub};

use super::operation::{Binary, Expression, Symbol, Type, Unary};
use super::{RECORDING, index, pure, real};
use crate::launch::Position;
use crate::real::{Real, constant_operands};

/// A variable that holds an index.
#[derive(Clone, Copy)]
pub struct Index(pub Symbol);

/// What a value is known to be, for fusing it with its use.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Product(Symbol, Symbol),
    Root(Symbol),
}

macro_rules! index_operators {
    ($right:ty, $expression:expr; $($operator:ident $method:ident $binary:ident),*) => {$(
        impl $operator<$right> for Index {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: $right) -> Self {
                index($expression(Binary::$binary, self.0, other))
            }
        }
    )*};
}
index_operators!(Self, |binary, a, b: Self| Expression::Binary(binary, a, b.0); Add add Add, Sub sub Subtract);
index_operators!(
    usize, Expression::Immediate; Add add Add, Mul mul Multiply, Div div Quotient, Rem rem Remainder, BitXor bitxor Xor
);
constant_operands!([] Symbol);

impl Position for Index {}

impl Symbol {
    fn origin(self) -> Option<Origin> {
        RECORDING.with_borrow(|recording| recording.origins.get(&self).copied())
    }

    fn coming_from(self, origin: Origin) -> Self {
        RECORDING.with_borrow_mut(|recording| recording.origins.insert(self, origin));
        self
    }

    pub(super) fn unary(self, unary: Unary) -> Self {
        real(Expression::Unary(unary, self))
    }

    pub(super) fn binary(self, binary: Binary, other: Self) -> Self {
        real(Expression::Binary(binary, self, other))
    }
}

impl Neg for Symbol {
    type Output = Self;

    #[inline(never)]
    fn neg(self) -> Self {
        let negated = self.unary(Unary::Negate);
        match self.origin() {
            Some(Origin::Product(a, b)) => negated.coming_from(Origin::Product(a.unary(Unary::Negate), b)),
            _ => negated,
        }
    }
}

impl Add for Symbol {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        match (self.origin(), other.origin()) {
            (Some(Origin::Product(a, b)), _) => a.mul_add(b, other),
            (_, Some(Origin::Product(a, b))) => a.mul_add(b, self),
            _ => self.binary(Binary::Add, other),
        }
    }
}

impl Sub for Symbol {
    type Output = Self;

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        match (self.origin(), other.origin()) {
            // Two equal products must cancel exactly.
            (Some(Origin::Product(..)), Some(Origin::Product(..))) => self.binary(Binary::Subtract, other),
            _ => self + -other,
        }
    }
}

impl Mul for Symbol {
    type Output = Self;

    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        self.binary(Binary::Multiply, other).coming_from(Origin::Product(self, other))
    }
}

impl Div for Symbol {
    type Output = Self;

    #[inline(never)]
    #[allow(clippy::suspicious_arithmetic_impl)]
    fn div(self, other: Self) -> Self {
        self * other.recip()
    }
}

impl Real for Symbol {
    type Mask = Self;
    const RECORDED: bool = true;

    #[inline(never)]
    fn constant(self, value: f64) -> Self {
        real(Expression::Constant(value.to_bits()))
    }

    #[inline(never)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        real(Expression::MulAdd(self, factor, addend))
    }

    #[inline(never)]
    fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt).coming_from(Origin::Root(self))
    }

    #[inline(never)]
    fn recip(self) -> Self {
        match self.origin() {
            Some(Origin::Root(square)) => square.unary(Unary::ReciprocalSqrt),
            _ => self.unary(Unary::Reciprocal),
        }
    }

    #[inline(never)]
    fn over_normal(self, divisor: Self) -> Self {
        self * divisor.unary(Unary::ReciprocalOfNormal)
    }

    #[inline(never)]
    fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    #[inline(never)]
    fn pow(self, exponent: Self) -> Self {
        self.binary(Binary::Power, exponent)
    }

    #[inline(never)]
    fn less(self, other: Self) -> Self {
        pure(Type::Mask, Expression::Binary(Binary::Less, self, other))
    }

    #[inline(never)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        real(Expression::Select { mask, yes, no })
    }

    fn maybe(_: Self) -> bool {
        true
    }
}
