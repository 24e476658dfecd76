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
mod boundary;
mod boundary_table;
mod builder;
mod check;
mod chords;
mod conditions;
mod directions;
mod document;
mod fault;
mod formula;
mod initial;
mod load;
mod measured;
mod numerics;
mod output_table;
mod physics;
mod problem;
mod recipe;
mod schema;
mod settings;
mod symmetry;
mod time;
mod trip;
mod whole_body;

pub use air::Air;
pub use boundary::{BoundaryEntry, Condition, Motion, Selector};
pub use boundary_table::BoundaryTable;
pub use builder::CaseBuilder;
pub(crate) use chords::{Chord, Chords};
pub use conditions::Conditions;
pub use fault::CaseError;
pub(crate) use fault::nearest;
pub use formula::Formula;
pub use initial::{InitialFlow, InitialTable};
pub use load::{Case, Setup};
pub use measured::{Column, Measured};
pub use numerics::{Flux, Numerics, Precision, Reconstruction, Turbulence};
pub use output_table::{OutputTable, SlicePlane};
pub use problem::{Flow, Gas, Limits, Model, Problem, Reference, Size};
pub use recipe::RecipeFile;
pub use schema::Schema;
pub use settings::{FlowTable, GridTable, List, ReferenceTable, Settings, Up};
pub use time::{Method, Time};
pub(crate) use trip::Trip;
pub(crate) use whole_body::Symmetry;
