//! Recording a kernel as a tape: a list of operations, from which `cuda` prints source, and from which derivatives are
//! formed.
//!
//! A kernel has thousands of operations, and all its code is inlined. So that they do not swamp the build, each is one
//! call on bare numbers: the tape belongs to the thread.

pub mod derivative;
pub mod operation;
pub mod races;
mod recorder;
pub mod rewrite;
mod symbol;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::num::NonZeroU32;

pub use operation::Symbol;
use operation::{Expression, Operation, Type};
pub use recorder::Recorder;
pub use symbol::Index;
use symbol::Origin;

/// The function that is being recorded.
#[derive(Default)]
struct Recording {
    operations: Vec<Operation>,
    /// The variable that holds each pure expression in scope.
    known: HashMap<(Type, Expression), Symbol>,
    origins: HashMap<Symbol, Origin>,
    variables: u32,
}

thread_local! {
    static RECORDING: RefCell<Recording> = RefCell::default();
}

/// The operations that `body` makes, without those whose values nothing needs. Lookups all stay: the CPU may follow an index
/// to a value that it does not use, so paging must bring that index too.
pub fn record(body: &dyn Fn()) -> Vec<Operation> {
    RECORDING.take();
    body();
    let (mut operations, mut needed) = (RECORDING.take().operations, HashSet::new());
    operations.reverse();
    operations.retain(|operation| {
        let is_dead = match operation {
            Operation::Define { result, expression, .. } => !needed.contains(result) && !expression.is_lookup(),
            _ => false,
        };
        if !is_dead {
            needed.extend(operation.operands());
        }
        !is_dead
    });
    operations.reverse();
    operations
}

#[inline(never)]
pub fn push(operation: Operation) {
    RECORDING.with_borrow_mut(|recording| recording.operations.push(operation));
}

#[inline(never)]
pub fn real(expression: Expression) -> Symbol {
    pure(Type::Real, expression)
}

#[inline(never)]
pub fn index(expression: Expression) -> Index {
    Index(pure(Type::Unsigned, expression))
}

/// A variable that is not yet defined.
fn new_variable() -> Symbol {
    RECORDING.with_borrow_mut(|recording| {
        recording.variables += 1;
        Symbol(NonZeroU32::new(recording.variables).expect("it has been counted"))
    })
}

/// The value of an expression that may give another value if it is evaluated again.
fn fresh(kind: Type, expression: Expression) -> Symbol {
    let result = new_variable();
    push(Operation::Define { result, kind, expression });
    result
}

/// The value of an expression that is evaluated only once.
fn pure(kind: Type, expression: Expression) -> Symbol {
    RECORDING.with_borrow(|recording| recording.known.get(&(kind, expression)).copied()).unwrap_or_else(|| {
        let symbol = fresh(kind, expression);
        RECORDING.with_borrow_mut(|recording| recording.known.insert((kind, expression), symbol));
        symbol
    })
}

/// Records a loop, whose variables end with it.
fn in_loop(head: Operation, body: impl FnOnce()) {
    let outer = RECORDING.with_borrow(|recording| recording.known.clone());
    push(head);
    body();
    push(Operation::EndLoop);
    RECORDING.with_borrow_mut(|recording| recording.known = outer);
}

#[cfg(test)]
mod tests {
    use super::operation::{Binary, Unary};
    use super::*;
    use crate::real::Real;

    fn parameter(entry: usize) -> Symbol {
        real(Expression::ParameterEntry("x", entry))
    }

    #[test]
    fn a_tape_has_each_needed_value_once_and_fuses_products() {
        let tape = record(&|| {
            let [x, y] = [0, 1].map(parameter);
            let _unused = x.abs();
            push(Operation::Return(x.sqrt().recip() * y + (x * y - x * y)));
        });
        let [x, y, scale, product, zero, sum] = [1, 2, 5, 7, 8, 9].map(|number| Symbol(number.try_into().unwrap()));
        let definitions = [
            (x, Expression::ParameterEntry("x", 0)),
            (y, Expression::ParameterEntry("x", 1)),
            (scale, Expression::Unary(Unary::ReciprocalSqrt, x)),
            (product, Expression::Binary(Binary::Multiply, x, y)),
            (zero, Expression::Binary(Binary::Subtract, product, product)),
            (sum, Expression::MulAdd(scale, y, zero)),
        ];
        let defined =
            definitions.map(|(result, expression)| Operation::Define { result, kind: Type::Real, expression });
        assert_eq!(tape, [&defined[..], &[Operation::Return(sum)]].concat());
    }
}
