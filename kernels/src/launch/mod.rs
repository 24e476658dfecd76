//! What kernels and back ends know of each other.
//!
//! A kernel is a plain struct of fields, [`Scalar`]s and settings, with a method that does the work of one item through
//! a *context*. A back end owns the loops. It knows five launch shapes, each a trait here.
//!
//! Contexts check bounds only on the CPU, with the feature `bounds-checks`. Every index comes from a `Domain` or from
//! a table that was checked when it was uploaded, and no two items of a launch write the same place.

mod field;
mod kernel;
mod layout;
mod lines;

pub use field::*;
pub use kernel::*;
pub use layout::*;
pub use lines::Lines;
