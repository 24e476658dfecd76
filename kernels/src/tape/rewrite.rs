//! Recording a tape again, with changes.

use std::collections::{BTreeMap, HashMap};

use super::operation::{Binary, Element, Expression, Operation, Stored, Symbol, Type};
use super::{Index, fresh, index, pure, push, record};

/// The new variable for each of an old tape, whose operations are being recorded again.
#[derive(Default)]
pub struct Replay(HashMap<Symbol, Symbol>);

impl Replay {
    pub fn rename(&mut self, old: Symbol, new: Symbol) {
        self.0.insert(old, new);
    }

    /// The same operation on the new variables. A definition is recorded, and anything else is left to the caller.
    pub fn next(&mut self, operation: Operation) -> Operation {
        let new = |symbol| self.0[&symbol];
        let moved = |element: Element| Element { at: new(element.at), ..element };
        match operation {
            Operation::Define { result: old, kind, expression } => {
                let expression = expression.with_operands(new);
                let define = if matches!(expression, Expression::Reload { .. }) { fresh } else { pure };
                let result = define(kind, expression);
                self.rename(old, result);
                Operation::Define { result, kind, expression }
            }
            Operation::Store { element, value: Stored::Value(value), guard } => {
                Operation::Store { element: moved(element), value: Stored::Value(new(value)), guard }
            }
            Operation::Add { element, value } => Operation::Add { element: moved(element), value: new(value) },
            Operation::Output { array, entry, value } => Operation::Output { array, entry, value: new(value) },
            other => unreachable!("a stencil has no {other:?}"),
        }
    }
}

/// The tape with the value that `replacement` records, if any, in place of each expression; and with what `effect` records
/// in place of each store or output.
pub fn rewrite(
    tape: &[Operation],
    replacement: &dyn Fn(Expression) -> Option<Symbol>,
    effect: &dyn Fn(Operation),
) -> Vec<Operation> {
    record(&|| {
        let mut replay = Replay::default();
        for &operation in tape {
            match operation {
                Operation::Define { result, expression, .. } => match replacement(expression) {
                    Some(new) => replay.rename(result, new),
                    None => _ = replay.next(operation),
                },
                _ => effect(replay.next(operation)),
            }
        }
    })
}

/// An index as a sum: the factor of each variable, and under `None` a constant.
type Sum = BTreeMap<Option<Symbol>, isize>;

/// The tape with one variable for all indices that are the same sum, and so with one load of each element.
pub fn with_unique_indices(tape: &[Operation]) -> Vec<Operation> {
    record(&|| {
        let (mut replay, mut sums) = (Replay::default(), HashMap::<Symbol, Sum>::new());
        for &operation in tape {
            let (Operation::Define { result: old, .. }, new) = (operation, replay.next(operation)) else {
                push(replay.next(operation));
                continue;
            };
            let Operation::Define { kind: Type::Unsigned, expression, .. } = new else { continue };
            let of = |symbol| sums.get(&symbol).cloned().unwrap_or_else(|| Sum::from([(Some(symbol), 1)]));
            let constant = |value: usize| Sum::from([(None, value as isize)]);
            let terms = match expression {
                Expression::Integer(value) => vec![(constant(value), 1)],
                Expression::Binary(Binary::Add, a, b) => vec![(of(a), 1), (of(b), 1)],
                Expression::Binary(Binary::Subtract, a, b) => vec![(of(a), 1), (of(b), -1)],
                Expression::Immediate(Binary::Add, a, value) => vec![(of(a), 1), (constant(value), 1)],
                Expression::Immediate(Binary::Multiply, a, factor) => vec![(of(a), factor as isize)],
                _ => continue,
            };
            let mut sum = Sum::new();
            for (term, sign) in terms {
                term.into_iter().for_each(|(variable, factor)| *sum.entry(variable).or_default() += sign * factor);
            }
            sum.retain(|_, factor| *factor != 0);
            let Index(unique) = formed(&sum);
            replay.rename(old, unique);
            sums.insert(unique, sum);
        }
    })
}

fn formed(sum: &Sum) -> Index {
    let terms = |sign: isize| {
        sum.iter().filter(move |(_, factor)| factor.signum() == sign).map(|(variable, factor)| {
            match (variable, factor.unsigned_abs()) {
                (None, value) => index(Expression::Integer(value)),
                (&Some(variable), 1) => Index(variable),
                (&Some(variable), factor) => Index(variable) * factor,
            }
        })
    };
    let positive = terms(1).reduce(|a, b| a + b).unwrap_or_else(|| index(Expression::Integer(0)));
    terms(-1).fold(positive, |total, term| total - term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_that_are_the_same_sum_become_one() {
        let tape = with_unique_indices(&record(&|| {
            let [at, stride] = ["at", "stride"].map(|name| index(Expression::Parameter(name)));
            let places = [at, at + stride * 2 - stride * 2, at - stride, at + stride - stride * 2];
            (0..).zip(places).for_each(|(entry, Index(value))| push(Operation::Output { array: "", entry, value }));
        }));
        let places = Vec::from_iter(tape.iter().rev().take(4).flat_map(Operation::operands));
        assert!(places[0] == places[1] && places[2] == places[3] && places[0] != places[2] && tape.len() == 7);
    }
}
