//! Writing a checkpoint, so that a kill or a power cut leaves either the old one or the new.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use ndarray::Array4;
use serde_json::json;

use super::arrays::{Arrays, Names};
use super::header::Header;
use super::{Checkpoint, TALLY, builder, identity, xdmf};
use crate::case::Setup;
use crate::output::folder::{CHECKPOINT, COLLECTION, HISTORY, PREVIOUS, PROBES, XDMF};
use crate::output::layout::Layout;
use crate::output::{OutputError, replacing, unless_absent};
use crate::ownership;
use crate::solver::{Quantities, RestartState};

/// Why a checkpoint was given up, though the disk would have taken it.
#[derive(Debug, thiserror::Error)]
enum WriteError {
    #[error("the flow is not finite, so no checkpoint was written")]
    NotFinite,
    #[error("the checkpoint was withdrawn")]
    Withdrawn,
}

/// Writes `checkpoint.h5` and `checkpoint.xdmf` in `folder`. `state` has the values of a
/// [snapshot](crate::runtime::DistributedSolver::snapshot) in each of the grid's [`slabs`](crate::output::slabs).
///
/// If `state` ends early, the folder stays as it was. So it does, with a warning, if a number is not finite: that must
/// not replace a good state.
pub fn write(
    folder: &Path,
    setup: &Setup,
    checkpoint: &Checkpoint,
    state: impl Iterator<Item = Array4<f64>>,
) -> Result<(), OutputError> {
    let (newest, previous) = (folder.join(CHECKPOINT), folder.join(PREVIOUS));
    let quantities = Quantities::new(&setup.grid, &setup.problem);
    let written = replacing(&newest, |path| {
        write_file(path, setup, &quantities, checkpoint, state).map_err(plain_error)?;
        File::open(path)?.sync_all()?;
        unless_absent(ownership::rename(&newest, &previous))
    });
    if let Some(reason) = written.as_ref().err().and_then(|error| error.cause.get_ref()?.downcast_ref::<WriteError>()) {
        if matches!(reason, WriteError::NotFinite) {
            tracing::warn!("{reason}");
        }
        return Ok(());
    }
    written?;
    for path in [folder, &folder.join(HISTORY), &folder.join(PROBES), &folder.join(COLLECTION)] {
        // Some file systems cannot sync a folder. If its renames are then lost to a power cut, the old file is back.
        let _ = File::open(path).and_then(|file| file.sync_all());
    }
    tracing::debug!("wrote the checkpoint of iteration {}", checkpoint.counts.iterations);
    let description = xdmf::describe(&setup.grid, &quantities.unknowns);
    replacing(&folder.join(XDMF), |path| fs::write(path, description))
}

/// HDF5 reports a full disk with several lines about its buffers, among which is the system's error number.
fn plain_error(error: io::Error) -> io::Error {
    let number = error.to_string().rsplit_once("errno = ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    number.map_or(error, io::Error::from_raw_os_error)
}

fn write_file(
    path: &Path,
    Setup { grid, settings, .. }: &Setup,
    quantities: &Quantities,
    Checkpoint { restart, counts, statistics }: &Checkpoint,
    mut state: impl Iterator<Item = Array4<f64>>,
) -> io::Result<()> {
    // JSON has only finite numbers, so controls with any other do not come back from it.
    if !serde_json::from_value::<RestartState>(json!(restart)).is_ok_and(|read| read == *restart) {
        return Err(io::Error::other(WriteError::NotFinite));
    }
    let (file, names) = (builder().create(path)?, Names::new(grid, quantities, restart));
    let mut checksum = crc32fast::Hasher::new();
    for block in 0..grid.blocks.len() {
        let layout = Layout::new(grid, block);
        let mut arrays = Arrays::create(&file, block, layout, &names)?;
        arrays.write_nodes()?;
        for slab in layout.slabs() {
            let values = state.next().ok_or_else(|| io::Error::other(WriteError::Withdrawn))?;
            if !values.fold(true, |finite, value| finite & value.is_finite()) {
                return Err(io::Error::other(WriteError::NotFinite));
            }
            arrays.write(&slab, &values)?;
        }
        arrays.add_to(&mut checksum);
    }
    let mut remembered = json!(restart);
    remembered[TALLY] = json!(statistics);
    let header = Header {
        case: json!(settings),
        conditions: identity::conditions(grid),
        restart: remembered,
        grid_hash: identity::grid_hash(grid)?,
        checksum: checksum.finalize(),
        counts: *counts,
    };
    header.write(&file)?;
    // Dropping the file would hide an error.
    file.flush()?;
    Ok(file.close()?)
}
