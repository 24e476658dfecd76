//! Grids that can be cut and turned at random without changing a cell.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::grid::{self, Block, Face, Grid, Point};
use crate::mesher::section::Section;
use crate::mesher::{self, AirfoilSpec, Topology};
use crate::model::{BoundaryEntry, Condition, Selector};

pub const WALL: Condition = Condition::Wall { temperature_ratio: None };

pub fn seeded(seed: u8) -> impl Rng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

/// The condition on a side of the block at a cell, or `None` at an interface.
type Conditions = Rc<dyn Fn(Face, [usize; 3]) -> Option<Condition>>;

/// One block with its conditions.
pub struct Shape {
    pub block: Block,
    conditions: Conditions,
}

impl Shape {
    /// `place` maps the unit square or cube. A 2-D shape has no cells in k.
    pub fn new(
        cells: [usize; 3],
        place: impl Fn(Point) -> Point,
        conditions: impl Fn(Face, [usize; 3]) -> Option<Condition> + 'static,
    ) -> Self {
        let block =
            Block::from_fn(cells.map(|n| n + 1), |node| place(from_fn(|a| node[a] as f64 / cells[a].max(1) as f64)));
        Self { block, conditions: Rc::new(conditions) }
    }

    /// The unit square or cube, with its inside bent and twisted.
    pub fn twisted(cells: [usize; 3], conditions: impl Fn(Face, [usize; 3]) -> Option<Condition> + 'static) -> Self {
        let place = move |[x, y, z]: Point| {
            let inside = 0.05 * (PI * x).sin() * (PI * y).sin() * if cells[2] > 0 { (PI * z).sin() } else { 1.0 };
            let depth = if cells[2] > 0 { z + inside * (TAU * x + y).cos() } else { 0.0 };
            [x + inside * (TAU * y + z).sin(), y + inside * (TAU * x - 2.0 * z).cos(), depth]
        };
        Self::new(cells, place, conditions)
    }

    /// A C-grid round a NACA 2412.
    pub fn airfoil(cells: [usize; 2], unit_reynolds: f64) -> Self {
        Self::airfoil_within(cells, unit_reynolds, 30.0)
    }

    pub fn airfoil_within(cells: [usize; 2], unit_reynolds: f64, farfield: f64) -> Self {
        let spec = AirfoilSpec { topology: Topology::C, cells, farfield, unit_reynolds };
        let section = Section::load(&"naca2412".into(), ".".as_ref()).unwrap();
        let block = mesher::airfoil(&section, &spec).unwrap().blocks.remove(0);
        let wake = (0..).take_while(|&i| block.node([i, 0, 0]) == block.node([cells[0] - i, 0, 0])).count() - 1;
        let conditions = move |face: Face, [i, _, _]: [usize; 3]| match (face.axis, face.high) {
            (1, false) => (wake..cells[0] - wake).contains(&i).then_some(WALL),
            _ => Some(Condition::Farfield),
        };
        Self { block, conditions: Rc::new(conditions) }
    }

    /// A channel with a swept bump on its heated floor, and every subsonic condition.
    pub fn channel(cells: [usize; 3]) -> Self {
        let place = move |[x, y, z]: Point| {
            let height = (5.0 * y).exp_m1() / 5f64.exp_m1();
            let bump = 0.04 * (PI * (2.0 * x - 0.5 - 0.1 * (PI * z).cos()).clamp(0.0, 1.0)).sin().powi(4);
            [2.0 * x - 0.5, bump + (1.0 - bump) * height, 0.5 * z]
        };
        Self::new(cells, place, move |face, [i, _, _]| {
            Some(match (face.axis, face.high) {
                (0, false) => Condition::Inflow {
                    total_pressure_ratio: Some(1.1862),
                    total_temperature_ratio: Some(1.05),
                    direction: None,
                },
                (0, true) => Condition::Outflow { pressure_ratio: 1.0 },
                (1, false) if 4 * i < cells[0] => Condition::SlipWall,
                (1, false) if 2 * i < cells[0] => WALL,
                (1, false) => Condition::Wall { temperature_ratio: Some(1.2) },
                (1, true) => Condition::Farfield,
                _ => Condition::Symmetry,
            })
        })
    }

    /// A 2-D shape with unit span, between planes of symmetry.
    pub fn extruded(&self, layers: usize) -> Self {
        self.extruded_between(layers, Condition::Symmetry)
    }

