//! What is wrong with a case, in words that a user can act on.

use std::ops::Range;

use crate::grid::BrokenCell;

/// A case that cannot be run. Its text shows the line at fault.
#[derive(Clone, thiserror::Error)]
#[error("{text}")]
pub struct CaseError {
    pub(super) text: String,
    /// The folded or empty cells, if the grid was refused for those.
    pub(crate) broken_cells: Vec<BrokenCell>,
}

impl std::fmt::Debug for CaseError {
    /// Keeps the excerpt readable under `unwrap`.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Where a fault lies.
pub(super) enum Place {
    /// Bytes of the [`Document`](super::document::Document).
    Span(Range<usize>),
    /// A dotted path such as `boundary.2.on.1`, with lists counted from 1. An absent key blames its table.
    Key(String),
    Whole,
}

/// A mistake, before it is shown against the case's text.
pub(super) struct Fault {
    pub place: Place,
    pub message: String,
    pub help: Option<String>,
    pub(crate) broken_cells: Vec<BrokenCell>,
}

impl Fault {
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Self { place, message: message.into(), help: None, broken_cells: Vec::new() }
    }

    pub fn at(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Place::Key(key.into()), message)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()).filter(|help| !help.is_empty()), ..self }
    }
}

/// Fails with `message` at `key` unless the condition holds.
pub(super) fn require(holds: bool, key: &str, message: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::at(key, message)) }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        Self::new(error.span().map_or(Place::Whole, Place::Span), error.message())
    }
}
