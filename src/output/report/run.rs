//! The report of one run.

use std::path::{Path, PathBuf};

use maud::{Markup, html};

use super::picture::picture;
use super::{Page, Profile, layers, number, plots, row, subject, table, times, wall_plots};
use crate::case::{Measured, Setup};
use crate::grid::SharedNodes;
use crate::model::Model;
use crate::output::arrays::Fetch;
use crate::output::cuts::{Cut, write_cuts};
use crate::output::owned_files::OwnedFile;
use crate::output::span::{Strip, write_span};
use crate::output::surface_mesh::{SurfaceMesh, extent};
use crate::output::{BodyAxes, Loads, OutputError, Panel, Summary, WindAxes, history, writing};
use crate::solver::{Coefficients, Outcome, Status};

/// What a report shows of a flow, beyond its summary.
pub(crate) struct ReportData {
    pub profiles: Vec<Profile>,
    pub picture: Markup,
    /// Empty unless the run gives gradients.
    pub gradients: Markup,
    /// Empty unless it is the end of an optimisation.
    pub design: Markup,
    pub measured: Vec<Measured>,
    pub greatest_yplus: f64,
    strips: Vec<Strip>,
}

impl ReportData {
    /// Also writes the cuts and the spanwise loads of a 3-D body.
    pub fn gather(
        folder: &Path,
        setup @ Setup { grid, .. }: &Setup,
        outcome: &Outcome,
        fetch: Fetch,
    ) -> Result<Self, OutputError> {
        let surface_mesh = SurfaceMesh::new(grid, &SharedNodes::new(grid), &outcome.surface);
        let (cuts, strips) = (Cut::all_or_warn(setup, &surface_mesh), Strip::all(setup, &surface_mesh, outcome.alpha));
        (grid.dimensions == 3 && !cuts.is_empty()).then(|| write_cuts(folder, grid, &cuts)).transpose()?;
        (!strips.is_empty()).then(|| write_span(folder, &strips)).transpose()?;
        let picture = writing(folder, |_| picture(setup, cuts.get(cuts.len() / 2), fetch))?;
        let [_, greatest_yplus] = extent(outcome.surface.iter().map(|face| face.yplus));
        Ok(Self {
            profiles: Profile::all(&cuts),
            picture,
            gradients: Markup::default(),
            design: Markup::default(),
            measured: setup.measured.clone(),
            greatest_yplus,
            strips,
        })
    }

    /// `stages` are the named parts of the time of the solve.
    pub fn report(&self, folder: &Path, summary: &Summary, stages: &[(&str, f64)]) -> Result<PathBuf, OutputError> {
        let (case, seconds, has_walls) = (&summary.case, summary.execution.seconds, !summary.boundaries.is_empty());
        let page = Page {
            title: format!("{}: Mach {}, {}°", subject(case), summary.mach, summary.alpha as f32),
            verdict: [summary.headline()].into_iter().chain(summary.remarks()).collect(),
            warnings: summary.warnings.clone(),
            is_good: matches!(summary.status, Status::Converged | Status::Finished)
                && summary.solution_warnings().is_empty(),
            case,
        };
        let [cp, cf, yplus] = wall_plots(&[("Fulmar".into(), &self.profiles)], &self.measured, case.flow.model);
        let rest = seconds.total - seconds.setup - seconds.solve;
        let sections = [
            ("Design", self.design.clone()),
            (
                "Coefficients",
                html! {
                    @if has_walls { (coefficients(summary)) }
                    @if let Some(moment) = summary.hinge_moment { p { "The flap's hinge moment coefficient is " (number(moment)) "." } }
                    (loads(&summary.loads, ""))
                },
            ),
            (
                "In SI units",
                html! { @if let Some(si) = &summary.dimensional {
                    p { "At " (number(si.air.speed)) " m/s and a dynamic pressure of " (number(si.dynamic_pressure)) " Pa. Forces are in N, "
                        "moments in N m, heat in W and mass flows in kg/s; in 2-D, for a metre of span." }
                    (loads(&si.loads, " (SI)"))
                } },
            ),
            ("Gradients", self.gradients.clone()),
            ("Mach number", self.picture.clone()),
            (
                "Walls",
                html! {
                    (plots(cp.into_iter().chain(cf).chain(yplus)))
                    @if has_walls && case.flow.model != Model::Euler { p { (format!("The greatest y+ is {:.2}.", self.greatest_yplus)) } }
                },
            ),
            ("Boundary layers", layers::section(&summary.boundary_layers)),
            ("Along the span", plots(self.span_plots(case.reference.length.unwrap_or(1.0)))),
            (
                if summary.time.is_some() { "History" } else { "Convergence" },
                plots(convergence(&[(String::new(), folder, summary)])),
            ),
            (
                "Where the time went",
                html! {
                    p { (summary.cells) " cells on " (summary.execution.device_name) ", with " (summary.execution.ranks) " rank(s) of "
                        (summary.execution.threads) " thread(s)." }
                    (times(&[&[("set-up", seconds.setup)], stages, &[("results", rest)]].concat()))
                },
            ),
        ];
        page.write(folder, OwnedFile::RUN, &sections)
    }

