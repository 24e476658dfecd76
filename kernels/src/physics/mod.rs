//! The flow equations, as pure functions of numbers.
//!
//! Free-stream density, sound speed and temperature are 1. `D` is the number of dimensions and `N` the number of
//! unknowns: `D + 2`, and those of the turbulence model `T`.

pub mod boundary;
pub mod convection;
pub mod face;
mod gas;
mod scheme;
mod state;
pub mod step;
pub mod turbulence;
pub mod viscous;

pub use gas::{DEFAULT_N_CRIT, MACH_CUTOFF, PerfectGas, TransportProperties, isentropic_pressure_ratio, sutherland};
pub use scheme::{FluxScheme, Marching, Scheme};
pub use state::{Flow, State, equation};
