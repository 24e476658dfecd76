//! What is printed when a run ends.

use std::path::Path;

use super::{Averages, Spread, Summary, Transition};
use crate::solver::{Coefficients, Status};

impl Summary {
    /// How the run ended, its forces, and where its results are.
    pub(crate) fn describe(&self, out: &Path) -> String {
        let (status, mut lines) = (self.status, [vec![self.headline()], self.remarks()].concat());
        if status != Status::Diverged && (self.time.is_none() || !self.boundaries.is_empty()) {
            lines.extend(forces(self));
        }
        lines.push(format!("{}Results are in {}", warning_lines(&self.warnings), out.display()));
        if matches!(status, Status::IterationLimit | Status::TimeLimit | Status::Interrupted) {
            lines.push("Run again with --resume to continue.".into());
        } else if self.time.is_some() && status != Status::Finished {
            let key = if self.case.time.as_ref().is_some_and(|time| time.cfl.is_some()) { "cfl" } else { "step" };
            lines.push(format!("A smaller time.{key} may help."));
        }
        lines.join("\n") + "\n"
    }

    /// One line on how the run ended.
    pub fn headline(&self) -> String {
        let Self { status, iterations, time, execution, .. } = self;
        let short = |why| format!("Not {}: {why}", if time.is_some() { "finished" } else { "converged" });
        let ending = match status {
            Status::Converged => "Converged".into(),
            Status::Finished => "Finished".into(),
            Status::IterationLimit => short("reached solver.max_iterations"),
            Status::TimeLimit => short("reached solver.max_seconds"),
            Status::Interrupted => short("interrupted"),
            Status::Stalled => short("stalled"),
            Status::BeyondStall => short("found the target lift to be beyond the stall"),
            Status::Diverged => short("diverged"),
        };
        let place =
            time.map_or(format!("iteration {iterations}"), |time| format!("time {}, step {iterations}", time as f32));
        format!("{ending} at {place}, after {:.2} s on {}.", execution.seconds.total, execution.device_name)
    }

    /// What follows the headline.
    pub(super) fn remarks(&self) -> Vec<String> {
        let (is_steady, worst) = (
            self.time.is_none() && self.status != Status::Diverged,
            self.worst_cell.map(|cell| format!("The worst cell is in {cell}.")),
        );
        let angle = self.case.flow.target_cl.map(|target| match self.status {
            Status::Converged => format!("CL is {target} at an angle of attack of {:.6} degrees.", self.alpha),
            Status::BeyondStall => format!("The results are those of the lift's peak, at {:.2} degrees.", self.alpha),
            _ => format!("The angle for a CL of {target} has not been found; the last was {:.4} degrees.", self.alpha),
        });
        [worst, is_steady.then(|| residual(self)), angle].into_iter().flatten().collect()
    }
}

/// As the console shows them when a command ends.
pub fn warning_lines(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("Warning: {warning}\n")).collect()
}

fn residual(Summary { status, residual_drop, case, .. }: &Summary) -> String {
    let at_round_off = *status == Status::Converged && *residual_drop < case.solver.residual_drop;
    format!(
        "The residual {} by {:.1} orders{}.",
        if *residual_drop < 0.0 { "rose" } else { "fell" },
        residual_drop.abs(),
        if at_round_off { ", to round-off" } else { "" }
    )
}

