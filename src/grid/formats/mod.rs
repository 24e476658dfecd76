//! The readers of grid files and of their maps.

pub mod cgns;
mod encoding;
pub mod input;
pub mod nmf;
pub mod plot3d;
