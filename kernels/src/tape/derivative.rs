//! Algorithmic differentiation of a tape, in forward and in reverse mode.
//!
//! An *active* field has a *shadow*, which holds its tangents or its adjoints. A derivative reads the values that the kernel
//! read, and writes only shadows.

use std::collections::{HashMap, HashSet};

use super::operation::{Binary, Element, Expression, Guard, Operation, Stored, Symbol, Type, Unary};
use super::rewrite::Replay;
use super::{fresh, push, real, record};
use crate::real::Real;

/// Gives an element's shadow, if its field is active.
pub type Shadow<'a> = &'a dyn Fn(Element) -> Option<Element>;

/// Stores and outputs the tangents of what the kernel stores and outputs.
pub fn tangent(tape: &[Operation], shadow: Shadow) -> Vec<Operation> {
    record(&|| {
        let (mut replay, mut tangents) = (Replay::default(), HashMap::<Symbol, Symbol>::new());
        for &operation in tape {
            let of = |symbol: Symbol| tangents.get(&symbol).copied().unwrap_or_else(|| symbol.constant(0.0));
            match replay.next(operation) {
                Operation::Define { result, expression, .. } => {
                    let tangent = match expression {
                        Expression::Load(element) => shadow(element).map(|shadow| real(Expression::Load(shadow))),
                        Expression::Reload { element, .. } => shadow(element).map(reload),
                        Expression::Select { mask, yes, no } => (tangents.contains_key(&yes)
                            || tangents.contains_key(&no))
                        .then(|| Symbol::select(mask, of(yes), of(no))),
                        _ => (partials(expression, result).into_iter())
                            .filter_map(|(operand, partial)| Some(partial.times(*tangents.get(&operand)?)))
                            .reduce(|sum, term| sum + term),
                    };
                    tangents.extend(tangent.map(|tangent| (result, tangent)));
                }
                Operation::Store { element, value: Stored::Value(value), .. } => {
                    shadow(element).into_iter().for_each(|shadow| store(shadow, of(value)));
                }
                Operation::Add { element, value } => {
                    shadow(element).into_iter().for_each(|element| push(Operation::Add { element, value: of(value) }));
                }
                Operation::Output { array, entry, value } => push(Operation::Output { array, entry, value: of(value) }),
                other => unreachable!("a stencil has no {other:?}"),
            }
        }
    })
}

/// Takes the adjoints of what the kernel stores, and leaves zeros there; adds to the adjoints of what it loads. The
/// adjoints of its outputs are the launch arguments from `first_seed` on.
pub fn transpose(tape: &[Operation], shadow: Shadow, first_seed: usize) -> Vec<Operation> {
    record(&|| {
        let (mut replay, mut adjoints) = (Replay::default(), Adjoints::default());
        let forward = Vec::from_iter(tape.iter().map(|&operation| replay.next(operation)));
        for operation in &forward {
            let Operation::Define { result, kind: Type::Real | Type::Double, expression } = *operation else {
                continue;
            };
            let is_active = match expression {
                Expression::Load(element) | Expression::Reload { element, .. } => shadow(element).is_some(),
                _ => expression.operands().iter().any(|operand| adjoints.active.contains(operand)),
            };
            adjoints.active.extend(is_active.then_some(result));
        }
        for operation in forward.into_iter().rev() {
            match operation {
                Operation::Define { result, expression, .. } => adjoints.propagate(result, expression, shadow),
                Operation::Store { element, value: Stored::Value(value), .. } => {
                    let Some(shadow) = shadow(element) else { continue };
                    adjoints.add(value, &[], reload(shadow));
                    store(shadow, value.constant(0.0));
                }
                Operation::Add { element, value } => {
                    let Some(shadow) = shadow(element) else { continue };
                    adjoints.add(value, &[], real(Expression::Load(shadow)));
                }
                Operation::Output { entry, value, .. } => {
                    adjoints.add(value, &[], real(Expression::Scalar(first_seed + entry)));
                }
                other => unreachable!("a stencil has no {other:?}"),
            }
        }
    })
}

/// A mask, and the value that it must have.
type Condition = (Symbol, bool);

/// The branch that a selection discards may have no finite derivative, as a root of zero has not. So an adjoint carries the
/// conditions under which it counts through that branch, and is zeroed only as it leaves.
#[derive(Default)]
struct Adjoints {
    active: HashSet<Symbol>,
    terms: HashMap<Symbol, Vec<(Vec<Condition>, Symbol)>>,
}

