//! The discretised equations on a structured grid: kernels that apply the physics to fields, and [`FlowField`], which
//! owns the fields and launches them.

mod boundaries;
mod fields;
mod flow_field;
mod ghosts;
mod gradients;
mod jacobian;
mod loads;
mod mesh;
mod residual;
mod steps;
mod transfers;

pub use flow_field::{Change, FlowField, Memento, Norms, StepSize};
pub use loads::{WallLoad, WallTotals};
pub use mesh::{BoundaryFace, BoundaryGroup, CellGeometry, FaceGeometry, Interfaces, Mesh, WallFace, WallGroup};
