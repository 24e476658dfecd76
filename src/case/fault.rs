//! What is wrong with a case, in words that a user can act on.

use std::ops::Range;

/// A case that cannot be run. Its text shows the line at fault.
#[derive(Clone, thiserror::Error)]
#[error("{0}")]
pub struct CaseError(pub(super) String);

impl std::fmt::Debug for CaseError {
    /// Keeps the excerpt readable under `unwrap`.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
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
}

impl Fault {
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Self { place, message: message.into(), help: None }
    }

    pub fn at(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Place::Key(key.into()), message)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Fails with `message` at `key` unless the condition holds.
pub(super) fn require(holds: bool, key: &str, message: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::at(key, message)) }
}

/// Fails unless the value, if there is one, is above zero.
pub(super) fn require_positive(key: &str, value: Option<f64>) -> Result<(), Fault> {
    require(value.is_none_or(|value| value > 0.0), key, &format!("`{key}` must be greater than 0"))
}

/// Names of features that this version lacks, so that they are not mistaken for typing errors.
const UNSUPPORTED: &[&str] =
    &["target_cl", "time", "numerics", "periodic", "sa-neg-qcr2000", "sa-neg-rc", "sst-2003m", "sstm", "sst-vm"];

/// serde's names for types, and a user's.
const PLAIN_WORDS: &[(&str, &str)] = &[
    ("missing field", "missing key"),
    ("invalid type: ", "found "),
    ("invalid value: ", "found "),
    ("expected f64", "expected a number"),
    ("expected usize", "expected a whole number that is not negative"),
    ("expected a sequence", "expected a list: [a, b] for values, or [[double brackets]] for tables"),
    ("found sequence", "found a list"),
    ("found map", "found a table"),
    ("wanted string or table", "expected a word in quotes"),
];

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let place = error.span().map_or(Place::Whole, Place::Span);
        for (prefix, what) in [("unknown field `", "key"), ("unknown variant `", "value")] {
            let parts = error.message().strip_prefix(prefix).and_then(|rest| rest.rsplit_once("`, expected "));
            if let Some((word, expected)) = parts {
                let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
                return unknown(place, what, word, &valid);
            }
        }
        Self::new(place, PLAIN_WORDS.iter().fold(error.message().to_owned(), |text, (from, to)| text.replace(from, to)))
    }
}

fn unknown(place: Place, what: &str, word: &str, valid: &[&str]) -> Fault {
    let choices = format!("the {what}s here are {}", valid.join(", "));
    if UNSUPPORTED.contains(&word) {
        return Fault::new(place, format!("`{word}` is not supported by this version of Fulmar")).help(choices);
    }
    let help = match nearest(word, valid) {
        Some(nearest) => format!("did you mean `{nearest}`?\n{choices}"),
        None => choices,
    };
    Fault::new(place, format!("unknown {what} `{word}`")).help(help)
}

fn nearest<'a>(word: &str, valid: &[&'a str]) -> Option<&'a str> {
    let scored = valid.iter().rev().map(|&candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(score, _)| score > 0.7).map(|(_, candidate)| candidate)
}
