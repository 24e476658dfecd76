//! `surface.csv`: a row per wall face.

use std::borrow::Cow;
use std::path::Path;

use super::folder::SURFACE;
use super::{OutputError, replacing};
use crate::grid::Grid;
use crate::solver::WallFace;

const HEADER: &str = "boundary,block,i,j,k,x,y,z,cp,cfx,cfy,cfz,yplus,area_x,area_y,area_z,heat_flux";

/// Writes `surface.csv` in `folder`.
pub fn write_surface(folder: &Path, grid: &Grid, faces: &[WallFace]) -> Result<(), OutputError> {
    write_faces(&folder.join(SURFACE), grid, faces)
}

pub(crate) fn write_faces(path: &Path, grid: &Grid, faces: &[WallFace]) -> Result<(), OutputError> {
    let frame = &grid.frame;
    let names: Vec<_> = grid.boundaries.iter().map(|boundary| as_text(&boundary.name)).collect();
    replacing(path, |path| {
        let mut rows = csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_path(path)?;
        rows.write_record(HEADER.split(','))?;
        for face in faces {
            let [center, cf, area] = [face.center, face.cf, face.area].map(|vector| frame.to_file(vector));
            let cell = frame.file_cell(face.block, face.cell);
            rows.serialize((
                &names[face.boundary],
                face.block + 1,
                cell,
                center,
                face.cp,
                cf,
                face.yplus,
                area,
                face.heat_flux,
            ))?;
        }
        rows.flush()
    })
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula.
pub(crate) fn as_text(name: &str) -> Cow<'_, str> {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}").into() } else { name.into() }
}
