//! One rank's tables of face vectors, volumes and cell centres, by the formulas of [`crate::geometry`].

use fulmar_kernels::{BoundaryKind, CellGeometry, FaceGeometry, Interfaces, Part};
use glam::{DAffine3, DVec3};
use ndarray::{Array2, Array3, Axis};
use rayon::prelude::*;

use super::ghosts::{Ghosts, OuterFace};
use super::level::{BlockPlacement, Cell, Level};
use crate::exchange::Comm;
use crate::geometry::{FaceMetrics, Quad, Scalar, Vector, cell_centre, cell_volume, span};
use crate::grid::{Face, Point};

/// The least cosine that is believed between a face's normal and the step across it. Only concave cells go below it.
const LEAST_COSINE: f64 = 0.02;

/// One rank's geometry on a level, in the solver's unit of length. Nodes and centres are stored by place; a cell's
/// first node is at its own.
pub struct Metrics<'a> {
    pub(super) level: &'a Level,
    pub(super) unit: f64,
    pub(super) nodes: Vec<DVec3>,
    pub(super) centres: Vec<DVec3>,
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
            let in_part_order = own.view().permuted_axes(part_order(level, block));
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
        let FaceMetrics { centre, area } = self.side_of(&|at| self.nodes[at], cell, face);
        (centre, area)
    }

    /// For each place, the kind of the boundary whose first ghost it is. `kind` gives that of each boundary.
    pub(super) fn kinds(&self, ghosts: &Ghosts, kind: impl Fn(usize) -> BoundaryKind) -> Vec<Option<BoundaryKind>> {
        let mut kinds = vec![None; self.level.places];
        for (boundary, faces) in ghosts.boundaries.iter().enumerate() {
            faces.iter().for_each(|face| kinds[face.ghosts[0] as usize] = Some(kind(boundary)));
        }
        kinds
    }

    /// The [`Mesh::faces`](fulmar_kernels::MeshTables::faces) of the level. `kind` gives that of each boundary.
    pub fn faces(&self, ghosts: &Ghosts, viscous: bool, kind: impl Fn(usize) -> BoundaryKind) -> Array2<f64> {
        let (level, dimensions) = (self.level, self.level.dimensions());
        let (centres, kinds) = (&self.centres, self.kinds(ghosts, kind));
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
                let vector = self.face_of(&|at| self.nodes[at], block, axis, at).area;
                let (normal, area, inverse_gap) = between(vector, centres[at] - centres[at - stride]);
                let (normal, boundary) = (normal.into(), kinds[at].or(kinds[at - stride]));
                FaceGeometry { normal, area, inverse_gap, boundary }.store(dimensions, entries.column_mut(column));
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
            .each_cell(|block, _, at| {
                let mut surface = 0.0;
                let add = |[low, high]: [FaceMetrics; 2]| surface += low.area.length() + high.area.length();
                let volume = self.volume_of(&|at| self.nodes[at], block, at, add);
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
            let longest = self.each_cell(|block, _, at| {
                let side = |axis| span(self.opposite_faces(&|at| self.nodes[at], block, axis, at)).length();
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
        height([face.ghosts[0], face.inside[0]].map(|at| self.centres[at as usize]))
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

    fn centres_with_ghosts(&self, ghosts: &Ghosts, near: &Interfaces, motions: &[DAffine3], ranks: Comm) -> Vec<DVec3> {
        let mut centres = zeros(self.level.places);
        for part in &self.level.parts {
            let ([ni, nj, nk], row) = (part.cells, part.strides[1]);
            let rows = centres[part.origin..part.at([ni, nj - 1, nk - 1])].par_chunks_mut(row).enumerate();
            let plane = if nk > 1 { part.strides[2] / row } else { usize::MAX };
            rows.with_min_len(4096usize.div_ceil(ni)).filter(|(n, _)| n % plane < nj).for_each(|(n, centres)| {
                (part.origin + n * row..)
                    .zip(&mut centres[..ni])
                    .for_each(|(at, centre)| *centre = self.centre_of(&|at| self.nodes[at], part, at));
            });
        }
        ranks.fill_ghosts(near, &mut centres);
        for face in &ghosts.periodic {
            let centre = &mut centres[face.ghost as usize];
            *centre = motions[face.motion].transform_point3(*centre * self.unit) / self.unit;
        }
        for (boundary, faces) in ghosts.boundaries.iter().enumerate() {
            for face in faces {
                let (own, side) =
                    (centres[face.inside[0] as usize], self.side_of(&|at| self.nodes[at], face.cell, face.face));
                centres[face.ghosts[0] as usize] = mirror_image(own, side, boundary + 1 == ghosts.boundaries.len());
            }
        }
        centres
    }
}

/// Each takes the node at a place from a function.
impl Metrics<'_> {
    /// The steps to a cell's further nodes along each axis.
    #[inline(always)]
    fn steps(&self, part: &Part) -> [usize; 3] {
        [1, part.strides[1], if self.level.dimensions() == 3 { part.strides[2] } else { 0 }]
    }

    #[inline(always)]
    pub(super) fn centre_of<V: Vector>(&self, node: &impl Fn(usize) -> V, part: &Part, at: usize) -> V {
        let [i, j, k] = self.steps(part);
        cell_centre(quad(node, at, [i, j]), quad(node, at + k, [i, j]))
    }

    /// `watch` sees the faces across each axis.
    #[inline(always)]
    pub(super) fn volume_of<V: Vector>(
        &self,
        node: &impl Fn(usize) -> V,
        block: usize,
        at: usize,
        mut watch: impl FnMut([FaceMetrics<V>; 2]),
    ) -> V::Scalar {
        cell_volume(self.level.dimensions(), |axis| {
            let faces = self.opposite_faces(node, block, axis, at);
            watch(faces);
            faces
        })
    }

    /// With its area vector outwards.
    #[inline(always)]
    pub(super) fn side_of<V: Vector>(&self, node: &impl Fn(usize) -> V, cell: Cell, face: Face) -> FaceMetrics<V> {
        let at = self.level.place_beyond(cell, face, usize::from(face.high));
        let side = self.face_of(node, cell.block, self.level.part_axis(cell.block, face.axis), at);
        FaceMetrics { area: side.area * if face.high { 1.0 } else { -1.0 }, ..side }
    }

    #[inline(always)]
    fn opposite_faces<V: Vector>(
        &self,
        node: &impl Fn(usize) -> V,
        block: usize,
        axis: usize,
        at: usize,
    ) -> [FaceMetrics<V>; 2] {
        [
            self.face_of(node, block, axis, at),
            self.face_of(node, block, axis, at + self.level.part(block).strides[axis]),
        ]
    }

    /// The centre of the face across a part's `axis` at a place, and its area vector towards the higher index.
    #[inline(always)]
    pub(super) fn face_of<V: Vector>(
        &self,
        node: &impl Fn(usize) -> V,
        block: usize,
        axis: usize,
        at: usize,
    ) -> FaceMetrics<V> {
        let steps = self.steps(self.level.part(block));
        let (u, v) = (steps[(axis + 1) % 3], steps[(axis + 2) % 3]);
        let quad = quad(node, at, [u, v]);
        FaceMetrics { centre: quad.centre(), area: quad.extruded_area([u == 0, v == 0]) * self.handedness[block] }
    }
}

#[inline(always)]
fn quad<V>(node: &impl Fn(usize) -> V, at: usize, [u, v]: [usize; 2]) -> Quad<V> {
    Quad([node(at), node(at + u), node(at + v), node(at + u + v)])
}

/// The axes of a block's array of nodes, in the order of its part's.
pub(super) fn part_order(level: &Level, block: usize) -> [usize; 3] {
    [2, 1, 0].map(|n| 2 - level.blocks[block].axes[n])
}

/// On all threads, since fresh pages are slow to fill.
fn zeros(count: usize) -> Vec<DVec3> {
    rayon::iter::repeat_n(DVec3::ZERO, count).collect()
}

/// The normal, the area and the inverse gap of the face with this area vector, between two centres that are `step` apart.
#[inline(always)]
pub(super) fn between<V: Vector>(vector: V, step: V) -> (V, V::Scalar, V::Scalar) {
    let (normal, area) = vector.unit_or(DVec3::X);
    let gap = step.dot(normal).greater(step.square().sqrt() * LEAST_COSINE);
    (normal, area, if gap.value() > 0.0 { gap.recip() } else { gap.constant(0.0) })
}

/// The centre of a boundary's ghost, from that of its cell. A collapsed face's lies on its cell.
pub(super) fn mirror_image<V: Vector>(own: V, side: FaceMetrics<V>, is_collapsed: bool) -> V {
    let normal = side.area.unit_or(DVec3::ZERO).0;
    if is_collapsed { own } else { own + normal.times((side.centre - own).dot(normal).abs() * 2.0) }
}

/// Of a boundary's cell over its face, from its centre and its ghost's.
pub(super) fn height<V: Vector>([ghost, own]: [V; 2]) -> V::Scalar {
    (ghost - own).square().sqrt() / 2.0
}
