//! The case file: what to solve, as the user wrote it.

mod air;
mod builder;
mod checks;
mod conditions;
mod document;
mod fault;
mod load;
mod measured;
pub(crate) mod recipe;
mod schema;
mod tables;

pub use air::Air;
pub use builder::CaseBuilder;
pub use conditions::Conditions;
pub use fault::CaseError;
pub use load::{Case, Setup};
pub(crate) use measured::{Column, Measured};
pub(crate) use recipe::RecipeFile;
pub(crate) use schema::Schema;
pub use tables::boundary::BoundaryTable;
pub use tables::design::{ConstraintTable, DesignTable, PointTable, Variables};
pub use tables::initial::InitialTable;
pub use tables::output::{OutputTable, SlicePlane};
pub use tables::settings::{FlowTable, GridTable, ReferenceTable, Settings, Up};

pub use crate::model::{
    BoundaryEntry, Condition, Flux, Gas, Limits, List, Method, Model, Motion, Numerics, Precision, Reconstruction,
    Reference, Selector, Time, Turbulence,
};
