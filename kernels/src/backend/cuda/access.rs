//! What a kernel does to each field, as its recording shows.

use std::collections::BTreeMap;

use crate::tape::operation::{Element, Expression, Operation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Load,
    /// Of a value that the launch may write.
    Reload,
    Store,
}

/// One recorded access.
pub struct Touch {
    pub element: Element,
    pub kind: Use,
}

impl Touch {
    pub fn of(operation: &Operation) -> Vec<Self> {
        let Some(element) = operation.element() else { return Vec::new() };
        let kinds: &[Use] = match operation {
            Operation::Define { expression: Expression::Load(_), .. } => &[Use::Load],
            Operation::Define { .. } => &[Use::Reload],
            Operation::Add { .. } => &[Use::Reload, Use::Store],
            _ => &[Use::Store],
        };
        kinds.iter().map(|&kind| Self { element, kind }).collect()
    }
}

/// How often a launch reads each value of a field, and so what a cache gains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reuse {
    Streamed,
    Partly,
    Reused,
}

/// All of a kernel's accesses to one field.
#[derive(Clone, Debug)]
pub struct Access {
    /// The launch arguments that hold the field's address, stride and capacity.
    pub words: [usize; 3],
    /// Of an element, in bytes.
    pub size: usize,
    /// Components, in order.
    pub read: Vec<usize>,
    pub written: Vec<usize>,
    pub reuse: Reuse,
}

impl Access {
    pub fn of_each_field(touches: &[Touch]) -> Vec<Self> {
        let mut fields = BTreeMap::<_, Vec<_>>::new();
        touches.iter().for_each(|touch| fields.entry(touch.element.words).or_default().push(touch));
        fields.values().map(|touches| Self::new(touches)).collect()
    }

    fn new(touches: &[&Touch]) -> Self {
        // For each component, at how many places one item reads it, or writes it.
        let places = |stores: bool| {
            let mut places = BTreeMap::<_, usize>::new();
            for touch in touches.iter().filter(|touch| (touch.kind == Use::Store) == stores) {
                *places.entry(touch.element.component).or_default() += 1;
            }
            places
        };
        let (read, written) = (places(false), places(true));
        let is_plain = touches.iter().all(|touch| touch.kind == Use::Load);
        let reuse = match read.values().max() {
            Some(3..) if is_plain => Reuse::Reused,
            Some(2..) => Reuse::Partly,
            _ => Reuse::Streamed,
        };
        let (words, size) = (touches[0].element.words, touches[0].element.storage.size());
        Self { words, size, read: read.into_keys().collect(), written: written.into_keys().collect(), reuse }
    }
}
