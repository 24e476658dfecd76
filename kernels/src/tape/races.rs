//! Keeping the items of a launch from adding to one element at once. Atomic additions would not repeat their bits.

use std::cell::RefCell;
use std::collections::HashSet;

use super::derivative::store;
use super::operation::{Element, Expression, Operation, Storage, Symbol};
use super::rewrite::rewrite;
use super::{Index, index, push, real};

/// The place of each addition, once: as the word of its field's address, and its index.
pub fn places_added_to(tape: &[Operation]) -> Vec<(usize, Symbol)> {
    let mut seen = HashSet::new();
    let place = |operation: &Operation| match operation {
        Operation::Add { element, .. } => Some((element.words[0], element.at)),
        _ => None,
    };
    tape.iter().filter_map(place).filter(|&place| seen.insert(place)).collect()
}

/// For a list: a tape that only stores those indices, each in its component of a table with these words.
pub fn listing_places(tape: &[Operation], table: [usize; 3]) -> Vec<Operation> {
    let seen = RefCell::new(Vec::new());
    rewrite(tape, &|_| None, &|operation| {
        let Operation::Add { element, .. } = operation else { return };
        let (mut seen, place) = (seen.borrow_mut(), (element.words[0], element.at));
        if !seen.contains(&place) {
            store(Element::new(Storage::U32, table, seen.len(), index(Expression::Parameter("index")).0), element.at);
            seen.push(place);
        }
    })
}

/// For cells: a tape that adds only at its own cell, and leaves the rest in a scratch field; then a tape for each neighbour,
/// which adds what was left for it. Also gives the components of the scratch field.
pub fn in_passes(tape: &[Operation], storage: Storage, scratch: [usize; 3]) -> (Vec<Vec<Operation>>, usize) {
    let definition = |symbol: Symbol| {
        tape.iter().find_map(|operation| match operation {
            Operation::Define { result, expression, .. } if *result == symbol => Some(expression),
            _ => None,
        })
    };
    let additions = tape.iter().filter_map(|operation| match operation {
        Operation::Add { element, .. } => Some(element.at),
        _ => None,
    });
    // For each addition: unless it is at the item's own cell, its index and its component of the scratch field.
    let (mut deferred, mut neighbours, mut components) = (Vec::new(), Vec::new(), 0);
    for at in additions {
        let is_own = matches!(definition(at), Some(Expression::Parameter(_)));
        deferred.push((!is_own).then_some((at, components)));
        components += usize::from(!is_own);
        neighbours.extend((!is_own && !neighbours.contains(&at)).then_some(at));
    }
    let pass = |neighbour: Option<Symbol>| {
        let deferred = RefCell::new(deferred.iter());
        rewrite(tape, &|_| None, &|operation| {
            let Index(own) = index(Expression::Parameter("at"));
            let left = |component| Element::new(storage, scratch, component, own);
            let next = || *deferred.borrow_mut().next().expect("each addition has been seen");
            match (operation, matches!(operation, Operation::Add { .. }).then(next).flatten(), neighbour) {
                (_, None, None) => push(operation),
                (Operation::Add { value, .. }, Some((_, component)), None) => store(left(component), value),
                (Operation::Add { element, .. }, Some((at, component)), Some(neighbour)) if at == neighbour => {
                    push(Operation::Add { element, value: real(Expression::Load(left(component))) });
                }
                _ => {}
            }
        })
    };
    ([None].into_iter().chain(neighbours.into_iter().map(Some)).map(pass).collect(), components)
}
