//! Dividing the work among what a machine or a job has.
//!
//! Devices are measured once for each machine (`probe`). From that, a `model` predicts what an iteration
//! costs on each, a `plan` chooses among the ways to use them, and `arrange` carries it out. A long job states its `cost` first.

mod arrange;
mod cost;
mod model;
mod plan;
mod probe;
#[cfg(test)]
mod tests;
mod time_steps;
mod workers;

pub(crate) use arrange::{arrange, first_choice};
pub(crate) use cost::Roughly;
pub use cost::{Forecast, large_grid};
pub use model::{Limit, Work};
pub use plan::{Layout, Plan};
pub use probe::{ProbeReport, be_second_process, probe};
pub(crate) use time_steps::time_steps;
pub(crate) use workers::workers;
