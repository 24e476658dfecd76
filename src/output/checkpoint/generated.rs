//! The grid in a checkpoint, for when another version's mesher makes other nodes from the same keys.
//!
//! Round a sharp NACA section, the run goes on with the nodes that it began on, so its answer is the one that it was
//! converging to. Any other shape may itself have changed, so its flow is carried over to the new nodes.

use serde_json::Value;

use super::arrays::read_box;
use super::header::{Header, MESHER_VERSION};
use super::identity::Change;
use super::{NODES, group_name};
use crate::case::Case;
use crate::grid::{self, Block, Face, Grid};
use crate::mesher::section::Section;
use crate::model::{BoundaryEntry, Condition, Selector};

/// The keys that the mesher reads. It also asks whether the model is viscous.
const INPUTS: [&str; 3] = ["grid", "flow.reynolds", "flow.reynolds_length"];

pub(super) fn shapes_the_grid(change: &Change) -> bool {
    change.is_of(&INPUTS) || (change.is_of(&["flow.model"]) && change.has_value("euler"))
}

/// Whether a resolved case's keys are all that its grid is made from. A file could have changed under the same name,
/// and the old grid would then be that of another shape.
pub(super) fn needs_no_file(case: &Value) -> bool {
    // A blunt section's grid has another layout.
    case["grid"]["airfoil"].as_str().is_some_and(Section::is_sharp_naca)
}

/// Whether an earlier mesher made the checkpoint's grid, with the blocks and counts of this one.
pub(super) fn is_earlier_form_of(file: &hdf5::File, grid: &Grid) -> bool {
    let has_size = |(number, block): (usize, &Block)| {
        let nodes = file.group(&group_name(number)).and_then(|group| group.dataset(NODES));
        nodes.is_ok_and(|nodes| nodes.size() == 3 * block.size().iter().product::<usize>())
    };
    Header::mesher_version(file) < MESHER_VERSION && grid.blocks.iter().enumerate().all(has_size)
}

/// The C-grid or O-grid in a checkpoint, with the case's conditions on it.
pub(super) fn stored_grid(file: &hdf5::File, case: &Case) -> hdf5::Result<Grid> {
    let dataset = file.group(&group_name(0))?.dataset(NODES)?;
    let [nj, ni, 3] = dataset.shape()[..] else { return Err("its nodes are not an airfoil's".into()) };
    let mut row = Ok(Vec::new());
    let block = Block::from_fn([ni, nj, 1], |[i, j, _]| {
        if i == 0 && row.is_ok() {
            row = read_box(&dataset, &[j..j + 1, 0..ni, 0..3]);
        }
        row.as_ref().map_or([0.0; 3], |row| row.as_chunks().0[i])
    });
    row?;
    let boundaries = boundaries(&block);
    grid::assemble(vec![block], None, &boundaries, case.entries()).map_err(|error| error.to_string().into())
}

/// The wall is where the first row of nodes does not fold back on itself. In an O-grid only its two ends meet.
fn boundaries(block: &Block) -> Vec<BoundaryEntry> {
    let ni = block.size()[0];
    let meeting = (0..ni / 2).take_while(|&i| block.node([i, 0, 0]) == block.node([ni - 1 - i, 0, 0])).count();
    let region = |axis, high, i| Selector::Region { block: 1, face: Face { axis, high }, nodes: [i, None, None] };
    let entry = |name: &str, condition, on| BoundaryEntry { name: Some(name.into()), condition, in_forces: true, on };
    let (wall, mut outer) = (region(1, false, Some([meeting, ni + 1 - meeting])), vec![region(1, true, None)]);
    if meeting > 1 {
        outer.extend([region(0, false, None), region(0, true, None)]);
    }
    vec![
        entry("airfoil", Condition::Wall { temperature_ratio: None }, vec![wall]),
        entry("farfield", Condition::Farfield, outer),
    ]
}
