//! `fulmar mesh`: writes a recipe's grid, and prints the tables with which a case uses the files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;

use super::{Exit, Failure};
use crate::case::RecipeFile;
use crate::mesher::{Export, ExportError, Mesh};
use crate::model::Condition;

#[derive(Args)]
pub struct MeshArguments {
    /// The recipe
    #[arg(value_name = "RECIPE.toml")]
    recipe: PathBuf,
    /// The Plot3D file: binary, or text if it ends in .fmt, .p2dfmt, .p3dfmt or .txt; add .gz to compress it
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Override a key of the recipe; may be repeated
    #[arg(long, value_name = "table.key=value")]
    set: Vec<String>,
    /// Replace the grid and its map if they exist
    #[arg(long)]
    overwrite: bool,
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        Self(if matches!(error, ExportError::Write { .. }) { Exit::Failed } else { Exit::BadInput }, error.to_string())
    }
}

/// Gives the text to print.
pub fn write(arguments: &MeshArguments, interrupt: &AtomicBool) -> Result<String, Failure> {
    let overrides: Vec<&str> = arguments.set.iter().map(String::as_str).collect();
    let bad_input = |error: crate::case::CaseError| Failure(Exit::BadInput, error.to_string());
    let recipe = RecipeFile::read(&arguments.recipe, &overrides).map_err(bad_input)?;
    let export = Export::new(&arguments.out, arguments.overwrite)?;

    // Until there are files to clear away, a signal may end the program at once.
    let generating = super::end_on_signals()?;
    let mesh = recipe.build(None).map_err(|error| bad_input(recipe.report(&error)))?;
    generating.store(false, Ordering::SeqCst);
    export.write(&mesh, interrupt)?;
    Ok(tables(&mesh, &export))
}

/// The whole text is TOML.
fn tables(mesh: &Mesh, export: &Export) -> String {
    let quoted = |path: &Path| toml::Value::from(path.to_string_lossy().as_ref());
    let cells: usize = mesh.blocks.iter().map(|block| block.cells().iter().product::<usize>()).sum();
    let (blocks, reference) = (mesh.blocks.len(), &mesh.reference);
    let mut text = format!("# Wrote {cells} cells in {blocks} block(s). For a case in the working folder:\n\n");
    text += &format!("[grid]\nfile = {}\nmap = {}\n", quoted(&export.grid), quoted(&export.map));
    if let Some(up) = mesh.up {
        text += &format!("up = \"{}\"\n", ["x", "y", "z"][up]);
    }
    text += &format!("\n[reference]\narea = {:?}\nlength = {:?}\n", reference.area, reference.length);
    text += &format!("moment_center = {:?}\n", reference.moment_center);
    text.extend(mesh.boundaries.iter().filter_map(|entry| boundary_table(entry.condition)));
    text
}

/// That of a condition whose values a map cannot hold.
fn boundary_table(condition: Condition) -> Option<String> {
    let (name, keys) = match condition {
        Condition::Inflow { .. } => ("inflow", String::new()),
        Condition::Outflow { pressure_ratio } => ("outflow", format!("pressure_ratio = {pressure_ratio:?}\n")),
        _ => return None,
    };
    let word = Export::word(condition);
    Some(format!("\n[[boundary]]\nname = \"{name}\"\ntype = \"{name}\"\n{keys}on = [\"{word}\"]\n"))
}
