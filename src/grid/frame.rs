//! How the solver's axes and indices relate to those of the user's file.

use super::{Face, Point};

/// The link between a [`Grid`](super::Grid) and the file that it came from.
///
/// The two differ only for a 3-D file that is one cell thick, which is solved in 2-D.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The solver's axis along which lift acts at zero incidence: 1 in 2-D; 1 or 2 in 3-D. The stream is along axis 0.
    pub up: usize,
    /// The file's coordinate axis for each of the solver's.
    pub axes: [usize; 3],
    /// For each block, the file's index direction for each of the solver's.
    pub indices: Vec<[usize; 3]>,
}

impl Frame {
    /// The frame of a grid that is solved as it was written.
    pub fn unchanged(up: usize, blocks: usize) -> Self {
        Self { up, axes: [0, 1, 2], indices: vec![[0, 1, 2]; blocks] }
    }

    /// A vector in the solver's axes, from one in the file's.
    pub fn to_solver(&self, vector: Point) -> Point {
        self.axes.map(|axis| vector[axis])
    }

    /// A vector in the file's axes, from one in the solver's.
    pub fn to_file(&self, vector: Point) -> Point {
        scatter(vector, self.axes)
    }

    /// A block's side as the user knows it.
    pub fn file_face(&self, block: usize, face: Face) -> Face {
        Face { axis: self.indices[block][face.axis], ..face }
    }

    /// A cell's i, j and k as the user knows them: in the file's order, counted from 1.
    pub fn file_cell(&self, block: usize, cell: [usize; 3]) -> [usize; 3] {
        scatter(cell.map(|index| index + 1), self.indices[block])
    }
}

pub(super) fn scatter<T: Copy>(values: [T; 3], places: [usize; 3]) -> [T; 3] {
    let mut placed = values;
    for (value, place) in values.into_iter().zip(places) {
        placed[place] = value;
    }
    placed
}
