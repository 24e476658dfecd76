//! A tube, a rectangle or a box of even cells, which may be made wavy and cut into blocks.

use std::array::from_fn;
use std::f64::consts::TAU;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grid::{Block, Face, MAX_BLOCKS, Point};
use crate::mesher::generator::{Context, Generator};
use crate::mesher::limits::{counts, node_limit, positive, require, within};
use crate::mesher::mesh::{boundary, side};
use crate::mesher::{Mesh, MeshError};
use crate::model::{BoundaryEntry, Condition, Reference};

/// Each list has a number for each of one, two or three dimensions.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Cuboid {
    /// Cells along x, y and z. One count gives a tube, which is a 2-D grid of one row of square cells.
    #[schemars(inner(range(min = 1)))]
    pub cells: Vec<usize>,
    /// The lengths of the sides; 1 by default.
    pub size: Option<Vec<f64>>,
    /// The lowest corner; the origin by default.
    pub origin: Option<Vec<f64>>,
    /// Into how many blocks each direction is cut; 1 by default.
    pub blocks: Option<Vec<usize>>,
    /// The amplitude, as a part of each side, of a sine wave that moves the inner nodes.
    #[serde(default)]
    pub waviness: f64,
}

/// A [`Cuboid`] in three dimensions, with its defaults filled in.
struct Shape {
    dimensions: usize,
    cells: [usize; 3],
    size: [f64; 3],
    origin: [f64; 3],
    blocks: [usize; 3],
    waviness: f64,
}

impl Generator for Cuboid {
    fn resolution(&mut self) -> (&mut Vec<usize>, Option<&mut f64>) {
        (&mut self.cells, None)
    }

    fn reference(&self) -> Result<Reference, MeshError> {
        Ok(Reference { area: 1.0, length: 1.0, moment_center: [0.0; 3] })
    }

    fn build(&self, _: &Context) -> Result<Mesh, MeshError> {
        let shape = self.shape()?;
        let [ni, nj, nk] = shape.blocks;
        let places: Vec<[usize; 3]> = ndarray::indices((nk, nj, ni)).into_iter().map(|(k, j, i)| [i, j, k]).collect();
        Ok(Mesh {
            blocks: places.iter().map(|&place| shape.block(place)).collect(),
            boundaries: Face::all(shape.dimensions.max(2)).map(|face| shape.boundary(face, &places)).collect(),
            reference: self.reference()?,
            up: Some(1),
        })
    }
}

impl Cuboid {
    fn shape(&self) -> Result<Shape, MeshError> {
        let dimensions = self.cells.len();
        require((1..=3).contains(&dimensions), "box.cells", "must be one, two or three numbers")?;
        let cells = counts("box.cells", &self.padded("box.cells", Some(&self.cells), 1)?, [1; 3])?;
        let mut size = self.padded("box.size", self.size.as_ref(), 1.0)?;
        for length in size {
            positive("box.size", length)?;
        }
        if dimensions == 1 {
            size[1] = size[0] / cells[0] as f64;
        }
        let blocks = self.padded("box.blocks", self.blocks.as_ref(), 1)?;
        let fits = (0..3).all(|axis| (1..=cells[axis]).contains(&blocks[axis]));
        let problem = format!("must be from 1 to the cells of each direction, and give at most {MAX_BLOCKS} blocks");
        require(fits && blocks.iter().product::<usize>() <= MAX_BLOCKS, "box.blocks", problem)?;
        node_limit("box.blocks", (0..dimensions).map(|axis| cells[axis] + blocks[axis]).product())?;
        let origin = self.padded("box.origin", self.origin.as_ref(), 0.0)?;
        let waviness = within("box.waviness", self.waviness, 0.0..=0.1)?;
        Ok(Shape { dimensions, cells, size, origin, blocks, waviness })
    }

    fn padded<T: Copy>(&self, key: &str, list: Option<&Vec<T>>, default: T) -> Result<[T; 3], MeshError> {
        require(list.is_none_or(|list| list.len() == self.cells.len()), key, "must be as many numbers as `cells`")?;
        Ok(from_fn(|axis| list.and_then(|list| list.get(axis)).copied().unwrap_or(default)))
    }
}

impl Shape {
    fn block(&self, place: [usize; 3]) -> Block {
        let corner = |step: usize| from_fn::<_, 3, _>(|a| (place[a] + step) * self.cells[a] / self.blocks[a]);
        let (first, last) = (corner(0), corner(1));
        let size = from_fn(|axis| if axis == 2 && self.dimensions < 3 { 1 } else { last[axis] - first[axis] + 1 });
        Block::par_from_fn(size, |index| self.node(from_fn(|axis| first[axis] + index[axis])))
    }

    /// The wave vanishes on every side, so that opposite sides stay flat and match.
    fn node(&self, index: [usize; 3]) -> Point {
        let even = |axis: usize| index[axis] as f64 / self.cells[axis] as f64;
        let wave: f64 = (0..self.dimensions).map(|axis| (TAU * even(axis).fract()).sin()).product();
        let shift = |axis| if axis < self.dimensions { self.waviness * wave } else { 0.0 };
        from_fn(|axis| self.origin[axis] + self.size[axis] * (even(axis) + shift(axis)))
    }

    fn boundary(&self, Face { axis, high }: Face, places: &[[usize; 3]]) -> BoundaryEntry {
        let condition = match (self.dimensions, axis) {
            (1, 0) => Condition::Extrapolate,
            (1, _) => Condition::Symmetry,
            _ => Condition::Farfield,
        };
        let outermost = if high { self.blocks[axis] - 1 } else { 0 };
        let blocks = (0..places.len()).filter(|&block| places[block][axis] == outermost);
        let name = format!("{}{}", ["x", "y", "z"][axis], if high { "max" } else { "min" });
        boundary(&name, condition, blocks.map(|block| side(block, axis, high)))
    }
}
