//! What is printed when a run ends.

use std::path::Path;

use fulmar::output::{Forces, Summary};
use fulmar::solver::Status;

/// How the run ended, its forces, and where its results are. `goal` is the residual drop that was asked for.
pub fn describe(summary: &Summary, goal: f64, out: &Path) -> String {
    let Summary { status, iterations, residual_drop, execution, .. } = summary;
    let ending = match status {
        Status::Converged => "Converged",
        Status::Finished => "Finished",
        Status::IterationLimit => "Not converged: reached solver.max_iterations",
        Status::TimeLimit => "Not converged: reached solver.max_seconds",
        Status::Interrupted => "Not converged: interrupted",
        Status::Stalled => "Not converged: stalled",
        Status::Diverged => "Not converged: diverged",
    };
    let seconds = execution.seconds.total;
    let mut lines =
        vec![format!("{ending} at iteration {iterations}, after {seconds:.2} s on {}.", execution.device_name)];
    lines.extend(summary.worst_cell.map(|cell| format!("The worst cell is in {cell}.")));
    if *status != Status::Diverged {
        let Forces { cl, cd, cd_pressure, cd_viscous, cm } = summary.forces;
        let at_round_off = *status == Status::Converged && *residual_drop < goal;
        let round_off = if at_round_off { ", to round-off" } else { "" };
        lines.extend([
            format!(
                "The residual {} by {:.1} orders{round_off}.",
                if *residual_drop < 0.0 { "rose" } else { "fell" },
                residual_drop.abs()
            ),
            format!("  CL = {cl:>11.8}"),
            format!("  CD = {cd:>11.8}  (pressure {cd_pressure:.8}, viscous {cd_viscous:.8})"),
            format!("  CM = {cm:>11.8}"),
        ]);
    }
    lines.push(format!("Results are in {}", out.display()));
    if matches!(status, Status::IterationLimit | Status::TimeLimit | Status::Interrupted) {
        lines.push("Run again with --resume to continue.".into());
    }
    lines.join("\n") + "\n"
}
