//! The steady solver.

mod results;

pub use results::{Coefficients, Field, Iteration, Outcome, Stage, Status, WallFace, WorstCell};
