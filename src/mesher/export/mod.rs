//! Writing a generated grid as Plot3D, with its neutral map file beside it.

mod map;
mod plot3d;

use std::fs::Permissions;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use super::Mesh;
use crate::grid::{self, GridError};
use crate::model::Condition;
use crate::ownership::{self, Protected};

/// Why a grid was not written.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("{} is not a name for a Plot3D grid: end it in .xyz for binary, or .fmt for text", .0.display())]
    Name(PathBuf),
    #[error("{} exists: pass --overwrite to replace it", .0.display())]
    Exists(PathBuf),
    #[error(transparent)]
    Protected(#[from] Protected),
    #[error(transparent)]
    Grid(#[from] GridError),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// The two files that a grid is to be written to.
#[derive(Clone, Debug)]
pub struct Export {
    pub grid: PathBuf,
    pub map: PathBuf,
    text: bool,
    gzipped: bool,
    overwrite: bool,
}

impl Export {
    /// The grid is text if its name ends in `fmt` or `.txt`, and is gzipped if `.gz` follows. Unless `overwrite` is
    /// set, neither file may exist; and with it, only as an earlier export wrote it.
    pub fn new(grid: &Path, overwrite: bool) -> Result<Self, ExportError> {
        let ending = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let gzipped = ending(grid) == "gz";
        let unpacked = if gzipped { grid.with_extension("") } else { grid.to_owned() };
        let (ending, map) = (ending(&unpacked), unpacked.with_extension("nmf"));
        let is_folder = grid.is_dir() || grid.as_os_str().as_encoded_bytes().ends_with(b"/");
        if is_folder || ["nmf", "toml", "cgns", "h5"].contains(&ending.as_str()) {
            return Err(ExportError::Name(grid.to_owned()));
        }
        ownership::check_by(grid, |grid| map::vouches_for(&map, grid))?;
        ownership::check(&map)?;
        if let Some(path) = [grid, &map].into_iter().find(|path| !overwrite && path.symlink_metadata().is_ok()) {
            return Err(ExportError::Exists(path.to_owned()));
        }
        Ok(Self { grid: grid.to_owned(), map, text: ending.ends_with("fmt") || ending == "txt", gzipped, overwrite })
    }

    /// What the map calls a condition.
    pub fn word(condition: Condition) -> &'static str {
        map::word(condition)
    }

    /// Checks the grid as a run would, and writes it. Neither file takes its name until both are whole, and setting
    /// `interrupt` abandons them.
    pub fn write(&self, mesh: &Mesh, interrupt: &AtomicBool) -> Result<(), ExportError> {
        let patches = grid::assemble(mesh.blocks.clone(), mesh.up, &mesh.boundaries, &[])?.patches;
        let grid = draft(&self.grid, |out| {
            if !self.gzipped {
                return plot3d::write(&mesh.blocks, self.text, out, interrupt);
            }
            let mut packed = BufWriter::new(GzEncoder::new(out, Compression::fast()));
            plot3d::write(&mesh.blocks, self.text, &mut packed, interrupt)?;
            packed.into_inner().map_err(io::IntoInnerError::into_error)?.try_finish()
        })?;
        let map = draft(&self.map, |out| {
            map::write(mesh, &patches, out)?;
            map::write_checksums(&self.map, &self.grid, grid.path(), out)
        })?;
        for (draft, path) in [(map, &self.map), (grid, &self.grid)] {
            let renamed = if self.overwrite { draft.persist(path) } else { draft.persist_noclobber(path) };
            renamed.map_err(|failure| ExportError::Write { path: path.clone(), source: failure.error })?;
        }
        Ok(())
    }
}

/// Fills a temporary file in the folder of `path`.
fn draft(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<NamedTempFile, ExportError> {
    let filled = || {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        let mut out = BufWriter::with_capacity(1 << 20, file.as_file());
        fill(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        Ok(file)
    };
    filled().map_err(|source| ExportError::Write { path: path.to_owned(), source })
}
