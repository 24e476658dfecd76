//! The JSON Schema of a TOML format, from the types that it is read into.
//!
//! The schema is the one statement of the format: files are checked against it, and the key reference is written from
//! it. So a new key is one field, with a doc comment that a user can read, and any of these attributes:
//!
//! | `#[schemars(...)]` | meaning |
//! |---|---|
//! | `range(min = 1, max = 9)`, `extend("exclusiveMinimum" = 0)` | its range; in `inner(...)`, that of a list's items |
//! | `length(min = 1)` | the length of a list |
//! | `extend("x-with" = ["file", "wall"])` | it applies only beside one of these keys, or a key with this word |
//! | `extend("x-one-of" = ["airfoil", "file"])` | on a table: it takes exactly one of these keys |

mod conform;
mod reference;
mod shape;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::fault::Fault;
pub(super) use conform::Node;
use shape::Shape;

/// The keys and values of one kind of file.
#[derive(Debug)]
pub struct Schema(Value);

impl Schema {
    pub(super) fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let generator = settings.with_transform(RecursiveTransform(for_toml)).into_generator();
        Self(generator.into_root_schema_for::<T>().to_value())
    }

    /// In draft 7, which editors' TOML plug-ins read.
    pub fn json(&self) -> String {
        format!("{:#}\n", self.0)
    }

    /// The key reference.
    pub fn markdown(&self) -> String {
        reference::write(&Shape::of(&self.0))
    }

    /// Checks a file's keys and values, and gives its fixed words their proper letter case.
    pub(super) fn conform(&self, tree: &mut Node) -> Result<(), Fault> {
        conform::file(&Shape::of(&self.0), tree)
    }
}

/// TOML has no null, a doc comment's line ends mean nothing, and a table's defaults are those of its keys.
fn for_toml(schema: &mut schemars::Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(mut choices)) = schema.remove("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        match &mut choices[..] {
            [Value::Object(only)] => {
                only.append(schema);
                std::mem::swap(only, schema);
            }
            _ => drop(schema.insert("anyOf".into(), choices.into())),
        }
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            schema["type"] = only.clone();
        }
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    schema.retain(|key, value| key != "format" && !(key == "default" && (value.is_null() || value.is_object())));
}
