//! From a case file to the grid and the problem that the solver takes.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::document::{Document, read_text};
use super::fault::{Fault, Place, require};
use super::{
    BoundaryEntry, CaseBuilder, CaseError, Flow, InitialTable, List, Measured, Model, Problem, RecipeFile, Reference,
    ReferenceTable, Schema, Settings, Size, air, check,
};
use crate::grid::{self, Grid, GridError};
use crate::mesher::section::Section;
use crate::mesher::{self, AirfoilSpec, Mesh, MeshError, Topology};

/// A case whose keys and values are valid. Its grid has not been read yet.
#[derive(Clone, Debug)]
pub struct Case {
    document: Document,
    folder: PathBuf,
    settings: Settings,
    entries: Vec<BoundaryEntry>,
}

/// A case that is ready to solve.
#[derive(Clone, Debug)]
pub struct Setup {
    pub grid: Grid,
    pub problem: Problem,
    /// The resolved case: overrides applied, and every default filled in.
    pub settings: Settings,
    /// The tables of `output.measured`.
    pub measured: Vec<Measured>,
}

impl Setup {
    pub fn size(&self) -> Size {
        Size::new(self.grid.cell_count(), self.grid.dimensions, self.problem.flow.model, self.problem.time.as_ref())
    }
}

impl Case {
    /// The keys and values of a case file.
    pub fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Settings>);
        &SCHEMA
    }

    /// Reads a case file, and applies overrides of the form `table.key=value` in order.
    pub fn read(path: &Path, overrides: &[&str]) -> Result<Self, CaseError> {
        Self::parse(&read_text(path, "case file")?, path, overrides)
    }

    /// The same for text in memory. `path` need not exist: it names the case in messages, and other paths are
    /// relative to its folder.
    pub fn parse(text: &str, path: &Path, overrides: &[&str]) -> Result<Self, CaseError> {
        Self::of(Document::new(&path.to_string_lossy(), text, overrides), path.parent().unwrap_or(path))
    }

    /// For a case with no file.
    pub fn builder() -> CaseBuilder {
        CaseBuilder::default()
    }

    /// This case with further overrides.
    pub fn with(&self, overrides: &[&str]) -> Result<Self, CaseError> {
        Self::of(self.document.with(overrides), &self.folder)
    }

    fn of(document: Document, folder: &Path) -> Result<Self, CaseError> {
        let (settings, entries) = checked(&document).map_err(|fault| document.report(fault))?;
        Ok(Self { document, folder: folder.to_owned(), settings, entries })
    }

    /// This case at its own angle of attack, whatever lift that gives.
    pub(crate) fn without_target(mut self) -> Self {
        self.settings.flow.target_cl = None;
        self
    }

    /// A refusal that shows where a key was written.
    pub(crate) fn refusal(&self, key: &str, message: &str) -> CaseError {
        self.document.report(Fault::at(key, message))
    }

    /// As [`load`](Self::load), with the grid of a case that differs from this one only in `[flow]`.
    pub(crate) fn load_on(&self, other: &Setup) -> Result<Setup, CaseError> {
        let mut settings = Settings { flow: self.settings.flow.clone(), ..other.settings.clone() };
        air::descend(&mut settings);
        let problem = resolve(&mut settings, other.problem.reference).and_then(|problem| {
            super::directions::check(&other.grid, &problem)
                .and(check::inflow_speed(&self.entries, &settings))
                .map(|()| problem)
        });
        Ok(Setup { problem: problem.map_err(|fault| self.document.report(fault))?, settings, ..other.clone() })
    }

    /// The keys as they were given, overrides included.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The `[[boundary]]` tables.
    pub(crate) fn entries(&self) -> &[BoundaryEntry] {
        &self.entries
    }

    /// Where `initial.checkpoint` leads. The file need not exist: a run that resumes does not read it.
    pub fn initial_checkpoint(&self) -> Option<PathBuf> {
        Some(self.folder.join(self.settings.initial.as_ref()?.checkpoint.as_ref()?))
    }

    /// The counts that `grid.cells` would replace; nothing for a grid file.
    pub(crate) fn generated_cells(&self) -> Result<Option<Vec<usize>>, CaseError> {
        let table = &self.settings.grid;
        match self.recipe()? {
            Some(file) => file.recipe.cells().map(Some).map_err(|error| self.blame(&file, error)),
            None => Ok(table.airfoil.as_ref().map(|_| table.cells.clone().unwrap_or(mesher::DEFAULT_CELLS.into()))),
        }
    }

    /// The size of a generated grid, without the cost of generating it. A generator may add
    /// cells to those.
    pub fn size(&self) -> Option<Size> {
        let counts = self.generated_cells().ok()??;
        let dimensions = counts.iter().filter(|&&count| count > 1).count().clamp(2, 3);
        let cells = counts.into_iter().fold(1, usize::saturating_mul);
        Some(Size::new(cells, dimensions, self.settings.flow.model, self.settings.time.as_ref()))
    }

    /// Whether the grid will load in a few hundredths of a second, as far as that can be told at once.
    pub(crate) fn is_quick_to_load(&self) -> bool {
        match &self.settings.grid.file {
            Some(file) => self.folder.join(file).metadata().is_ok_and(|file| file.len() < 2 << 20),
            None => self.size().is_none_or(|size| size.cells < 100_000),
        }
    }

    /// Reads or generates the grid, puts the boundary conditions on it, and fills in the defaults.
    pub fn load(&self) -> Result<Setup, CaseError> {
        let mut settings = self.settings.clone();
        let mesh = match self.recipe()? {
            Some(recipe) => Some(self.follow(&recipe, &mut settings)?),
            None => None,
        };
        air::descend(&mut settings);
        self.setup(mesh, settings).map_err(|fault| self.document.report(fault))
    }

    /// `mesh` is the recipe's, if the case has one.
    fn setup(&self, mesh: Option<Mesh>, mut settings: Settings) -> Result<Setup, Fault> {
        let (grid, supplied) = match (mesh, &self.settings.grid.file) {
            (Some(mesh), _) => self.assemble(mesh)?,
            (_, Some(file)) => (self.read_grid(file)?, Reference { area: 1.0, length: 1.0, moment_center: [0.0; 3] }),
            _ => self.assemble(self.generate_grid(&mut settings)?)?,
        };
        check::conditions(&self.entries, &grid, &settings)?;
        super::physics::suits(&settings, &grid)?;
        let problem = resolve(&mut settings, supplied)?;
        super::directions::check(&grid, &problem)?;
        let read = |(path, number)| {
            Measured::read(&self.folder.join(path))
                .map_err(|problem| Fault::at(format!("output.measured.{number}"), problem))
        };
        let measured = settings.output.measured.iter().zip(1..).map(read).collect::<Result<_, _>>()?;
        Ok(Setup { grid, problem, settings, measured })
    }

    /// The recipe that the case names, at the case's resolution.
    fn recipe(&self) -> Result<Option<RecipeFile>, CaseError> {
        let Some(path) = &self.settings.grid.recipe else { return Ok(None) };
        let path = self.folder.join(path);
        let text = read_text(&path, "recipe");
        let text = text.map_err(|error| self.document.report(Fault::at("grid.recipe", error.to_string())))?;
        let mut file = RecipeFile::parse(&text, &path, &[])?;
        if let Some(cells) = &self.settings.grid.cells {
            file.recipe.set_cells(cells).map_err(|error| self.blame(&file, error))?;
        }
        Ok(Some(file))
    }

    /// Generates a recipe's grid for the case's flow, and records the recipe in `settings`.
    fn follow(&self, file: &RecipeFile, settings: &mut Settings) -> Result<Mesh, CaseError> {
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
    fn blame(&self, file: &RecipeFile, error: MeshError) -> CaseError {
        let is_the_cases = match &error {
            MeshError::Recipe { key, .. } => key.ends_with("cells") && self.settings.grid.cells.is_some(),
            MeshError::Cells(_) => self.settings.grid.cells.is_some(),
            other => matches!(other, MeshError::Reynolds(_)),
        };
        if is_the_cases { self.document.report(mesh_fault(error)) } else { file.report(&error) }
    }

    fn assemble(&self, mesh: Mesh) -> Result<(Grid, Reference), Fault> {
        let grid = grid::assemble(mesh.blocks, mesh.up, &mesh.boundaries, &self.entries).map_err(grid_fault)?;
        Ok((grid, mesh.reference))
    }

    fn read_grid(&self, file: &str) -> Result<Grid, Fault> {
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

    /// Records in `settings` the sizes that were left to the generator.
    fn generate_grid(&self, settings: &mut Settings) -> Result<Mesh, Fault> {
        let cells = settings.grid.cells.get_or_insert(mesher::DEFAULT_CELLS.into())[..].try_into();
        let cells = cells.map_err(|_| Fault::at("grid.cells", "expected a list of 2 whole numbers for an airfoil"))?;
        let section = self.settings.grid.airfoil.as_ref().expect("a checked case has an airfoil, a recipe or a file");
        let section = Section::load(section, &self.folder).map_err(mesh_fault)?;
        let spec = AirfoilSpec {
            topology: *settings.grid.topology.get_or_insert_with(|| Topology::suiting(&section)),
            cells,
            farfield: *settings.grid.farfield.get_or_insert(mesher::DEFAULT_FARFIELD),
            unit_reynolds: unit_reynolds(settings)?,
        };
        mesher::airfoil(&section, &spec).map_err(mesh_fault)
    }
}

fn checked(document: &Document) -> Result<(Settings, Vec<BoundaryEntry>), Fault> {
    let settings = document.read(Case::schema())?;
    check::settings(&settings)?;
    air::check(&settings)?;
    super::physics::check(&settings)?;
    let entries = settings.boundary.iter().zip(1..).map(|(table, number)| table.entry(&format!("boundary.{number}")));
    let entries = entries.collect::<Result<_, _>>()?;
    Ok((settings, entries))
}

fn grid_fault(error: GridError) -> Fault {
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

/// The Reynolds number per unit grid length. A generated section has a chord of 1.
fn unit_reynolds(Settings { flow, reference, .. }: &Settings) -> Result<f64, Fault> {
    let Some(reynolds) = flow.reynolds.filter(|_| flow.model != Model::Euler) else { return Ok(f64::INFINITY) };
    let unit_reynolds = reynolds / flow.reynolds_length.or(reference.length).unwrap_or(1.0);
    require(unit_reynolds.is_normal(), "flow.reynolds", "the Reynolds number per unit grid length is out of range")?;
    Ok(unit_reynolds)
}

/// Fills in the remaining defaults, taking from `supplied` the reference values that the case leaves out.
fn resolve(settings: &mut Settings, supplied: Reference) -> Result<Problem, Fault> {
    let ReferenceTable { area, length, moment_center, .. } = &mut settings.reference;
    let reference = Reference {
        area: *area.get_or_insert(supplied.area),
        length: *length.get_or_insert(supplied.length),
        moment_center: moment_center.get_or_insert(List(supplied.moment_center)).0,
    };
    if settings.flow.reynolds.is_some() {
        settings.flow.reynolds_length.get_or_insert(reference.length);
    }
    settings.boundary.iter_mut().for_each(|table| table.fill_defaults());
    let flow = Flow {
        model: settings.flow.model,
        mach: settings.flow.mach,
        alpha: settings.flow.alpha,
        beta: settings.flow.beta,
        unit_reynolds: unit_reynolds(settings)?,
        target_cl: settings.flow.target_cl,
        temperature: *settings.flow.temperature.get_or_insert(air::SEA_LEVEL[0]),
    };
    match &mut settings.time {
        Some(time) => time.fill_defaults(flow.model),
        None => settings.solver.max_iterations = Some(settings.solver.max_iterations(false)),
    }
    let initial = settings.initial.as_ref().map(InitialTable::flow).transpose()?.flatten();
    let Settings { gas, turbulence, numerics, solver: limits, .. } = *settings;
    Ok(Problem { flow, gas, turbulence, numerics, time: settings.time.clone(), initial, reference, limits })
}
