//! Writing a checkpoint, so that a kill or a power cut leaves either the old one or the new.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use hdf5::types::VarLenUnicode;
use hdf5::{Group, H5Type};
use serde_json::json;

use super::{Counts, FORMAT_VERSION, NODES, group_name, identity, unlocked};
use crate::case::Setup;
use crate::output::folder::{CHECKPOINT, XDMF};
use crate::output::layout::{Layout, file_name};
use crate::output::{OutputError, replacing, xdmf};
use crate::solver::Field;

/// Writes `checkpoint.h5` and `checkpoint.xdmf` in `folder`. A field with a number that is not finite is not written,
/// so that it cannot replace a good one; the result tells which happened.
pub fn write(folder: &Path, setup: &Setup, field: &Field, counts: Counts) -> Result<bool, OutputError> {
    if !field.blocks.iter().all(|block| block.fold(true, |finite, value| finite & value.is_finite())) {
        return Ok(false);
    }
    replacing(&folder.join(CHECKPOINT), |path| {
        write_file(path, setup, field, counts).map_err(io::Error::other)?;
        File::open(path)?.sync_all()
    })?;
    replacing(&folder.join(XDMF), |path| fs::write(path, xdmf::describe(&setup.grid, &field.unknowns)))?;
    Ok(true)
}

fn write_file(path: &Path, setup: &Setup, field: &Field, counts: Counts) -> hdf5::Result<()> {
    let file = unlocked().create(path)?;
    let grid = &setup.grid;
    let mut checksum = crc32fast::Hasher::new();
    for (block, unknowns) in field.blocks.iter().enumerate() {
        let (layout, group) = (Layout::new(grid, block), file.create_group(&group_name(block))?);
        dataset(&group, NODES, [layout.node_shape(), vec![3]].concat(), layout.nodes().as_flattened())?;
        for (unknown, values) in field.unknowns.iter().zip(unknowns.outer_iter()) {
            let values = layout.flatten(values);
            checksum.update(bytemuck::cast_slice(&values));
            dataset(&group, file_name(grid, unknown), layout.cell_shape(), &values)?;
        }
    }
    attribute(&file, "format_version", FORMAT_VERSION)?;
    attribute(&file, "grid_hash", identity::grid_hash(grid))?;
    attribute(&file, "checksum", checksum.finalize())?;
    attribute(&file, "iterations", counts.iterations)?;
    attribute(&file, "linear_iterations", counts.linear_iterations)?;
    attribute(&file, "seconds", counts.seconds)?;
    for (name, value) in [("case", json!(setup.settings)), ("conditions", identity::conditions(grid))] {
        let text = value.to_string().parse::<VarLenUnicode>().map_err(|error| error.to_string())?;
        attribute(&file, name, text)?;
    }
    // Dropping the file would hide an error.
    file.flush()?;
    file.close()
}

fn dataset(group: &Group, name: &str, shape: Vec<usize>, values: &[f64]) -> hdf5::Result<()> {
    group.new_dataset::<f64>().shape(shape).create(name)?.write_raw(values)
}

fn attribute<T: H5Type>(group: &Group, name: &str, value: T) -> hdf5::Result<()> {
    group.new_attr::<T>().create(name)?.write_scalar(&value)
}
