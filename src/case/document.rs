//! A file's text and its `--set` overrides as one TOML tree, in which every key remembers where it was written.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

use super::fault::{Fault, Place};
use super::schema::Node;
use super::{CaseError, Schema};

/// The longest file, in bytes. A longer one is most likely a grid, given by mistake.
const MAX_BYTES: u64 = 8 << 20;

/// `kind` says what the file should be.
pub(super) fn read_text(path: &Path, kind: &str) -> Result<String, CaseError> {
    let read = || {
        let mut bytes = Vec::new();
        if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
            return Err(io::Error::other(format!("it is longer than the limit of {} MiB", MAX_BYTES >> 20)));
        }
        String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
    };
    read().map_err(|error| CaseError {
        text: format!("cannot read the {kind} {}: {error}", path.display()),
        broken_cells: Vec::new(),
    })
}

/// The file, then each override. Spans count bytes as if the pieces were joined by a line end.
#[derive(Clone, Debug)]
pub(super) struct Document {
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    origin: String,
    text: String,
    start: usize,
}

impl Document {
    pub fn new(origin: &str, text: &str, overrides: &[&str]) -> Self {
        let mut end = 0;
        let sources = [(origin, text)].into_iter().chain(overrides.iter().map(|&text| ("--set", text)));
        let pieces = sources.map(|(origin, text)| {
            let start = end;
            end += text.len() + 1;
            Piece { origin: origin.to_owned(), text: text.to_owned(), start }
        });
        Self { pieces: pieces.collect() }
    }

    /// The file's name.
    pub fn origin(&self) -> &str {
        &self.pieces[0].origin
    }

    /// The same with further overrides.
    pub fn with(&self, overrides: &[&str]) -> Self {
        let earlier = self.pieces[1..].iter().map(|piece| piece.text.as_str());
        Self::new(
            &self.pieces[0].origin,
            &self.pieces[0].text,
            &Vec::from_iter(earlier.chain(overrides.iter().copied())),
        )
    }

    /// `schema` is that of `T`.
    pub fn read<T: DeserializeOwned>(&self, schema: &Schema) -> Result<T, Fault> {
        let mut tree = self.tree()?;
        schema.conform(&mut tree)?;
        Ok(T::deserialize(toml::de::ValueDeserializer::from(tree))?)
    }

    /// Whether the file or an override has this key in this table.
    pub fn gives(&self, table: &str, key: &str) -> bool {
        self.tree().is_ok_and(|tree| tree.get_ref().get(table).is_some_and(|table| table.get_ref().get(key).is_some()))
    }

    /// Shows a fault against the line that it is on.
    pub fn report(&self, fault: Fault) -> CaseError {
        let span = match &fault.place {
            Place::Span(span) => Some(span.clone()),
            Place::Key(key) => self.tree().ok().and_then(|tree| span_of(&tree, key)),
            Place::Whole => None,
        };
        let Fault { message, help, broken_cells, .. } = fault;
        let text = match span.filter(|span| *span != (0..0)) {
            Some(span) => {
                let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start <= span.start) - 1];
                let mark = AnnotationKind::Primary.span(span.start - piece.start..span.end - piece.start);
                let group = Group::with_title(Level::ERROR.no_name().primary_title(&message))
                    .element(Snippet::source(&piece.text).path(&piece.origin).annotation(mark))
                    .elements(help.map(|help| Level::HELP.message(help)));
                Renderer::plain().render(&[group])
            }
            // With no frame round it, since the message may end in TOML to paste.
            None => {
                let help = help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
                format!("{}: {message}{help}", self.pieces[0].origin)
            }
        };
        CaseError { text, broken_cells }
    }

    fn tree(&self) -> Result<Node<'_>, Fault> {
        let table = DeTable::parse(&self.pieces[0].text)?;
        let mut tree = tidy(Spanned::new(0..0, DeValue::Table(table.into_inner())), "", 0)?;
        for piece in &self.pieces[1..] {
            piece.override_in(&mut tree)?;
        }
        Ok(tree)
    }
}

