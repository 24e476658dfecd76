//! What a checkpoint must share with the case that resumes it.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::grid::{Beyond, Face, Grid};

/// The tables of a case that decide the solution. The reference values, limits and names may change on resuming.
const PHYSICS: [&str; 3] = ["flow", "gas", "turbulence"];

/// A CRC-32 of the block sizes and the nodes.
pub(super) fn grid_hash(grid: &Grid) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for block in &grid.blocks {
        hasher.update(bytemuck::bytes_of(&block.size().map(|nodes| nodes as u64)));
        for slab in block.node_slabs() {
            let nodes = block.read(slab).expect("the grid can be read back");
            hasher.update(bytemuck::cast_slice(nodes.as_slice().expect("a new array is contiguous")));
        }
    }
    hasher.finalize()
}

/// The condition on each boundary patch. The case alone does not tell, since a map supplies some.
pub(super) fn conditions(grid: &Grid) -> Value {
    let entries = grid.patches.iter().filter_map(|patch| {
        let Beyond::Boundary(boundary) = patch.beyond else { return None };
        let face = Face { axis: grid.frame.indices[patch.block][patch.face.axis], ..patch.face };
        let first = grid.frame.file_cell(patch.block, patch.cells.clone().map(|cells| cells.start));
        let last = grid.frame.file_cell(patch.block, patch.cells.clone().map(|cells| cells.end - 1));
        let place = format!("block {}, face {face}, cells {first:?} to {last:?}", patch.block + 1);
        Some((place, json!(grid.boundaries[boundary].condition)))
    });
    Value::Object(entries.collect::<Map<_, _>>())
}

/// Each physical setting that differs between two resolved cases, in words.
pub(super) fn physics_changes(then: &Value, now: &Value) -> Vec<String> {
    let [was_up, is_up] = [then, now].map(|case| json!({ "up": case["grid"]["up"] }));
    let tables = PHYSICS.iter().flat_map(|table| changes(&format!("{table}."), &then[table], &now[table]));
    tables.chain(changes("grid.", &was_up, &is_up)).collect()
}

/// Each key that differs between two objects, in words.
pub(super) fn changes(prefix: &str, then: &Value, now: &Value) -> Vec<String> {
    let keys: BTreeSet<_> = [then, now].into_iter().filter_map(Value::as_object).flat_map(Map::keys).collect();
    let show = |value: &Value| if value.is_null() { "not given".to_owned() } else { value.to_string() };
    let changed = keys.into_iter().filter(|&key| then[key] != now[key]);
    changed.map(|key| format!("{prefix}{key} was {}, and is now {}", show(&then[key]), show(&now[key]))).collect()
}
