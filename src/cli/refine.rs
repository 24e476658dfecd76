//! `fulmar refine`.

use std::sync::atomic::AtomicBool;

use clap::Args;

use super::arguments::RunArguments;
use super::progress::Progress;
use super::{Exit, Failure, columns, file_name, print};
use crate::exchange::Comm;
use crate::output::warning_lines;
use crate::study::{self, Estimate, Family, Level};

#[derive(Args)]
pub struct RefineArguments {
    #[command(flatten)]
    pub run: RunArguments,
    /// The number of grids, each with twice the cells of the last along every index
    #[arg(long, value_name = "N", default_value_t = 3)]
    levels: usize,
    /// How many of them are finer than the case's own [default: 1 for a generated 2-D grid, and else 0]
    #[arg(long, value_name = "N")]
    finer: Option<usize>,
}

pub fn refine(
    &RefineArguments { ref run, levels, finer }: &RefineArguments,
    ranks: Comm,
    interrupt: &AtomicBool,
) -> Result<Exit, Failure> {
    let out = run.case.out();
    let case = run.case.read().map_err(|error| Failure::of_case(&error, &out))?;
    let mut progress = Progress::start(case.settings());
    let study = study::refine(&case, Family { levels, finer }, &run.options(&out, ranks, interrupt), |iteration| {
        progress.show(iteration)
    });
    progress.finish();
    let study = study.map_err(|error| Failure::of_run(error, &out))?;

    let number = |value: f64| format!("{value:>11.8}");
    let level = |Level { summary, .. }: &Level| {
        [
            summary.cells.to_string(),
            number(summary.forces.cl),
            number(summary.forces.cd),
            number(summary.forces.cm),
            summary.status.word(),
        ]
    };
    let estimate = |(name, of): &(&str, Estimate)| {
        let (order, limit) =
            (of.order.map_or("-".into(), |order| format!("{order:.2}")), of.extrapolated.map_or("-".into(), number));
        [
            name.to_string(),
            format!("{} +- {:.8}", number(of.finest), of.error),
            of.gci_in_percent(),
            order,
            limit,
            of.convergence.words().into(),
        ]
    };
    let grids =
        [["cells", "CL", "CD", "CM", "status"].map(String::from)].into_iter().chain(study.levels.iter().map(level));
    let titles = (!study.estimates.is_empty())
        .then(|| ["", "finest grid", "GCI", "order", "extrapolated", ""].map(String::from));
    let tables = [
        columns(&Vec::from_iter(grids)),
        columns(&Vec::from_iter(titles.into_iter().chain(study.estimates.iter().map(estimate)))),
    ];
    let _ = print(&format!(
        "{}{}\n{}Results are in {}: see refine.csv and {}\n",
        tables.join("\n"),
        study.verdict().join("\n"),
        warning_lines(&study.warnings),
        out.display(),
        file_name(&study.report)
    ));
    Ok(study.levels.iter().map(|level| level.summary.status.into()).max().unwrap_or(Exit::Success))
}
