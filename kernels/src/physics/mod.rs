//! The flow equations, as pure functions of numbers.
//!
//! Free-stream density, sound speed and temperature are 1. `D` is the number of dimensions and `N` the number of
//! unknowns: `D + 2`, and one more with the Spalart-Allmaras model.

pub mod boundary;
pub mod face;
mod gas;
mod muscl;
pub mod roe;
pub mod spalart_allmaras;
mod state;
pub mod step;
pub mod viscous;

pub use gas::{Gas, Medium};
pub use state::State;
