//! Reading a checkpoint back: whole, for the case that wrote it, or its flow alone, to start another.

use std::io::ErrorKind;
use std::path::Path;

use hdf5::Group;
use ndarray::Array4;
use serde_json::json;

use super::header::{Checksum, FORMAT_VERSION, Header};
use super::{Checkpoint, MEMORY, NODES, builder, group_name, identity};
use crate::case::{Model, Setup};
use crate::grid::Grid;
use crate::output::folder::{CHECKPOINT, PREVIOUS};
use crate::output::layout::{Layout, VELOCITY, file_name};
use crate::solver::{Field, MEMORY_NAMES, Snapshot};

/// A checkpoint that this case cannot start from.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ResumeError(String);

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("there is no such file")]
    Missing,
    #[error("it is damaged, or no checkpoint ({0})")]
    Damaged(#[from] hdf5::Error),
    #[error("its format version is {0}, and this Fulmar reads version {FORMAT_VERSION}")]
    Version(u32),
    #[error("the physics has changed: {}", .0.join("; "))]
    Physics(Vec<String>),
    #[error("it was written for another grid{}", if *.generated { GENERATED } else { "" })]
    Grid { generated: bool },
    #[error("its unknowns are {}, and this case's are {}", .then.join(", "), .now.join(", "))]
    Unknowns { then: Vec<&'static str>, now: Vec<&'static str> },
}

const GENERATED: &str = " (a generated grid changes with [grid] and with the Reynolds number)";

/// The checkpoint that a folder resumes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub checkpoint: Checkpoint,
    /// Whether it is the one before the newest, which is missing or damaged.
    pub is_previous: bool,
}

/// Reads the newest sound checkpoint in `folder`, if it has any checkpoint. It changes nothing there.
pub fn read(folder: &Path, setup: &Setup) -> Result<Option<Found>, ResumeError> {
    let mut faults = Vec::new();
    let mut all_missing = true;
    for name in [CHECKPOINT, PREVIOUS] {
        let path = folder.join(name);
        let reason = match read_whole(&path, setup) {
            Ok(checkpoint) => {
                faults.iter().for_each(|fault| tracing::warn!("{fault}; falling back on {}", path.display()));
                return Ok(Some(Found { checkpoint, is_previous: name == PREVIOUS }));
            }
            Err(reason) => reason,
        };
        faults.push(format!("cannot resume from {}: {reason}", path.display()));
        all_missing &= matches!(reason, Reason::Missing);
        if !matches!(reason, Reason::Missing | Reason::Damaged(_)) {
            break;
        }
    }
    let advice = "\nPass --overwrite to start afresh, or another --out.";
    if all_missing { Ok(None) } else { Err(ResumeError(faults.join("\n") + advice)) }
}

/// Reads the flow in any checkpoint of this grid and these unknowns.
pub fn read_initial(path: &Path, setup: &Setup) -> Result<Field, ResumeError> {
    let flow = open(path).and_then(|(file, header)| Ok(read_arrays(&file, &header, setup)?.0));
    flow.map_err(|reason| ResumeError(format!("cannot start from {} (`initial.checkpoint`): {reason}", path.display())))
}

fn open(path: &Path) -> Result<(hdf5::File, Header), Reason> {
    if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Err(Reason::Missing);
    }
    let file = builder().open(path)?;
    match Header::version(&file)? {
        FORMAT_VERSION => Ok(Header::read(&file).map(|header| (file, header))?),
        other => Err(Reason::Version(other)),
    }
}

/// The free stream is compared before the grid, because a generated grid changes with the Reynolds number.
fn read_whole(path: &Path, setup: &Setup) -> Result<Checkpoint, Reason> {
    let (file, header) = open(path)?;
    let unchanged = |mut changes: Vec<String>| {
        changes.truncate(8);
        if changes.is_empty() { Ok(()) } else { Err(Reason::Physics(changes)) }
    };
    unchanged(identity::physics_changes(&header.case, &json!(setup.settings)))?;
    let (field, memory) = read_arrays(&file, &header, setup)?;
    unchanged(identity::changes("the condition on ", &header.conditions, &identity::conditions(&setup.grid)))?;
    let controls = serde_json::from_value(header.controls).map_err(damage)?;
    Ok(Checkpoint { snapshot: Snapshot { field, memory, controls }, counts: header.counts })
}

/// The flow and the solver's memory, if they are of this grid and these unknowns.
fn read_arrays(file: &Group, header: &Header, setup: &Setup) -> Result<(Field, Field), Reason> {
    let Setup { grid, problem, settings } = setup;
    let model = serde_json::from_value(header.case["flow"]["model"].clone()).map_err(damage)?;
    let (then, now) = (unknowns(grid, model), unknowns(grid, problem.flow.model));
    if header.grid_hash != identity::grid_hash(grid) {
        return Err(Reason::Grid { generated: settings.grid.file.is_none() });
    } else if then != now {
        return Err(Reason::Unknowns { then, now });
    }
    let first = file.group(&group_name(0))?.group(MEMORY)?;
    let remembered = MEMORY_NAMES.iter().copied().filter(|name| first.link_exists(file_name(grid, name))).collect();
    let [mut field, mut memory] = [now, remembered].map(|unknowns| Field { unknowns, blocks: Vec::new() });
    let mut checksum = Checksum::default();
    for block in 0..grid.blocks.len() {
        let group = file.group(&group_name(block))?;
        checksum.add(NODES, &group.dataset(NODES)?.read_raw()?);
        read_block(&group, grid, &mut field, &mut checksum)?;
        read_block(&group.group(MEMORY)?, grid, &mut memory, &mut checksum)?;
    }
    if header.checksum == checksum.value() { Ok((field, memory)) } else { Err(damage("the checksum does not match")) }
}

/// Adds its next block to `field`.
fn read_block(group: &Group, grid: &Grid, field: &mut Field, checksum: &mut Checksum) -> hdf5::Result<()> {
    let block = field.blocks.len();
    let (layout, [ni, nj, nk]) = (Layout::new(grid, block), grid.blocks[block].cells());
    let mut arrays = Array4::zeros((field.unknowns.len(), nk, nj, ni));
    for (unknown, mut array) in field.unknowns.iter().zip(arrays.outer_iter_mut()) {
        let name = file_name(grid, unknown);
        let dataset = group.dataset(name)?;
        let wrong_shape = || format!("{} has the wrong shape", dataset.name());
        if dataset.shape() != layout.cell_shape() {
            return Err(wrong_shape().into());
        }
        let values = dataset.read_raw()?;
        checksum.add(name, &values);
        array.assign(&layout.unflatten(values).ok_or_else(wrong_shape)?);
    }
    field.blocks.push(arrays);
    Ok(())
}

fn unknowns(grid: &Grid, model: Model) -> Vec<&'static str> {
    let turbulence: &[&str] = if model == Model::SaNeg { &["nu_tilde"] } else { &[] };
    [&["pressure"], &VELOCITY[..grid.dimensions], &["temperature"], turbulence].concat()
}

fn damage(what: impl ToString) -> Reason {
    Reason::Damaged(what.to_string().into())
}
