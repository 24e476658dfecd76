//! One rank's tables of face vectors, volumes and cell centres, by the formulas of [`crate::geometry`].

use fulmar_kernels::{BoundaryKind, CellGeometry, FaceGeometry, Interfaces, Part};
use glam::{DAffine3, DVec3};
use ndarray::{Array2, Array3, Axis};
use rayon::prelude::*;

use super::ghosts::{Ghosts, OuterFace};
use super::level::{BlockPlacement, Cell, Level};
use crate::exchange::Comm;
use crate::geometry::{FaceMetrics, Quad, cell_centre, cell_volume, span};
use crate::grid::{Face, Point};

/// The least cosine that is believed between a face's normal and the step across it. Only concave cells go below it.
const LEAST_COSINE: f64 = 0.02;

/// One rank's geometry on a level, in the solver's unit of length. Nodes and centres are stored by place; a cell's
/// first node is at its own.
pub struct Metrics<'a> {
    level: &'a Level,
    unit: f64,
    nodes: Vec<DVec3>,
    centres: Vec<DVec3>,
    /// For each block: 1 if its part's axes are right-handed, and -1 if not.
    handedness: Vec<f64>,
}

impl<'a> Metrics<'a> {
    /// All ranks call this together. `near` is the plan for the first ghost layer.
    pub fn new(
        level: &'a Level,
        own: &[Array3<Point>],
        (unit, motions): (f64, &[DAffine3]),
        ghosts: &Ghosts,
        near: &Interfaces,
        ranks: Comm,
    ) -> Self {
        let mut nodes = zeros(level.places);
        for ((block, part), own) in level.own_parts().zip(own) {
            let in_part_order = own.view().permuted_axes([2, 1, 0].map(|n| 2 - level.blocks[block].axes[n]));
            for (k, plane) in in_part_order.outer_iter().enumerate() {
                for (j, row) in plane.outer_iter().enumerate() {
                    nodes[part.at([0, j, k])..]
                        .iter_mut()
                        .zip(row)
                        .for_each(|(node, &point)| *node = DVec3::from(point) / unit);
                }
            }
        }
        let is_right_handed = |block: &BlockPlacement| block.right_handed == ((block.axes[0] + 1) % 3 == block.axes[1]);
        let handedness = level.blocks.iter().map(|block| if is_right_handed(block) { 1.0 } else { -1.0 }).collect();
        let mut metrics = Self { level, unit, nodes, centres: Vec::new(), handedness };
        metrics.centres = metrics.centres_with_ghosts(ghosts, near, motions, ranks);
        metrics
    }

    /// The centre of one of a cell's sides, and its outward area vector.
    pub fn side(&self, cell: Cell, face: Face) -> (DVec3, DVec3) {
        let at = self.level.place_beyond(cell, face, usize::from(face.high));
        let FaceMetrics { centre, area: vector } =
            self.face(cell.block, self.level.part_axis(cell.block, face.axis), at);
        (centre, if face.high { vector } else { -vector })
    }

