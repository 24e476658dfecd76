//! Linear algebra: a Krylov solver, and its preconditioner.

pub mod gmres;
pub mod multigrid;
