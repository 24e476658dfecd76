//! The manual's examples, the shipped files, and what is generated from the parser's types.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fulmar::case::Case;
use fulmar::internals::case::RecipeFile;
use serde_json::Value;

use crate::project::{Project, printed};
use crate::samples::AIRFOIL;

/// All of a page that follows this line is written from a schema.
const MARK: &str = "<!-- generated -->\n";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

/// An excerpt takes the tables that it lacks from a small case. Where only the user can know a type, it is a wall.
fn parse_example(example: &str, page: &Path) {
    let tables = example.replace("type = \"...\"", "type = \"wall\"").parse::<toml::Table>();
    let tables = tables.unwrap_or_else(|error| panic!("{}: {error}", page.display()));
    let mut case: toml::Table = format!("{AIRFOIL}[reference]\narea = 1\nlength = 1").parse().unwrap();
    case.extend(tables);
    if let (Err(as_case), Err(as_recipe)) =
        (Case::parse(&case.to_string(), page, &[]), RecipeFile::parse(example, page, &[]))
    {
        panic!("an example is not a case:\n{as_case}\nnor a recipe:\n{as_recipe}");
    }
}

#[test]
fn every_example_parses() {
    let mut count = 0;
    for page in [files("docs", "md"), files(".", "md")].concat() {
        for rest in fs::read_to_string(&page).unwrap().split("```toml\n").skip(1) {
            parse_example(rest.split("```").next().unwrap(), &page);
            count += 1;
        }
    }
    assert!(count >= 8);
}

#[test]
fn the_shipped_cases_load() {
    let load = |path: &PathBuf| {
        let case = Case::read(path, &[]).unwrap();
        let size = case.load().unwrap().size();
        let foreseen = case.size().unwrap_or(size);
        let is_close = foreseen.unknowns == size.unknowns && (size.cells / 2..=size.cells).contains(&foreseen.cells);
        assert!(is_close, "{}: {foreseen:?} for {size:?}", path.display());
        size.cells
    };
    assert!(files("cases", "toml").iter().map(load).collect::<Vec<_>>().contains(&(448 * 128)));
}

#[test]
fn the_shipped_recipes_parse() {
    let cells = |path: &PathBuf| RecipeFile::read(path, &[]).unwrap().recipe.cells().unwrap();
    assert!(files("meshes", "toml").iter().map(cells).collect::<Vec<_>>().contains(&vec![136, 96]));
}

#[test]
fn the_schemas_and_key_references_are_current() {
    for (schema, command, copy, page) in [
        (Case::schema(), "schema", "schemas/case.json", "docs/case.md"),
        (RecipeFile::schema(), "schema recipe", "schemas/recipe.json", "docs/recipe-keys.md"),
    ] {
        let written = fs::read_to_string(root().join(page)).unwrap();
        let manual = written.split_once(MARK).unwrap().0;
        let reference = format!("{manual}{MARK}\n{}\n", schema.markdown().trim_end());
        for (file, text) in [(copy, printed(&mut Project::new().command(command), 0)), (page, reference)] {
            if env::var_os("FULMAR_RENEW").is_some() {
                fs::write(root().join(file), &text).unwrap();
            }
            let is_current = fs::read_to_string(root().join(file)).unwrap() == text;
            assert!(is_current, "{file} is stale: run FULMAR_RENEW=1 cargo test --release --test cli docs::");
        }
    }
}

/// The keys anywhere in a schema that have no description.
fn unexplained(schema: &Value) -> Vec<&str> {
    let keys = schema["properties"].as_object().into_iter().flatten();
    let own = keys.filter(|(_, key)| !key["description"].is_string()).map(|(name, _)| name.as_str());
    let inner = schema.as_object().into_iter().flat_map(|table| table.values());
    own.chain(inner.chain(schema.as_array().into_iter().flatten()).flat_map(unexplained)).collect()
}

#[test]
fn every_key_is_explained() {
    for schema in [Case::schema(), RecipeFile::schema()] {
        assert_eq!(unexplained(&serde_json::from_str(&schema.json()).unwrap()), [""; 0]);
    }
}
