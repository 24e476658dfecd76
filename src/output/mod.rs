//! The files that a run writes, all in the axes and indices of the user's grid file.

mod arrays;
mod base64_stream;
pub mod checkpoint;
mod cuts;
mod doubts;
mod folded;
mod folder;
mod force_statistics;
mod frames;
mod history;
mod layout;
mod loads;
mod nodal;
mod paraview;
mod plot;
pub(crate) mod report;
mod signed;
mod skin;
mod slice;
mod span;
mod summary;
mod surface;
mod table;
mod verdict;
mod vtk;
mod xdmf;

use std::io;
use std::path::{Path, PathBuf};

use crate::ownership;
pub use crate::ownership::Protected;
pub(crate) use arrays::Arrays;
pub(crate) use cuts::{Cut, signed_friction};
pub use folded::write_folded;
pub use folder::{Earlier, Folder, FolderError, Frame};
pub use force_statistics::{Averages, ForceStatistics, Spread};
pub use frames::Frames;
pub use history::History;
pub(crate) use layout::Layout;
pub use layout::slabs;
pub use loads::{BodyAxes, Components, Dimensional, Load, Loads, WindAxes};
pub use paraview::write_flow;
pub use plot::{Panel, Points, write_plot};
pub(crate) use report::{Profile, ReportData};
pub(crate) use signed::Signed;
pub(crate) use skin::Skin;
pub use summary::{CellPlace, Copies, Execution, Forces, Seconds, Summary};
pub use surface::write_surface;
pub(crate) use surface::{as_text, write_faces};
pub(crate) use table::rows;
pub use verdict::warning_lines;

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

/// Lets a file that was to be read or moved be absent.
pub(crate) fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Writes a result whole or not at all, and never in the place of a file that is not Fulmar's.
pub(crate) fn replacing(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), OutputError> {
    writing(path, |path| ownership::replace(path, write))
}

/// Removes a result, if it is there and is Fulmar's.
pub(crate) fn removing(path: &Path) -> Result<(), OutputError> {
    writing(path, ownership::remove)
}
