//! Generated grids.

mod airfoil;
mod error;
pub(crate) mod export;
mod generator;
mod limits;
mod mesh;
mod recipe;
pub mod section;
mod simple;
mod spacing;
mod stretch;
mod wing;

pub use airfoil::{AirfoilSpec, DEFAULT_CELLS, DEFAULT_FARFIELD, Topology, airfoil};
pub(crate) use airfoil::{BoundaryLayer, airfoil_for};
pub(crate) use error::FARFIELD_LIMITS;
pub use error::MeshError;
pub(crate) use export::{Export, ExportError};
pub use mesh::Mesh;
pub(crate) use recipe::Recipe;
