//! The problem to solve, as plain data.

pub use crate::case::{
    BoundaryEntry, Condition, Flow, Flux, Formula, Gas, InitialFlow, Limits, Method, Model, Motion, Numerics,
    Precision, Problem, Reconstruction, Reference, Selector, Size, Time, Turbulence,
};
