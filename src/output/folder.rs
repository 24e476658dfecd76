//! The folder of a run's results: which files in it are Fulmar's, and who may write there.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::{OutputError, writing};

pub(super) const SUMMARY: &str = "summary.json";
pub(super) const HISTORY: &str = "history.csv";
pub(super) const SURFACE: &str = "surface.csv";
pub(super) const FLOW: &str = "flow.vtm";
pub(super) const CHECKPOINT: &str = "checkpoint.h5";
/// The checkpoint before the newest.
pub(super) const PREVIOUS: &str = "checkpoint.previous.h5";
pub(super) const XDMF: &str = "checkpoint.xdmf";
/// The folder of the files that `flow.vtm` lists.
const PIECES: &str = "flow";
/// Added to the name of a file while it is written.
pub(super) const PARTIAL: &str = "part";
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

    /// The path, from the results folder, of the file with this index from 0.
    pub fn file(self, index: usize) -> String {
        format!("{PIECES}/{}{}{}", self.prefix, index + 1, self.suffix)
    }

    fn contains(self, name: &str) -> bool {
        let number = name.strip_prefix(self.prefix).and_then(|rest| rest.strip_suffix(self.suffix));
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    }
}

/// What to do about the results of an earlier run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Earlier {
    #[default]
    Refuse,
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
}

/// A writable results folder, which no other run can claim while this value lives.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Creates and locks the folder. Nothing in it is removed yet.
    pub fn claim(path: &Path, earlier: Earlier) -> Result<Self, FolderError> {
        let unwritable = |cause| FolderError::Unwritable { path: path.to_owned(), cause };
        let lock = open_lock(path).map_err(unwritable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(FolderError::InUse(path.to_owned())),
            // Some cluster file systems are mounted without locks.
            Err(TryLockError::Error(error)) => tracing::warn!("cannot lock {}: {error}", path.display()),
        }
        let folder = Self { path: path.to_owned(), _lock: lock };
        if earlier == Earlier::Refuse && !folder.results().map_err(unwritable)?.is_empty() {
            return Err(FolderError::HoldsResults(folder.path));
        }
        folder.try_writing().map_err(unwritable)?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes Fulmar's own files, except those that a resumed run carries on.
    pub fn clear(&self, resuming: bool) -> Result<(), OutputError> {
        let carried = [CHECKPOINT, PREVIOUS, XDMF, HISTORY].map(|name| self.path.join(name));
        let results = writing(&self.path, |_| self.results())?;
        let mut stale = results.iter().filter(|path| !(resuming && carried.contains(path)));
        stale.try_for_each(|path| writing(path, |path| fs::remove_file(path)))
    }

    /// Puts the checkpoint before the newest in the newest's place, so that a damaged one cannot be kept in its stead.
    pub fn reinstate_previous(&self) -> Result<(), OutputError> {
        writing(&self.path.join(CHECKPOINT), |newest| fs::rename(self.path.join(PREVIOUS), newest))
    }

    /// Whether `path` leads to one of this folder's checkpoints.
    pub fn has_as_checkpoint(&self, path: &Path) -> bool {
        let Ok(target) = path.canonicalize() else { return false };
        [CHECKPOINT, PREVIOUS].iter().any(|name| self.path.join(name).canonicalize().is_ok_and(|own| own == target))
    }

    /// Fulmar's files that exist, in a safe order for removal: the summary must not outlive the results that it
    /// vouches for, nor a checkpoint its history.
    fn results(&self) -> io::Result<Vec<PathBuf>> {
        let named = [SUMMARY, FLOW, SURFACE, XDMF, PREVIOUS, CHECKPOINT, HISTORY].map(|name| self.path.join(name));
        let mut paths: Vec<_> = named.into_iter().filter(|path| path.symlink_metadata().is_ok()).collect();
        let pieces = self.path.join(PIECES);
        if pieces.is_dir() {
            for entry in fs::read_dir(pieces)? {
                let entry = entry?;
                let name = entry.file_name();
                if [Series::BLOCKS, Series::WALLS].iter().any(|series| series.contains(&name.to_string_lossy())) {
                    paths.push(entry.path());
                }
            }
        }
        Ok(paths)
    }

    /// Permission bits do not tell of a read-only mount or a full disk; writing does.
    fn try_writing(&self) -> io::Result<()> {
        fs::create_dir_all(self.path.join(PIECES))?;
        for name in [CHECKPOINT, &Series::BLOCKS.file(0)] {
            let probe = self.path.join(name).with_added_extension(PARTIAL);
            let written = fs::write(&probe, "\n");
            written.and(fs::remove_file(&probe))?;
        }
        Ok(())
    }
}

fn open_lock(folder: &Path) -> io::Result<File> {
    if folder.to_str().is_none() {
        return Err(io::Error::other("HDF5 needs a path that is valid UTF-8"));
    }
    fs::create_dir_all(folder)?;
    File::options().create(true).append(true).open(folder.join(LOCK))
}
