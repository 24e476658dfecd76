//! One structured block of nodes.

use std::array::from_fn;
use std::cmp::{max_by, min_by};
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use ndarray::{Array3, ArrayView3};
use rayon::prelude::*;

use super::store::Column;
use super::{Face, Point};
use crate::geometry::Hexahedron;

/// The most cells, or nodes, in a slab.
const SLAB: usize = 1 << 17;

/// The nodes of a block. A 2-D block has one plane of nodes in k.
///
/// The cells on its outside are in memory. The rest may be in a temporary file, so [`read`](Self::read) them in boxes.
/// A clone shares the nodes.
#[derive(Clone)]
pub struct Block(Arc<Nodes>);

struct Nodes {
    size: [usize; 3],
    /// Every x, y and z, with i fastest.
    columns: [Column; 3],
    /// For each side, its two outer layers of nodes and the indices at which they start.
    sides: Vec<([usize; 3], Array3<Point>)>,
    bounds: [Point; 2],
    /// The place of the first node that is not finite.
    first_broken: Option<usize>,
}

impl Block {
    /// A block of `size` nodes along i, j and k, placed by a function of `[i, j, k]` that is called with i fastest and
    /// k slowest.
    pub fn from_fn(size: [usize; 3], mut place: impl FnMut([usize; 3]) -> Point) -> Self {
        let mut builder = Builder::new(size);
        let mut row: [Vec<f64>; 3] = from_fn(|_| vec![0.0; size[0]]);
        for (k, j) in ndarray::indices((size[2], size[1])) {
            (0..size[0]).for_each(|i| [row[0][i], row[1][i], row[2][i]] = place([i, j, k]));
            (0..3).for_each(|axis| builder.extend(axis, &row[axis]));
        }
        builder.finish()
    }

    /// The same on all threads, in any order.
    pub fn par_from_fn(size: [usize; 3], place: impl Fn([usize; 3]) -> Point + Sync) -> Self {
        let mut builder = Builder::new(size);
        for slab in slabs(size) {
            let counts = slab.each_ref().map(ExactSizeIterator::len);
            let node = |number| place(from_fn(|axis| slab[axis].start + index_at(number, counts)[axis]));
            builder.extend_nodes(
                &(0..counts.iter().product()).into_par_iter().with_min_len(1024).map(node).collect::<Vec<_>>(),
            );
        }
        builder.finish()
    }

    /// The block with each node moved.
    pub fn map(&self, mut place: impl FnMut(Point) -> Point) -> io::Result<Self> {
        let mut builder = Builder::new(self.size());
        for slab in self.node_slabs() {
            builder.extend_nodes(&Vec::from_iter(self.read(slab)?.into_iter().map(&mut place)));
        }
        Ok(builder.finish())
    }

    /// Node counts along i, j and k.
    #[inline]
    pub fn size(&self) -> [usize; 3] {
        self.0.size
    }

    /// Hexahedron counts along i, j and k. A 2-D block has one cell in k.
    #[inline]
    pub fn cells(&self) -> [usize; 3] {
        self.size().map(|nodes| nodes.max(2) - 1)
    }

    /// 2 for a single plane of nodes in k, else 3.
    #[inline]
    pub fn dimensions(&self) -> usize {
        if self.size()[2] == 1 { 2 } else { 3 }
    }

    /// The lowest and the highest of each coordinate.
    pub fn bounds(&self) -> [Point; 2] {
        self.0.bounds
    }

    /// Whether i, j and k (in 2-D: i, j and +z) make a right-handed set. The first cell tells, since all the cells of
    /// a checked block agree.
    pub fn is_right_handed(&self) -> bool {
        self.outer_cell(Face { axis: 0, high: false }, [0; 3]).volume() > 0.0
    }

    /// The mean of a cell's nodes. Like [`node`](Self::node), this is for single cells.
    pub fn centre(&self, cell: [usize; 3]) -> Point {
        let [x, y, z] = Hexahedron::from_fn(cell, self.dimensions(), |index| self.node(index)).centre().into();
        [x, y, if self.dimensions() == 3 { z } else { 0.0 }]
    }

