//! Finding what lies beyond each face on the outside of the blocks: a boundary, or another block's cells.

pub mod assign;
mod connect;
pub mod declared;
pub mod face_map;
pub mod flatten;
mod overlap;
pub mod periodic;
mod precedence;
pub mod region;
pub mod report;