    pub fn extruded_between(&self, layers: usize, ends: Condition) -> Self {
        let [ni, nj, _] = self.block.size();
        let block = Block::from_fn([ni, nj, layers + 1], |[i, j, k]| {
            let [x, y, _] = self.block.node([i, j, 0]);
            [x, y, k as f64 / layers as f64]
        });
        let section = self.conditions.clone();
        Self {
            block,
            conditions: Rc::new(move |face, cell| if face.axis == 2 { Some(ends) } else { section(face, cell) }),
        }
    }

    pub fn scaled(mut self, factor: f64) -> Self {
        self.block = self.block.map(|node| node.map(|coordinate| coordinate * factor)).unwrap();
        self
    }

    pub fn whole(&self) -> Grid {
        self.assemble(&[Piece { from: [0; 3], to: self.block.cells(), axes: [0, 1, 2], reversed: [false; 3] }])
    }

    /// The shape in several blocks, each turned at random. The first cut leaves a block one cell thick.
    pub fn shuffled(&self, cuts: usize, random: &mut impl Rng) -> Grid {
        let dimensions = self.block.dimensions();
        let mut pieces = vec![Piece { from: [0; 3], to: self.block.cells(), axes: [0, 1, 2], reversed: [false; 3] }];
        while pieces.len() <= cuts {
            let (n, axis) = (random.random_range(0..pieces.len()), random.random_range(0..dimensions));
            let mut rest = pieces[n];
            if rest.to[axis] - rest.from[axis] > 1 {
                let plane = if pieces.len() == 1 { 1 } else { random.random_range(rest.from[axis] + 1..rest.to[axis]) };
                (pieces[n].to[axis], rest.from[axis]) = (plane, plane);
                pieces.push(rest);
            }
        }
        for piece in &mut pieces {
            for axis in 0..dimensions {
                piece.axes.swap(axis, random.random_range(axis..dimensions));
                piece.reversed[axis] = random.random();
            }
        }
        self.assemble(&pieces)
    }

    fn assemble(&self, pieces: &[Piece]) -> Grid {
        let (dimensions, all) = (self.block.dimensions(), self.block.cells());
        let (mut blocks, mut entries) = (Vec::new(), Vec::<BoundaryEntry>::new());
        for piece in pieces {
            let cells = piece.axes.map(|axis| piece.to[axis] - piece.from[axis]);
            blocks.push(Block::from_fn(from_fn(|a| cells[a] + usize::from(a < dimensions)), |node| {
                self.block.node(piece.original(node, 0))
            }));
            for (index, face) in ndarray::indices(cells)
                .into_iter()
                .flat_map(|index| Face::all(dimensions).map(move |face| (index, face)))
            {
                let index: [usize; 3] = index.into();
                let (cell, side) = (
                    piece.original(index, 1),
                    Face { axis: piece.axes[face.axis], high: face.high != piece.reversed[face.axis] },
                );
                if cell[side.axis] != if side.high { all[side.axis] - 1 } else { 0 } {
                    continue;
                }
                let Some(condition) = (self.conditions)(side, cell) else { continue };
                let nodes = from_fn(|a| (a != face.axis && a < dimensions).then_some([index[a] + 1, index[a] + 2]));
                let region = Selector::Region { block: blocks.len(), face, nodes };
                match entries.iter_mut().find(|entry| entry.condition == condition) {
                    Some(entry) => entry.on.push(region),
                    None => entries.push(BoundaryEntry { name: None, condition, in_forces: true, on: vec![region] }),
                }
            }
        }
        grid::assemble(blocks, Some(1), &[], &entries).unwrap()
    }
}

/// A box of a shape's cells, as a block whose axis `a` runs along the shape's `axes[a]`.
#[derive(Clone, Copy)]
struct Piece {
    from: [usize; 3],
    to: [usize; 3],
    axes: [usize; 3],
    reversed: [bool; 3],
}

impl Piece {
    /// The shape's indices of a node (of `extent` 0) or a cell (1).
    fn original(&self, index: [usize; 3], extent: usize) -> [usize; 3] {
        let mut original = [0; 3];
        for (a, axis) in self.axes.into_iter().enumerate() {
            original[axis] =
                if self.reversed[a] { self.to[axis] - extent - index[a] } else { self.from[axis] + index[a] };
        }
        original
    }
}
