//! The geometry of cells, and their distance from the walls.

pub mod distance;
