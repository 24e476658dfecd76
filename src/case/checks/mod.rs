//! The rules that the schema cannot state: between keys, and between the case and its grid.

pub mod directions;
pub mod keys;
pub mod physics;
mod symmetry;
pub mod trip;
