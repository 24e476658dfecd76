//! Where a case's grid comes from: a recipe, a file or an airfoil.

use super::Case;
use super::defaults::unit_reynolds;
use crate::case::document::read_text;
use crate::case::fault::{Fault, Place};
use crate::case::{CaseError, GridTable, RecipeFile, Settings, air};
use crate::grid::{self, Grid, GridError};
use crate::mesher::section::Section;
use crate::mesher::{self, AirfoilSpec, BoundaryLayer, Mesh, MeshError, Topology};
use crate::model::Reference;

impl Case {
    pub(super) fn boundary_layer(&self) -> BoundaryLayer {
        BoundaryLayer::of(self.settings.flow.model.properties().predicts_transition)
    }

    /// The recipe that the case names, at the case's resolution.
    pub(super) fn recipe(&self) -> Result<Option<RecipeFile>, CaseError> {
        let Some(path) = &self.settings.grid.recipe else { return Ok(None) };
        let path = self.folder.join(path);
        let text = read_text(&path, "recipe");
        let text = text.map_err(|error| self.document.report(Fault::at("grid.recipe", error.to_string())))?;
        let mut file = RecipeFile::parse(&text, &path, &[])?;
        if self.boundary_layer() == BoundaryLayer::Transitional {
            file.suit_transition();
        }
        if let Some(cells) = &self.settings.grid.cells {
            file.recipe.set_cells(cells).map_err(|error| self.blame(&file, error))?;
        }
        Ok(Some(file))
    }

    /// Generates a recipe's grid for the case's flow, and records the recipe in `settings`.
    pub(super) fn follow(&self, file: &RecipeFile, settings: &mut Settings) -> Result<Mesh, CaseError> {
        let (in_case, in_either) = (|fault| self.document.report(fault), |error| self.blame(file, error));
        file.record(&mut settings.grid).map_err(in_case)?;
        settings.grid.cells = Some(file.recipe.cells().map_err(in_either)?);
        settings.reference.length.get_or_insert(file.recipe.reference().map_err(in_either)?.length);
        air::descend(settings);
        let mut mesh = file.build(Some(unit_reynolds(settings).map_err(in_case)?)).map_err(in_either)?;
        mesh.set_free_stream(settings.flow.mach, settings.gas.gamma);
        Ok(mesh)
    }

    /// Shows a generator's refusal in the case if the value came from there, and otherwise in the recipe.
    pub(super) fn blame(&self, file: &RecipeFile, error: MeshError) -> CaseError {
        let is_the_cases = match &error {
            MeshError::Recipe { key, .. } => key.ends_with("cells") && self.settings.grid.cells.is_some(),
            MeshError::Cells(_) => self.settings.grid.cells.is_some(),
            other => matches!(other, MeshError::Reynolds(_)),
        };
        if is_the_cases { self.document.report(mesh_fault(error)) } else { file.report(&error) }
    }

    pub(super) fn assemble(&self, mesh: Mesh) -> Result<(Grid, Reference), Fault> {
        let grid = grid::assemble(mesh.blocks, mesh.up, &mesh.boundaries, &self.entries).map_err(grid_fault)?;
        Ok((grid, mesh.reference))
    }

    pub(super) fn read_grid(&self, file: &str) -> Result<Grid, Fault> {
        let table = &self.settings.grid;
        let source = grid::Source {
            file: self.folder.join(file),
            map: table.map.as_ref().map(|map| self.folder.join(map)),
            up: table.up.map(|up| up as usize),
        };
        let grid = grid::load(&source, &self.entries).map_err(|error| match &error {
            GridError::File { path, .. } if *path == source.file => Fault::at("grid.file", error.to_string()),
            GridError::File { .. } => Fault::at("grid.map", error.to_string()),
            GridError::Axes(_) => Fault::at("grid.up", error.to_string()),
            _ => grid_fault(error),
        })?;
        (0..table.coarsen.unwrap_or(0)).try_fold(grid, |grid, done| {
            let refusal =
                |error| format!("the grid can be halved only {done} time(s); counted on what is then left, {error}");
            grid.halved().map_err(|error| Fault::at("grid.coarsen", refusal(error)))
        })
    }

    /// That of `grid.airfoil`, with its flap.
    pub(crate) fn section(&self) -> Result<Option<Section>, CaseError> {
        self.load_section(&mut self.settings.grid.clone()).map_err(|fault| self.document.report(fault))
    }

    /// Records in `table` the flap's defaults.
    fn load_section(&self, table: &mut GridTable) -> Result<Option<Section>, Fault> {
        let Some(spec) = &table.airfoil else { return Ok(None) };
        let section = Section::load(spec, &self.folder).map_err(mesh_fault)?;
        let Some(flap) = &mut table.flap else { return Ok(Some(section)) };
        section.with_flap(flap).map(Some).map_err(|reason| Fault::at("grid.flap", reason))
    }

    /// Records in `settings` the sizes that were left to the generator.
    pub(super) fn generate_grid(&self, settings: &mut Settings) -> Result<Mesh, Fault> {
        let cells = settings.grid.cells.get_or_insert(self.boundary_layer().default_cells().into())[..].try_into();
        let cells = cells.map_err(|_| Fault::at("grid.cells", "expected a list of 2 whole numbers for an airfoil"))?;
        let section =
            self.load_section(&mut settings.grid)?.expect("a checked case has an airfoil, a recipe or a file");
        let spec = AirfoilSpec {
            topology: *settings.grid.topology.get_or_insert_with(|| Topology::suiting(&section)),
            cells,
            farfield: *settings.grid.farfield.get_or_insert(mesher::DEFAULT_FARFIELD),
            unit_reynolds: unit_reynolds(settings)?,
        };
        mesher::airfoil_for(&section, &spec, self.boundary_layer()).map_err(mesh_fault)
    }
}

pub(super) fn grid_fault(error: GridError) -> Fault {
    let message = error.to_string();
    match error {
        GridError::Cells { cells, .. } => Fault { broken_cells: cells, ..Fault::new(Place::Whole, message) },
        GridError::Selection { entry, selector, .. } => {
            Fault::at(format!("boundary.{}.on.{}", entry + 1, selector + 1), message)
        }
        _ => Fault::new(Place::Whole, message),
    }
}

fn mesh_fault(error: MeshError) -> Fault {
    let key = match error {
        MeshError::Cells(_) | MeshError::Recipe { .. } => "grid.cells",
        MeshError::Farfield(_) => "grid.farfield",
        MeshError::Reynolds(_) => "flow.reynolds",
        _ => "grid.airfoil",
    };
    Fault::at(key, error.to_string())
}
