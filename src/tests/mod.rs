//! Tests that span several modules.

mod solver;
