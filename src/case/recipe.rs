//! A recipe file, read as a case file is.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Map, json};

use super::document::{Document, read_text};
use super::fault::Fault;
use super::{CaseError, GridTable, Schema};
use crate::mesher::{BoundaryLayer, Mesh, MeshError, Recipe};

/// A recipe whose keys are valid, and the text against which its faults are shown.
#[derive(Clone, Debug)]
pub struct RecipeFile {
    document: Document,
    folder: PathBuf,
    pub recipe: Recipe,
}

impl RecipeFile {
    /// The keys and values of a recipe.
    pub fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Recipe>);
        &SCHEMA
    }

    /// Reads a recipe, and applies overrides of the form `table.key=value` in order.
    pub fn read(path: &Path, overrides: &[&str]) -> Result<Self, CaseError> {
        Self::parse(&read_text(path, "recipe")?, path, overrides)
    }

    /// The same for text in memory. `path` need not exist.
    pub fn parse(text: &str, path: &Path, overrides: &[&str]) -> Result<Self, CaseError> {
        let document = Document::new(&path.to_string_lossy(), text, overrides);
        let recipe = document.read(Self::schema()).map_err(|fault| document.report(fault))?;
        Ok(Self { document, folder: path.parent().unwrap_or(path).to_owned(), recipe })
    }

    /// Makes the recipe one for a transition model, with more cells round a section unless it gives their number.
    pub(super) fn suit_transition(&mut self) {
        let Recipe { transitional, airfoil, wing, .. } = &mut self.recipe;
        *transitional |= airfoil.is_some();
        if let Some(airfoil) = airfoil.as_mut().filter(|_| !self.document.gives("airfoil", "cells")) {
            airfoil.cells = BoundaryLayer::Transitional.default_cells().into();
        }
        if let Some(wing) = wing.as_mut().filter(|_| !self.document.gives("wing", "cells")) {
            wing.cells[0] *= 2;
        }
    }

    /// Generates the grid, as [`Recipe::build`] does.
    pub fn build(&self, unit_reynolds: Option<f64>) -> Result<Mesh, MeshError> {
        self.recipe.build(&self.folder, unit_reynolds)
    }

    /// Shows a refusal on the recipe's line.
    pub fn report(&self, error: &MeshError) -> CaseError {
        let key = if let MeshError::Recipe { key, .. } = error { key } else { "" };
        self.document.report(Fault::at(key, error.to_string()))
    }

    /// Notes the recipe in a resolved case. A case that has such a note already is held to it.
    pub(super) fn record(&self, grid: &mut GridTable) -> Result<(), Fault> {
        // By way of TOML, which leaves out the keys that are not given.
        let table = toml::Table::try_from(&self.recipe).expect("a recipe is a TOML table");
        let keys: Map<_, _> = table.into_iter().map(|(key, value)| (key, json!(value))).collect();
        if *grid.recipe_keys.get_or_insert_with(|| keys.clone()) != keys {
            let fault = Fault::at("grid.recipe", "the recipe has changed since this case was resolved");
            return Err(fault.help("remove `grid.recipe_keys` to use the recipe as it is now"));
        }
        Ok(())
    }
}
