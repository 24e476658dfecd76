//! Many runs of one case: over the free stream, or over a family of grids.

mod polar;
mod refine;
mod warnings;

pub(crate) use polar::MOST_POINTS;
pub use polar::{Characteristic, Export, Goal, Point, Polar, Quantity, Sweep, Variation, polar};
pub use refine::{Convergence, Estimate, Family, Level, Refinement, refine};

use crate::case::{Case, CaseError};

/// Refuses a case that is in time, or that starts from a flow on one grid and in one free stream.
fn require_steady(case: &Case, study: &str) -> Result<(), CaseError> {
    let tables = [("time", case.settings().time.is_some()), ("initial", case.settings().initial.is_some())];
    let refusal = |table| case.refusal(table, &format!("{study} is of steady runs that start from the free stream"));
    tables.into_iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(table, _)| Err(refusal(table)))
}