impl Adjoints {
    fn add(&mut self, variable: Symbol, conditions: &[Condition], term: Symbol) {
        if !self.active.contains(&variable) {
            return;
        }
        let terms = self.terms.entry(variable).or_default();
        match terms.iter_mut().find(|(own, _)| own == conditions) {
            Some((_, sum)) => *sum = term + *sum,
            None => terms.push((conditions.to_vec(), term)),
        }
    }

    /// Hands the adjoint of a definition's result on to its operands.
    fn propagate(&mut self, result: Symbol, expression: Expression, shadow: Shadow) {
        let Some(terms) = self.terms.remove(&result) else { return };
        let is_shared = |condition: &&Condition| terms.iter().all(|(own, _)| own.contains(condition));
        let shared = Vec::from_iter(terms[0].0.iter().filter(is_shared).copied());
        let own = |(conditions, term): &(Vec<Condition>, Symbol)| {
            masked(*term, conditions.iter().filter(|condition| !shared.contains(condition)))
        };
        let adjoint = terms.iter().map(own).reduce(|sum, term| sum + term).expect("there is a term");
        match expression {
            Expression::Load(element) | Expression::Reload { element, .. } => {
                let element = shadow(element).expect("it is active");
                push(Operation::Add { element, value: masked(adjoint, shared.iter()) });
            }
            Expression::Select { mask, yes, no } => {
                self.add(yes, &[&shared[..], &[(mask, true)]].concat(), adjoint);
                self.add(no, &[&shared[..], &[(mask, false)]].concat(), adjoint);
            }
            _ => {
                if let Expression::Binary(Binary::Power, _, exponent) = expression {
                    assert!(!self.active.contains(&exponent), "an exponent has no derivative");
                }
                for (operand, partial) in partials(expression, result) {
                    self.add(operand, &shared, partial.times(adjoint));
                }
            }
        }
    }
}

fn masked<'a>(value: Symbol, conditions: impl Iterator<Item = &'a Condition>) -> Symbol {
    let zero = value.constant(0.0);
    conditions.fold(
        value,
        |value, &(mask, wanted)| {
            if wanted { Symbol::select(mask, value, zero) } else { Symbol::select(mask, zero, value) }
        },
    )
}

/// A partial derivative, as its factors. Their product alone might overflow in single precision.
struct Partial {
    is_negated: bool,
    factors: Vec<Symbol>,
}

impl Partial {
    fn times(&self, value: Symbol) -> Symbol {
        let product = self.factors.iter().fold(value, |product, &factor| product * factor);
        if self.is_negated { -product } else { product }
    }
}

/// Those of an arithmetic expression, by each operand.
fn partials(expression: Expression, result: Symbol) -> Vec<(Symbol, Partial)> {
    let plus = |operand, factors: &[Symbol]| (operand, Partial { is_negated: false, factors: factors.to_vec() });
    let minus = |operand, factors: &[Symbol]| (operand, Partial { is_negated: true, factors: factors.to_vec() });
    match expression {
        Expression::Unary(Unary::Copy, a) => vec![plus(a, &[])],
        Expression::Unary(Unary::Negate, a) => vec![minus(a, &[])],
        Expression::Unary(Unary::Abs, a) => {
            vec![plus(a, &[Symbol::select(a.below(0.0), a.constant(-1.0), a.constant(1.0))])]
        }
        Expression::Unary(Unary::Sqrt, a) => vec![plus(a, &[a.unary(Unary::ReciprocalSqrt), a.constant(0.5)])],
        Expression::Unary(Unary::ReciprocalSqrt, a) => vec![plus(a, &[result, result, result, a.constant(-0.5)])],
        Expression::Unary(Unary::Reciprocal | Unary::ReciprocalOfNormal, a) => vec![minus(a, &[result, result])],
        Expression::Binary(Binary::Add, a, b) => vec![plus(a, &[]), plus(b, &[])],
        Expression::Binary(Binary::Subtract, a, b) => vec![plus(a, &[]), minus(b, &[])],
        Expression::Binary(Binary::Multiply, a, b) => vec![plus(a, &[b]), plus(b, &[a])],
        Expression::Binary(Binary::Power, a, exponent) => vec![plus(a, &[result, a.recip(), exponent])],
        Expression::MulAdd(a, b, c) => vec![plus(a, &[b]), plus(b, &[a]), plus(c, &[])],
        _ => Vec::new(),
    }
}

fn reload(element: Element) -> Symbol {
    fresh(Type::Real, Expression::Reload { element, rows: None })
}

pub fn store(element: Element, value: Symbol) {
    push(Operation::Store { element, value: Stored::Value(value), guard: Guard::Always });
}
