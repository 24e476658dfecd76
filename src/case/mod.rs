//! The case file: what to solve, as the user wrote it.
//!
//! ```
//! use std::path::Path;
//! use fulmar::case::Case;
//!
//! let text = "grid = { airfoil = 'naca2412', cells = [96, 32] }\nflow = { model = 'euler', mach = 0.5 }";
//! let setup = Case::parse(text, Path::new("wing.toml"), &["flow.alpha=2"])?.load()?;
//! assert_eq!(setup.grid.cell_count(), 96 * 32);
//! assert_eq!(setup.problem.flow.alpha, 2.0);
//! # Ok::<(), fulmar::case::CaseError>(())
//! ```

mod air;
mod builder;
mod checks;
mod conditions;
mod document;
mod fault;
mod load;
mod measured;
mod recipe;
mod schema;
mod tables;

pub use air::Air;
pub use builder::CaseBuilder;
pub use conditions::Conditions;
pub use fault::CaseError;
pub use load::{Case, Setup};
pub use measured::{Column, Measured};
pub use recipe::RecipeFile;
pub use schema::Schema;
pub use tables::boundary::BoundaryTable;
pub use tables::initial::InitialTable;
pub use tables::output::{OutputTable, SlicePlane};
pub use tables::settings::{FlowTable, GridTable, ReferenceTable, Settings, Up};
