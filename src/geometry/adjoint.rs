//! Reverse-mode differentiation of the geometry's formulas. Its tape has an entry for each operation on a vector.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use glam::DVec3;

use super::vector::{Scalar, Vector};

/// It serves one formula after another.
#[derive(Default)]
pub struct Tape {
    entries: RefCell<Vec<Entry>>,
}

struct Entry {
    operation: Operation,
    operands: [usize; 2],
    value: DVec3,
    adjoint: DVec3,
}

#[derive(Clone, Copy)]
enum Operation {
    Constant,
    /// With its label as the first operand.
    Input,
    Add,
    Subtract,
    Scale(f64),
    Multiply,
    Divide,
    Sqrt,
    Dot,
    Cross,
}

/// A vector on a tape. A scalar is one whose components are equal, and whose adjoint is the sum of their adjoints.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    tape: &'a Tape,
    entry: usize,
    value: DVec3,
}

impl Tape {
    pub fn input(&self, label: usize, value: DVec3) -> Variable<'_> {
        self.push(Operation::Input, [label, 0], value)
    }

    /// Gives `add` the label of each input, and the derivative by it of all that has been [weighted](Variable::weigh). Then
    /// the tape is empty again.
    pub fn transpose(&mut self, mut add: impl FnMut(usize, DVec3)) {
        let entries = self.entries.get_mut();
        while let Some(Entry { operation, operands: [a, b], value, adjoint }) = entries.pop() {
            let shares = match operation {
                // What has been discarded may not be finite.
                _ if adjoint == DVec3::ZERO => continue,
                Operation::Constant => continue,
                Operation::Input => {
                    add(a, adjoint);
                    continue;
                }
                Operation::Add => [adjoint, adjoint],
                Operation::Subtract => [adjoint, -adjoint],
                Operation::Scale(factor) => [adjoint * factor, DVec3::ZERO],
                Operation::Multiply => [adjoint * entries[b].value, adjoint * entries[a].value],
                Operation::Divide => [adjoint, -adjoint * value].map(|share| share / entries[b].value),
                Operation::Sqrt => [adjoint * 0.5 / value, DVec3::ZERO],
                Operation::Dot => [b, a].map(|other| entries[other].value * adjoint.element_sum()),
                Operation::Cross => [entries[b].value.cross(adjoint), adjoint.cross(entries[a].value)],
            };
            entries[a].adjoint += shares[0];
            entries[b].adjoint += shares[1];
        }
    }

    #[inline]
    fn push(&self, operation: Operation, operands: [usize; 2], value: DVec3) -> Variable<'_> {
        let mut entries = self.entries.borrow_mut();
        entries.push(Entry { operation, operands, value, adjoint: DVec3::ZERO });
        Variable { tape: self, entry: entries.len() - 1, value }
    }
}

impl Variable<'_> {
    /// Counts a vector in the sum that is to be differentiated, through its scalar product with a weight.
    pub fn weigh(self, weight: DVec3) {
        self.tape.entries.borrow_mut()[self.entry].adjoint += weight;
    }

    pub fn weigh_scalar(self, weight: f64) {
        self.weigh(DVec3::X * weight);
    }

    #[inline]
    fn with(self, other: Self, operation: Operation, value: DVec3) -> Self {
        self.tape.push(operation, [self.entry, other.entry], value)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $operation:ident),*) => {$(
        impl $operator for Variable<'_> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.with(other, Operation::$operation, self.value.$method(other.value))
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl Mul<f64> for Variable<'_> {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        self.with(self, Operation::Scale(factor), self.value * factor)
    }
}

impl Div<f64> for Variable<'_> {
    type Output = Self;

    #[inline]
    fn div(self, divisor: f64) -> Self {
        self.with(self, Operation::Scale(divisor.recip()), self.value / divisor)
    }
}

impl Scalar for Variable<'_> {
    fn value(self) -> f64 {
        self.value.x
    }

    fn constant(self, value: f64) -> Self {
        Vector::constant(self, DVec3::splat(value))
    }

    fn sqrt(self) -> Self {
        self.with(self, Operation::Sqrt, DVec3::splat(self.value.x.sqrt()))
    }
}

impl Vector for Variable<'_> {
    type Scalar = Self;

    fn constant(self, value: DVec3) -> Self {
        self.with(self, Operation::Constant, value)
    }

    fn times(self, factor: Self) -> Self {
        self * factor
    }

    fn dot(self, other: Self) -> Self {
        self.with(other, Operation::Dot, DVec3::splat(self.value.dot(other.value)))
    }

    fn cross(self, other: Self) -> Self {
        self.with(other, Operation::Cross, self.value.cross(other.value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn formula<V: Vector>([a, b]: [V; 2]) -> V::Scalar {
        let (unit, length) = (a.cross(b) - a * 0.3).unit_or(DVec3::X);
        unit.dot(b / 7.0 + a).abs() / length + a.square().greater(b.square())
    }

    #[test]
    fn derivatives_match_central_differences() {
        let (points, mut tape) = ([DVec3::new(0.3, -1.2, 0.7), DVec3::new(1.1, 0.4, -0.2)], Tape::default());
        formula([0, 1].map(|label| tape.input(label, points[label]))).weigh_scalar(1.0);
        let mut checked = 0;
        tape.transpose(|label, derivative| {
            for axis in DVec3::AXES {
                let moved = |step: f64| formula([0, 1].map(|n| points[n] + axis * step * f64::from(n == label)));
                assert!((derivative.dot(axis) - (moved(1e-6) - moved(-1e-6)) / 2e-6).abs() < 1e-8);
                checked += 1;
            }
        });
        assert_eq!(checked, 6);
    }
}
