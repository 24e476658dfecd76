//! Holds a file to its schema, and says where it departs from it.

use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::shape::{Shape, either, in_range};
use crate::case::fault::{Fault, Place};

pub(super) fn file(root: &Shape, tree: &mut Node) -> Result<(), Fault> {
    Spot { root, shape: root.clone(), key: "", meaning: "" }.check(tree)
}

/// A place in the file.
struct Spot<'a> {
    root: &'a Shape<'a>,
    shape: Shape<'a>,
    /// The key that it is under, and what that means.
    key: &'a str,
    meaning: &'a str,
}

impl Spot<'_> {
    fn check(&self, node: &mut Node) -> Result<(), Fault> {
        let span = node.span();
        if self.shape.forms().next().is_some() && !self.shape.forms().any(|form| fits(form, node.get_ref())) {
            return Err(self.misfit(span, node.get_ref()));
        }
        match node.get_mut() {
            DeValue::Table(table) if !self.shape.keys().is_empty() => self.check_table(span, table),
            DeValue::Array(items) => {
                let spot = Self { shape: self.shape.items(), ..*self };
                items.iter_mut().try_for_each(|item| spot.check(item))
            }
            DeValue::String(text) => {
                let words: Vec<_> = self.shape.words().into_iter().map(|(word, _)| word).collect();
                match words.iter().find(|word| word.eq_ignore_ascii_case(text.trim())) {
                    Some(word) => *text = word.to_string().into(),
                    None if words.is_empty() => {}
                    None => return Err(unknown(span, "value", text, &words, None)),
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn misfit(&self, span: Range<usize>, value: &DeValue) -> Fault {
        let fault = Fault::new(Place::Span(span), format!("expected {} for `{}`", self.shape.in_words(), self.key));
        if value.is_table() && !self.shape.items().keys().is_empty() {
            fault.help(format!("a list of tables is written [[{0}]], or {0} = [{{ ... }}]", self.key))
        } else {
            fault.help(self.meaning)
        }
    }

    fn check_table(&self, span: Range<usize>, table: &mut DeTable) -> Result<(), Fault> {
        let keys = self.shape.keys();
        let mut entries: Vec<_> = table.iter_mut().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        for (written, value) in entries {
            let Some(key) = keys.iter().find(|key| **key == written.get_ref()) else {
                let home = self.home_of(written.get_ref());
                return Err(unknown(written.span(), "key", written.get_ref(), &keys, home));
            };
            let shape = self.shape.key(key);
            Spot { root: self.root, meaning: shape.description(), shape, key }.check(value)?;
        }
        if let Some(key) = self.shape.required().into_iter().find(|key| !table.contains_key(*key)) {
            let fault = Fault::new(Place::Span(span), format!("missing key `{key}`"));
            return Err(fault.help(self.shape.key(key).description()));
        }
        self.check_one_of(span, table)?;
        self.check_company(table)
    }

    /// The table of the file that has a key which was written elsewhere.
    fn home_of(&self, key: &str) -> Option<&str> {
        self.root.keys().into_iter().find(|table| *table != self.key && self.root.key(table).keys().contains(&key))
    }

    fn check_one_of(&self, span: Range<usize>, table: &DeTable) -> Result<(), Fault> {
        let keys = self.shape.names("x-one-of");
        let choices = either(&keys.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>());
        let given: Vec<_> = keys.iter().filter_map(|key| table.get(*key)).map(Node::span).collect();
        match given.iter().max_by_key(|span| span.start) {
            None if !keys.is_empty() => Err(Fault::new(Place::Span(span), format!("[{}] needs {choices}", self.key))),
            Some(last) if given.len() > 1 => {
                Err(Fault::new(Place::Span(last.clone()), format!("[{}] takes only one of {choices}", self.key)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a key that would have no effect beside the others.
    fn check_company(&self, table: &DeTable) -> Result<(), Fault> {
        let is_there = |name: &&str| match self.shape.key_with_word(name) {
            Some(key) => table.get(key).is_some_and(|value| value.get_ref().as_str() == Some(name)),
            None => table.contains_key(*name),
        };
        for (key, value) in table {
            let company = self.shape.key(key.get_ref()).names("x-with");
            if !company.is_empty() && !company.iter().any(is_there) {
                let message = format!("`{key}` applies only with {}", self.shape.company(key.get_ref()));
                return Err(Fault::new(Place::Span(value.span()), message));
            }
        }
        Ok(())
    }
}

/// Whether a value has the type of one alternative, and its range or length.
fn fits(form: &Value, value: &DeValue) -> bool {
    match (form["type"].as_str().unwrap_or_default(), value) {
        ("number" | "integer", DeValue::Integer(number)) => {
            i64::from_str_radix(number.as_str(), number.radix()).is_ok_and(|number| in_range(form, number as f64))
        }
        ("number", DeValue::Float(number)) => number.as_str().parse().is_ok_and(|number| in_range(form, number)),
        ("array", DeValue::Array(items)) => {
            let bound = |keyword: &str, otherwise| form[keyword].as_u64().unwrap_or(otherwise);
            (bound("minItems", 0)..=bound("maxItems", u64::MAX)).contains(&(items.len() as u64))
        }
        ("boolean", DeValue::Boolean(_)) | ("string", DeValue::String(_)) | ("object", DeValue::Table(_)) => true,
        _ => false,
    }
}

fn unknown(span: Range<usize>, what: &str, word: &str, valid: &[&str], home: Option<&str>) -> Fault {
    let (place, choices) = (Place::Span(span), format!("the {what}s here are {}", valid.join(", ")));
    let help = match (home, crate::model::nearest(word, valid)) {
        (Some(table), _) => format!("`{word}` belongs in [{table}]\n{choices}"),
        (None, Some(nearest)) => format!("did you mean `{nearest}`?\n{choices}"),
        (None, None) => choices,
    };
    Fault::new(place, format!("unknown {what} `{word}`")).help(help)
}

/// A value, and where it was written.
pub type Node<'a> = Spanned<DeValue<'a>>;
