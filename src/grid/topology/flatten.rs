//! Puts planar grids into the solver's axes: single planes of nodes, and 3-D grids that are one cell thick.

use std::collections::BTreeSet;

use glam::{DMat3, DVec3};
use ndarray::{ArrayView2, Axis};

use super::declared::Declared;
use super::periodic;
use super::region::Region;
use crate::grid::error::AXIS_NAMES;
use crate::grid::{Block, Face, Frame, Grid, GridError, Patch, PatchKind, Point};
use crate::model::{Condition, INDEX_NAMES};

/// Coordinates are equal when they differ by this fraction of the lengths around them.
const SAME: f64 = 1e-6;
/// The least angle, in radians, between the two sides of a wedge.
const WEDGE: f64 = 1e-4;

/// A block's axes with `span` moved last.
pub fn span_last(span: usize) -> [usize; 3] {
    [[1, 2, 0], [0, 2, 1], [0, 1, 2]][span]
}

/// The frame of blocks that are single planes of nodes, which it moves into the solver's x-y plane.
pub fn plane(blocks: &mut [Block], up: Option<usize>) -> Result<Frame, GridError> {
    let up = up.unwrap_or(1);
    let corners = blocks.iter().flat_map(Block::bounds);
    let origin = blocks[0].node([0; 3]);
    let spread = corners.fold([0.0; 3], |far: Point, node| [0, 1, 2].map(|c| far[c].max((node[c] - origin[c]).abs())));
    let flat = |axis: usize| spread[axis] <= SAME * (SAME * DVec3::from(spread).length() + origin[axis].abs());
    if !flat(3 - up) {
        return Err(if flat(up) {
            up_along_span(up)
        } else {
            GridError::Axes("the grid is a surface: a single plane of nodes must lie at one y or one z".into())
        });
    }
    let frame = Frame { axes: span_last(3 - up), ..Frame::unchanged(1, blocks.len()) };
    let in_place = |block: &Block| up == 1 && block.bounds().iter().all(|corner| corner[2].to_bits() == 0);
    for block in blocks.iter_mut().filter(|block| !in_place(block)) {
        *block = block.map(|node| project(&frame, node))?;
    }
    Ok(frame)
}

/// Makes a 3-D grid 2-D if it is one cell thick, between symmetry, extrapolation or periodic faces.
///
/// The patches' boundaries are indices into `declared`.
pub fn slab(grid: Grid, declared: &[Declared]) -> Result<Grid, GridError> {
    let thin = thin_axes(&grid, declared, &[Condition::Symmetry, Condition::Extrapolate]);
    if thin.iter().any(Vec::is_empty) {
        if is_periodic_wedge(&grid) {
            note_wedge();
        } else if grid.blocks.iter().all(|block| block.size().contains(&2)) {
            tracing::warn!(
                "the grid is one cell thick but its span faces are not all symmetry, extrapolation or periodic, so it \
                 is solved in 3-D and the reference area is not per unit span"
            );
        }
        return Ok(grid);
    }
    let up = grid.frame.up;
    if let Some(spans) = extrusion(&grid.blocks, &thin, 3 - up) {
        return Ok(reduce(grid, &spans));
    }
    if extrusion(&grid.blocks, &thin, up).is_some() {
        return Err(up_along_span(up));
    }
    let mirrored = thin_axes(&grid, declared, &[Condition::Symmetry]);
    if mirrored.iter().enumerate().all(|(block, axes)| axes.iter().any(|&axis| is_wedge(&grid.blocks, block, axis))) {
        note_wedge();
        return Ok(grid);
    }
    let alone = |block: &usize| extrusion(&grid.blocks[*block..=*block], &thin[*block..=*block], 3 - up).is_none();
    let span = AXIS_NAMES[3 - up];
    let fault = match (0..thin.len()).find(alone) {
        Some(block) => {
            let index = INDEX_NAMES[thin[block][0]];
            format!("the planes {index} = 1 and 2 of block {} are not parallel copies, each at one {span}", block + 1)
        }
        None => format!("its blocks do not all lie between the same two values of {span}"),
    };
    Err(GridError::Axes(format!("the grid is one cell thick, but cannot be solved in 2-D: {fault}")))
}

fn note_wedge() {
    tracing::info!("the grid is a wedge one cell thick: it is solved in 3-D, and the reference area is the wedge's");
}

fn up_along_span(up: usize) -> GridError {
    let (span, other) = (AXIS_NAMES[up], AXIS_NAMES[3 - up]);
    GridError::Axes(format!("the grid is 2-D in the x-{other} plane, so {span} cannot be up: set up = \"{other}\""))
}

