//! The flow equations, as pure functions of numbers.
//!
//! Free-stream density, sound speed and temperature are 1. `D` is the number of dimensions and `N` the number of
//! unknowns: `D + 2`, with one more for the Spalart-Allmaras model or two for Menter's.

pub mod boundary;
pub mod convection;
pub mod face;
mod gas;
mod state;
pub mod step;
pub mod turbulence;
pub mod viscous;

pub use gas::{MACH_CUTOFF, Medium, PerfectGas};
pub use state::{Flow, State};