    /// The node at `[i, j, k]`, counted from 0. This is quick in the two outer layers, and may be slow further in.
    ///
    /// # Panics
    /// If there is no such node, or the temporary file cannot be read back.
    pub fn node(&self, index: [usize; 3]) -> Point {
        let outer =
            self.0.sides.iter().find_map(|(start, nodes)| {
                nodes.get([2, 1, 0].map(|axis| index[axis].wrapping_sub(start[axis]))).copied()
            });
        outer.unwrap_or_else(|| self.read(index.map(|at| at..at + 1)).expect("the grid can be read back")[[0; 3]])
    }

    /// The nodes in these ranges of i, j and k, indexed `[k, j, i]`.
    pub fn read(&self, nodes: [Range<usize>; 3]) -> io::Result<Array3<Point>> {
        let [ni, nj, _] = self.size();
        assert!((0..3).all(|axis| nodes[axis].end <= self.size()[axis]), "{nodes:?} is outside {self:?}");
        let [is, js, ks] = nodes;
        let mut nodes = Array3::from_elem((ks.len(), js.len(), is.len()), [0.0; 3]);
        // Whole rows follow each other in the columns.
        let rows = if is.len() == ni { js.len() } else { 1 };
        let mut values = vec![0.0; (rows * is.len()).max(1)];
        let runs = nodes.as_slice_mut().expect("a new array is contiguous").chunks_mut(values.len());
        for (run, row) in runs.zip((0..).step_by(rows.max(1))) {
            let start = ((ks.start + row / js.len()) * nj + js.start + row % js.len()) * ni + is.start;
            for (axis, column) in self.0.columns.iter().enumerate() {
                column.read(start, &mut values)?;
                run.iter_mut().zip(&values).for_each(|(node, &value)| node[axis] = value);
            }
        }
        Ok(nodes)
    }

    /// The nodes of the cells in these ranges, indexed `[k, j, i]`.
    pub fn read_cells(&self, cells: &[Range<usize>; 3]) -> io::Result<Array3<Point>> {
        self.read(from_fn(|axis| cells[axis].start..(cells[axis].end + 1).min(self.size()[axis])))
    }

    /// All the nodes at once, which only a block known to be small should be asked for.
    pub fn read_all(&self) -> io::Result<Array3<Point>> {
        self.read(self.size().map(|nodes| 0..nodes))
    }

    /// Boxes of bounded size that hold each cell once. One after the other, they have i fastest and k slowest.
    pub fn slabs(&self) -> impl Iterator<Item = [Range<usize>; 3]> + use<> {
        slabs(self.cells())
    }

    /// The same for the nodes.
    pub fn node_slabs(&self) -> impl Iterator<Item = [Range<usize>; 3]> + use<> {
        slabs(self.size())
    }

    /// The two layers of nodes at a side, indexed `[k, j, i]`.
    pub fn side(&self, face: Face) -> ArrayView3<'_, Point> {
        self.0.sides[face.number()].1.view()
    }

    /// A cell that touches a side.
    #[inline]
    pub(crate) fn outer_cell(&self, face: Face, mut cell: [usize; 3]) -> Hexahedron {
        cell[face.axis] = 0;
        Hexahedron::new(&self.0.sides[face.number()].1, cell)
    }

    /// The first node that is not finite.
    pub(super) fn broken_node(&self) -> Option<[usize; 3]> {
        self.0.first_broken.map(|place| index_at(place, self.size()))
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        let same = |slab: [_; 3]| matches!((self.read(slab.clone()), other.read(slab)), (Ok(a), Ok(b)) if a == b);
        Arc::ptr_eq(&self.0, &other.0) || self.size() == other.size() && self.node_slabs().all(same)
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Block").field("size", &self.size()).field("bounds", &self.bounds()).finish()
    }
}

/// The indices at a place in a list that has i fastest.
pub(super) fn index_at(place: usize, [ni, nj, _]: [usize; 3]) -> [usize; 3] {
    [place % ni, place / ni % nj, place / (ni * nj)]
}

/// Those in a box, with i fastest.
pub(crate) fn indices([along_i, along_j, along_k]: [Range<usize>; 3]) -> impl Iterator<Item = [usize; 3]> {
    let rows = along_k.flat_map(move |k| along_j.clone().map(move |j| (j, k)));
    rows.flat_map(move |(j, k)| along_i.clone().map(move |i| [i, j, k]))
}

