//! The files that a run writes, all in the axes and indices of the user's grid file.

pub mod checkpoint;
mod folded;
mod folder;
mod frames;
mod history;
mod layout;
mod paraview;
mod plot;
mod summary;
mod surface;
mod table;
mod tally;
mod vtk;
mod xdmf;

use std::io;
use std::path::{Path, PathBuf};

pub use folded::write_folded;
pub use folder::{Earlier, Folder, FolderError, Frame};
pub use frames::Frames;
pub use history::History;
pub use layout::slabs;
pub use paraview::write_flow;
pub use plot::{Panel, Points, write_plot};
pub use summary::{CellPlace, Copies, Execution, Forces, Seconds, Summary};
pub use surface::write_surface;
pub use tally::{Averages, Spread, Tally};

/// A result that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct OutputError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Runs `write`, and names the file if it fails.
pub(crate) fn writing<T>(path: &Path, write: impl FnOnce(&Path) -> io::Result<T>) -> Result<T, OutputError> {
    write(path).map_err(|cause| OutputError { path: path.to_owned(), cause })
}

/// Lets a file that was to be moved or removed be absent.
fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Has `write` make the file under another name, then renames it, so that a reader never sees half of it.
pub(crate) fn replacing(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), OutputError> {
    let partial = path.with_added_extension(folder::PARTIAL);
    let written = writing(path, |path| write(&partial).and_then(|()| std::fs::rename(&partial, path)));
    if written.is_err() {
        // The first error is the one to report.
        let _ = std::fs::remove_file(&partial);
    }
    written
}
