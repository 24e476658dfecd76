//! What a schema allows in one place of a file.

use serde_json::Value;

/// A schema with its alternatives laid side by side, the outermost first.
#[derive(Clone)]
pub(super) struct Shape<'s>(Vec<&'s Value>);

impl<'s> Shape<'s> {
    pub fn of(schema: &'s Value) -> Self {
        let inner = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|key| list(&schema[key]));
        Self([schema].into_iter().chain(inner.flat_map(|inner| Self::of(inner).0)).collect())
    }

    /// The first value that the schema has for a keyword.
    pub fn get(&self, keyword: &str) -> Option<&'s Value> {
        self.0.iter().find_map(|schema| schema.get(keyword))
    }

    /// The words in a keyword's list.
    pub fn names(&self, keyword: &str) -> Vec<&'s str> {
        self.get(keyword).into_iter().flat_map(list).filter_map(Value::as_str).collect()
    }

    /// Without its last full stop.
    pub fn description(&self) -> &'s str {
        self.0.first().map_or("", |schema| description(schema))
    }

    /// The alternatives that have a type.
    pub fn forms(&self) -> impl Iterator<Item = &'s Value> {
        self.0.iter().copied().filter(|schema| schema["type"].is_string())
    }

    /// The fixed words, each with its description. There are none if any text will do.
    pub fn words(&self) -> Vec<(&'s str, &'s str)> {
        let mut words = Vec::new();
        for form in self.forms().filter(|form| form["type"] == "string") {
            match (form["const"].as_str(), list(&form["enum"])) {
                (Some(word), _) => words.push((word, description(form))),
                (None, []) => return Vec::new(),
                (None, listed) => words.extend(listed.iter().filter_map(|word| Some((word.as_str()?, "")))),
            }
        }
        words
    }

    /// The keys of a table, over all the alternatives.
    pub fn keys(&self) -> Vec<&'s str> {
        let mut keys = Vec::new();
        for key in self.0.iter().filter_map(|schema| schema["properties"].as_object()).flat_map(|keys| keys.keys()) {
            if !keys.contains(&key.as_str()) {
                keys.push(key.as_str());
            }
        }
        keys
    }

    /// The keys that every alternative requires.
    pub fn required(&self) -> Vec<&'s str> {
        let tables = || self.forms().filter(|form| form["type"] == "object");
        let is_required = |key: &&str| tables().all(|table| list(&table["required"]).iter().any(|name| name == key));
        self.keys().into_iter().filter(is_required).collect()
    }

    pub fn key(&self, key: &str) -> Self {
        self.within(|schema| schema["properties"].get(key))
    }

    pub fn items(&self) -> Self {
        self.within(|schema| schema.get("items").filter(|items| items.is_object()))
    }

    /// The key of a table that can have this word as its value.
    pub fn key_with_word(&self, word: &str) -> Option<&'s str> {
        self.keys().into_iter().find(|key| self.key(key).words().iter().any(|(own, _)| *own == word))
    }

    /// What a key of a table must stand beside, in words, or nothing.
    pub fn company(&self, key: &str) -> String {
        let show = |name: &str| match self.key_with_word(name) {
            Some(key) => format!("`{key} = \"{name}\"`"),
            None => format!("`{name}`"),
        };
        either(&self.key(key).names("x-with").into_iter().map(show).collect::<Vec<_>>())
    }

    /// Such as `a number from 0 to 1`, or nothing if any value will do.
    pub fn in_words(&self) -> String {
        let words: Vec<_> = self.words().iter().map(|(word, _)| format!("`\"{word}\"`")).collect();
        let others = self.forms().filter(|form| words.is_empty() || form["type"] != "string");
        let mut kinds: Vec<_> = others.map(|form| kind(form, false)).collect();
        kinds.dedup();
        either(&[words, kinds].concat())
    }

    fn within(&self, inner: impl Fn(&'s Value) -> Option<&'s Value>) -> Self {
        Self(self.0.iter().filter_map(|schema| inner(schema)).flat_map(|schema| Self::of(schema).0).collect())
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default().trim_end_matches('.')
}

/// `a, b or c`.
pub(super) fn either(choices: &[String]) -> String {
    match choices {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}

fn kind(form: &Value, plural: bool) -> String {
    let noun = |noun: &str| if plural { format!("{noun}s") } else { format!("a {noun}") };
    match form["type"].as_str().unwrap_or_default() {
        "number" => noun("number") + &range(form),
        "integer" => noun("whole number") + &range(form),
        "boolean" => "`true` or `false`".into(),
        "string" => if plural { "strings" } else { "text" }.into(),
        "object" => noun("table"),
        _ => {
            let count = match (form["minItems"].as_u64(), form["maxItems"].as_u64()) {
                (Some(least), Some(most)) if least < most => format!("{least} to {most} "),
                (Some(least), None) => format!("{least} or more "),
                (None, Some(most)) => format!("at most {most} "),
                (_, most) => most.map(|most| format!("{most} ")).unwrap_or_default(),
            };
            let items: Vec<_> = Shape::of(form).items().forms().map(|item| kind(item, true)).collect();
            format!("{} of {count}{}", noun("list"), if items.is_empty() { "values".into() } else { either(&items) })
        }
    }
}

/// A keyword that bounds a number, its words, and its test of a value against the bound.
type Bound = (&'static str, &'static str, fn(&f64, &f64) -> bool);

const BOUNDS: [Bound; 4] = [
    ("minimum", "at least", f64::ge),
    ("exclusiveMinimum", "above", f64::gt),
    ("maximum", "at most", f64::le),
    ("exclusiveMaximum", "below", f64::lt),
];

/// Whether a number lies in the range of one alternative.
pub(super) fn in_range(form: &Value, number: f64) -> bool {
    BOUNDS.iter().all(|(keyword, _, holds)| form[keyword].as_f64().is_none_or(|bound| holds(&number, &bound)))
}

fn range(form: &Value) -> String {
    let show = |bound: f64| match bound.abs() {
        0.0 | 1e-3..1e5 => bound.to_string(),
        _ => format!("{bound:e}"),
    };
    let bound = |keyword: &str| form[keyword].as_f64().map(show);
    if let (Some(least), Some(most)) = (bound("minimum"), bound("maximum")) {
        return format!(" from {least} to {most}");
    }
    let bounds = BOUNDS.iter().filter_map(|(keyword, words, _)| Some(format!(" {words} {}", bound(keyword)?)));
    let bounds = bounds.collect::<Vec<_>>().join(" and");
    if bounds.starts_with(" at") { format!(" of{bounds}") } else { bounds }
}
