//! The preconditioner's matrix, and the vectors of a Krylov solver.
//!
//! The matrix knows no grid: its cells have two neighbours along each axis, found through a table. Its product with `x`
//! is, in each cell,
//!
//! ```text
//! row_sum x[cell] + the total over sides of off_diagonal[side] (x[neighbour] - x[cell])
//! ```
//!
//! A *link* leads from a cell across one of its sides. Its off-diagonal block is stored in half precision, and the diagonal block is
//! formed from the rounded ones, so rounding leaves each
//! row's sum as it was, and smooth errors see the exact matrix.

pub(crate) mod block;
mod coarsen;
mod krylov;
mod lines;
pub(crate) mod lists;
mod matrix;
mod smooth;
mod transpose;

pub use krylov::{KrylovVector, Workspace};
pub use lines::LineSet;
pub use matrix::{Aggregates, Connectivity, Matrix};
pub use transpose::ReverseLinks;
