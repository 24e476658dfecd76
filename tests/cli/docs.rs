//! The manual's examples and the shipped cases.

use std::fs;
use std::path::Path;

use fulmar::case::Case;
use serde_json::{Value, json};

use crate::samples::{AIRFOIL, assert_mentions};

const MANUAL: &str = include_str!("../../docs/case.md");

/// An example with no `[grid]` is an excerpt, and is added to a small case.
fn examples() -> Vec<Case> {
    let blocks = MANUAL.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let texts =
        blocks.map(|block| if block.contains("[grid]") { block.to_owned() } else { format!("{AIRFOIL}{block}") });
    texts.map(|text| Case::parse(&text, Path::new("example.toml"), &[]).unwrap()).collect()
}

fn keys(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(table) => {
            table.iter().flat_map(|(key, value)| [vec![key.as_str()], keys(value)].concat()).collect()
        }
        Value::Array(items) => items.iter().flat_map(keys).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_examples_parse_and_their_keys_are_explained() {
    let examples = examples();
    assert!(examples.len() >= 3);
    for example in examples {
        for table in json!(example.settings()).as_object().unwrap().values() {
            keys(table).into_iter().for_each(|key| assert_mentions(MANUAL, &[&format!("`{key}`")]));
        }
    }
}

#[test]
fn the_shipped_cases_load() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap();
    let paths = cases.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("toml".as_ref()));
    let cells: Vec<_> = paths.map(|path| Case::read(&path, &[]).unwrap().load().unwrap().grid.cell_count()).collect();
    assert!(cells.contains(&(448 * 128)));
}
