//! The case file: what to solve, as the user wrote it.

mod boundary;
mod problem;

pub use boundary::{BoundaryEntry, Condition, Selector};
pub use problem::{Flow, Gas, Limits, Model, Problem, Reference};
