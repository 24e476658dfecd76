//! Topologies to test on.

use std::array::from_fn;
use std::ops::Range;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::super::Topology;
use super::super::boxes::{Cells, chain, shift};
use crate::grid::{CellMap, Face, Patch, PatchKind};

pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub fn within(&mut self, range: Range<usize>) -> usize {
        range.start + self.0.next_u32() as usize % range.len()
    }
}

/// A topology, and each block's wall-normal axis.
#[derive(Clone)]
pub struct Shape {
    pub topology: Topology,
    pub normals: Vec<usize>,
}

const LOW: bool = false;
const HIGH: bool = true;

impl Shape {
    /// Blocks with no patches yet, and their last axis normal to the wall.
    fn open(dimensions: usize, cells: Vec<[usize; 3]>) -> Self {
        Self { normals: vec![dimensions - 1; cells.len()], topology: Topology { dimensions, cells, patches: vec![] } }
    }

    fn side(&self, block: usize, axis: usize, high: bool) -> Patch {
        let face = Face { axis, high };
        let cells = Cells::new(&self.topology.cells[block].map(|count| 0..count)).layer(face).ranges();
        Patch { block, face, cells, beyond: PatchKind::Boundary(2 * axis + usize::from(high)) }
    }

    /// Joins two patches across the same axis, with the directions along them the same or reversed.
    fn join(&mut self, from: Patch, to: Patch, mut sign: [isize; 3]) {
        sign[from.face.axis] = if from.face.high == to.face.high { -1 } else { 1 };
        let mut map = CellMap { sign, ..shift(to.block, [0; 3]) };
        let image = Cells::new(&from.cells).past(from.face).image(&map);
        map.offset = from_fn(|axis| to.cells[axis].start.cast_signed() - image.start[axis]);
        let back = PatchKind::Interface(map.inverse(from.block));
        self.topology
            .patches
            .extend([Patch { beyond: PatchKind::Interface(map), ..from }, Patch { beyond: back, ..to }]);
    }

    /// Makes a boundary of each side that has no patch.
    fn closed(mut self) -> Self {
        for (block, patches) in self.topology.patches_by_block().into_iter().enumerate() {
            for face in Face::all(self.topology.dimensions) {
                if patches.iter().all(|&patch| self.topology.patches[patch].face != face) {
                    self.topology.patches.push(self.side(block, face.axis, face.high));
                }
            }
        }
        self
    }

    pub fn apart(dimensions: usize, cells: Vec<[usize; 3]>) -> Self {
        Self::open(dimensions, cells).closed()
    }

    /// A box of blocks, given their lengths along each axis.
    pub fn lattice(dimensions: usize, lengths: [Vec<usize>; 3]) -> Self {
        let counts = lengths.each_ref().map(Vec::len);
        let strides = [1, counts[0], counts[0] * counts[1]];
        let place = |block: usize, axis: usize| block / strides[axis] % counts[axis];
        let blocks = 0..counts.iter().product();
        let mut shape = Self::open(dimensions, blocks.clone().map(|n| from_fn(|a| lengths[a][place(n, a)])).collect());
        for block in blocks {
            for axis in (0..3).filter(|&axis| place(block, axis) + 1 < counts[axis]) {
                shape.join(shape.side(block, axis, HIGH), shape.side(block + strides[axis], axis, LOW), [1; 3]);
            }
        }
        shape.closed()
    }

    /// One block whose jmin side has a wake cut. With no room left for a wall, that is a fold.
    pub fn c_grid(cells: [usize; 3], wake: usize) -> Self {
        let mut shape = Self::open(if cells[2] == 1 { 2 } else { 3 }, vec![cells]);
        let side = shape.side(0, 1, LOW);
        let part = |along| Patch { cells: [along, 0..1, 0..cells[2]], ..side };
        shape.join(part(0..wake), part(cells[0] - wake..cells[0]), [-1, 1, 1]);
        shape.topology.patches.extend((2 * wake < cells[0]).then(|| part(wake..cells[0] - wake)));
        Self { normals: vec![1], ..shape.closed() }
    }

