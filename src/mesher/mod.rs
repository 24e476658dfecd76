//! Generated grids.

pub mod airfoil;
mod error;
mod export;
mod limits;
mod mesh;
mod recipe;
pub mod section;
pub mod simple;
mod spacing;
mod stretch;
pub mod wing;

pub(crate) use airfoil::FARFIELD_LIMITS;
pub use airfoil::{AirfoilSpec, DEFAULT_CELLS, DEFAULT_FARFIELD, Topology, airfoil};
pub use error::MeshError;
pub use export::{Export, ExportError};
pub use mesh::Mesh;
pub use recipe::Recipe;
