//! Fulmar: a compressible finite-volume flow solver for multi-block structured grids.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use fulmar::{Case, Machine, Status};
//!
//! let case = Case::builder()
//!     .set("grid.airfoil", "naca0012")
//!     .set("grid.cells", vec![96, 32])
//!     .set("flow.model", "euler")
//!     .set("flow.mach", 0.5)
//!     .set("flow.target_cl", 0.3)
//!     .build()?;
//! let solved = fulmar::solve(&case, Machine::default(), |step| {
//!     println!("{}: {:.1e}", step.iteration, step.residual);
//!     ControlFlow::Continue(())
//! })?;
//! assert_eq!(solved.summary.status, Status::Converged);
//! assert!((solved.summary.forces.cl - 0.3).abs() < 1e-6);
//! assert_eq!(solved.scalar("mach", 0).map(|mach| mach.dim()), Some((1, 32, 96)));
//! # Ok::<(), fulmar::RunError>(())
//! ```
//!
//! A [`Solver`] can be solved again, at other conditions or with its nodes moved, and [`solve`] uses one once. Both keep the
//! flow in memory. [`run()`], [`polar`], [`refine`], [`gradient`] and [`optimize`] write a folder of results, and are what
//! the commands of those names call. A [`Case`] is read from a file, parsed from text, or built key by key.
#![cfg_attr(not(feature = "internals"), deny(missing_docs))]

mod api;
mod bench;
mod body;
pub mod case;
mod cli;
mod deformation;
mod design;
mod exchange;
mod geometry;
pub mod grid;
mod inspect;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
pub mod mesher;
mod model;
pub mod output;
mod ownership;
mod partition;
pub mod run;
mod runtime;
mod solver;
pub mod study;
#[cfg(test)]
mod tests;
mod validation;
mod warnings;

pub use api::{Machine, RunError, Solved, Solver, serve, solve};
pub use case::{Case, CaseError, Conditions};
pub use cli::command_line;
pub use design::{DesignStatus, DesignStep, Optimized, optimize};
pub use exchange::{Comm, Job};
/// The version whose views [`Solved`] gives.
pub use ndarray;
pub use output::{Gradient, Summary};
pub use run::{Options, gradient, run};
pub use runtime::{DeviceChoice, GpuLimits, shut_down};
pub use solver::{Iteration, Stage, Status, TimeStepInfo};
pub use study::{Family, Sweep, polar, refine};
