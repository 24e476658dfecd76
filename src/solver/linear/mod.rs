//! Linear algebra: a Krylov solver, and its preconditioner.

pub mod gmres;
mod hessenberg;
pub mod multigrid;
pub mod recycling;
