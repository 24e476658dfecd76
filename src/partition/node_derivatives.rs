//! From derivatives by the [metrics](super::Metrics) to derivatives by the nodes, through the formulas that gave them.

use fulmar_kernels::{BoundaryKind, CellGeometry, FaceGeometry, Interfaces, MeshDerivatives, Part};
use glam::{DAffine3, DVec3};
use ndarray::Array3;
use rayon::prelude::*;

use super::ghosts::{Ghosts, OuterFace};
use super::metrics::{Metrics, between, height, mirror_image, part_order};
use crate::exchange::Comm;
use crate::geometry::{FaceMetrics, Tape, Variable, Vector};
use crate::grid::Point;

/// Those of one number: by the nodes and by the centres, by place and in the solver's units.
pub struct NodeDerivatives<'a> {
    metrics: &'a Metrics<'a>,
    sums: Sums,
    tape: Tape,
}

/// For consecutive places, from the first.
struct Sums {
    first: usize,
    values: Vec<[DVec3; 2]>,
}

const NODE: usize = 0;
const CENTRE: usize = 1;

impl Sums {
    fn take(&mut self, tape: &mut Tape) {
        tape.transpose(|label, derivative| self.values[label / 2 - self.first][label % 2] += derivative);
    }
}

impl Metrics<'_> {
    fn node_on<'a>(&'a self, tape: &'a Tape) -> impl Fn(usize) -> Variable<'a> {
        |at| tape.input(2 * at + NODE, self.nodes[at])
    }

    fn centre_on<'a>(&self, tape: &'a Tape, at: usize) -> Variable<'a> {
        tape.input(2 * at + CENTRE, self.centres[at])
    }
}

impl<'a> NodeDerivatives<'a> {
    /// Through the faces' table and the centres'. `kind` gives that of each boundary.
    pub fn new(
        metrics: &'a Metrics,
        by: &MeshDerivatives,
        ghosts: &Ghosts,
        kind: impl Fn(usize) -> BoundaryKind,
    ) -> Self {
        let (level, kinds) = (metrics.level, metrics.kinds(ghosts, kind));
        let sums = Sums { first: 0, values: vec![[DVec3::ZERO; 2]; level.places] };
        let (mut this, dimensions) = (Self { metrics, sums, tape: Tape::default() }, level.dimensions());
        for ((axis, place), derivative) in by.centres.indexed_iter() {
            this.sums.values[place][CENTRE][axis] = *derivative;
        }
        let size = by.faces.nrows() / dimensions;
        for axis in 0..dimensions {
            let entries = by.faces.slice(ndarray::s![axis * size..(axis + 1) * size, ..]);
            this.add_each(Some(axis), |tape, block, part, index| {
                let (at, stride) = (part.at(index), part.strides[axis]);
                let by = FaceGeometry::derivatives(kinds[at].or(kinds[at - stride]), dimensions, entries.column(at));
                let step = metrics.centre_on(tape, at) - metrics.centre_on(tape, at - stride);
                let (normal, area, inverse_gap) =
                    between(metrics.face_of(&metrics.node_on(tape), block, axis, at).area, step);
                normal.weigh(by.normal.into());
                area.weigh_scalar(by.area);
                inverse_gap.weigh_scalar(by.inverse_gap);
            });
        }
        this
    }

    /// By each cell's centre, in the grid's units.
    pub fn add_by_centres(&mut self, derivatives: &[DVec3]) {
        for part in &self.metrics.level.parts {
            for (k, j, i) in ndarray::indices((part.cells[2], part.cells[1], part.cells[0])) {
                self.sums.values[part.at([i, j, k])][CENTRE] += derivatives[part.cell([i, j, k])] * self.metrics.unit;
            }
        }
    }

    /// By a boundary face's centre, its outward normal and its area; and by one over the square of its cell's height.
    pub fn add_by_boundary(
        &mut self,
        face: &OuterFace,
        [by_centre, by_normal]: [DVec3; 2],
        [by_area, by_height]: [f64; 2],
    ) {
        let Self { metrics, sums, tape } = self;
        let FaceMetrics { centre, area } = metrics.side_of(&metrics.node_on(tape), face.cell, face.face);
        let (normal, area) = area.unit_or(DVec3::X);
        centre.weigh(by_centre);
        normal.weigh(by_normal);
        area.weigh_scalar(by_area);
        if by_height != 0.0 {
            let centres = [face.ghosts[0], face.inside[0]].map(|at| metrics.centre_on(tape, at as usize));
            height(centres).weigh_scalar(-2.0 * by_height * metrics.height(face).powi(-3));
        }
        sums.take(tape);
    }

