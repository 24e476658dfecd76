//! `fulmar optimize`.

use std::sync::atomic::AtomicBool;

use super::arguments::RunArguments;
use super::progress::log_to;
use super::{Exit, Failure, file_name, print};
use crate::design::{self, DesignStatus, DesignStep};
use crate::exchange::Comm;

pub fn optimize(arguments: &RunArguments, ranks: Comm, interrupt: &AtomicBool) -> Result<Exit, Failure> {
    let (out, mut has_titles) = (arguments.case.out(), false);
    let case = arguments.case.read().map_err(|error| Failure::of_case(&error, &out))?;
    log_to(std::io::stderr, true);
    let show = |DesignStep { step, objective, violation, seconds, points, .. }: &DesignStep| {
        if !std::mem::replace(&mut has_titles, true) {
            let _ = print(" step   objective  violation    alpha        CL         CD        CM  seconds\n");
        }
        let [alpha, cl, cd, cm] = points[0];
        let _ = print(&format!(
            "{step:5} {objective:11.7} {violation:10.1e} {alpha:8.3} {cl:9.5} {cd:10.7} {cm:9.5} {seconds:8.1}\n"
        ));
    };
    let optimized = design::optimize(&case, &arguments.options(&out, ranks, interrupt), show);
    let optimized = optimized.map_err(|error| Failure::of_run(error, &out))?;
    let _ = print(&format!("\n{}\n", optimized.verdict()));
    let Some((path, summary)) = &optimized.result else { return Ok(Exit::StoppedEarly) };
    let _ = print(&format!(
        "\nThat design, solved afresh:\n{}Its case is {}, and the history is in design.csv.\n",
        summary.describe(&out),
        file_name(path)
    ));
    let asks_for_none = case.settings().design.as_ref().is_some_and(|design| design.max_steps == 0);
    let exit =
        if optimized.status == DesignStatus::Converged || asks_for_none { Exit::Success } else { Exit::StoppedEarly };
    Ok(exit.max(summary.status.into()))
}
