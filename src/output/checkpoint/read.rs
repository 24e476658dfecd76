//! Reading a checkpoint back: whole, for the case that wrote it, or its flow alone, to start another.
//!
//! It is read twice, slab by slab: first to prove it sound, and again to scatter it to the ranks.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ndarray::ArrayView4;
use serde::Deserialize;

use super::arrays::{Arrays, Names};
use super::header::{FORMAT_VERSION, Header};
use super::identity::{self, Change};
use super::{Checkpoint, MEMORY, NODES, TALLY, builder, continuity, generated, group_name};
use crate::case::{Case, Setup};
use crate::grid::Grid;
use crate::output::ForceStatistics;
use crate::output::folder::{CHECKPOINT, PREVIOUS};
use crate::output::layout::Layout;
use crate::solver::{Quantities, RestartState, Slab};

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
    #[error("the physics has changed: {0}")]
    Physics(String),
    #[error("it is of a {0}, and this case is a {1}: to start from its flow, name it as `[initial] checkpoint`")]
    Kind(&'static str, &'static str),
    #[error("{0}")]
    Continuity(String),
    #[error("it was written for another grid{0}")]
    Grid(String),
    #[error("its unknowns are {}, and this case's are {}", .then.join(", "), .now.join(", "))]
    Unknowns { then: Vec<String>, now: Vec<&'static str> },
    #[error("the grid's nodes cannot be read: {0}")]
    Nodes(#[from] io::Error),
}

const GENERATED: &str = "a generated grid changes with [grid] and with the Reynolds number";

/// An open checkpoint that is sound, and fits the case.
#[derive(Debug)]
pub struct StoredCheckpoint {
    pub path: PathBuf,
    pub checkpoint: Checkpoint,
    /// Whether it is the one before the newest, which is missing or damaged.
    pub is_previous: bool,
    /// Whether an earlier mesher placed its nodes a little differently, so that its flow is no solution on the case's.
    pub is_remeshed: bool,
    file: hdf5::File,
    names: Names,
    checksum: u32,
}

/// Finds the newest sound checkpoint in `folder`, if it has any checkpoint. It changes nothing there.
///
/// If another version of the mesher made the checkpoint's grid from the same keys, `setup` is given that grid.
pub fn read(folder: &Path, case: &Case, setup: &mut Setup) -> Result<Option<StoredCheckpoint>, ResumeError> {
    let mut faults = Vec::new();
    let mut all_missing = true;
    for name in [CHECKPOINT, PREVIOUS] {
        let path = folder.join(name);
        let reason = match examine(&path, case, setup, true) {
            Ok(found) => {
                faults.iter().for_each(|fault| tracing::warn!("{fault}; falling back on {}", path.display()));
                return Ok(Some(StoredCheckpoint { is_previous: name == PREVIOUS, ..found }));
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

/// The same for any one checkpoint of this grid and these unknowns.
pub fn read_initial(path: &Path, case: &Case, setup: &mut Setup) -> Result<StoredCheckpoint, ResumeError> {
    examine(path, case, setup, false)
        .map_err(|reason| ResumeError(format!("cannot start from {} (`initial.checkpoint`): {reason}", path.display())))
}

impl StoredCheckpoint {
    /// Gives `put` each slab of the grid, with the values there of a [snapshot](crate::runtime::DistributedSolver::snapshot).
    pub fn scatter(self, grid: &Grid, put: impl FnMut(&Slab, ArrayView4<f64>)) -> Result<(), ResumeError> {
        self.pass(grid, put).map_err(|reason| ResumeError(format!("cannot read {}: {reason}", self.path.display())))
    }

    fn pass(&self, grid: &Grid, mut put: impl FnMut(&Slab, ArrayView4<f64>)) -> Result<(), Reason> {
        let mut checksum = crc32fast::Hasher::new();
        for block in 0..grid.blocks.len() {
            let layout = Layout::new(grid, block);
            let mut arrays = Arrays::open(&self.file, block, layout, &self.names)?;
            arrays.pass_nodes()?;
            for slab in layout.slabs() {
                put(&slab, arrays.read(&slab)?.view());
            }
            arrays.add_to(&mut checksum);
        }
        if self.checksum == checksum.finalize() { Ok(()) } else { Err(damage("the checksum does not match")) }
    }
}

/// The free stream is compared before the grid, because a generated grid changes with the Reynolds number.
fn examine(path: &Path, case: &Case, setup: &mut Setup, same_physics: bool) -> Result<StoredCheckpoint, Reason> {
    let (file, header) = open(path)?;
    let changes = identity::case_changes(&header.case, case, setup);
    let restart = RestartState::deserialize(&header.restart).map_err(damage)?;
    let statistics =
        Option::<ForceStatistics>::deserialize(&header.restart[TALLY]).map_err(damage)?.unwrap_or_default();
    if same_physics {
        same_kind(&restart, setup)?;
        unchanged(changes.iter().filter(|change| change.is_physical()))?;
    }
    let stored = other_grid(&file, &header, case, setup, &changes)?;
    let is_remeshed = stored.is_none() && header.grid_hash != identity::grid_hash(&setup.grid)?;
    let grid = stored.as_ref().unwrap_or(&setup.grid);
    let names = Names::new(grid, &Quantities::new(grid, &setup.problem), &restart);
    same_unknowns(&file, &names)?;
    let checkpoint = Checkpoint { restart, counts: header.counts, statistics };
    let mut found = StoredCheckpoint {
        path: path.to_owned(),
        checkpoint,
        is_previous: false,
        is_remeshed,
        file,
        names,
        checksum: header.checksum,
    };
    found.pass(grid, |_, _| {})?;
    if same_physics {
        unchanged(identity::condition_changes(&header.conditions, grid).iter())?;
        continuity::carry_on(&mut found.checkpoint, &changes, setup.problem.time.as_ref())
            .map_err(Reason::Continuity)?;
    }
    if let Some(grid) = stored {
        tracing::warn!(
            "going on with the grid in {}: this version generates another from the same keys",
            path.display()
        );
        setup.grid = grid;
    } else if is_remeshed {
        tracing::warn!(
            "the flow in {} is carried over to the grid that this version generates from the same keys",
            path.display()
        );
    }
    Ok(found)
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

fn same_kind(restart: &RestartState, setup: &Setup) -> Result<(), Reason> {
    let [then, now] = [restart.time().is_some(), setup.problem.time.is_some()]
        .map(|is_in_time| if is_in_time { "run in time" } else { "steady run" });
    if then == now { Ok(()) } else { Err(Reason::Kind(then, now)) }
}

fn unchanged<'a>(changes: impl Iterator<Item = &'a Change>) -> Result<(), Reason> {
    let changes: Vec<_> = changes.take(8).map(Change::describe).collect();
    if changes.is_empty() { Ok(()) } else { Err(Reason::Physics(changes.join("; "))) }
}

/// The checkpoint's grid, if it is not the case's but may take its place.
fn other_grid(
    file: &hdf5::File,
    header: &Header,
    case: &Case,
    setup: &Setup,
    changes: &[Change],
) -> Result<Option<Grid>, Reason> {
    if header.grid_hash == identity::grid_hash(&setup.grid)? {
        return Ok(None);
    } else if setup.settings.grid.file.is_some() {
        return Err(Reason::Grid(String::new()));
    }
    let causes = changes.iter().filter(|change| generated::shapes_the_grid(change));
    let causes: String = causes.map(|change| format!("; {}", change.describe())).collect();
    let needs_no_file = generated::needs_no_file(&header.case);
    if causes.is_empty() && !needs_no_file && generated::is_earlier_form_of(file, &setup.grid) {
        return Ok(None);
    } else if !causes.is_empty() || !needs_no_file {
        return Err(Reason::Grid(format!(" ({GENERATED}{causes})")));
    }
    let grid = generated::stored_grid(file, case)?;
    if header.grid_hash == identity::grid_hash(&grid)? { Ok(Some(grid)) } else { Err(damage("its nodes have changed")) }
}

fn same_unknowns(file: &hdf5::File, names: &Names) -> Result<(), Reason> {
    let (mut then, mut now) = (file.group(&group_name(0))?.member_names()?, names.unknowns.clone());
    then.retain(|name| name != NODES && name != MEMORY);
    then.sort_unstable();
    now.sort_unstable();
    if then == now { Ok(()) } else { Err(Reason::Unknowns { then, now }) }
}

fn damage(what: impl ToString) -> Reason {
    Reason::Damaged(what.to_string().into())
}
