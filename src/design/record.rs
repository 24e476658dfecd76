//! `design.json`, from which an optimisation resumes; and `design.csv`, its history.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::shape::Shape;
use super::sqp::Sqp;
use super::task::Task;
use crate::case::Setup;
use crate::output::{FolderError, OutputError, Profile, as_text, replacing, rows};

pub const FILES: [&str; 2] = ["design.json", "design.csv"];
/// The best design's case, and an airfoil's coordinates.
pub const SHAPE_FILES: [&str; 2] = ["optimized.toml", "shape.dat"];
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    design_format: u32,
    identity: Identity,
    /// The walls' pressures at the start.
    pub profiles: Vec<Profile>,
    /// One for each iterate.
    pub steps: Vec<DesignStep>,
    pub sqp: Sqp,
    /// How often it has gone on because a design's own run broke a constraint.
    pub corrections: usize,
    /// The last step in which a trial failed, and why.
    pub failure: Option<(usize, String)>,
}

/// What must not change between the runs of one optimisation.
#[derive(Serialize, Deserialize)]
pub struct Identity {
    case: Value,
    variables: Value,
    /// The sum of the distances of the walls' nodes from the origin.
    walls: f64,
}

/// A design that an optimisation has accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DesignStep {
    /// The start is step 0.
    pub step: usize,
    /// The weighted sum over the flight points.
    pub objective: f64,
    /// The greatest of any constraint, as a share of its bound.
    pub violation: f64,
    /// Since the start, over all runs.
    pub seconds: f64,
    /// For each flight point: the angle of attack, CL, CD and CM.
    pub points: Vec<[f64; 4]>,
    /// For each constraint, the value that is nearest to a bound, or furthest beyond one.
    pub constraints: Vec<f64>,
}

impl Identity {
    pub fn new(setup: &Setup, shape: &Shape) -> Self {
        let mut case = json!(setup.settings);
        case["design"] = json!(setup.settings.design.clone().unwrap_or_default());
        for free in ["/solver", "/output", "/initial", "/design/max_steps"] {
            case.pointer_mut(free).map(Value::take);
        }
        Self { case, variables: variables(shape), walls: shape.body.nodes.iter().map(|node| node.length()).sum() }
    }
}

impl Record {
    pub fn new(identity: Identity, profiles: Vec<Profile>, sqp: Sqp) -> Self {
        Self { design_format: FORMAT, identity, profiles, steps: Vec::new(), sqp, corrections: 0, failure: None }
    }

    /// Nothing if there is none yet.
    pub fn read(folder: &Path, identity: &Identity) -> Result<Option<Self>, FolderError> {
        let foreign = |why: String| FolderError::Foreign(folder.into(), why);
        let path = folder.join(FILES[0]);
        let Some(record) = path.exists().then(|| Self::parse(&path)).transpose().map_err(foreign)? else {
            return Ok(None);
        };
        let (old, new) = (&record.identity, identity);
        let tables = [old, new].into_iter().filter_map(|own| own.case.as_object()).flat_map(|own| own.keys());
        if let Some(table) = tables.filter(|&table| old.case[table] != new.case[table]).min() {
            return Err(foreign(format!("they are of a case with another [{table}]")));
        } else if old.variables != new.variables || (old.walls - new.walls).abs() > 1e-9 * new.walls {
            return Err(foreign("they are of another shape".into()));
        }
        Ok(Some(record))
    }

    fn parse(path: &Path) -> Result<Self, String> {
        let damaged = |error: &dyn std::error::Error| format!("{} cannot be read ({error})", path.display());
        let bytes = fs::read(path).map_err(|error| damaged(&error))?;
        let whole: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        if whole["design_format"] != FORMAT {
            return Err(format!("{} is not a {} of format {FORMAT}", path.display(), FILES[0]));
        }
        Self::deserialize(whole).map_err(|error| damaged(&error))
    }

    pub fn write(&self, folder: &Path, task: &Task) -> Result<(), OutputError> {
        let [record, history] = FILES.map(|name| folder.join(name));
        replacing(&record, |path| fs::write(path, serde_json::to_vec(self)?))?;
        let suffix = |point: usize| if point == 0 { String::new() } else { format!("_{}", point + 1) };
        let of_points =
            (0..task.points.len()).flat_map(|n| ["alpha", "cl", "cd", "cm"].map(|name| format!("{name}{}", suffix(n))));
        let of_constraints =
            task.constraints.iter().map(|own| as_text(&format!("constraint {}", own.name)).to_string());
        let text = rows(|rows| {
            let fixed = ["step", "objective", "violation", "seconds"].map(String::from);
            rows.write_record(fixed.into_iter().chain(of_points).chain(of_constraints))?;
            self.steps.iter().try_for_each(|step| rows.serialize(step))
        });
        replacing(&history, |path| fs::write(path, text))
    }
}

/// Those of the best design in the record of another optimisation, which may have had another grid.
pub fn best_variables(path: &Path, shape: &Shape) -> Result<Vec<f64>, String> {
    let Record { identity, sqp, .. } = Record::parse(path)?;
    if identity.variables != variables(shape) {
        return Err(format!("its variables are {}, and this case has {}", identity.variables, variables(shape)));
    }
    Ok(sqp.iterates[sqp.best()].variables.clone())
}

fn variables(shape: &Shape) -> Value {
    let [chord_points, span_points] = shape.counts;
    json!({ "kinds": shape.kinds, "chord_points": chord_points, "span_points": span_points, "count": shape.limits.len() })
}
