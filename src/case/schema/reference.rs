//! The key reference, in Markdown.

use super::shape::Shape;

pub(super) fn write(root: &Shape) -> String {
    let mut text = String::new();
    write_table(&mut text, root, "", "");
    text
}

/// Writes a table's keys, and then the tables inside it.
fn write_table(text: &mut String, table: &Shape, path: &str, heading: &str) {
    *text += heading;
    let keys: Vec<_> = table.keys().into_iter().map(|key| (key, table.key(key))).collect();
    // The tables at the top of a file have their headings, and need no row.
    let listed = keys.iter().filter(|(_, shape)| !path.is_empty() || inner_table(shape).is_none());
    let rows: String = listed.map(|(key, shape)| row(table, key, shape)).collect();
    if !rows.is_empty() {
        *text += &format!("| key | value | default | meaning |\n|---|---|---|---|\n{rows}\n");
    }
    for (key, shape) in keys.iter().filter(|(_, shape)| explains_words(shape)) {
        let rows = shape.words().into_iter().map(|(word, meaning)| format!("| `\"{word}\"` | {} |\n", cell(meaning)));
        *text += &format!("| `{key}` | meaning |\n|---|---|\n{}\n", rows.collect::<String>());
    }
    for (key, shape) in &keys {
        let Some((inner, [open, close])) = inner_table(shape) else { continue };
        let path = format!("{path}{key}");
        let about = if path == *key { shape.description() } else { "" };
        let about = if about.is_empty() { String::new() } else { format!("{about}.\n\n") };
        write_table(text, &inner, &format!("{path}."), &format!("### `{open}{path}{close}`\n\n{about}"));
    }
}

/// The table that a key holds, or holds a list of, and the brackets of its header.
fn inner_table<'s>(shape: &Shape<'s>) -> Option<(Shape<'s>, [&'static str; 2])> {
    [(shape.clone(), ["[", "]"]), (shape.items(), ["[[", "]]"])].into_iter().find(|(table, _)| !table.keys().is_empty())
}

fn explains_words(shape: &Shape) -> bool {
    shape.words().iter().any(|(_, meaning)| !meaning.is_empty())
}

fn row(table: &Shape, key: &str, shape: &Shape) -> String {
    let value = if explains_words(shape) { "a word from below".into() } else { shape.in_words() };
    let default = match shape.get("default").and_then(|value| toml::Value::try_from(value).ok()) {
        Some(toml::Value::Float(number)) => format!("`{}`", format!("{number:.5e}").parse().unwrap_or(number)),
        Some(value) => format!("`{value}`"),
        None if table.required().contains(&key) => "required".into(),
        None => String::new(),
    };
    let company = table.company(key);
    let company = if company.is_empty() { company } else { format!(". Only with {company}") };
    format!("| `{key}` | {value} | {default} | {}{company} |\n", cell(shape.description()))
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
