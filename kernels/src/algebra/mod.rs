//! The preconditioner's matrix, and the vectors of a Krylov solver.
//!
//! The matrix knows no grid: its cells have two neighbours along each axis, found through a table. Its product with `x`
//! is, in each cell,
//!
//! ```text
//! sum x[cell] + the total over sides of link[side] (x[neighbour] - x[cell])
//! ```
//!
//! Links are stored in half precision. The diagonal block is formed from the rounded links, so rounding leaves each
//! row's sum as it was, and smooth errors see the exact matrix.

pub(crate) mod block;
mod coarsen;
mod krylov;
pub(crate) mod lists;
mod matrix;
mod smooth;

pub use krylov::{KrylovVector, Workspace};
pub use matrix::{Aggregates, Connectivity, LineSet, Matrix};
