//! The discretised equations on a structured grid: kernels that apply the physics to fields, and the types that own the
//! fields and launch them. A [`DeviceGrid`] has the geometry and the state; [`FlowField`] adds what an implicit solver needs,
//! and [`ExplicitFlow`] what a Runge-Kutta method does.

mod boundaries;
mod explicit;
mod fields;
mod flow_field;
mod ghosts;
mod gradients;
mod grid;
mod implicit_bc;
mod interfaces;
mod jacobian;
mod linearisation;
mod loads;
mod mass_flow;
mod mesh;
mod mode;
mod monitors;
mod norms;
mod pseudo_time;
mod residual;
mod scaling;
mod sources;
mod steps;
mod transfers;
mod vorticity;

pub use explicit::{ExplicitFlow, RungeKuttaStage};
pub use flow_field::{Change, FlowField, Norms, Snapshot, StepOrigin, StepSize};
pub use grid::DeviceGrid;
pub use linearisation::Linearisation;
pub use loads::{WallLoad, WallTotals};
pub use mesh::{
    BoundaryFace, BoundaryGroup, CellGeometry, FaceGeometry, Interfaces, LoadFace, MeshDerivatives, MeshTables,
    Rotated, WallGroup,
};
pub use monitors::{CellSampler, Statistics, Totals};
pub use scaling::CellVector;
