//! From files, or blocks in memory, to a checked [`Grid`].

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::formats::input::{Input, unreadable};
use super::formats::{cgns, nmf, plot3d};
use super::topology::declared::{self, Declared, PatchType, resolve};
use super::topology::{assign, flatten, periodic};
use super::{Block, Frame, Grid, GridError, PatchKind, check};
use crate::model::{BoundaryEntry, Condition};

/// The files that a grid comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Plot3D or CGNS, gzipped or not.
    pub file: PathBuf,
    /// A neutral map file. It replaces the conditions of a CGNS file.
    pub map: Option<PathBuf>,
    /// The file's axis along which lift acts: 1 for y, 2 for z. A 3-D file needs it.
    pub up: Option<usize>,
}

/// Reads and checks a grid, and gives its faces the conditions of the case's `entries` and of its files.
pub fn load(source: &Source, entries: &[BoundaryEntry]) -> Result<Grid, GridError> {
    let (blocks, own) = read(&source.file)?;
    let mapped = |blocks: &[Block]| {
        let Some(path) = &source.map else { return Ok(own) };
        let mut rows = parse_file(path, |input| nmf::parse(&input.text()?, blocks))?;
        rows.extend(own.into_iter().filter(|row| matches!(row.meaning, PatchType::Periodic(_))));
        Ok(rows)
    };
    build(blocks, source.up, mapped, entries)
}

/// The same from blocks in memory. `defaults` play the part of a map: `entries` select them by name and override them.
pub fn assemble(
    blocks: Vec<Block>,
    up: Option<usize>,
    defaults: &[BoundaryEntry],
    entries: &[BoundaryEntry],
) -> Result<Grid, GridError> {
    let supplied = |blocks: &[Block]| {
        let rows = resolve(blocks, &[], defaults, "the grid's boundary");
        let rows = rows.map_err(|error| GridError::Boundaries(error.to_string()))?;
        Ok(rows.into_iter().map(|row| Declared { named: false, ..row }).collect())
    };
    build(blocks, up, supplied, entries)
}

/// The blocks of a file as they were written, with no check of their geometry.
pub fn read_blocks(path: &Path) -> Result<Vec<Block>, GridError> {
    Ok(read(path)?.0)
}

/// The blocks of a file, and what it says about their sides.
fn read(path: &Path) -> Result<(Vec<Block>, Vec<Declared>), GridError> {
    parse_file(path, |input| match cgns::is_cgns(input.head()) {
        true => cgns::parse(input),
        false => Ok((plot3d::parse(input)?, Vec::new())),
    })
}

fn parse_file<T>(path: &Path, parse: impl FnOnce(&Input) -> Result<T, String>) -> Result<T, GridError> {
    let parsed = Input::open(path).map_err(unreadable).and_then(|input| parse(&input));
    parsed.map_err(|problem| GridError::File { path: path.to_owned(), problem })
}

fn build(
    mut blocks: Vec<Block>,
    up: Option<usize>,
    from_file: impl FnOnce(&[Block]) -> Result<Vec<Declared>, GridError>,
    entries: &[BoundaryEntry],
) -> Result<Grid, GridError> {
    let dimensions = check::nodes(&blocks)?;
    let frame = match (dimensions, up) {
        (2, None | Some(1 | 2)) => flatten::plane(&mut blocks, up)?,
        (_, Some(up @ (1 | 2))) => Frame::unchanged(up, blocks.len()),
        _ => return Err(GridError::Axes("a 3-D grid needs up = \"y\" or up = \"z\" under [grid]".into())),
    };
    check::cells(&blocks, &frame)?;

    let file = from_file(&blocks)?;
    let mut declared = resolve(&blocks, &file, entries, "[[boundary]]")?;
    declared.extend(file);
    let (patches, motions) = assign::patches(&blocks, &frame, &declared, entries.len())?;
    let mut grid = Grid { dimensions, blocks, patches, boundaries: Vec::new(), frame, motions };
    if dimensions == 3 {
        grid = flatten::slab(grid, &declared)?;
    }
    periodic::settle(&mut grid).map_err(GridError::Boundaries)?;
    name_boundaries(&mut grid, &declared).map_err(GridError::Boundaries)?;
    turn_inflows(&mut grid).map_err(GridError::Boundaries)?;
    Ok(grid)
}

/// Makes boundaries of the declarations that the patches refer to, and points the patches at those instead.
fn name_boundaries(grid: &mut Grid, declared: &[Declared]) -> Result<(), String> {
    let rows: Vec<&mut usize> = (grid.patches.iter_mut())
        .filter_map(|patch| if let PatchKind::Boundary(row) = &mut patch.beyond { Some(row) } else { None })
        .collect();
    let mut used = vec![false; declared.len()];
    rows.iter().for_each(|row| used[**row] = true);
    let (boundaries, numbers) = declared::boundaries(declared, &used)?;
    rows.into_iter().for_each(|row| *row = numbers[*row]);
    grid.boundaries = boundaries;
    Ok(())
}

/// Puts the inflow directions in the solver's axes, at unit length.
fn turn_inflows(grid: &mut Grid) -> Result<(), String> {
    for boundary in &mut grid.boundaries {
        let Condition::Inflow { direction: Some(direction), .. } = &mut boundary.condition else { continue };
        let turned = DVec3::from(grid.frame.to_solver(*direction)) * DVec3::from(*direction).length_recip();
        if !turned.length().is_normal() {
            return Err(format!("the direction of inflow {:?} has no length", boundary.name));
        } else if grid.dimensions == 2 && turned.z != 0.0 {
            return Err(format!("the direction of inflow {:?} leaves the plane of the 2-D grid", boundary.name));
        }
        *direction = turned.into();
    }
    Ok(())
}
