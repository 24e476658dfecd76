//! The finite-volume equations on one grid.

mod builder;
mod forces;
mod freestream;
mod node_derivatives;
mod separation;
mod spatial;
mod vortex;
mod walls;

pub use builder::DiscretisationBuilder;
pub use forces::ForceSurfaces;
pub use freestream::{ATTACHED, Incidence, LIFT_TOLERANCE};
pub use separation::LARGE_SEPARATION;
pub use spatial::Discretisation;
