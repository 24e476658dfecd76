//! A design in a form that Fulmar reads back: its coordinates or its grid, and a case that names them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use glam::DVec3;
use serde_json::{Value, json};

use super::driver::Design;
use super::record::{Record, SHAPE_FILES};
use crate::api::RunError;
use crate::case::{Case, Conditions};
use crate::deformation::Deformation;
use crate::grid::{Grid, Patch, PatchKind};
use crate::mesher::{Export, ExportError, Mesh};
use crate::model::{BoundaryEntry, Condition, Selector};
use crate::output::{FolderError, OutputError, replacing, writing};
use crate::ownership;

const CASE: &str = SHAPE_FILES[0];
const COORDINATES: &str = SHAPE_FILES[1];
const GRID: [&str; 2] = ["shape.xyz", "shape.nmf"];
/// On each side of an airfoil.
const POINTS: i32 = 200;

/// Refuses a folder in which they would replace a file that must stay.
pub fn check(case: &Case, folder: &Path) -> Result<(), RunError> {
    let is_airfoil = case.settings().grid.airfoil.is_some();
    let written = [CASE, if is_airfoil { COORDINATES } else { GRID[1] }].map(|name| folder.join(name));
    let grid = Vec::from_iter((!is_airfoil).then(|| folder.join(GRID[0])));
    ownership::check_all(&written, &grid, &case.inputs()).map_err(FolderError::from)?;
    grid.iter().try_for_each(|grid| Export::new(grid, true).map(drop).map_err(|error| unwritten(grid, error)))
}

/// Writes the best design, and gives the path of its case, which is at the first flight point.
pub fn write(
    Design { case, setup, shape, task, .. }: &Design,
    record: &Record,
    folder: &Path,
) -> Result<PathBuf, RunError> {
    let (variables, step) = (&record.sqp.iterates[record.sqp.best()].variables, &record.steps[record.sqp.best()]);
    let conditions = Conditions { alpha: step.points[0][0], ..task.points[0].0 };
    let mut settings = case.at(conditions)?.settings().clone();
    (settings.design, settings.initial, settings.solver.max_seconds) = (None, None, None);
    settings.output.measured.clear();
    let mut keys = json!(settings);
    if let Some(section) = case.section()? {
        let line = |n: i32| {
            let point = shape.body.turned(section.point(f64::from(-n) / f64::from(POINTS)).extend(0.0));
            let DVec3 { x, z, .. } = shape.moved(point, variables);
            format!("{x:.10} {z:.10}\n")
        };
        let text = String::from_iter(["Optimised by Fulmar\n".into()].into_iter().chain((-POINTS..=POINTS).map(line)));
        replacing(&folder.join(COORDINATES), |path| fs::write(path, text))?;
        (keys["grid"]["airfoil"], keys["grid"]["flap"]) = (json!(COORDINATES), Value::Null);
        keys["grid"]["topology"] = json!(setup.settings.grid.topology);
    } else {
        let (grid, path) = (&setup.grid, folder.join(GRID[0]));
        let positions = Vec::from_iter(shape.nodes(variables).into_iter().map(|node| shape.body.turned(node)));
        let (blocks, boundaries) = (writing(&path, |_| Deformation::new(grid))?.blocks(&positions), entries(grid));
        let (reference, up) = (setup.problem.reference, (grid.dimensions == 3).then_some(grid.frame.up));
        let tables = Vec::from_iter(boundaries.iter().map(|entry| table(entry, grid)));
        let mesh = Mesh { blocks, boundaries, reference, up };
        let written = Export::new(&path, true).and_then(|export| export.write(&mesh, &AtomicBool::new(false)));
        written.map_err(|error| unwritten(&path, error))?;
        let (up, metres) = (up.map(|axis| ["x", "y", "z"][axis]), settings.grid.metres_per_unit);
        keys["grid"] = json!({ "file": GRID[0], "up": up, "metres_per_unit": metres });
        (keys["reference"], keys["boundary"]) = (json!(setup.settings.reference), json!(tables));
        keys["reference"]["moment_center"] = json!(grid.frame.to_solver(reference.moment_center));
    }
    let path = folder.join(CASE);
    let text = toml::to_string(&without_nulls(keys)).expect("a case's keys are TOML");
    replacing(&path, |path| fs::write(path, format!("# The best design of fulmar optimize\n\n{text}")))?;
    Ok(path)
}

fn unwritten(path: &Path, error: ExportError) -> RunError {
    match error {
        ExportError::Protected(protected) => FolderError::from(protected).into(),
        other => OutputError { path: path.into(), cause: std::io::Error::other(other) }.into(),
    }
}

/// The grid's boundaries, by their places in the solver's blocks.
fn entries(grid: &Grid) -> Vec<BoundaryEntry> {
    let region = |Patch { block, face, cells, .. }: &Patch| {
        let range = |axis: usize| [cells[axis].start + 1, cells[axis].end + 1];
        let nodes = [0, 1, 2].map(|axis| (axis != face.axis && axis < grid.dimensions).then(|| range(axis)));
        Selector::Region { block: block + 1, face: *face, nodes }
    };
    let entry = |(number, boundary): (usize, &crate::grid::Boundary)| BoundaryEntry {
        name: Some(boundary.name.clone()),
        condition: boundary.condition,
        in_forces: boundary.in_forces,
        on: grid.patches.iter().filter(|patch| patch.beyond == PatchKind::Boundary(number)).map(region).collect(),
    };
    grid.boundaries.iter().enumerate().map(entry).filter(|entry| !entry.on.is_empty()).collect()
}

/// A `[[boundary]]` table.
fn table(entry: &BoundaryEntry, grid: &Grid) -> Value {
    let mut table = json!(entry.condition);
    match entry.condition {
        Condition::MovingWall { velocity, .. } => {
            (table["type"], table["velocity"]) = (json!("wall"), json!(grid.frame.to_solver(velocity)));
        }
        Condition::MassOutflow { .. } => table["type"] = json!("outflow"),
        _ => {}
    }
    let region = |selector: &Selector| {
        let Selector::Region { block, face, nodes: [i, j, k] } = selector else { return None };
        Some(json!({ "block": block, "face": face.to_string(), "i": i, "j": j, "k": k }))
    };
    table["name"] = json!(entry.name);
    table["in_forces"] = json!(entry.condition.is_wall().then_some(entry.in_forces));
    table["on"] = entry.on.iter().filter_map(region).collect();
    table
}

/// TOML has none.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(table) => {
            table.into_iter().filter(|(_, own)| !own.is_null()).map(|(key, own)| (key, without_nulls(own))).collect()
        }
        other => other,
    }
}
