//! `fulmar new`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, Failure, file_name, print};

const AIRFOIL: &str = include_str!("starters/airfoil.toml");
const WING: &str = include_str!("starters/wing.toml");
const RECIPE: &str = include_str!("starters/planform.toml");

#[derive(Args)]
pub struct NewArguments {
    /// The case file to write
    #[arg(value_name = "CASE.toml", default_value = "case.toml")]
    file: PathBuf,
    /// A wing, with the recipe for its grid beside it, instead of an airfoil
    #[arg(long)]
    wing: bool,
}

pub fn new(NewArguments { file, wing }: &NewArguments) -> Result<Exit, Failure> {
    let is_toml = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    let case = if is_toml { file.clone() } else { file.with_added_extension("toml") };
    let recipe = case.with_extension("planform.toml");
    let text = if *wing {
        WING.replace("\"planform.toml\"", &toml::Value::from(file_name(&recipe)).to_string())
    } else {
        AIRFOIL.into()
    };
    let files: Vec<_> = [(&case, text.as_str())].into_iter().chain(wing.then_some((&recipe, RECIPE))).collect();
    let refusal = |path: &Path, error: std::io::Error| {
        Failure(Exit::BadInput, format!("cannot write {}: {error}", path.display()))
    };
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(refusal(path, ErrorKind::AlreadyExists.into()));
    }
    for (path, text) in &files {
        let written = fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()));
        written.map_err(|error| refusal(path, error))?;
    }
    let names: Vec<_> = files.iter().map(|(path, _)| path.display().to_string()).collect();
    print(&format!("Wrote {}. To solve it:\n  fulmar run {}\n", names.join(" and "), names[0]))
}
