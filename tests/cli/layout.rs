//! Imports run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Module = Vec<String>;

/// Each file's module, and its code without comments or unit tests.
fn modules(folder: &Path, parent: &[String]) -> Vec<(Module, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = if name == "mod" || name == "lib" {
            parent.to_vec()
        } else {
            [parent, std::slice::from_ref(&name)].concat()
        };
        if path.is_dir() && name != "tests" {
            found.extend(modules(&path, &module));
        } else if path.extension().is_some_and(|ending| ending == "rs") && name != "tests" {
            let text = fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            found.push((module, code.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join(" ")));
        }
    }
    found
}

/// The paths in a module's code that begin with `crate` or `super`, from the crate's root.
fn paths(module: &[String], code: &str) -> Vec<Module> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut found = Vec::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        let end = start + code[start..].find(|letter| !is_word(letter) && letter != ':').unwrap();
        let list = code[end..].strip_prefix('{').map_or("", |rest| rest.split_once('}').unwrap().0);
        for last in list.split(',').filter(|_| !code[..start].ends_with("::")) {
            let mut path = module.to_vec();
            for name in format!("{}{}", &code[start..end], last.trim()).split("::") {
                match name {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    _ => path.push(name.into()),
                }
            }
            found.push(path);
        }
    }
    found
}

/// The child from which a module's code takes a name that it passes on; or else the name itself.
fn source_of<'a>(name: &'a str, code: &'a str) -> &'a str {
    let uses = code.split(';').filter_map(|statement| statement.split_once("use ")?.1.split_once("::"));
    let has_name = |names: &str| names.split([':', '{', '}', ',', ' ']).any(|own| own == name);
    uses.filter(|(_, names)| has_name(names)).map(|(child, _)| child).next().unwrap_or(name)
}

/// A module imports a sibling if anything within it names anything within that.
#[test]
fn no_modules_import_each_other_in_a_circle() {
    for root in ["src", "kernels/src"] {
        let modules = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root), &[]);
        let mut imports = BTreeMap::<Module, BTreeSet<Module>>::new();
        for (module, code) in &modules {
            for path in paths(module, code) {
                let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
                let Some((from, name)) = module.get(..=shared).zip(path.get(shared)) else { continue };
                let parent = modules.iter().find(|(own, _)| own[..] == path[..shared]).map_or("", |(_, code)| code);
                let to = [&path[..shared], &[source_of(name, parent).to_owned()]].concat();
                imports.entry(from.into()).or_default().extend((to != from).then_some(to));
            }
        }
        assert!(imports.len() > 50);
        // What imports none of the rest, or is imported by none, is in no circle.
        for _ in 0..imports.len() {
            let rest = imports.clone();
            imports.retain(|module, own| {
                own.retain(|other| rest.contains_key(other));
                !own.is_empty() && rest.values().any(|others| others.contains(module))
            });
        }
        assert!(imports.is_empty(), "in {root}: {imports:?}");
    }
}
