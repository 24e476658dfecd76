//! The report of a grid-convergence study.

use std::path::{Path, PathBuf};

use maud::html;

use super::{Convergence, Estimate, Level, Refinement, coefficients};
use crate::case::Settings;
use crate::output::report::{Page, ReportData, convergence, number, plots, row, subject, table, times, wall_plots};
use crate::output::{OutputError, OwnedFile, Panel};

/// `exhibits` are those of the study's levels, of which there is at least one.
pub(super) fn write(
    folder: &Path,
    study @ Refinement { levels, estimates, .. }: &Refinement,
    case: &Settings,
    exhibits: &[ReportData],
) -> Result<PathBuf, OutputError> {
    let is_good = !estimates.is_empty()
        && estimates.iter().all(|(_, of)| matches!(of.convergence, Convergence::Asymptotic | Convergence::Unchanged));
    let page = Page {
        title: format!("{}: grid convergence", subject(case)),
        verdict: study.verdict(),
        warnings: study.warnings.clone(),
        is_good,
        case,
    };
    let (names, finest) = (
        Vec::from_iter(levels.iter().map(|level| format!("{} cells", level.summary.cells))),
        &exhibits[exhibits.len() - 1],
    );

    let estimate_row = |(name, of): &(&str, Estimate)| {
        let rest = [
            of.gci_in_percent(),
            of.order.map_or("–".into(), |order| format!("{order:.2}")),
            number(of.extrapolated.unwrap_or(f64::NAN)),
        ];
        [row(*name, [of.finest, of.error]), rest.into(), vec![of.convergence.words().into()]].concat()
    };
    let panel = |(n, (name, of)): (usize, &(&str, Estimate))| {
        let mut panel = Panel::new(*name, "spacing over the finest grid's", name);
        panel.marked_line(
            "grids",
            levels
                .iter()
                .rev()
                .zip(0..)
                .map(|(level, halvings)| [2f64.powi(halvings), coefficients(&level.summary)[n].1]),
        );
        panel.line("interval", of.interval.map(|end| [0.0, end]));
        panel.marks("extrapolated", of.extrapolated.map(|limit| [0.0, limit]));
        panel
    };
    let level_row = |((level, name), shown): ((&Level, &String), &ReportData)| {
        let values = coefficients(&level.summary).into_iter().map(|(_, value)| number(value));
        let cells = values
            .chain([format!("{:.2}", shown.greatest_yplus), level.summary.status.word()])
            .map(|cell| html! { (cell) });
        [html! { a href={ (level.folder) "/report.html" } { (name) } }].into_iter().chain(cells).collect()
    };
    let titles: Vec<_> = ["grid"]
        .into_iter()
        .chain(coefficients(&levels[0].summary).into_iter().map(|(name, _)| name))
        .chain(["greatest y+", "status"])
        .collect();
    let flows: Vec<_> = names.iter().cloned().zip(exhibits.iter().map(|shown| &shown.profiles[..])).rev().collect();
    let folders: Vec<_> = levels.iter().map(|level| folder.join(&level.folder)).collect();
    let runs: Vec<_> =
        (0..levels.len()).rev().map(|n| (names[n].clone(), folders[n].as_path(), &levels[n].summary)).collect();
    let sections = [
        (
            "Estimates",
            html! { @if !estimates.is_empty() {
                (table(&["", "finest grid", "±", "GCI", "observed order", "extrapolated", ""], estimates.iter().map(estimate_row)))
                (plots(estimates.iter().enumerate().filter(|(_, (_, of))| of.gci.is_some()).map(panel)))
            } },
        ),
        ("Coefficients", table(&titles, levels.iter().zip(&names).zip(exhibits).map(level_row))),
        ("Mach number on the finest grid", finest.picture.clone()),
        ("Walls", plots(wall_plots(&flows, &finest.measured, case.flow.model).into_iter().flatten())),
        ("Convergence", plots(convergence(&runs))),
        (
            "Where the time went",
            times(&Vec::from_iter(
                names.iter().zip(levels).map(|(name, level)| (name.as_str(), level.summary.execution.seconds.total)),
            )),
        ),
    ];
    page.write(folder, OwnedFile::REFINE, &sections)
}
