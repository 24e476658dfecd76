//! The folder of a run's results: which files in it are Fulmar's, and who may write there.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::owned_files::OwnedFile;
use super::{OutputError, removing, writing};
use crate::case::Case;
use crate::ownership::{self, Protected};

pub(super) const SUMMARY: &str = "summary.json";
pub(super) const HISTORY: &str = "history.csv";
pub(super) const PROBES: &str = "probes.csv";
pub(super) const SURFACE: &str = "surface.csv";
pub(super) const FLOW: &str = "flow.vtm";
pub(super) const COLLECTION: &str = "flow.pvd";
pub(super) const CHECKPOINT: &str = "checkpoint.h5";
/// The checkpoint before the newest.
pub(super) const PREVIOUS: &str = "checkpoint.previous.h5";
pub(super) const XDMF: &str = "checkpoint.xdmf";
pub(super) const GRADIENTS: [&str; 3] = ["gradients.json", "sensitivity.csv", "sensitivity.vtp"];
/// The folder of the files that `flow.vtm` or `flow.pvd` leads to.
pub(super) const PIECES: &str = "flow";
/// What version 0.1.0 left of a checkpoint, if it was killed while writing one.
const ABANDONED: &str = "checkpoint.h5.part";
const SIGNED: [OwnedFile; 4] = [OwnedFile::RUN, OwnedFile::CUTS, OwnedFile::SPAN, OwnedFile::LAYERS];
const LOCK: &str = ".fulmar.lock";

/// A numbered series of files in [`PIECES`].
#[derive(Clone, Copy)]
pub(super) struct Series {
    prefix: &'static str,
    suffix: &'static str,
}

impl Series {
    pub const BLOCKS: Self = Self { prefix: "block-", suffix: ".vts" };
    pub const WALLS: Self = Self { prefix: "wall-", suffix: ".vtp" };
    pub const SLICES: Self = Self { prefix: "slice-", suffix: ".vtp" };

    /// The name of the file with this index from 0.
    pub fn name(self, index: usize) -> String {
        format!("{}{}{}", self.prefix, index + 1, self.suffix)
    }

    fn any_contains(name: &str) -> bool {
        [Self::BLOCKS, Self::WALLS, Self::SLICES].iter().any(|series| {
            let number = name.strip_prefix(series.prefix).and_then(|rest| rest.strip_suffix(series.suffix));
            number.is_some_and(|number| number.parse::<usize>().is_ok())
        })
    }
}

/// A moment of a run in time, which has a `.vtm` file in [`PIECES`], and its own blocks and walls beside that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// The start, or a step at which the case asks for a frame.
    Step(usize),
    /// Where a run ended between those. It goes when the run is resumed.
    Last,
}

impl Frame {
    /// What the names of its files begin with.
    pub(super) fn stem(self) -> String {
        match self {
            Self::Step(step) => format!("step-{step}"),
            Self::Last => "last".into(),
        }
    }

    /// The path of its `.vtm` file, from the results folder.
    pub(super) fn file(self) -> String {
        format!("{PIECES}/{}.vtm", self.stem())
    }

    /// The frame that a file in [`PIECES`] is part of.
    pub(super) fn owning(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let frame = match name.strip_prefix("step-") {
            Some(rest) => Self::Step(rest.split(['-', '.']).next()?.parse().ok()?),
            None => Self::Last,
        };
        let rest = name.strip_prefix(&frame.stem())?;
        (rest == ".vtm" || rest.strip_prefix('-').is_some_and(Series::any_contains)).then_some(frame)
    }
}

/// What to do about the results of an earlier run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Earlier {
    /// End with an error, and change nothing.
    #[default]
    Refuse,
    /// Replace those that Fulmar wrote.
    Overwrite,
    /// Continue from the checkpoint, or start afresh if there is none.
    Resume,
}

/// A folder that cannot take a run's results.
#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("cannot write to the output folder {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("the output folder {} is in use by another run", .0.display())]
    InUse(PathBuf),
    #[error(
        "{} holds earlier results: pass --resume to continue them, --overwrite to replace them, or another --out",
        .0.display()
    )]
    HoldsResults(PathBuf),
    #[error("the results in {} cannot be continued: {}; pass --overwrite to replace them, or another --out", .0.display(), .1)]
    Foreign(PathBuf, String),
    #[error(transparent)]
    Protected(#[from] Protected),
}

