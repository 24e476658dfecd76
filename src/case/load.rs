//! From a case file to the grid and the problem that the solver takes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::document::Document;
use super::fault::{Fault, Place, require};
use super::{BoundaryEntry, CaseError, Flow, List, Model, Problem, Reference, ReferenceTable, Schema, Settings, check};
use crate::grid::{self, Grid};
use crate::mesher::{self, AirfoilSpec, MeshError};

/// The longest case file, in bytes. A longer one is most likely a grid, given by mistake.
const MAX_BYTES: u64 = 8 << 20;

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
}

impl Case {
    /// The keys and values of a case file.
    pub fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Settings>);
        &SCHEMA
    }

    /// Reads a case file, and applies overrides of the form `table.key=value` in order.
    pub fn read(path: &Path, overrides: &[&str]) -> Result<Self, CaseError> {
        let text = read_text(path)
            .map_err(|error| CaseError(format!("cannot read the case file {}: {error}", path.display())))?;
        Self::parse(&text, path, overrides)
    }

    /// The same for text in memory. `path` need not exist: it names the case in messages, and other paths are
    /// relative to its folder.
    pub fn parse(text: &str, path: &Path, overrides: &[&str]) -> Result<Self, CaseError> {
        let document = Document::new(&path.to_string_lossy(), text, overrides);
        let (settings, entries) = checked(&document).map_err(|fault| document.report(fault))?;
        Ok(Self { document, folder: path.parent().unwrap_or(path).to_owned(), settings, entries })
    }

    /// The keys as they were given, overrides included.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where `initial.checkpoint` leads. The file need not exist: a run that resumes does not read it.
    pub fn initial_checkpoint(&self) -> Option<PathBuf> {
        self.settings.initial.as_ref().map(|initial| self.folder.join(&initial.checkpoint))
    }

    /// Reads or generates the grid, puts the boundary conditions on it, and fills in the defaults.
    pub fn load(&self) -> Result<Setup, CaseError> {
        self.setup().map_err(|fault| self.document.report(fault))
    }

    fn setup(&self) -> Result<Setup, Fault> {
        let mut settings = self.settings.clone();
        let (grid, supplied) = match &self.settings.grid.file {
            Some(file) => (self.read_grid(file)?, Reference { area: 1.0, length: 1.0, moment_center: [0.0; 3] }),
            None => self.generate_grid(&mut settings)?,
        };
        check::conditions(&self.entries, &grid, &settings.flow)?;
        let problem = resolve(&mut settings, supplied)?;
        super::directions::check(&grid, &problem.flow)?;
        Ok(Setup { grid, problem, settings })
    }

    fn read_grid(&self, file: &str) -> Result<Grid, Fault> {
        let table = &self.settings.grid;
        let source = grid::Source {
            file: self.folder.join(file),
            map: table.map.as_ref().map(|map| self.folder.join(map)),
            up: table.up.map(|up| up as usize),
        };
        grid::load(&source, &self.entries).map_err(grid_fault)
    }

    /// Records in `settings` the sizes that were left to the generator.
    fn generate_grid(&self, settings: &mut Settings) -> Result<(Grid, Reference), Fault> {
        let spec = AirfoilSpec {
            section: settings.grid.airfoil.clone().unwrap_or_default(),
            cells: Some(settings.grid.cells.get_or_insert(List(mesher::DEFAULT_CELLS)).0),
            farfield: *settings.grid.farfield.get_or_insert(mesher::DEFAULT_FARFIELD),
            unit_reynolds: unit_reynolds(settings)?,
        };
        let mesh = mesher::airfoil(&spec).map_err(mesh_fault)?;
        let grid = grid::assemble(mesh.blocks, None, &mesh.boundaries, &self.entries).map_err(grid_fault)?;
        Ok((grid, mesh.reference))
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is longer than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
}

fn checked(document: &Document) -> Result<(Settings, Vec<BoundaryEntry>), Fault> {
    let settings = document.read(Case::schema())?;
    check::settings(&settings)?;
    let entries = settings.boundary.iter().zip(1..).map(|(table, number)| table.entry(&format!("boundary.{number}")));
    let entries = entries.collect::<Result<_, _>>()?;
    Ok((settings, entries))
}

fn grid_fault(error: grid::GridError) -> Fault {
    Fault::new(Place::Whole, error.to_string())
}

fn mesh_fault(error: MeshError) -> Fault {
    let key = match error {
        MeshError::Cells(_) => "grid.cells",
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
    let ReferenceTable { area, length, moment_center } = &mut settings.reference;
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
        unit_reynolds: unit_reynolds(settings)?,
        temperature: settings.flow.temperature,
        nu_tilde_ratio: settings.turbulence.nu_tilde_ratio,
    };
    Ok(Problem { flow, gas: settings.gas, reference, limits: settings.solver })
}
