//! Warnings that only the solution can give.

use super::Summary;
use crate::solver::{LARGE_SEPARATION, Status};

const NO_AVERAGE: &str = "These numbers are no time average: for one, run the case with [time], starting from a steady run's \
                          checkpoint as [initial] checkpoint";

impl Summary {
    /// Reasons to think that a steady run's numbers are not those that were asked for, or not those of the real flow.
    pub(super) fn solution_warnings(&self) -> Vec<String> {
        let has_solution = !matches!(self.status, Status::Diverged | Status::Interrupted | Status::TimeLimit)
            && (self.status != Status::IterationLimit || self.spread.is_some());
        let is_separated = self.separated_fraction - self.bubble_fraction > LARGE_SEPARATION;
        let separated = (self.time.is_none() && has_solution && is_separated).then(|| {
            format!(
                "the flow is separated over {:.0}% of the walls' area: such a flow is often unsteady, may have several \
                 steady solutions, and is poorly predicted by a steady run",
                100.0 * self.separated_fraction
            )
        });
        let swings = self.status == Status::Stalled && self.spread.is_some_and(|spread| spread.swings());
        let unsettled = match self.restless_cl {
            Some([least, greatest]) => Some(format!(
                "the forces still swing, and CL has ranged from {least:.4} to {greatest:.4}, so this flow is probably \
                 unsteady and may have no steady state. {NO_AVERAGE}"
            )),
            None => {
                swings.then(|| format!("the forces still swing, so this flow may have no steady state. {NO_AVERAGE}"))
            }
        };
        let out_of_reach = self.case.flow.target_cl.zip(self.lift_peak).map(|(target, peak)| {
            let end = if peak.lift_falls { "has its first peak" } else { "peaks, as far as a steady flow is found," };
            format!(
                "a CL of {target} is not reached: the lift {end} at CL {:.4} and {:.2} degrees",
                peak.cl, peak.alpha
            )
        });
        [out_of_reach, separated, unsettled].into_iter().flatten().collect()
    }
}
