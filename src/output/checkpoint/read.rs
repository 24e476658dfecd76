//! Reading a checkpoint back, for the case that wrote it and no other.

use std::path::{Path, PathBuf};

use hdf5::types::VarLenUnicode;
use hdf5::{Group, H5Type};
use ndarray::Array4;
use serde_json::{Value, json};

use super::{Checkpoint, Counts, FORMAT_VERSION, group_name, identity, unlocked};
use crate::case::{Model, Setup};
use crate::output::folder::CHECKPOINT;
use crate::output::layout::{Layout, VELOCITY, file_name};
use crate::solver::Field;

/// A checkpoint that this case cannot continue from.
#[derive(Debug, thiserror::Error)]
#[error("cannot resume from {}: {reason}\nPass --overwrite to start afresh, or another --out.", path.display())]
pub struct ResumeError {
    path: PathBuf,
    reason: Reason,
}

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("its format version is {0}, and this Fulmar reads version {FORMAT_VERSION}")]
    Version(u32),
    #[error("the physics has changed: {}", .0.join("; "))]
    Physics(Vec<String>),
    #[error("it was written for another grid")]
    Grid,
    #[error("it is damaged, or no checkpoint ({0})")]
    Damaged(#[from] hdf5::Error),
}

/// Reads the checkpoint in `folder`, if there is one.
pub fn read(folder: &Path, setup: &Setup) -> Result<Option<Checkpoint>, ResumeError> {
    let path = folder.join(CHECKPOINT);
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    read_file(&path, setup).map(Some).map_err(|reason| ResumeError { path, reason })
}

fn read_file(path: &Path, setup: &Setup) -> Result<Checkpoint, Reason> {
    let file = unlocked().open(path)?;
    check_identity(&file, setup)?;
    let counts = Counts {
        iterations: attribute(&file, "iterations")?,
        linear_iterations: attribute(&file, "linear_iterations")?,
        seconds: attribute(&file, "seconds")?,
    };
    Ok(Checkpoint { field: read_field(&file, setup)?, counts })
}

/// The free stream comes before the grid, because a generated grid changes with the Reynolds number.
fn check_identity(file: &Group, Setup { grid, settings, .. }: &Setup) -> Result<(), Reason> {
    let version = attribute(file, "format_version")?;
    if version != FORMAT_VERSION {
        return Err(Reason::Version(version));
    }
    let unchanged = |mut changes: Vec<String>| {
        changes.truncate(8);
        if changes.is_empty() { Ok(()) } else { Err(Reason::Physics(changes)) }
    };
    unchanged(identity::physics_changes(&json_attribute(file, "case")?, &json!(settings)))?;
    if attribute::<u32>(file, "grid_hash")? != identity::grid_hash(grid) {
        return Err(Reason::Grid);
    }
    unchanged(identity::changes("the condition on ", &json_attribute(file, "conditions")?, &identity::conditions(grid)))
}

fn read_field(file: &Group, Setup { grid, problem, .. }: &Setup) -> hdf5::Result<Field> {
    let turbulence: &[&str] = if problem.flow.model == Model::SaNeg { &["nu_tilde"] } else { &[] };
    let unknowns = [&["pressure"], &VELOCITY[..grid.dimensions], &["temperature"], turbulence].concat();
    let mut checksum = crc32fast::Hasher::new();
    let mut blocks = Vec::new();
    for (index, block) in grid.blocks.iter().enumerate() {
        let (layout, group) = (Layout::new(grid, index), file.group(&group_name(index))?);
        let [ni, nj, nk] = block.cells();
        let mut state = Array4::zeros((unknowns.len(), nk, nj, ni));
        for (unknown, mut column) in unknowns.iter().zip(state.outer_iter_mut()) {
            let dataset = group.dataset(file_name(grid, unknown))?;
            let wrong_shape = || format!("{} has the wrong shape", dataset.name());
            if dataset.shape() != layout.cell_shape() {
                return Err(wrong_shape().into());
            }
            let values = dataset.read_raw::<f64>()?;
            checksum.update(bytemuck::cast_slice(&values));
            column.assign(&layout.unflatten(values).ok_or_else(wrong_shape)?);
        }
        blocks.push(state);
    }
    if attribute::<u32>(file, "checksum")? != checksum.finalize() {
        return Err("the checksum does not match".into());
    }
    Ok(Field { unknowns, blocks })
}

fn attribute<T: H5Type>(file: &Group, name: &str) -> hdf5::Result<T> {
    file.attr(name)?.read_scalar()
}

fn json_attribute(file: &Group, name: &str) -> hdf5::Result<Value> {
    let text = attribute::<VarLenUnicode>(file, name)?;
    Ok(serde_json::from_slice(text.as_bytes()).map_err(|error| format!("attribute {name}: {error}"))?)
}