pub(super) fn slabs(counts: [usize; 3]) -> impl Iterator<Item = [Range<usize>; 3]> {
    boxes(counts, SLAB)
}

/// Whole planes if they have at `most` so many items, else whole rows, else parts of rows.
pub(crate) fn boxes(counts: [usize; 3], most: usize) -> impl Iterator<Item = [Range<usize>; 3]> {
    let steps: [usize; 3] = from_fn(|axis| (most / counts[..axis].iter().product::<usize>().max(1)).max(1));
    let parts: [usize; 3] = from_fn(|axis| counts[axis].div_ceil(steps[axis]));
    (0..parts.iter().product()).map(move |place| {
        let part = index_at(place, parts);
        from_fn(|axis| part[axis] * steps[axis]..counts[axis].min((part[axis] + 1) * steps[axis]))
    })
}

/// A block whose coordinates arrive one by one, each with i fastest.
pub(super) struct Builder {
    nodes: Nodes,
    written: [usize; 3],
}

impl Builder {
    pub fn new(size: [usize; 3]) -> Self {
        let side = |face: Face| {
            let (mut start, mut extent) = ([0; 3], size);
            extent[face.axis] = size[face.axis].min(2);
            start[face.axis] = if face.high { size[face.axis] - extent[face.axis] } else { 0 };
            (start, Array3::from_elem([extent[2], extent[1], extent[0]], [0.0; 3]))
        };
        let sides = Face::all(if size[2] == 1 { 2 } else { 3 }).map(side).collect();
        let columns = from_fn(|_| Column::new());
        Self { nodes: Nodes { size, columns, sides, bounds: [[0.0; 3]; 2], first_broken: None }, written: [0; 3] }
    }

    /// Adds the next values of one coordinate.
    pub fn extend(&mut self, axis: usize, mut values: &[f64]) {
        self.survey(axis, values);
        self.nodes.columns[axis].extend(values);
        while !values.is_empty() {
            let index = index_at(self.written[axis], self.nodes.size);
            let (row, rest) = values.split_at(values.len().min(self.nodes.size[0] - index[0]));
            self.copy_to_sides(axis, index, row);
            self.written[axis] += row.len();
            values = rest;
        }
    }

    fn extend_nodes(&mut self, nodes: &[Point]) {
        (0..3).for_each(|axis| self.extend(axis, &Vec::from_iter(nodes.iter().map(|node| node[axis]))));
    }

    /// A coordinate that got no values is zero.
    pub fn finish(mut self) -> Block {
        self.nodes.columns.iter_mut().for_each(Column::close);
        Block(Arc::new(self.nodes))
    }

    fn survey(&mut self, axis: usize, values: &[f64]) {
        let (Nodes { bounds: [low, high], first_broken, .. }, written) = (&mut self.nodes, self.written[axis]);
        if let (0, Some(&first)) = (written, values.first()) {
            (low[axis], high[axis]) = (first, first);
        }
        let widen = |(low, high), &value| (min_by(low, value, f64::total_cmp), max_by(high, value, f64::total_cmp));
        (low[axis], high[axis]) = values.iter().fold((low[axis], high[axis]), widen);
        if let Some(place) = values.iter().position(|value| !value.is_finite()) {
            *first_broken = Some(first_broken.unwrap_or(usize::MAX).min(written + place));
        }
    }

    /// `row` starts at `[i, j, k]`, and stays in that row.
    fn copy_to_sides(&mut self, axis: usize, [i, j, k]: [usize; 3], row: &[f64]) {
        for (start, nodes) in &mut self.nodes.sides {
            let ((nk, nj, ni), j, k) = (nodes.dim(), j.wrapping_sub(start[1]), k.wrapping_sub(start[2]));
            let (from, to) = (i.max(start[0]), (i + row.len()).min(start[0] + ni));
            if j < nj && k < nk && from < to {
                (from..to).for_each(|at| nodes[[k, j, at - start[0]]][axis] = row[at - i]);
            }
        }
    }
}
