//! From a case file to the grid and the problem that the solver takes.

mod defaults;
mod inputs;
mod source;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::checks::{directions, keys, physics};
use super::document::{Document, read_text};
use super::fault::Fault;
use super::{CaseError, Conditions, DesignTable, Measured, Schema, Settings, air};
use crate::grid::{Block, Grid};
use crate::mesher::Mesh;
use crate::model::{BoundaryEntry, Condition, Problem, Reference, Size, Turbulence};
use defaults::resolve;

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
#[non_exhaustive]
pub struct Setup {
    /// Read or generated, and checked.
    pub grid: Grid,
    /// The numbers that the solver takes.
    pub problem: Problem,
    /// The resolved case: overrides applied, and every default filled in.
    pub settings: Settings,
    /// The tables of `output.measured`.
    pub measured: Vec<Measured>,
}

impl Setup {
    #[doc(hidden)]
    pub fn size(&self) -> Size {
        Size::new(self.grid.cell_count(), self.grid.dimensions, self.problem.flow.model, self.problem.time.as_ref())
    }
}

impl Case {
    /// The keys and values of a case file.
    #[doc(hidden)]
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

    pub(crate) fn conditions(&self) -> Conditions {
        Conditions::of(&self.settings.flow)
    }

    /// This case in another free stream.
    pub(crate) fn at(&self, conditions: Conditions) -> Result<Self, CaseError> {
        if conditions.reynolds.is_none() && self.settings.flow.reynolds.is_some() {
            return Err(self.refusal("flow.reynolds", "a case that has a Reynolds number must keep one"));
        }
        let overrides = conditions.overrides(self.conditions());
        let case = self.with(&Vec::from_iter(overrides.iter().map(String::as_str)))?;
        Ok(if conditions.target_cl.is_none() { case.without_target() } else { case })
    }

    /// As [`load`](Self::load), after a case that differs from this one only in `[flow]`. Its grid serves again, unless a
    /// generator sets that from the Mach number: for an inflow, or through an altitude for the wall spacing.
    pub(crate) fn load_after(&self, other: &Setup) -> Result<Setup, CaseError> {
        let is_inflow = |condition| matches!(condition, Condition::Inflow { .. } | Condition::SupersonicInflow);
        let has_inflow = other.grid.boundaries.iter().any(|boundary| is_inflow(boundary.condition));
        let Settings { grid, flow, .. } = &self.settings;
        let follows_mach = grid.file.is_none() && (has_inflow || flow.altitude.is_some());
        if follows_mach && flow.mach != other.problem.flow.mach { self.load() } else { self.load_on(other) }
    }

    /// This case's own set-up with its nodes moved.
    pub(crate) fn load_moved(&self, own: &Setup, blocks: Vec<Block>) -> Result<Setup, CaseError> {
        let grid = own.grid.with_blocks(blocks).map_err(|error| self.document.report(source::grid_fault(error)))?;
        self.load_on(&Setup { grid, ..own.clone() })
    }

    /// A refusal that shows where a key was written.
    pub(crate) fn refusal(&self, key: &str, message: &str) -> CaseError {
        self.document.report(Fault::at(key, message))
    }

    /// As [`load`](Self::load), with the grid of a case that differs from this one only in `[flow]`.
    fn load_on(&self, other: &Setup) -> Result<Setup, CaseError> {
        let mut settings = Settings { flow: self.settings.flow.clone(), ..other.settings.clone() };
        air::descend(&mut settings);
        let problem = resolve(&mut settings, other.problem.reference).and_then(|problem| {
            directions::check(&other.grid, &problem)
                .and(keys::inflow_speed(&self.entries, &other.grid, &settings))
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
    pub(crate) fn initial_checkpoint(&self) -> Option<PathBuf> {
        Some(self.folder.join(self.settings.initial.as_ref()?.checkpoint.as_ref()?))
    }

    /// Where a key of `[design]` leads.
    pub(crate) fn design_file(&self, key: fn(&DesignTable) -> &Option<String>) -> Option<PathBuf> {
        Some(self.folder.join(key(self.settings.design.as_ref()?).as_ref()?))
    }

    /// The counts that `grid.cells` would replace; nothing for a grid file.
    pub(crate) fn generated_cells(&self) -> Result<Option<Vec<usize>>, CaseError> {
        let (table, usual) = (&self.settings.grid, self.boundary_layer().default_cells());
        match self.recipe()? {
            Some(file) => file.recipe.cells().map(Some).map_err(|error| self.blame(&file, error)),
            None => Ok(table.airfoil.as_ref().map(|_| table.cells.clone().unwrap_or(usual.into()))),
        }
    }

    /// The size of a generated grid, without the cost of generating it. A generator may add
    /// cells to those.
    #[doc(hidden)]
    pub fn size(&self) -> Option<Size> {
        let counts = self.generated_cells().ok()??;
        let dimensions = counts.iter().filter(|&&count| count > 1).count().clamp(2, 3);
        let cells = counts.into_iter().fold(1, usize::saturating_mul);
        Some(Size::new(cells, dimensions, self.settings.flow.model, self.settings.time.as_ref()))
    }

    pub(crate) fn grid_file_bytes(&self) -> Option<u64> {
        Some(self.folder.join(self.settings.grid.file.as_ref()?).metadata().ok()?.len())
    }

    /// Whether the grid will load in a few hundredths of a second, as far as that can be told at once.
    pub(crate) fn is_quick_to_load(&self) -> bool {
        match &self.settings.grid.file {
            Some(_) => self.grid_file_bytes().is_some_and(|bytes| bytes < 2 << 20),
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
        keys::conditions(&self.entries, &grid, &settings)?;
        physics::suits(&settings, &grid)?;
        let problem = resolve(&mut settings, supplied)?;
        directions::check(&grid, &problem)?;
        super::checks::trip::suits(&grid, &problem)?;
        let read = |(path, number)| {
            Measured::read(&self.folder.join(path))
                .map_err(|problem| Fault::at(format!("output.measured.{number}"), problem))
        };
        let measured = settings.output.measured.iter().zip(1..).map(read).collect::<Result<_, _>>()?;
        Ok(Setup { grid, problem, settings, measured })
    }
}

fn checked(document: &Document) -> Result<(Settings, Vec<BoundaryEntry>), Fault> {
    let mut settings: Settings = document.read(Case::schema())?;
    if !document.gives("turbulence", "nu_tilde_ratio") {
        settings.turbulence.nu_tilde_ratio = Turbulence::usual(settings.flow.model).nu_tilde_ratio;
    }
    keys::settings(&settings)?;
    air::check(&settings)?;
    physics::check(&settings)?;
    let entries = settings.boundary.iter().zip(1..).map(|(table, number)| table.entry(&format!("boundary.{number}")));
    let entries = entries.collect::<Result<_, _>>()?;
    Ok((settings, entries))
}