fn forces(summary: &Summary) -> Vec<String> {
    let Coefficients { cl, cd, cd_pressure, cd_viscous, cm } = summary.forces;
    let mut lines = vec![
        format!("  CL = {cl:>11.8}"),
        format!("  CD = {cd:>11.8}  (pressure {cd_pressure:.8}, viscous {cd_viscous:.8})"),
        format!("  CM = {cm:>11.8}"),
    ];
    lines.extend(summary.hinge_moment.map(|moment| format!("  CH = {moment:>11.8}  (the flap's hinge moment)")));
    if let Some(Transition { upper, lower }) = summary.transition.filter(|_| summary.case.has_laminar_runs()) {
        lines.push(format!("Transition is at x/c = {upper:.3} on the upper side, and {lower:.3} on the lower."));
    }
    if let Some(si) = &summary.dimensional {
        let wind = si.loads.total.whole.wind;
        let whole = if si.copies > 1.0 { ", for the whole body" } else { "" };
        let span = if si.is_for_a_metre { ", for a metre of span" } else { whole };
        lines.push(format!(
            "At {:.2} m/s: lift {:.5e} N, drag {:.5e} N, pitching moment {:.5e} N m{span}.",
            si.air.speed, wind.lift, wind.drag, wind.pitch
        ));
    }
    if let Some(Averages { duration, mean, standard_deviation }) = summary.averages {
        lines.push(format!("Over the last {} units of time:", duration as f32));
        lines.extend(table(&[("mean", mean), ("standard deviation", standard_deviation)]));
    }
    if let Some(Spread { iterations, mean, least, greatest }) = summary.spread {
        lines.push(format!("Over the last {iterations} iteration(s) on the finest grid:"));
        lines.extend(table(&[("mean", mean), ("least", least), ("greatest", greatest)]));
    }
    lines
}

fn table(columns: &[(&str, Coefficients)]) -> [String; 3] {
    let row = |name: &str, value: fn(&Coefficients) -> f64| {
        let cells = columns.iter().map(|(title, forces)| format!("  {title} {:>11.8}", value(forces)));
        format!("  {name}{}", cells.collect::<String>())
    };
    [row("CL", |forces| forces.cl), row("CD", |forces| forces.cd), row("CM", |forces| forces.cm)]
}

#[cfg(test)]
mod tests {
    use crate::case::Case;
    use crate::output::{Execution, ForceStatistics};
    use crate::solver::{Coefficients, Iteration, Outcome, Stage};

    use super::*;

    const UNSTEADY: &str = "the forces still swing, so this flow may have no steady state";

    /// The message for a run whose lift was first far off, and then went up and down by `swing`.
    fn stalled(swing: f64) -> String {
        let (mut statistics, coefficients) = (ForceStatistics::default(), Coefficients::default());
        for iteration in 1..=80 {
            let cl = if iteration <= 30 { 9.0 } else { 1.0 + swing * (-1f64).powi(iteration as i32) };
            let (stage, coefficients) = (Stage::Newton, Coefficients { cl, ..coefficients });
            let (residual, cfl, level, linear_iterations, turbulence_residual, time_step) =
                (1.0, 1.0, 0, 0, None, None);
            let step = Iteration {
                iteration,
                level,
                stage,
                residual,
                turbulence_residual,
                cfl,
                linear_iterations,
                coefficients,
                alpha: None,
                time_step,
            };
            statistics.add(&step, None);
        }
        let text = "grid = { airfoil = 'naca0012', cells = [96, 32] }\nflow = { model = 'euler', mach = 0.5 }";
        let setup = Case::parse(text, Path::new("wing.toml"), &[]).unwrap().load().unwrap();
        let outcome = Outcome {
            status: Status::Stalled,
            coefficients,
            boundaries: Vec::new(),
            mass_flows: Vec::new(),
            alpha: 0.0,
            lift_peak: None,
            separated_fraction: 0.0,
            is_warm: false,
            iterations: 80,
            linear_iterations: 0,
            residual_drop: 2.0,
            worst_cell: None,
            surface: Vec::new(),
        };
        Summary::new(&setup, &outcome, Execution::default())
            .after(None, &statistics, Vec::new())
            .describe(Path::new("out"))
    }

    #[test]
    fn a_stalled_run_doubts_the_steady_state_only_if_its_forces_swing() {
        let text = stalled(0.25);
        assert!(text.contains("last 50 iteration") && text.contains(UNSTEADY), "{text}");
        assert!(text.contains("CL  mean  1.00000000  least  0.75000000  greatest  1.25000000"), "{text}");
        assert!(!stalled(1e-6).contains(UNSTEADY));
    }
}
