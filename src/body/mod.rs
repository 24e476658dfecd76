//! The body that a grid's walls make: its symmetry, its chords, and where its boundary layers are tripped.

mod chords;
mod planes;
mod symmetry;
mod trip;

pub(crate) use chords::{Chord, Chords};
pub use planes::{GRAZING, normal, planes};
pub use symmetry::AXIAL;
pub(crate) use symmetry::Symmetry;
pub(crate) use trip::Trip;
