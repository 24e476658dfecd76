//! The files that a run writes, all in the axes and indices of the user's grid file.

mod arrays;
mod base64_stream;
mod boundary_layer;
pub(crate) mod checkpoint;
mod cuts;
mod folded;
pub(crate) mod folder;
mod force_statistics;
mod frames;
mod gradients;
mod hinge;
pub(crate) mod history;
pub(crate) mod layout;
mod loads;
mod nodal;
mod owned_files;
pub(crate) mod paraview;
mod plot;
pub(crate) mod report;
mod slice;
mod solution_warnings;
mod span;
mod summary;
pub(crate) mod surface;
mod surface_mesh;
mod table;
mod verdict;
mod vtk;

use std::io;
use std::path::{Path, PathBuf};

use crate::ownership;

pub use crate::solver::{Coefficients, LiftPeak, WallFace};
pub(crate) use arrays::Arrays;
pub(crate) use boundary_layer::write_layers;
pub use boundary_layer::{BoundaryLayer, Side, Transition};
pub(crate) use cuts::{Cut, signed_friction};
pub(crate) use folded::write_folded;
pub use folder::Earlier;
pub(crate) use folder::{Folder, FolderError, Frame};
pub(crate) use force_statistics::ForceStatistics;
pub use force_statistics::{Averages, Spread};
pub(crate) use frames::Frames;
pub use fulmar_kernels::{Copied, Transfers};
pub use gradients::Gradient;
pub(crate) use gradients::write_gradients;
pub(crate) use history::History;
pub(crate) use layout::{Layout, slabs};
pub(crate) use loads::LinearCoefficients;
pub use loads::{BodyAxes, Components, Dimensional, Load, Loads, WindAxes};
pub(crate) use owned_files::OwnedFile;
pub(crate) use paraview::write_flow;
pub(crate) use plot::{Panel, Points, write_plot};
pub(crate) use report::{Profile, ReportData};
pub use summary::{CellPlace, Copies, Execution, Seconds, Summary};
pub(crate) use surface::{as_text, write_faces, write_surface};
pub(crate) use surface_mesh::SurfaceMesh;
pub(crate) use table::rows;
pub(crate) use verdict::warning_lines;

/// A result that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct OutputError {
    /// The file.
    pub path: PathBuf,
    /// What the system said.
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
