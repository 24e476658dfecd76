//! What a checkpoint must share with the case that resumes it.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::case::{Case, Settings, Setup};
use crate::grid::{Grid, PatchKind};

/// The tables and keys of a case that may change on resuming. Any other decides the solution.
const FREE: [&str; 10] = [
    "reference",
    "initial",
    "solver",
    "output",
    "design",
    "time.end",
    "time.step",
    "time.cfl",
    "time.inner_drop",
    "time.frame_every",
];
/// Those that are judged by what they lead to: the nodes, the condition on each patch, and the
/// [continuity](super::continuity) of the results.
const JUDGED_APART: [&str; 4] = ["grid", "boundary", "time.average_from", "time.probes"];

/// A CRC-32 of the block sizes and the nodes.
pub(super) fn grid_hash(grid: &Grid) -> io::Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for block in &grid.blocks {
        hasher.update(bytemuck::bytes_of(&block.size().map(|nodes| nodes as u64)));
        for slab in block.node_slabs() {
            hasher.update(bytemuck::cast_slice(block.read(slab)?.as_slice().expect("a new array is contiguous")));
        }
    }
    Ok(hasher.finalize())
}

/// The condition on each boundary patch. The case alone does not tell, since a map supplies some.
pub(super) fn conditions(grid: &Grid) -> Value {
    let entries = grid.patches.iter().filter_map(|patch| {
        let PatchKind::Boundary(boundary) = patch.beyond else { return None };
        let face = grid.frame.file_face(patch.block, patch.face);
        let first = grid.frame.file_cell(patch.block, patch.cells.clone().map(|cells| cells.start));
        let last = grid.frame.file_cell(patch.block, patch.cells.clone().map(|cells| cells.end - 1));
        let place = format!("block {}, face {face}, cells {first:?} to {last:?}", patch.block + 1);
        Some((place, json!(grid.boundaries[boundary].condition)))
    });
    Value::Object(entries.collect::<Map<_, _>>())
}

/// What the points of a polar have in common, and a resumed one must share.
#[derive(Serialize, Deserialize)]
pub(crate) struct Identity {
    case: Value,
    conditions: Value,
    grid_hash: u32,
}

impl Identity {
    pub fn of_sweep(case: &Case, Setup { grid, .. }: &Setup) -> io::Result<Self> {
        Ok(Self { case: json!(case.settings()), conditions: conditions(grid), grid_hash: grid_hash(grid)? })
    }

    /// The first change since this one that alters the coefficients of a point.
    pub fn difference(&self, now: &Self) -> Option<String> {
        let then = Settings::deserialize(&self.case).map_or_else(|_| self.case.clone(), |settings| json!(settings));
        let alters = |change: &Change| {
            change.is_physical()
                || change.alters_forces()
                || change.is_of(&["solver.residual_drop", "grid.metres_per_unit"])
        };
        let mut keys = changes(leaves(&then), leaves(&now.case));
        keys.retain(|change| alters(change) && !change.is_of(&["flow.mach", "flow.alpha", "flow.target_cl"]));
        let grid = (self.grid_hash != now.grid_hash).then(|| "the grid has changed".into());
        keys.first()
            .map(Change::describe)
            .or(grid)
            .or((self.conditions != now.conditions).then(|| "a boundary condition has changed".into()))
    }
}

/// A key, with the tables that it is in, whose value differs between a checkpoint and the case.
pub(super) struct Change {
    key: String,
    then: Option<Value>,
    now: Option<Value>,
}

impl Change {
    /// Whether it is of one of these keys, or within one of these tables.
    pub fn is_of(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.key.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.then.iter().chain(&self.now).any(|value| value == text)
    }

    pub fn is_physical(&self) -> bool {
        self.is_of(&["grid.up"]) || !(self.is_of(&FREE) || self.is_of(&JUDGED_APART))
    }

    pub fn was_given(&self) -> bool {
        self.then.is_some()
    }

    /// Whether the same flow now has other coefficients.
    pub fn alters_forces(&self) -> bool {
        let left_out = |tables: &Option<Value>| -> Vec<Value> {
            let tables = tables.iter().filter_map(Value::as_array).flatten();
            tables.filter(|table| table["in_forces"] == false).map(|table| table["on"].clone()).collect()
        };
        self.is_of(&["reference"]) || (self.is_of(&["boundary"]) && left_out(&self.then) != left_out(&self.now))
    }

    pub fn describe(&self) -> String {
        let [then, now] =
            [&self.then, &self.now].map(|value| value.as_ref().map_or("not given".into(), Value::to_string));
        format!("{} was {then}, and is now {now}", self.key)
    }
}

/// How a case differs from a checkpoint's resolved one.
///
/// A key that the checkpoint lacks, because an earlier version wrote it, had its default. Reading the old case fills in
/// the defaults that are constants. The others are filled in when a case is loaded, so they count only if this one
/// gives them.
pub(super) fn case_changes(then: &Value, case: &Case, setup: &Setup) -> Vec<Change> {
    let then = Settings::deserialize(then).map_or_else(|_| then.clone(), |settings| json!(settings));
    let given = leaves(&json!(case.settings()));
    let mut changes = changes(leaves(&then), leaves(&json!(setup.settings)));
    changes.retain(|change| change.then.is_some() || given.contains_key(&change.key));
    changes
}

/// The patches whose conditions differ from a checkpoint's.
pub(super) fn condition_changes(then: &Value, grid: &Grid) -> Vec<Change> {
    let by_place = |conditions: &Value| {
        let patches = conditions.as_object().into_iter().flatten();
        patches.map(|(place, condition)| (format!("the condition on {place}"), json!(leaves(condition)))).collect()
    };
    changes(by_place(then), by_place(&conditions(grid)))
}

type Keys = BTreeMap<String, Value>;

fn changes(then: Keys, mut now: Keys) -> Vec<Change> {
    let mut changes: Vec<_> =
        then.into_iter().map(|(key, then)| Change { now: now.remove(&key), then: Some(then), key }).collect();
    changes.extend(now.into_iter().map(|(key, now)| Change { key, then: None, now: Some(now) }));
    changes.retain(|change| change.then != change.now);
    changes
}

/// The values in nested tables, by dotted keys. A null is no value.
fn leaves(table: &Value) -> Keys {
    let mut keys = Keys::new();
    for (key, value) in table.as_object().into_iter().flatten() {
        match value {
            Value::Null => {}
            Value::Object(_) => {
                keys.extend(leaves(value).into_iter().map(|(inner, leaf)| (format!("{key}.{inner}"), leaf)))
            }
            _ => drop(keys.insert(key.clone(), value.clone())),
        }
    }
    keys
}