    /// Through the ghosts' centres and the cells' table. Gives the derivatives by the nodes of the rank's blocks, in the grid's
    /// units. All ranks call this together.
    pub fn finish(
        mut self,
        by: &MeshDerivatives,
        (ghosts, near, motions): (&Ghosts, &Interfaces, &[DAffine3]),
        ranks: Comm,
    ) -> Vec<Array3<Point>> {
        let Self { metrics, sums, tape } = &mut self;
        for (boundary, faces) in ghosts.boundaries.iter().enumerate() {
            for face in faces {
                let (own, side) = (
                    metrics.centre_on(tape, face.inside[0] as usize),
                    metrics.side_of(&metrics.node_on(tape), face.cell, face.face),
                );
                let by_ghost = std::mem::take(&mut sums.values[face.ghosts[0] as usize][CENTRE]);
                mirror_image(own, side, boundary + 1 == ghosts.boundaries.len()).weigh(by_ghost);
                sums.take(tape);
            }
        }
        let mut by_centres = Vec::from_iter(sums.values.iter_mut().map(|sums| std::mem::take(&mut sums[CENTRE])));
        for face in &ghosts.periodic {
            let derivative = &mut by_centres[face.ghost as usize];
            *derivative = motions[face.motion].matrix3.transpose() * *derivative;
        }
        ranks.add_ghosts(near, &mut by_centres);
        let (metrics, volumes) = (*metrics, by.cells.row(CellGeometry::VOLUME));
        self.add_each(None, |tape, block, part, index| {
            let (node, at) = (metrics.node_on(tape), part.at(index));
            metrics.centre_of(&node, part, at).weigh(by_centres[at]);
            metrics.volume_of(&node, block, at, |_| ()).weigh_scalar(volumes[part.cell(index)]);
        });
        let (level, is_solid) = (metrics.level, metrics.level.dimensions() == 3);
        let of_block = |(block, part): (usize, &Part)| {
            let [ni, nj, nk] = level.topology.cells[block];
            let mut nodes = Array3::from_elem((nk + usize::from(is_solid), nj + 1, ni + 1), [0.0; 3]);
            for ((k, j, i), node) in nodes.view_mut().permuted_axes(part_order(level, block)).indexed_iter_mut() {
                *node = (self.sums.values[part.at([i, j, k])][NODE] / metrics.unit).into();
            }
            nodes
        };
        level.own_parts().map(of_block).collect()
    }

    /// Adds the derivatives of what `weigh` puts on a tape: for each face across an axis, or else for each cell. It gets their
    /// block, part and indices. The order of the sums does not depend on the threads.
    fn add_each(&mut self, axis: Option<usize>, weigh: impl Fn(&Tape, usize, &Part, [usize; 3]) + Sync) {
        /// Layers to a task.
        const LAYERS: usize = 4;
        let level = self.metrics.level;
        let (last, counts) =
            (level.dimensions() - 1, |part: &Part| [0, 1, 2].map(|a| part.cells[a] + usize::from(Some(a) == axis)));
        let tasks = level
            .own_parts()
            .flat_map(|(block, part)| (0..counts(part)[last]).step_by(LAYERS).map(move |first| (block, part, first)));
        let run = |(block, part, first): (usize, &Part, usize)| {
            let (mut ranges, step) = (counts(part).map(|count| 0..count), part.strides[last]);
            ranges[last] = first..ranges[last].end.min(first + LAYERS);
            let values = vec![[DVec3::ZERO; 2]; (ranges[last].len() + 2) * step];
            let (mut sums, mut tape) = (Sums { first: part.origin + first * step - step, values }, Tape::default());
            for index in crate::grid::indices(ranges) {
                weigh(&tape, block, part, index);
                sums.take(&mut tape);
            }
            sums
        };
        for Sums { first, values } in Vec::from_iter(tasks).into_par_iter().map(run).collect::<Vec<_>>() {
            for (sum, own) in self.sums.values[first..].iter_mut().zip(values) {
                *sum = [sum[NODE] + own[NODE], sum[CENTRE] + own[CENTRE]];
            }
        }
    }
}