    /// The [`Mesh::faces`](fulmar_kernels::MeshTables::faces) of the level. `kind` gives that of each boundary.
    pub fn faces(&self, ghosts: &Ghosts, viscous: bool, kind: impl Fn(usize) -> BoundaryKind) -> Array2<f64> {
        let (level, dimensions) = (self.level, self.level.dimensions());
        let centres = &self.centres;
        let mut kinds = vec![None; level.places];
        for (boundary, faces) in ghosts.boundaries.iter().enumerate() {
            faces.iter().for_each(|face| kinds[face.ghosts[0] as usize] = Some(kind(boundary)));
        }

        let size = FaceGeometry::size(dimensions, viscous);
        let mut faces = Array2::zeros((dimensions * size, level.places));
        let mut layers = Vec::new();
        for (axis, mut rest) in faces.axis_chunks_iter_mut(Axis(0), size).enumerate() {
            for (block, part) in level.own_parts() {
                let (step, count) =
                    (part.strides[dimensions - 1], part.cells[dimensions - 1] + usize::from(axis + 1 == dimensions));
                for first in (part.origin..).step_by(step).take(count) {
                    let skipped = first + rest.ncols() - level.places;
                    let (layer, after) = rest.split_at(Axis(1), skipped).1.split_at(Axis(1), step);
                    layers.push((axis, block, part, first, layer));
                    rest = after;
                }
            }
        }
        layers.into_par_iter().for_each(|(axis, block, part, first, mut entries)| {
            let [columns, rows] = [0, 1].map(|along| part.cells[along] + usize::from(along == axis));
            let starts = (0..if dimensions == 3 { rows } else { 1 }).map(|j| j * part.strides[1]);
            for column in starts.flat_map(|start| start..start + columns) {
                let (at, stride) = (first + column, part.strides[axis]);
                let (vector, step) = (self.face(block, axis, at).area, centres[at] - centres[at - stride]);
                between(vector, step, kinds[at].or(kinds[at - stride])).store(dimensions, entries.column_mut(column));
            }
        });
        faces
    }

    /// The [`Mesh::centres`](fulmar_kernels::MeshTables::centres) of the level.
    pub fn centres_by_place(&self, viscous: bool) -> Array2<f64> {
        let mut centres = Array2::zeros((self.level.dimensions(), if viscous { self.level.places } else { 0 }));
        ndarray::Zip::indexed(&mut centres).par_for_each(|(axis, place), entry| *entry = self.centres[place][axis]);
        centres
    }

    /// The [`Mesh::cells`](fulmar_kernels::MeshTables::cells) of the level. It has `size` entries, and those that depend on walls
    /// are left zero.
    pub fn cells(&self, size: usize) -> Array2<f64> {
        let dimensions = self.level.dimensions();
        let (volumes, inverse_surfaces): (Vec<f64>, Vec<f64>) = self
            .each_cell(|block, part, at| {
                let mut surface = 0.0;
                let volume = cell_volume(dimensions, |axis| {
                    let [low, high] = self.opposite_faces(block, part, axis, at);
                    surface += low.area.length() + high.area.length();
                    [low, high]
                });
                (volume, surface.recip())
            })
            .into_iter()
            .unzip();
        let mut cells = Array2::zeros((size, volumes.len()));
        cells.row_mut(CellGeometry::VOLUME).assign(&ndarray::aview1(&volumes));
        if size > CellGeometry::INVERSE_SURFACE {
            cells.row_mut(CellGeometry::INVERSE_SURFACE).assign(&ndarray::aview1(&inverse_surfaces));
        }
        if size > CellGeometry::SPACING {
            let longest = self.each_cell(|block, part, at| {
                let side = |axis| span(self.opposite_faces(block, part, axis, at)).length();
                (0..dimensions).map(side).fold(0.0, f64::max)
            });
            cells.row_mut(CellGeometry::SPACING).assign(&ndarray::aview1(&longest));
        }
        cells
    }

    /// Each cell's centre, in the grid's units.
    pub fn centres(&self) -> Vec<Point> {
        self.each_cell(|_, _, at| (self.centres[at] * self.unit).into())
    }

    /// The distance of a boundary's cell from its face, along the normal.
    pub fn height(&self, face: &OuterFace) -> f64 {
        self.centres[face.ghosts[0] as usize].distance(self.centres[face.inside[0] as usize]) / 2.0
    }

    /// A value for each cell, from its block, part and place.
    fn each_cell<T: Send + Default + Clone>(&self, value: impl Fn(usize, &Part, usize) -> T + Sync) -> Vec<T> {
        let mut values = vec![T::default(); self.level.cell_count()];
        Part::fill_rows(&self.level.parts, &mut values, |number, [j, k], row| {
            let (block, part) = (self.level.own[number], &self.level.parts[number]);
            (part.at([0, j, k])..).zip(row).for_each(|(at, slot)| *slot = value(block, part, at));
        });
        values
    }