/// For each block, the axes along which it has one cell, with the `allowed` conditions or a shift between its sides.
fn thin_axes(grid: &Grid, declared: &[Declared], allowed: &[Condition]) -> Vec<Vec<usize>> {
    let single = |block: &Block| (0..3).filter(|&axis| block.size()[axis] == 2).collect();
    let mut thin: Vec<Vec<usize>> = grid.blocks.iter().map(single).collect();
    for patch in &grid.patches {
        let permits = |row: usize| declared[row].condition().is_some_and(|condition| allowed.contains(&condition));
        let spans = match patch.beyond {
            PatchKind::Boundary(row) => permits(row),
            PatchKind::Interface(map) => {
                periodic::wraps_one_cell(patch) && grid.motions[map.motion].matrix3 == DMat3::IDENTITY
            }
            PatchKind::Collapsed => false,
        };
        if !spans {
            thin[patch.block].retain(|&axis| axis != patch.face.axis);
        }
    }
    thin
}

/// For each block, the thin axis along which it is one plane copied along `direction`, if all share the two levels.
fn extrusion(blocks: &[Block], thin: &[Vec<usize>], direction: usize) -> Option<Vec<usize>> {
    let mut levels = None;
    let mut span_of = |block: &Block, axes: &[usize]| {
        axes.iter().copied().find(|&axis| {
            let [a, b] = [0, 1].map(|level| plane_at(block, axis, level));
            let ordered = |p: &Point, q: &Point| [p[direction].min(q[direction]), p[direction].max(q[direction])];
            let [low, high] = levels.unwrap_or_else(|| ordered(&a[[0, 0]], &b[[0, 0]]));
            let same = |p: f64, q: f64| (p - q).abs() <= SAME * (p.abs() + high - low);
            let copied = a.iter().zip(&b).all(|(p, q)| {
                let [near, far] = ordered(p, q);
                same(low, near) && same(high, far) && (0..3).all(|c| c == direction || same(p[c], q[c]))
            });
            let extruded = copied && !same(low, high);
            levels = levels.or(extruded.then_some([low, high]));
            extruded
        })
    };
    blocks.iter().zip(thin).map(|(block, axes)| span_of(block, axes)).collect()
}

/// One of the two planes of a block that is one cell thick along `axis`.
fn plane_at(block: &Block, axis: usize, level: usize) -> ArrayView2<'_, Point> {
    block.side(Face { axis, high: false }).index_axis_move(Axis(2 - axis), level)
}

/// Whether a block's two sides along an axis are at an angle, as those of a sector of an axisymmetric flow are.
fn is_wedge(blocks: &[Block], block: usize, axis: usize) -> bool {
    let [a, b] = [false, true].map(|high| {
        let side = Region::side(block, Face { axis, high }, blocks[block].cells());
        side.facets().map(|facet| facet.shape(blocks).face(side.face).area()).sum::<DVec3>()
    });
    a.cross(b).length() > WEDGE * a.length() * b.length()
}

/// Whether every block is one cell thick between faces that a rotation joins.
fn is_periodic_wedge(grid: &Grid) -> bool {
    let turns = |patch: &&Patch| matches!(patch.beyond, PatchKind::Interface(map) if grid.motions[map.motion].matrix3 != DMat3::IDENTITY);
    let wrapped = grid.patches.iter().filter(turns).filter(|patch| periodic::wraps_one_cell(patch));
    wrapped.map(|patch| patch.block).collect::<BTreeSet<_>>().len() == grid.blocks.len()
}

fn reduce(grid: Grid, spans: &[usize]) -> Grid {
    let indices = spans.iter().map(|&span| span_last(span)).collect();
    let frame = Frame { up: 1, axes: span_last(3 - grid.frame.up), indices };
    let first_plane = |(block, &span): (&Block, &usize)| {
        let nodes = plane_at(block, span, 0);
        Block::from_fn([nodes.ncols(), nodes.nrows(), 1], |[i, j, _]| project(&frame, nodes[[j, i]]))
    };
    let flat_patch = |patch: &Patch| {
        let order = frame.indices[patch.block];
        let region = Region::from(patch).flattened(order)?;
        Some(region.leading_to(match patch.beyond {
            PatchKind::Interface(map) => PatchKind::Interface(map.flattened(order, frame.indices[map.block])),
            other => other,
        }))
    };
    let blocks = grid.blocks.iter().zip(spans).map(first_plane).collect();
    let patches = grid.patches.iter().filter_map(flat_patch).collect();
    let motions = grid.motions.iter().map(|&motion| periodic::in_frame(motion, &frame)).collect();
    Grid { dimensions: 2, blocks, patches, frame, motions, ..grid }
}

fn project(frame: &Frame, node: Point) -> Point {
    let [x, y, _] = frame.to_solver(node);
    [x, y, 0.0]
}
