//! Fulmar: a compressible finite-volume flow solver for multi-block structured grids.
//!
//! Data goes one way: case -> grid -> partition -> solver -> output.

pub mod case;
mod distance;
pub mod exchange;
pub mod grid;
pub mod inspect;
pub mod mesher;
pub mod output;
mod partition;
pub mod run;
pub mod schedule;
pub mod solver;
pub mod validation;
