//! Finding what lies beyond each face on the outside of the blocks: a boundary, or another block's cells.

pub mod assign;
mod claims;
mod connect;
pub mod declared;
pub mod flatten;
mod overlap;
pub mod periodic;
pub mod region;
pub mod report;
pub mod skin;
