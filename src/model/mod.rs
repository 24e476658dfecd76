//! The problem to solve, as plain data. It depends on no other module.

mod atmosphere;
mod boundary;
mod coefficient;
mod face;
mod flow;
mod formula;
mod gas;
mod initial;
mod list;
mod numerics;
mod problem;
mod spelling;
mod time;

pub use atmosphere::{GAS_CONSTANT, SEA_LEVEL, standard_atmosphere};
pub use boundary::{BoundaryEntry, Condition, Motion, Selector};
pub use coefficient::{Coefficient, Component};
pub use face::{Face, INDEX_NAMES};
pub use flow::Flow;
pub use formula::Formula;
pub use fulmar_kernels::Model;
pub use gas::Gas;
pub use initial::InitialFlow;
pub use list::List;
pub use numerics::{Flux, Numerics, Precision, Reconstruction, Turbulence};
pub use problem::{Limits, Problem, Reference, Size};
pub(crate) use spelling::nearest;
pub use time::{Method, Time};
