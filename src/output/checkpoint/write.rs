//! Writing a checkpoint, so that a kill or a power cut leaves either the old one or the new.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use hdf5::Group;
use serde_json::json;

use super::header::{Checksum, Header};
use super::{Checkpoint, MEMORY, NODES, builder, group_name, identity};
use crate::case::Setup;
use crate::output::folder::{CHECKPOINT, HISTORY, PREVIOUS, XDMF};
use crate::output::layout::{Layout, file_name};
use crate::output::{OutputError, replacing, unless_absent, writing, xdmf};
use crate::solver::{Controls, Snapshot};

/// What becomes of the checkpoints that the folder already has, once the new one is whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Before {
    /// The newest stays, as the one before.
    Keep,
    Discard,
}

/// Writes `checkpoint.h5` and `checkpoint.xdmf` in `folder`. A state with a number that is not finite is passed over
/// with a warning, so that it cannot replace a good one.
pub fn write(folder: &Path, setup: &Setup, checkpoint: &Checkpoint, before: Before) -> Result<(), OutputError> {
    if !is_finite(&checkpoint.snapshot) {
        tracing::warn!("the flow is not finite, so no checkpoint was written");
        return Ok(());
    }
    let (newest, previous) = (folder.join(CHECKPOINT), folder.join(PREVIOUS));
    replacing(&newest, |path| {
        write_file(path, setup, checkpoint).map_err(plain_error)?;
        File::open(path)?.sync_all()?;
        if before == Before::Keep { unless_absent(fs::rename(&newest, &previous)) } else { Ok(()) }
    })?;
    if before == Before::Discard {
        writing(&previous, |path| unless_absent(fs::remove_file(path)))?;
    }
    for path in [folder, &folder.join(HISTORY)] {
        // Some file systems cannot sync a folder. If its renames are then lost to a power cut, the old file is back.
        let _ = File::open(path).and_then(|file| file.sync_all());
    }
    tracing::debug!("wrote the checkpoint of iteration {}", checkpoint.counts.iterations);
    let description = xdmf::describe(&setup.grid, &checkpoint.snapshot.field.unknowns);
    replacing(&folder.join(XDMF), |path| fs::write(path, description))
}

/// JSON has only finite numbers, so controls with any other do not come back from it.
fn is_finite(Snapshot { field, controls, .. }: &Snapshot) -> bool {
    field.blocks.iter().all(|block| block.fold(true, |finite, value| finite & value.is_finite()))
        && serde_json::from_value::<Controls>(json!(controls)).is_ok_and(|read| read == *controls)
}

/// HDF5 reports a full disk with several lines about its buffers, among which is the system's error number.
fn plain_error(error: hdf5::Error) -> io::Error {
    let number = error.to_string().rsplit_once("errno = ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    number.map_or_else(|| io::Error::other(error), io::Error::from_raw_os_error)
}

fn write_file(path: &Path, setup: &Setup, Checkpoint { snapshot, counts }: &Checkpoint) -> hdf5::Result<()> {
    let (file, grid) = (builder().create(path)?, &setup.grid);
    let mut checksum = Checksum::default();
    let mut dataset = |group: &Group, name: &str, shape: Vec<usize>, values: &[f64]| {
        checksum.add(name, values);
        group.new_dataset::<f64>().shape(shape).create(name)?.write_raw(values)
    };
    for block in 0..grid.blocks.len() {
        let (layout, group) = (Layout::new(grid, block), file.create_group(&group_name(block))?);
        dataset(
            &group,
            NODES,
            [layout.node_shape(), vec![3]].concat(),
            layout.nodes().map_err(|error| error.to_string())?.as_flattened(),
        )?;
        for (field, group) in [(&snapshot.field, &group), (&snapshot.memory, &group.create_group(MEMORY)?)] {
            for (index, name) in field.unknowns.iter().enumerate() {
                let values = layout.flatten(field.blocks[block].index_axis(ndarray::Axis(0), index));
                dataset(group, file_name(grid, name), layout.cell_shape(), &values)?;
            }
        }
    }
    let header = Header {
        case: json!(setup.settings),
        conditions: identity::conditions(grid),
        controls: json!(snapshot.controls),
        grid_hash: identity::grid_hash(grid),
        checksum: checksum.value(),
        counts: *counts,
    };
    header.write(&file)?;
    // Dropping the file would hide an error.
    file.flush()?;
    file.close()
}