/// A writable results folder, which no other run can claim while this value lives.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Refuses a folder in which a run of `case` would replace a file that must stay. It changes nothing.
    pub(crate) fn check(path: &Path, case: &Case, earlier: Earlier) -> Result<(), FolderError> {
        let unwritable = |cause| FolderError::Unwritable { path: path.to_owned(), cause };
        let time = case.settings().time.as_ref();
        let names = [SUMMARY, HISTORY, SURFACE, CHECKPOINT, PREVIOUS, XDMF, time.map_or(FLOW, |_| COLLECTION)];
        let names = names.into_iter().chain(time.filter(|time| !time.probes.is_empty()).map(|_| PROBES));
        let mut written: Vec<_> = names.map(|name| path.join(name)).collect();
        written.extend(SIGNED.map(|file| file.place(path)));
        let pieces = pieces(path).map_err(unwritable)?.into_iter();
        written.extend(pieces.filter(|piece| Frame::owning(piece).is_some() == time.is_some()));

        // A run that resumes from its own checkpoint does not read the initial one.
        let resumes = earlier == Earlier::Resume && [CHECKPOINT, PREVIOUS].iter().any(|name| path.join(name).exists());
        let inputs = Vec::from_iter(case.inputs().into_iter().chain(case.initial_checkpoint().filter(|_| !resumes)));
        Ok(ownership::check_all(&written, &results(path).map_err(unwritable)?, &inputs)?)
    }

    /// The same for the further files of a run that gives gradients.
    pub(crate) fn check_gradients(path: &Path, case: &Case) -> Result<(), FolderError> {
        Ok(ownership::check_all(&GRADIENTS.map(|name| path.join(name)), &[], &case.inputs())?)
    }

    /// Creates and locks the folder. Nothing in it is removed yet.
    pub fn claim(path: &Path, earlier: Earlier) -> Result<Self, FolderError> {
        let (folder, unwritable) =
            (Self::lock(path)?, |cause| FolderError::Unwritable { path: path.to_owned(), cause });
        if earlier == Earlier::Refuse && !results(path).map_err(unwritable)?.is_empty() {
            return Err(FolderError::HoldsResults(folder.path));
        }
        folder.try_writing(&[CHECKPOINT.into(), Path::new(PIECES).join(Series::BLOCKS.name(0))])?;
        Ok(folder)
    }

    /// The same for a study of many runs, whose results have these names.
    pub(crate) fn claim_for(path: &Path, earlier: Earlier, names: &[&str]) -> Result<Self, FolderError> {
        let folder = Self::lock(path)?;
        let is_refused = earlier == Earlier::Refuse && names.iter().any(|name| ownership::is_own(&path.join(name)));
        if is_refused { Err(FolderError::HoldsResults(folder.path)) } else { Ok(folder) }
    }

    fn lock(path: &Path) -> Result<Self, FolderError> {
        let lock = open_lock(path).map_err(|cause| FolderError::Unwritable { path: path.to_owned(), cause })?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(FolderError::InUse(path.to_owned())),
            // Some cluster file systems are mounted without locks.
            Err(TryLockError::Error(error)) => tracing::warn!("cannot lock {}: {error}", path.display()),
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes Fulmar's own files, except those that a resumed run carries on.
    pub fn clear(&self, resuming: bool) -> Result<(), OutputError> {
        let carried = [CHECKPOINT, PREVIOUS, XDMF, HISTORY, PROBES, COLLECTION].map(|name| self.path.join(name));
        self.remove(|path| !(resuming && (carried.contains(path) || Frame::owning(path).is_some())))
    }

    pub(super) fn remove_frames(&self, is_stale: impl Fn(Frame) -> bool) -> Result<(), OutputError> {
        self.remove(|path| Frame::owning(path).is_some_and(&is_stale))
    }

    fn remove(&self, is_stale: impl Fn(&PathBuf) -> bool) -> Result<(), OutputError> {
        let pieces = self.path.join(PIECES);
        for path in writing(&pieces, entries)? {
            if ownership::unfinished(&path).is_some_and(|whole| is_piece(&whole)) {
                writing(&path, |path| fs::remove_file(path))?;
            }
        }
        writing(&self.path, results)?.iter().filter(|path| is_stale(path)).try_for_each(|path| removing(path))
    }

    /// Puts the checkpoint before the newest in the newest's place, so that a damaged one cannot be kept in its stead.
    pub fn reinstate_previous(&self) -> Result<(), OutputError> {
        writing(&self.path.join(CHECKPOINT), |newest| ownership::rename(&self.path.join(PREVIOUS), newest))
    }

    /// Makes the folders of these files, and tries whether they could be written.
    pub(crate) fn try_writing(&self, names: &[PathBuf]) -> Result<(), FolderError> {
        names.iter().map(|name| self.path.join(name)).try_for_each(|path| {
            let folder = path.parent().unwrap_or(&self.path);
            let tried = fs::create_dir_all(folder).and_then(|()| ownership::try_writing(&path));
            tried.map_err(|cause| FolderError::Unwritable { path: folder.to_owned(), cause })
        })
    }
}

/// Fulmar's files of a run, in a safe order for removal: the summary must not outlive the results that it vouches for,
/// nor a checkpoint its history and frames, nor a list its files.
fn results(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let named = [SUMMARY, FLOW, SURFACE, ABANDONED, PREVIOUS, CHECKPOINT, XDMF, HISTORY, PROBES, COLLECTION];
    let signed = SIGNED.into_iter().flat_map(|file| file.found(folder));
    let paths = GRADIENTS.iter().chain(&named).map(|name| folder.join(name)).chain(signed).chain(pieces(folder)?);
    Ok(paths.filter(|path| ownership::is_own(path)).collect())
}

/// Whatever has the name of a file that `flow.vtm` or `flow.pvd` could lead to.
fn pieces(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(entries(&folder.join(PIECES))?.into_iter().filter(|path| is_piece(path)).collect())
}

fn is_piece(path: &Path) -> bool {
    Series::any_contains(&path.file_name().unwrap_or_default().to_string_lossy()) || Frame::owning(path).is_some()
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if folder.is_dir() { fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect() } else { Ok(Vec::new()) }
}

fn open_lock(folder: &Path) -> io::Result<File> {
    if folder.to_str().is_none() {
        return Err(io::Error::other("HDF5 needs a path that is valid UTF-8"));
    }
    fs::create_dir_all(folder)?;
    File::options().create(true).append(true).open(folder.join(LOCK))
}