    /// The ONERA M6 wing's upper surface, tip and lower surface: `64 x 80 x 80` cells for a `unit` of 16.
    pub fn wing(unit: usize) -> Self {
        let mut shape = Self::open(3, [2, 1, 2].map(|width| [4 * unit, width * unit, 5 * unit]).to_vec());
        for high in [LOW, HIGH] {
            let block = usize::from(high);
            shape.join(shape.side(block, 1, HIGH), shape.side(block + 1, 1, LOW), [1; 3]);
            shape.join(shape.side(0, 0, high), shape.side(2, 0, high), [1, -1, 1]);
            shape.topology.patches.push(Patch { beyond: PatchKind::Collapsed, ..shape.side(1, 0, high) });
        }
        shape.closed()
    }

    /// Blocks round one edge, which cannot lie flat unless there are four.
    pub fn star(blocks: usize, [width, height]: [usize; 2]) -> Self {
        let mut shape = Self::open(3, vec![[width, width, height]; blocks]);
        for block in 0..blocks {
            let next = (block + 1) % blocks;
            let map = CellMap { block: next, axis: [1, 0, 2], sign: [-1, 1, 1], offset: [-1, 0, 0], motion: 0 };
            let from = Patch { beyond: PatchKind::Interface(map), ..shape.side(block, 0, LOW) };
            let to = Patch { beyond: PatchKind::Interface(map.inverse(block)), ..shape.side(next, 1, LOW) };
            shape.topology.patches.extend([from, to]);
        }
        shape.closed()
    }

    /// One block that meets itself along its normal axis.
    pub fn ring(cells: [usize; 3]) -> Self {
        let mut shape = Self::open(3, vec![cells]);
        shape.join(shape.side(0, 2, HIGH), shape.side(0, 2, LOW), [1; 3]);
        shape.closed()
    }

    /// The same grid with each block's axes shuffled and reversed at random.
    pub fn turned(mut self, random: &mut Random) -> Self {
        let Topology { dimensions, cells, patches } = &mut self.topology;
        let mut turns = Vec::new();
        for (block, cells) in cells.iter_mut().enumerate() {
            let mut turn = shift(block, [0; 3]);
            for (axis, count) in cells.iter().enumerate().take(*dimensions) {
                turn.axis.swap(axis, random.within(axis..*dimensions));
                if random.within(0..2) == 1 {
                    (turn.sign[axis], turn.offset[axis]) = (-1, count.cast_signed() - 1);
                }
            }
            *cells = turn.inverse(block).axis.map(|axis| cells[axis]);
            self.normals[block] = turn.axis[self.normals[block]];
            turns.push(turn);
        }
        for patch in patches {
            let (turn, Face { axis, high }) = (turns[patch.block], patch.face);
            patch.face = Face { axis: turn.axis[axis], high: high == (turn.sign[axis] > 0) };
            patch.cells = Cells::new(&patch.cells).image(&turn).ranges();
            if let PatchKind::Interface(map) = &mut patch.beyond {
                *map = chain(&chain(&turn.inverse(patch.block), map), &turns[map.block]);
            }
        }
        self
    }

    /// Small grids of every kind, turned at random.
    pub fn assorted(random: &mut Random) -> Vec<Self> {
        let mut lengths = |blocks: usize| (0..blocks).map(|_| random.within(1..12)).collect::<Vec<_>>();
        let mut mixed = Self::lattice(3, [lengths(3), lengths(2), lengths(2)]);
        mixed.normals = lengths(12).iter().map(|length| length % 3).collect();
        let shapes = [
            mixed,
            Self::lattice(2, [lengths(9), lengths(3), vec![1]]),
            Self::lattice(3, [lengths(3), lengths(3), lengths(2)]),
            Self::c_grid([60, 7, 1], lengths(1)[0]),
            Self::c_grid([26, 5, 9], lengths(1)[0]),
            Self::c_grid([18, 6, 10], 9),
            Self::wing(3),
            Self::star(2 + lengths(1)[0] / 2, [7, 3]),
            Self::ring([12, 11, 4]),
            Self::apart(3, vec![[9, 8, 7], [1, 1, 1], [2, 13, 5]]),
        ];
        shapes.map(|shape| shape.turned(random)).to_vec()
    }
}
