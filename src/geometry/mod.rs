//! The geometry of cells and faces, by one set of formulas, and the distance from the walls.

mod adjoint;
mod curve;
pub mod distance;
mod hexahedron;
mod quad;
mod vector;

pub use adjoint::{Tape, Variable};
pub use hexahedron::Hexahedron;
pub use quad::{FaceMetrics, Quad, cell_centre, cell_volume, span};
pub use vector::{Scalar, Vector};

/// A position or a vector. In 2-D the third component is zero.
pub type Point = [f64; 3];
pub use curve::{at, crossings};