    /// A boundary's ghost is its cell's mirror image in the face. A collapsed face's lies on its cell.
    fn centres_with_ghosts(&self, ghosts: &Ghosts, near: &Interfaces, motions: &[DAffine3], ranks: Comm) -> Vec<DVec3> {
        let mut centres = zeros(self.level.places);
        for part in &self.level.parts {
            let ([ni, nj, nk], row) = (part.cells, part.strides[1]);
            let rows = centres[part.origin..part.at([ni, nj - 1, nk - 1])].par_chunks_mut(row).enumerate();
            let plane = if nk > 1 { part.strides[2] / row } else { usize::MAX };
            rows.with_min_len(4096usize.div_ceil(ni)).filter(|(n, _)| n % plane < nj).for_each(|(n, centres)| {
                (part.origin + n * row..)
                    .zip(&mut centres[..ni])
                    .for_each(|(at, centre)| *centre = self.centre(part, at));
            });
        }
        ranks.fill_ghosts(near, &mut centres);
        for face in &ghosts.periodic {
            let centre = &mut centres[face.ghost as usize];
            *centre = motions[face.motion].transform_point3(*centre * self.unit) / self.unit;
        }
        for (boundary, faces) in ghosts.boundaries.iter().enumerate() {
            for face in faces {
                let (own, (centre, vector)) = (centres[face.inside[0] as usize], self.side(face.cell, face.face));
                let normal =
                    if boundary + 1 < ghosts.boundaries.len() { vector.normalize_or_zero() } else { DVec3::ZERO };
                centres[face.ghosts[0] as usize] = own + normal * (2.0 * (centre - own).dot(normal).abs());
            }
        }
        centres
    }

    /// The steps to a cell's further nodes along each axis.
    #[inline(always)]
    fn steps(&self, part: &Part) -> [usize; 3] {
        [1, part.strides[1], if self.level.dimensions() == 3 { part.strides[2] } else { 0 }]
    }

    #[inline(always)]
    fn centre(&self, part: &Part, at: usize) -> DVec3 {
        let [i, j, k] = self.steps(part);
        cell_centre(self.quad(at, [i, j]), self.quad(at + k, [i, j]))
    }

    #[inline(always)]
    fn quad(&self, at: usize, [u, v]: [usize; 2]) -> Quad {
        Quad([self.nodes[at], self.nodes[at + u], self.nodes[at + v], self.nodes[at + u + v]])
    }

    #[inline(always)]
    fn opposite_faces(&self, block: usize, part: &Part, axis: usize, at: usize) -> [FaceMetrics; 2] {
        [self.face(block, axis, at), self.face(block, axis, at + part.strides[axis])]
    }

    /// The centre of the face across a part's `axis` at a place, and its area vector towards the higher index.
    #[inline(always)]
    fn face(&self, block: usize, axis: usize, at: usize) -> FaceMetrics {
        let steps = self.steps(self.level.part(block));
        let (u, v) = (steps[(axis + 1) % 3], steps[(axis + 2) % 3]);
        let quad = self.quad(at, [u, v]);
        FaceMetrics { centre: quad.centre(), area: quad.extruded_area([u == 0, v == 0]) * self.handedness[block] }
    }
}

/// On all threads, since fresh pages are slow to fill.
fn zeros(count: usize) -> Vec<DVec3> {
    rayon::iter::repeat_n(DVec3::ZERO, count).collect()
}

/// The face with this area vector, between two centres that are `step` apart.
#[inline(always)]
fn between(vector: DVec3, step: DVec3, boundary: Option<BoundaryKind>) -> FaceGeometry {
    let area = vector.length();
    let normal = if area > 0.0 { vector * area.recip() } else { DVec3::X };
    let gap = step.dot(normal).max(LEAST_COSINE * step.length());
    let inverse_gap = if gap > 0.0 { gap.recip() } else { 0.0 };
    FaceGeometry { normal: normal.into(), area, inverse_gap, boundary }
}