impl Piece {
    /// Applies `table.key=value`. A value that is not TOML is text, which spares the user the shell's quoting.
    fn override_in<'a>(&'a self, tree: &mut Node<'a>) -> Result<(), Fault> {
        let fault = |message: String| Fault::new(Place::Span(self.start..self.start + self.text.len()), message);
        let (path, value) = self.text.split_once('=').ok_or_else(|| fault("expected table.key=value".into()))?;
        let path_span = self.start..self.start + path.len();
        let steps: Vec<String> = path.split('.').map(|step| step.trim().to_lowercase()).collect();
        if steps.len() > 8 {
            return Err(fault("no key lies this deep".into()));
        }
        let mut node = tree;
        for step in &steps {
            node = match node.get_mut() {
                DeValue::Table(table) => table
                    .entry(Spanned::new(path_span.clone(), step.clone().into()))
                    .or_insert(Spanned::new(path_span.clone(), DeValue::Table(DeTable::new()))),
                DeValue::Array(items) => {
                    let count = items.len();
                    position(step).and_then(|index| items.get_mut(index)).ok_or_else(|| {
                        fault(format!("`{step}` does not pick an entry of this list: use a number from 1 to {count}"))
                    })?
                }
                _ => return Err(fault(format!("`{step}` is not inside a table"))),
            };
        }
        let offset = self.start + self.text.len() - value.trim_start().len();
        let value = value.trim();
        let parsed = DeValue::parse(value).unwrap_or(Spanned::new(0..value.len(), DeValue::String(value.into())));
        *node = tidy(parsed, &steps[steps.len() - 1], offset)?;
        Ok(())
    }
}

/// The index of a list's entry, from its number as the user counts.
fn position(step: &str) -> Option<usize> {
    step.parse::<usize>().ok()?.checked_sub(1)
}

/// The span of the value at a dotted path, or of the last table on the way to it.
fn span_of(tree: &Node, path: &str) -> Option<Range<usize>> {
    let nodes = path.split('.').scan(tree, |node, step| {
        *node = match position(step) {
            Some(index) => node.get_ref().get(index),
            None => node.get_ref().get(step),
        }?;
        Some(node.span())
    });
    nodes.last()
}

/// Moves spans on by `offset`, puts keys in lower case, and refuses the `nan` and `inf` that TOML allows.
fn tidy<'a>(node: Node<'a>, key: &str, offset: usize) -> Result<Node<'a>, Fault> {
    let shift = |span: Range<usize>| span.start + offset..span.end + offset;
    let span = shift(node.span());
    let value = match node.into_inner() {
        DeValue::Float(number) if !number.as_str().parse().is_ok_and(f64::is_finite) => {
            return Err(Fault::new(Place::Span(span), format!("`{key}` must be a finite number")));
        }
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|item| tidy(item, key, offset)).collect::<Result<DeArray, _>>()?)
        }
        DeValue::Table(entries) => {
            let mut table = DeTable::new();
            for (key, value) in entries {
                let (key_span, key) = (shift(key.span()), key.get_ref().to_lowercase());
                let value = tidy(value, &key, offset)?;
                let value = match table.remove_entry(key.as_str()) {
                    None => value,
                    Some((other_key, other)) => joined([(other_key.span(), other), (key_span.clone(), value)])
                        .ok_or_else(|| {
                            let message = format!("`{key}` is given twice, in different letter case");
                            Fault::new(Place::Span(key_span.clone()), message)
                        })?,
                };
                table.insert(Spanned::new(key_span, key.into()), value);
            }
            DeValue::Table(table)
        }
        other => other,
    };
    Ok(Spanned::new(span, value))
}

/// The tables under `[[name]]` and `[[Name]]` as one list, in the file's order. Each list comes with its key's span.
fn joined(lists: [(Range<usize>, Node); 2]) -> Option<Node> {
    let (span, mut tables) = (lists[1].1.span(), Vec::new());
    for (key, list) in lists {
        let is_header = list.span().start < key.start;
        let (DeValue::Array(items), true) = (list.into_inner(), is_header) else { return None };
        tables.extend(items);
    }
    tables.sort_by_key(|table| table.span().start);
    Some(Spanned::new(span, DeValue::Array(tables.into_iter().collect())))
}