    fn span_plots(&self, length: f64) -> [Panel; 2] {
        let [mut loading, mut local] = [("Loading", "cl c / reference length"), ("Section lift", "cl")]
            .map(|(title, y)| Panel::new(title, "station", y));
        loading.line("", self.strips.iter().map(|strip| [strip.station, strip.lift / length]));
        local.line("", self.strips.iter().map(|strip| [strip.station, strip.lift / strip.chord]));
        [loading, local]
    }
}

fn coefficients(Summary { forces, boundaries, averages, spread, .. }: &Summary) -> Markup {
    let mut rows = vec![("total", *forces)];
    rows.extend(
        averages.iter().flat_map(|of| [("mean in time", of.mean), ("standard deviation", of.standard_deviation)]),
    );
    rows.extend(
        spread.iter().flat_map(|of| {
            [("least of the last iterations", of.least), ("greatest of the last iterations", of.greatest)]
        }),
    );
    rows.extend(boundaries.iter().map(|(name, forces)| (name.as_str(), *forces)));
    let row =
        |(name, Coefficients { cl, cd, cd_pressure, cd_viscous, cm })| row(name, [cl, cd, cd_pressure, cd_viscous, cm]);
    table(&["", "CL", "CD", "CD, pressure", "CD, friction", "CM"], rows.into_iter().map(row))
}

fn loads(Loads { total, boundaries, mass_flows }: &Loads, unit: &str) -> Markup {
    let parts = [("total", total.whole), ("pressure", total.pressure), ("friction", total.friction)];
    let wind =
        |(name, WindAxes { drag, side, lift, roll, pitch, yaw })| row(name, [drag, side, lift, roll, pitch, yaw]);
    let body =
        |(name, BodyAxes { axial, side, normal, roll, pitch, yaw })| row(name, [axial, side, normal, roll, pitch, yaw]);
    let heats: Vec<_> = boundaries
        .iter()
        .filter(|(_, load)| load.heat.abs() > 1e-12)
        .map(|(name, load)| row(name, [load.heat]))
        .collect();
    html! {
        @if !boundaries.is_empty() {
            (table(&["wind axes", "drag", "side", "lift", "roll", "pitch", "yaw"], parts.map(|(name, of)| wind((name, of.wind)))))
            (table(&["body axes", "axial", "side", "normal", "roll", "pitch", "yaw"], parts.map(|(name, of)| body((name, of.body)))))
        }
        @if !heats.is_empty() { (table(&["wall", &format!("heat into it{unit}")], heats)) }
        @if mass_flows.len() > 1 { (table(&["boundary", &format!("mass flow out{unit}")], mass_flows.iter().map(|(name, &flow)| row(name, [flow])))) }
    }
}

/// Plots of the histories of named runs, from their folders.
pub(crate) fn convergence(runs: &[(String, &Path, &Summary)]) -> Vec<Panel> {
    let in_time = runs.iter().any(|(.., summary)| summary.time.is_some());
    let (x, first) = if in_time { ("time", "kinetic energy") } else { ("iteration", "log10 of the residual") };
    let mut panels = [first, "CL", "CD"].map(|y| Panel::new(y, x, y));
    for (name, folder, summary) in runs {
        let columns = [x, "residual", "turbulence_residual", "kinetic_energy", "cl", "cd"];
        // A history that the disk had no room for has been warned of.
        let rows = history::read(folder, columns, summary.iterations).unwrap_or_default();
        panels[0]
            .line(name, rows.iter().map(|row| [row[0], if in_time { row[3] } else { row[1].max(row[2]).log10() }]));
        for (panel, column) in panels[1..].iter_mut().zip([4, 5]).filter(|_| !summary.boundaries.is_empty()) {
            // The first steps would dwarf the rest.
            panel.line(
                name,
                rows.iter().skip(rows.len() / if in_time { 20 } else { 4 }).map(|row| [row[0], row[column]]),
            );
        }
    }
    panels.into()
}
